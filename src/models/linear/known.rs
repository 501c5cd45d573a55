//! A linear model whose coefficients are given.

use super::equation::coefficient_accessors;
use crate::data::{Dataset, Schema, Table};
use crate::diagnostics::{Evidence, ResidualSource};
use crate::error::{Error, Result};
use crate::least_squares::{Equation, Expansion};
use crate::regressor::Model;

/// A linear model made from known coefficients, such as those of a paper or of another library.
///
/// ```
/// use residua::prelude::*;
///
/// let rule = LinearEquation::new(-650.0, [("length", 37.0)])?;
/// assert_eq!(rule.predict_row(&[30.0])?, 460.0);
/// println!("{}", rule.diagnostics(&residua::datasets::perch().with_target("weight")?)?);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LinearEquation {
    equation: Equation,
}

impl LinearEquation {
    /// `intercept + Σ coefficient × column`, for numeric columns.
    ///
    /// # Errors
    /// If a number is not finite, or a name repeats.
    pub fn new<N: Into<String>>(intercept: f64, coefficients: impl IntoIterator<Item = (N, f64)>) -> Result<Self> {
        let (names, slopes): (Vec<N>, Vec<f64>) = coefficients.into_iter().unzip();
        let estimates = [&[intercept][..], &slopes].concat();
        if let Some(&bad) = estimates.iter().find(|estimate| !estimate.is_finite()) {
            return Err(Error::parameter("coefficient", bad, "finite"));
        }
        let columns = Table::from_columns(names.into_iter().map(|name| (name, Vec::<f64>::new())))?;
        Ok(Self { equation: Equation::known(Expansion::of_columns(&columns, true)?, &estimates)? })
    }

    coefficient_accessors!(equation);

    /// The columns that it reads.
    pub fn schema(&self) -> &Schema {
        &self.equation.expansion.schema
    }
}

impl Model for LinearEquation {
    fn predict(&self, features: &Table) -> Result<Vec<f64>> {
        self.equation.predict(features)
    }

    fn predict_row(&self, row: &[f64]) -> Result<f64> {
        self.equation.predict_row(row)
    }

    fn evidence(&self, data: &Dataset) -> Result<Evidence> {
        Evidence::new(&data.narrowed_to(self.schema())?, self.predict(data.features())?, ResidualSource::Supplied)
    }
}
