//! Overviews of columns, missing values included.

use crate::data::{Categorical, Column, Table};
use crate::error::{Result, all_within};
use crate::numeric::reduce::{map_each, without_gaps};
use crate::numeric::{moments::Moments, order};
use crate::text;
use std::cmp::Reverse;
use std::fmt;

/// A summary of each column of a table. It prints as a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Description {
    /// The numeric columns, in order.
    pub numeric: Vec<NumericSummary>,
    /// The categorical columns, in order.
    pub categorical: Vec<CategoricalSummary>,
}

/// The statistics of a numeric column's present values, each `None` if there are too few.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NumericSummary {
    /// The column's name.
    pub name: String,
    /// The number of values present.
    pub count: usize,
    /// The number of missing values.
    pub missing: usize,
    /// The mean.
    pub mean: Option<f64>,
    /// The standard deviation, with divisor n − 1.
    pub std_dev: Option<f64>,
    /// The minimum, lower quartile, median, upper quartile and maximum.
    pub five_numbers: Option<[f64; 5]>,
}

/// The levels of a categorical column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CategoricalSummary {
    /// The column's name.
    pub name: String,
    /// How often each level occurs.
    pub counts: ValueCounts,
}

/// How often each value of a column occurs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ValueCounts {
    /// Each value as text with its count, most frequent first; ties in the values' order.
    pub counts: Vec<(String, usize)>,
    /// The number of missing values.
    pub missing: usize,
}

/// Summarises every column, as pandas' `describe` does.
///
/// # Errors
/// If a value is infinite.
pub fn describe(table: &Table) -> Result<Description> {
    let columns: Vec<_> = table.numeric_columns().collect();
    let numeric = map_each(&columns, table.n_rows(), |&(name, values)| summarize(name, values));
    let categorical = table.iter().filter(|(_, column)| column.as_categorical().is_some());
    Ok(Description {
        numeric: numeric.into_iter().collect::<Result<_>>().map_err(|error| table.locate(error))?,
        categorical: categorical
            .map(|(name, column)| CategoricalSummary { name: name.to_owned(), counts: value_counts(column) })
            .collect(),
    })
}

fn summarize(name: &str, values: &[f64]) -> Result<NumericSummary> {
    all_within(name, values, |value| !value.is_infinite(), "a summary needs finite values; correct or drop that row")?;
    let present = without_gaps(values);
    let (count, moments) = (present.len(), Moments::of(&present));
    Ok(NumericSummary {
        name: name.to_owned(),
        count,
        missing: values.len() - count,
        mean: (count > 0).then(|| moments.mean()),
        std_dev: (count > 1).then(|| moments.sample_spread(count)),
        five_numbers: (count > 0).then(|| order::five_numbers(&present)),
    })
}

/// Counts each distinct label or number of a column.
pub fn value_counts(column: &Column) -> ValueCounts {
    let of_labels = |labels: &Categorical| labels.levels().iter().cloned().zip(labels.counts()).collect();
    let mut counts: Vec<(String, usize)> = match column {
        Column::Categorical(labels) => of_labels(labels),
        Column::Numeric(values) => order::sorted(&without_gaps(values))
            .chunk_by(|a, b| a == b)
            .map(|run| (run[0].to_string(), run.len()))
            .collect(),
    };
    counts.sort_by_key(|&(_, count)| Reverse(count));
    ValueCounts { missing: column.len() - counts.iter().map(|(_, count)| count).sum::<usize>(), counts }
}

impl fmt::Display for ValueCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let missing = (self.missing > 0).then(|| ("(missing)".to_owned(), self.missing));
        let rows = self.counts.iter().cloned().chain(missing).map(|(value, count)| [value, count.to_string()]);
        text::table(f, ["value", "count"], rows)
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.numeric.is_empty() {
            let rows = self.numeric.iter().map(|column| {
                let order = (0..5).map(|i| column.five_numbers.map(|numbers| numbers[i]));
                let statistics = [column.mean, column.std_dev].into_iter().chain(order).map(text::optional);
                [column.name.clone(), column.count.to_string(), column.missing.to_string()]
                    .into_iter()
                    .chain(statistics)
            });
            text::table(f, ["numeric", "count", "missing", "mean", "sd", "min", "25%", "median", "75%", "max"], rows)?;
        }
        if !self.categorical.is_empty() {
            let rows =
                self.categorical.iter().map(|CategoricalSummary { name, counts: ValueCounts { counts, missing } }| {
                    let present: usize = counts.iter().map(|(_, count)| count).sum();
                    let top = counts
                        .first()
                        .map_or_else(|| text::UNDEFINED.to_owned(), |(level, count)| format!("{level} ({count})"));
                    [name.clone(), present.to_string(), missing.to_string(), counts.len().to_string(), top]
                });
            text::table(f, ["categorical", "count", "missing", "levels", "most frequent"], rows)?;
        }
        Ok(())
    }
}
