//! Filling in missing values.

use super::learned::{Learned, labels, numbers, present};
use super::{FittedTransformer, Transformer};
use crate::data::{Categorical, Column, Table};
use crate::error::{Error, Result, no_infinity};
use crate::numeric::moments::Moments;
use crate::numeric::order::{median, sorted};
use crate::numeric::reduce::{first_rejected, map_column};

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Rule {
    Mean,
    Median,
    Mode,
    Constant(f64),
}

/// Fills in missing values with ones learned in training.
///
/// The constructor chooses the rule for numeric columns. Categorical ones get their most frequent
/// level, or a [`label`](Self::label).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Imputer {
    rule: Rule,
    label: Option<String>,
    indicator: bool,
}

impl Imputer {
    fn by(rule: Rule) -> Self {
        Self { rule, label: None, indicator: false }
    }

    /// Fills in the mean.
    pub fn mean() -> Self {
        Self::by(Rule::Mean)
    }

    /// Fills in the median.
    pub fn median() -> Self {
        Self::by(Rule::Median)
    }

    /// Fills in the most frequent value, the smallest if there is a tie.
    pub fn mode() -> Self {
        Self::by(Rule::Mode)
    }

    /// Fills in `value`, also in a column that has no value at all.
    pub fn constant(value: f64) -> Self {
        Self::by(Rule::Constant(value))
    }

    /// Fills in this label in categorical columns.
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Whether to add `column_missing`, 1 where a value was filled in, for each column that had gaps in training.
    pub fn indicator(self, indicator: bool) -> Self {
        Self { indicator, ..self }
    }

    fn number(&self, name: &str, values: &[f64]) -> Result<f64> {
        Ok(match self.rule {
            Rule::Constant(value) if value.is_finite() => value,
            Rule::Constant(value) => return Err(Error::parameter("value", value, "finite")),
            Rule::Mean => Moments::of(&present(name, values)?).mean(),
            Rule::Median => median(&present(name, values)?),
            Rule::Mode => sorted(&present(name, values)?)
                .chunk_by(|a, b| a == b)
                .rev()
                .max_by_key(|run| run.len())
                .map_or(0.0, |run| run[0]),
        })
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Fill {
    Number(f64),
    Label(String),
}

impl Transformer for Imputer {
    type Fitted = FittedImputer;

    fn fit(&self, table: &Table) -> Result<FittedImputer> {
        let learn = |name: &str, column: &Column| {
            let fill = match column {
                Column::Numeric(values) => Fill::Number(self.number(name, values)?),
                Column::Categorical(labels) => {
                    let label = self.label.as_ref().or_else(|| labels.levels().get(labels.most_frequent()?));
                    Fill::Label(label.ok_or_else(|| Error::EmptyColumn { column: name.to_owned() })?.clone())
                }
            };
            Ok(Some((fill, self.indicator && !column.missing().is_empty())))
        };
        Learned::from_columns(table, learn).map(FittedImputer)
    }
}

/// What [`Imputer`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedImputer(Learned<(Fill, bool)>);

impl FittedImputer {
    /// The value for the gaps in a numeric column.
    pub fn number(&self, column: &str) -> Option<f64> {
        if let (Fill::Number(value), _) = self.0.get(column)? { Some(*value) } else { None }
    }

    /// The label for the gaps in a categorical column.
    pub fn label(&self, column: &str) -> Option<&str> {
        if let (Fill::Label(label), _) = self.0.get(column)? { Some(label) } else { None }
    }
}

impl FittedTransformer for FittedImputer {
    fn transform(&self, table: &Table) -> Result<Table> {
        self.0.replace(table, |name, (fill, has_indicator), column| {
            let filled = match *fill {
                Fill::Number(fill) => {
                    let values = numbers(name, column)?;
                    match first_rejected(values, f64::is_finite) {
                        None => column.clone(),
                        Some(_) => {
                            no_infinity(name, values)?;
                            values
                                .replaced_by(map_column(values, move |value| if value.is_nan() { fill } else { value }))
                                .into()
                        }
                    }
                }
                Fill::Label(ref fill) => filled_labels(&*labels(name, column)?, fill).into(),
            };
            let indicator = has_indicator.then(|| {
                let mut flags = vec![0.0; column.len()];
                column.missing().iter().for_each(|&row| flags[row] = 1.0);
                (format!("{name}_missing"), flags.into())
            });
            Ok([(name.to_owned(), filled)].into_iter().chain(indicator).collect())
        })
    }
}

fn filled_labels(column: &Categorical, fill: &String) -> Categorical {
    if !column.codes().contains(&Categorical::MISSING) {
        return column.clone();
    }
    let own = column.levels().iter().position(|level| level == fill);
    let levels = column.levels().iter().chain(own.is_none().then_some(fill)).cloned().collect();
    let fill = own.unwrap_or(column.levels().len()) as u32;
    Categorical::from_codes(
        &levels,
        column.codes().iter().map(|&code| if code == Categorical::MISSING { fill } else { code }).collect(),
    )
}
