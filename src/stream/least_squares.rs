//! Least squares and ridge, batch by batch.

use super::{filled, join};
use crate::data::Dataset;
use crate::error::{Result, non_negative};
use crate::least_squares::RunningProducts;
use crate::models::linear::{LinearModel, LinearRegression, PenalizedModel, Ridge, log_weights};

/// All that least squares and ridge need of the rows so far. It takes weights and categorical columns,
/// whose levels may first appear in any batch.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LeastSquaresSums {
    products: Option<RunningProducts>,
    log_weights: f64,
    fingerprint: u64,
}

impl LeastSquaresSums {
    /// The sums of no rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes in a batch. Later ones are matched to the first by name, as in prediction.
    ///
    /// # Errors
    /// If a column is absent or has changed its kind, a value is missing or infinite, or there are too many terms.
    pub fn add(&mut self, batch: &Dataset) -> Result<()> {
        if batch.n_counted_rows() == 0 {
            return Ok(());
        }
        let batch = self.products.as_ref().map_or_else(|| Ok(batch.clone()), |own| batch.narrowed_to(&own.schema))?;
        self.merge(&Self {
            products: Some(RunningProducts::of(&batch)?),
            log_weights: log_weights(&batch),
            fingerprint: batch.fingerprint(),
        })
    }

    /// Takes in the rows of other sums.
    ///
    /// # Errors
    /// If the two have different columns.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        join(&mut self.products, other.products.as_ref(), RunningProducts::merged)?;
        self.log_weights += other.log_weights;
        self.fingerprint = self.fingerprint.wrapping_add(other.fingerprint);
        Ok(())
    }

    /// The model that `settings` would fit to all the rows, with its full summary.
    ///
    /// # Errors
    /// If there is no row.
    pub fn fit(&self, settings: &LinearRegression) -> Result<LinearModel> {
        Ok(LinearModel::of_sums(filled(&self.products, "a fit")?.fit(settings.intercept, 0.0)?, self.log_weights))
    }

    /// The model that `settings` would fit to all the rows.
    ///
    /// # Errors
    /// If there is no row, or the penalty is negative.
    pub fn fit_ridge(&self, settings: &Ridge) -> Result<PenalizedModel> {
        let fit = filled(&self.products, "a fit")?.fit(settings.intercept, non_negative("alpha", settings.alpha)?)?;
        Ok(PenalizedModel::of_sums(fit.equation, settings.alpha, self.fingerprint))
    }
}
