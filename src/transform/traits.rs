//! The traits that every transform stands behind.

use super::On;
use crate::data::{Dataset, Table};
use crate::error::{Error, Result};
use std::any::Any;
use std::fmt::Debug;

/// The columns that a transformer can act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKinds {
    /// Numeric ones.
    Numeric,
    /// Categorical ones.
    Categorical,
    /// Any.
    Both,
}

/// Settings for a change to a table that keeps its rows and their order.
pub trait Transformer: Debug + Send + Sync {
    /// What fitting gives.
    type Fitted: FittedTransformer;

    /// The columns that it acts on. Naming another kind in [`on`](Self::on) is an error.
    const ACTS_ON: ColumnKinds = ColumnKinds::Both;

    /// Learns the change from `table`.
    ///
    /// # Errors
    /// If a setting is out of range, or a value is infinite or outside the transform's domain.
    fn fit(&self, table: &Table) -> Result<Self::Fitted>;

    /// Learns the change from `table`, and applies it to `table`.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit).
    fn fit_transform(&self, table: &Table) -> Result<Table> {
        self.fit(table)?.transform(table)
    }

    /// What a pipeline calls. By default it fits to the features; an override may use the target.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit).
    fn fit_dataset(&self, data: &Dataset) -> Result<Self::Fitted> {
        self.fit(data.features())
    }

    /// Narrows the transformer to the named columns.
    fn on<N: Into<String>>(self, columns: impl IntoIterator<Item = N>) -> On<Self>
    where
        Self: Sized,
    {
        On { inner: self, columns: columns.into_iter().map(Into::into).collect() }
    }
}

/// A change that has been learned.
pub trait FittedTransformer: Any + Debug + Send + Sync {
    /// Applies the change. Built-in ones find their columns by name, and leave others as they are.
    ///
    /// # Errors
    /// If a column is absent, or a value is infinite or outside the transform's domain.
    fn transform(&self, table: &Table) -> Result<Table>;

    /// Undoes the change.
    ///
    /// # Errors
    /// If it has no inverse, as by default, or a value is outside its range.
    fn inverse_transform(&self, _table: &Table) -> Result<Table> {
        Err(Error::undefined("the inverse", format!("`{}` has none", std::any::type_name::<Self>())))
    }
}

/// A transformer that also suits a target: it maps numbers to numbers, and has an inverse.
pub trait TargetTransform: Transformer {
    /// Learns the change for a table whose one column is the target, under its own name.
    ///
    /// # Errors
    /// As for [`fit`](Transformer::fit).
    fn fit_target(&self, data: &Dataset) -> Result<Self::Fitted> {
        self.fit(&data.target_table()?)
    }
}
