//! Least squares on the user's own functions.

use super::LinearModel;
use crate::data::{Column, Dataset, Schema, Table};
use crate::error::{Error, Result, all_within};
use crate::least_squares::Fit;
use crate::numeric::reduce::fill_rows;
use crate::regressor::Regressor;
use std::fmt;
use std::sync::Arc;

type RowFunction = dyn Fn(&[f64]) -> f64 + Send + Sync;

#[derive(Clone)]
struct Function {
    name: String,
    of_row: Arc<RowFunction>,
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

/// A weighted sum of named functions of the features.
///
/// The coefficients follow the order of the functions, and no intercept is added. If you want a
/// constant, list it first: the summary's R² and F test are then taken around the mean.
///
/// ```
/// use residua::prelude::*;
///
/// let x: Vec<f64> = (0..20).map(f64::from).collect();
/// let y: Vec<f64> = x.iter().map(|x| 3.0 + 2.0 * x.sin()).collect();
/// let basis = BasisRegression::new().function("1", |_| 1.0).function("sin x", f64::sin);
/// let model = basis.fit(&Dataset::from_xy(x, y)?)?;
/// assert!((model.coefficients()[1] - 2.0).abs() < 1e-14);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BasisRegression {
    functions: Vec<Function>,
    needs_one_feature: bool,
}

impl BasisRegression {
    /// A basis with no functions yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a function of the dataset's one feature.
    pub fn function(self, name: impl Into<String>, function: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        Self { needs_one_feature: true, ..self.row_function(name, move |row| function(row[0])) }
    }

    /// Adds a function of a whole row of numeric features, in the order of the training columns.
    pub fn row_function(
        mut self,
        name: impl Into<String>,
        function: impl Fn(&[f64]) -> f64 + Send + Sync + 'static,
    ) -> Self {
        self.functions.push(Function { name: name.into(), of_row: Arc::new(function) });
        self
    }
}

impl Regressor for BasisRegression {
    type Model = LinearModel;

    fn fit(&self, data: &Dataset) -> Result<LinearModel> {
        if self.functions.is_empty() {
            return Err(Error::TooFew { what: "a basis".to_owned(), unit: "function", needed: 1, got: 0 });
        }
        if self.needs_one_feature {
            data.features().only_column("`function` (`row_function` takes several)")?;
        }
        data.features().names().iter().try_for_each(|name| data.features().numeric(name).map(drop))?;
        let basis = Basis { schema: data.features().schema().clone(), functions: self.functions.clone() };
        let fit = Fit::of_columns(&data.with_features(basis.evaluate(data.features())?)?, false)?;
        Ok(LinearModel::new(fit, Some(basis), data))
    }
}

/// Functions with the numeric columns that they read.
#[derive(Clone, Debug)]
pub(super) struct Basis {
    pub schema: Schema,
    functions: Vec<Function>,
}

impl Basis {
    /// A table with a column for each function.
    pub fn evaluate(&self, table: &Table) -> Result<Table> {
        let inputs: Vec<&[f64]> = self.schema.find_in(table)?.into_iter().filter_map(Column::as_numeric).collect();
        self.schema.names().iter().zip(&inputs).try_for_each(|(name, values)| table.check_finite(name, values))?;
        let column = |function: &Function| {
            let values = fill_rows(table.n_rows(), 2048, |positions, values| {
                let mut row = vec![0.0; inputs.len()];
                for (position, value) in positions.zip(values) {
                    row.iter_mut().zip(&inputs).for_each(|(value, input)| *value = input[position]);
                    *value = (function.of_row)(&row);
                }
            });
            let want = "a basis function must be finite; change the function or drop that row";
            all_within(&function.name, &values, f64::is_finite, want).map_err(|error| table.locate(error))?;
            Ok((function.name.clone(), values.into()))
        };
        table.with_same_rows(self.functions.iter().map(column).collect::<Result<Vec<_>>>()?)
    }

    pub fn value(&self, function: usize, row: &[f64]) -> f64 {
        (self.functions[function].of_row)(row)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Basis {
    fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        let names = crate::text::names(self.functions.iter().map(|function| &function.name));
        Err(serde::ser::Error::custom(format!("the basis of closures {names}")))
    }
}
