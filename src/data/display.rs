//! Tables and datasets as text: the first and last rows and columns.

use super::{Column, Dataset, Table};
use crate::text;
use std::fmt;

const ROWS_AT_EACH_END: usize = 5;
const COLUMNS_AT_EACH_END: usize = 5;
const GAP: &str = "…";

/// The positions to show out of `length`, with `None` where some are left out.
fn ends(length: usize, each: usize) -> Vec<Option<usize>> {
    if length <= 2 * each + 1 {
        return (0..length).map(Some).collect();
    }
    (0..each).map(Some).chain([None]).chain((length - each..length).map(Some)).collect()
}

fn cell(column: &Column, position: usize) -> String {
    let value = match column {
        // Whole numbers are often identifiers or timestamps, whose last digits matter.
        Column::Numeric(values) => Some(values[position]).filter(|value| !value.is_nan()).map(|value| {
            if value.fract() == 0.0 && value.abs() < 1e15 { value.to_string() } else { text::significant(value, 6) }
        }),
        Column::Categorical(labels) => labels.label(position).map(str::to_owned),
    };
    value.unwrap_or_else(|| "(missing)".to_owned())
}

fn write_rows(f: &mut fmt::Formatter<'_>, table: &Table, columns: &[(&str, &Column)]) -> fmt::Result {
    let shown = ends(columns.len(), COLUMNS_AT_EACH_END);
    let header = ["row"].into_iter().chain(shown.iter().map(|j| j.map_or(GAP, |j| columns[j].0)));
    let rows = ends(table.n_rows(), ROWS_AT_EACH_END).into_iter().map(|i| {
        let cells = shown.iter().map(move |&j| i.zip(j).map(|(i, j)| cell(columns[j].1, i)));
        let number = i.map(|i| table.source_row(i).to_string());
        [number].into_iter().chain(cells).map(|cell| cell.unwrap_or_else(|| GAP.to_owned()))
    });
    text::table(f, header, rows)
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_rows(f, self, &self.iter().collect::<Vec<_>>())?;
        write!(f, "{}, {}", text::count(self.n_rows(), "row"), text::count(self.n_columns(), "column"))
    }
}

impl fmt::Display for Dataset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = Column::numeric(self.shared_target().clone());
        let weights = self.shared_weights().cloned().map(Column::numeric);
        let mut columns: Vec<_> = self.features().iter().chain([(self.target_name(), &target)]).collect();
        columns.extend(weights.as_ref().map(|weights| ("(weight)", weights)));
        write_rows(f, self.features(), &columns)?;
        let (rows, features) = (text::count(self.n_rows(), "row"), text::count(self.features().n_columns(), "feature"));
        write!(f, "{rows}, {features}, target {}", text::names([self.target_name()]))
    }
}
