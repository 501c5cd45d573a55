//! A least-squares fit beside its training rows.

use crate::data::{Dataset, Numeric};
use crate::error::{Error, Result};
use crate::least_squares::{Design, Fit};
use crate::numeric::moments::Moments;
use std::sync::Arc;

/// What influence measures and regression tests start from.
#[derive(Clone, Debug)]
pub(crate) struct LinearResiduals {
    pub fit: Arc<Fit>,
    /// The training data, as the fit reads it.
    pub data: Dataset,
    pub predicted: Numeric,
    /// The weighted residuals.
    pub residuals: Numeric,
}

impl LinearResiduals {
    pub fn new(fit: Arc<Fit>, data: Dataset) -> Result<Self> {
        let predicted = fit.equation.predict(data.features())?;
        Ok(Self { residuals: data.weighted_residuals(&predicted).into(), predicted: predicted.into(), fit, data })
    }

    /// Fits the target on the features and an intercept.
    pub fn of(data: &Dataset) -> Result<Self> {
        Self::new(Arc::new(Fit::of_columns(data, true)?), data.clone())
    }

    /// [`of`](Self::of) on the counted rows in source order, if it leaves residuals for `test`.
    pub fn for_test(test: &'static str, data: &Dataset) -> Result<Self> {
        let linear = Self::of(&data.counted())?;
        linear.fit.checked_sigma()?;
        if linear.fit.solution.is_perfect {
            Err(Error::undefined(test, "the fit is perfect, so its residuals are only rounding"))
        } else {
            Ok(linear)
        }
    }

    pub fn gather(&self, positions: &[usize]) -> Self {
        let (predicted, residuals) = (self.predicted.take(positions), self.residuals.take(positions));
        Self { fit: self.fit.clone(), data: self.data.gather(positions), predicted, residuals }
    }

    /// The terms, unweighted and without a target.
    pub fn terms(&self) -> Result<Design<'_>> {
        self.fit.equation.expansion.design(self.data.features())
    }
}

/// The least-squares residuals of `data` plus the fitted effect of one numeric column, centred.
///
/// Plotted against that column they show the shape of its effect, given the other columns. This is
/// R's `residuals(fit, "partial")`.
///
/// # Errors
/// If the column is absent or categorical, or the fit fails.
pub fn partial_residuals(data: &Dataset, column: &str) -> Result<Vec<f64>> {
    let (values, position) = (data.features().numeric(column)?, data.features().schema().position(column)?);
    let LinearResiduals { fit, predicted, .. } = LinearResiduals::of(data)?;
    let term = fit.equation.expansion.term_columns().iter().position(|&source| source == Some(position));
    let (slope, moments) = (term.map_or(0.0, |term| fit.equation.estimates[term]), Moments::of(values));
    let partial =
        |((actual, predicted), &value): ((&f64, &f64), &f64)| actual - predicted + slope * moments.deviation(value);
    Ok(data.target().iter().zip(&*predicted).zip(values).map(partial).collect())
}
