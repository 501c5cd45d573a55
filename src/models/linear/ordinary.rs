//! Ordinary and weighted least squares.

use super::LinearModel;
use crate::data::Dataset;
use crate::error::Result;
use crate::least_squares::Fit;
use crate::regressor::Regressor;

/// Least squares: minimises `Σ weight × (target − prediction)²`, as R's `lm` does.
///
/// A categorical column gets an indicator for each level but its first. A term that is a
/// combination of earlier ones, to within the rounding of its values, is left out and
/// [named as aliased](super::Summary::aliased). Missing values are an error.
///
/// ```
/// use residua::prelude::*;
///
/// let data = Dataset::from_xy([1.0, 2.0, 3.0, 4.0, 5.0], [2.0, 3.0, 5.0, 6.0, 8.0])?;
/// let model = LinearRegression::new().fit(&data)?;
/// assert!((model.coefficients()[0] - 1.5).abs() < 1e-14);
/// assert!((model.intercept() - 0.3).abs() < 1e-14);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LinearRegression {
    pub(crate) intercept: bool,
}

impl LinearRegression {
    /// Least squares with an intercept.
    pub fn new() -> Self {
        Self { intercept: true }
    }

    /// Whether to fit an intercept. Without one, the first categorical column keeps all its levels.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept }
    }
}

impl Default for LinearRegression {
    fn default() -> Self {
        Self::new()
    }
}

impl Regressor for LinearRegression {
    type Model = LinearModel;

    fn fit(&self, data: &Dataset) -> Result<LinearModel> {
        Ok(LinearModel::new(Fit::of_columns(data, self.intercept)?, None, data))
    }
}
