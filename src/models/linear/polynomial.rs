//! Least squares on the powers of one feature.

use super::LinearModel;
use crate::data::Dataset;
use crate::error::Result;
use crate::least_squares::{Expansion, Fit};
use crate::regressor::Regressor;

/// A polynomial in the dataset's one feature: NumPy's `polyfit`, with `predict` as `polyval`.
///
/// The coefficients are those of `x`, `x²` and so on, in rising order, unlike NumPy's. Fitting and
/// prediction use a Chebyshev basis, so they stay accurate where `x` is a year or a timestamp and
/// a sum of raw powers would cancel.
///
/// ```
/// use residua::prelude::*;
///
/// let data = Dataset::from_xy([0.0, 1.0, 2.0, 3.0], [1.0, 6.0, 17.0, 34.0])?;
/// let model = PolynomialRegression::new(2).fit(&data)?;
/// assert_eq!((model.intercept(), model.coefficients()), (1.0, &[2.0, 3.0][..]));
/// assert!((model.predict_row(&[4.0])? - 57.0).abs() < 1e-12);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PolynomialRegression {
    pub(crate) degree: usize,
    pub(crate) intercept: bool,
}

impl PolynomialRegression {
    /// A polynomial of this degree, at most 100. The feature needs more distinct values than that.
    pub fn new(degree: usize) -> Self {
        Self { degree, intercept: true }
    }

    /// Whether there is a constant term, as there is by default.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }
}

impl Regressor for PolynomialRegression {
    type Model = LinearModel;

    fn fit(&self, data: &Dataset) -> Result<LinearModel> {
        Ok(LinearModel::new(Fit::new(Expansion::of_powers(data, self.degree, self.intercept)?, data)?, None, data))
    }
}
