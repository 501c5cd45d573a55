//! Narrowing a transformer to some columns.

use super::{AnyFitted, ColumnKinds, FittedTransformer, Transformer};
use crate::data::{Column, Dataset, Schema, Table};
use crate::error::{Error, Result, same_length};

/// A transformer that sees only some columns, from [`Transformer::on`].
///
/// Columns that keep their names keep their places. New ones go where the last named column was.
#[derive(Clone, Debug)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct On<T> {
    pub(super) inner: T,
    pub(super) columns: Vec<String>,
}

impl<T: Transformer> On<T> {
    fn fit_with(&self, table: &Table, fit: impl FnOnce(Table) -> Result<T::Fitted>) -> Result<FittedOn> {
        let chosen = table.select(&self.columns)?;
        for (name, column) in chosen.iter() {
            let (got, want) = match (column, T::ACTS_ON) {
                (Column::Numeric(_), ColumnKinds::Categorical) => {
                    ("numeric", "this transform needs labels; apply `AsCategorical` first")
                }
                (Column::Categorical(_), ColumnKinds::Numeric) => ("categorical", "this transform needs numbers"),
                _ => continue,
            };
            return Err(Error::ColumnKind { column: name.to_owned(), got, want });
        }
        let no_rows = chosen.gather(&[]);
        let inner = AnyFitted::new(fit(chosen)?);
        let outputs = inner.transform(&no_rows).map_or_else(|_| self.columns.clone(), |table| table.names().to_vec());
        Ok(FittedOn { inner, schema: table.schema().clone(), inputs: self.columns.clone(), outputs })
    }
}

impl<T: Transformer> Transformer for On<T> {
    type Fitted = FittedOn;
    const ACTS_ON: ColumnKinds = T::ACTS_ON;

    fn fit(&self, table: &Table) -> Result<Self::Fitted> {
        self.fit_with(table, |chosen| self.inner.fit(&chosen))
    }

    fn fit_dataset(&self, data: &Dataset) -> Result<Self::Fitted> {
        self.fit_with(data.features(), |chosen| self.inner.fit_dataset(&data.with_features(chosen)?))
    }
}

/// What [`On`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedOn {
    inner: AnyFitted,
    schema: Schema,
    inputs: Vec<String>,
    outputs: Vec<String>,
}

impl FittedOn {
    /// The fitted transformer inside, if it is an `F`.
    pub fn inner<F: FittedTransformer>(&self) -> Option<&F> {
        self.inner.as_any().downcast_ref()
    }
}

impl FittedTransformer for FittedOn {
    fn transform(&self, table: &Table) -> Result<Table> {
        splice(&self.schema.lend_names(table)?, &self.inputs, |chosen| self.inner.transform(chosen))
    }

    fn inverse_transform(&self, table: &Table) -> Result<Table> {
        let table = if table.schema().is_named() { table.clone() } else { self.schema.lend_names(table)? };
        splice(&table, &self.outputs, |chosen| self.inner.inverse_transform(chosen))
    }
}

/// Replaces the named columns by what `change` makes of them.
fn splice(table: &Table, names: &[String], change: impl FnOnce(&Table) -> Result<Table>) -> Result<Table> {
    let chosen = table.select(names)?;
    let changed = change(&chosen)?;
    same_length("the transformed table", changed.n_rows(), table.n_rows())?;
    let last = table.names().iter().rfind(|name| chosen.schema().contains(name));
    let mut columns = Vec::new();
    for (name, column) in table.iter() {
        let kept = if chosen.schema().contains(name) { changed.column(name).ok() } else { Some(column) };
        columns.extend(kept.map(|column| (name, column)));
        if last.is_some_and(|last| last == name) {
            columns.extend(changed.iter().filter(|(name, _)| !chosen.schema().contains(name)));
        }
    }
    table.with_same_rows(columns.into_iter().map(|(name, column)| (name.to_owned(), column.clone())))
}
