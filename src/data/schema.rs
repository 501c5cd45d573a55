//! The names and kinds of a table's columns, which a fitted model keeps.

use super::{Categorical, Column, Origin, Table};
use crate::error::{Error, Result, same_length};
use crate::numeric::reduce::first_rejected;
use crate::text;
use std::collections::HashMap;
use std::sync::Arc;

/// The columns of a table without their values: names, and the levels of categorical ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Schema(Arc<Fields>);

#[derive(Debug, PartialEq)]
struct Fields {
    names: Vec<String>,
    levels: Vec<Option<Arc<[String]>>>,
    origins: Vec<Option<Origin>>,
    positions: HashMap<String, usize>,
    /// False where the names were made up, as for a bare matrix.
    named: bool,
    numeric: bool,
}

impl Schema {
    pub(super) fn new(names: Vec<String>, columns: &[Column], named: bool) -> Result<Self> {
        let schema = Self::with_distinct(names, columns, named);
        match schema.names().iter().enumerate().find(|&(position, name)| schema.0.positions[name] != position) {
            Some((_, name)) => Err(Error::DuplicateColumn { column: name.clone() }),
            None => Ok(schema),
        }
    }

    pub(super) fn with_distinct(names: Vec<String>, columns: &[Column], named: bool) -> Self {
        let levels: Vec<_> =
            columns.iter().map(|c| c.as_categorical().map(|labels| labels.shared_levels().clone())).collect();
        let origins = columns
            .iter()
            .map(|column| if let Column::Numeric(values) = column { values.origin.clone() } else { None })
            .collect();
        Self::from_parts(names, levels, origins, named)
    }

    /// The names are distinct, and the three lists equally long.
    pub(crate) fn from_parts(
        names: Vec<String>,
        levels: Vec<Option<Arc<[String]>>>,
        origins: Vec<Option<Origin>>,
        named: bool,
    ) -> Self {
        let positions = names.iter().cloned().zip(0..).collect();
        Self(Arc::new(Fields { numeric: levels.iter().all(Option::is_none), names, levels, origins, positions, named }))
    }

    /// The column names, in order. Those of a bare matrix are `x0`, `x1` and so on.
    pub fn names(&self) -> &[String] {
        &self.0.names
    }

    /// The levels of the column at `position`, if it is categorical.
    pub fn levels(&self, position: usize) -> Option<&[String]> {
        self.0.levels.get(position)?.as_deref()
    }

    pub(crate) fn is_named(&self) -> bool {
        self.0.named
    }

    pub(crate) fn is_numeric(&self) -> bool {
        self.0.numeric
    }

    /// Whether there is a column called `name`.
    pub fn contains(&self, name: &str) -> bool {
        self.0.positions.contains_key(name)
    }

    /// The position of the column called `name`.
    ///
    /// # Errors
    /// If there is none. The message suggests the nearest name.
    pub fn position(&self, name: &str) -> Result<usize> {
        self.0.positions.get(name).copied().ok_or_else(|| missing_column(name, self.names()))
    }

    /// The columns of `table` that stand for this schema's, in this schema's order.
    pub(crate) fn find_in<'a>(&self, table: &'a Table) -> Result<Vec<&'a Column>> {
        let found = self.locate_in(table)?;
        for (position, column) in found.iter().enumerate() {
            match (column, self.levels(position)) {
                (Column::Numeric(_), Some(_)) => return Err(Error::was_categorical(&self.names()[position])),
                (Column::Categorical(_), None) => return Err(Error::was_numeric(&self.names()[position])),
                _ => {}
            }
        }
        Ok(found)
    }

    /// Where each column stands in `other`, which must have the same names and kinds in any order.
    pub(crate) fn places_in(&self, other: &Self) -> Result<Vec<usize>> {
        other.names().iter().try_for_each(|name| self.position(name).map(drop))?;
        let place = |(position, name): (usize, &String)| {
            let place = other.position(name)?;
            match (self.levels(position), other.levels(place)) {
                (None, Some(_)) => Err(Error::was_numeric(name)),
                (Some(_), None) => Err(Error::was_categorical(name)),
                _ => Ok(place),
            }
        };
        self.names().iter().enumerate().map(place).collect()
    }

    /// [`find_in`](Self::find_in), whatever their kinds.
    fn locate_in<'a>(&self, table: &'a Table) -> Result<Vec<&'a Column>> {
        if self.is_named() && table.schema().is_named() && !Arc::ptr_eq(&self.0, &table.schema().0) {
            return self.names().iter().map(|name| table.column(name)).collect();
        }
        if table.n_columns() != self.names().len() {
            let what = "the number of columns (unnamed ones are matched by position)".to_owned();
            return Err(Error::Shape { what, got: table.n_columns(), want: self.names().len() });
        }
        Ok(table.columns().iter().collect())
    }

    /// `table` cut down to this schema's columns, under this schema's names.
    pub(crate) fn narrow(&self, table: &Table) -> Result<Table> {
        if Arc::ptr_eq(&self.0, &table.schema().0) {
            return Ok(table.clone());
        }
        // A column with no value at all was read as numeric for want of evidence.
        let column = |(position, column): (usize, &Column)| match (column.as_numeric(), self.levels(position)) {
            (Some(values), Some(_)) if values.iter().all(|value| value.is_nan()) => {
                Categorical::new(values.iter().map(|_| None::<&str>)).into()
            }
            _ => column.clone(),
        };
        table.with_same_rows(
            self.names().iter().cloned().zip(self.locate_in(table)?.into_iter().enumerate().map(column)),
        )
    }

    /// `table`, under this schema's names if either side has none of its own.
    pub(crate) fn lend_names(&self, table: &Table) -> Result<Table> {
        if self.is_named() && table.schema().is_named() { Ok(table.clone()) } else { self.narrow(table) }
    }

    /// What a transform made the column at `position` from, if one did.
    pub(crate) fn origin(&self, position: usize) -> Option<&Origin> {
        self.0.origins[position].as_ref()
    }

    /// Checks that `row` can stand for one row of this schema, apart from its values.
    pub(crate) fn check_row(&self, row: &[f64]) -> Result<()> {
        if !self.is_numeric() {
            let position = self.0.levels.iter().position(Option::is_some).unwrap_or_default();
            let want = "`predict_row` takes numbers only; use `predict` with a table";
            return Err(Error::ColumnKind { column: self.names()[position].clone(), got: "categorical", want });
        }
        same_length("row", row.len(), self.names().len())
    }

    /// [`check_row`](Self::check_row), for a model that takes no missing values.
    pub(crate) fn check_finite_row(&self, row: &[f64]) -> Result<()> {
        self.check_row(row)?;
        first_rejected(row, f64::is_finite).map_or(Ok(()), |j| Err(Error::unusable(row[j], 0, &self.names()[j])))
    }
}

pub(super) fn missing_column(name: &str, names: &[String]) -> Error {
    let likeness = |other: &String| strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
    let hint = match names.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        None => "it has no columns".to_owned(),
        Some(nearest) if likeness(nearest) > 0.6 => format!("did you mean `{nearest}`?"),
        Some(_) => format!("it has {}", text::names(names)),
    };
    Error::MissingColumn { column: name.to_owned(), hint }
}
