//! Confidence and prediction intervals for new rows.

use super::LinearModel;
use crate::data::Table;
use crate::error::{Error, Result, all_within, proper_fraction, same_length};
use crate::models::Interval;
use crate::numeric::distributions::t_critical;

impl LinearModel {
    /// Where the mean target at each row lies, with confidence `level`, such as 0.95.
    ///
    /// # Errors
    /// As for `predict`, and if no degrees of freedom are left.
    pub fn confidence_intervals(&self, features: &Table, level: f64) -> Result<Vec<Interval>> {
        self.intervals(features, level, |_| 0.0)
    }

    /// Where a new target at each row will lie, with chance `level`, if errors are normal and of constant spread.
    ///
    /// # Errors
    /// As for [`confidence_intervals`](Self::confidence_intervals), and if the fit was weighted.
    pub fn prediction_intervals(&self, features: &Table, level: f64) -> Result<Vec<Interval>> {
        if self.fit.is_weighted {
            let why = "in a weighted fit a row's spread depends on its weight; use `weighted_prediction_intervals`";
            return Err(Error::undefined("a prediction interval", why));
        }
        self.intervals(features, level, |_| 1.0)
    }

    /// Prediction intervals for rows whose error variance is inversely proportional to `weights`,
    /// on the scale of the training weights.
    ///
    /// # Errors
    /// As for [`confidence_intervals`](Self::confidence_intervals), and if a weight is not positive.
    pub fn weighted_prediction_intervals(
        &self,
        features: &Table,
        weights: &[f64],
        level: f64,
    ) -> Result<Vec<Interval>> {
        same_length("weights", weights.len(), features.n_rows())?;
        all_within("weights", weights, |weight| weight > 0.0 && weight.is_finite(), "it must be finite and above 0")
            .map_err(|error| features.locate(error))?;
        self.intervals(features, level, |row| 1.0 / weights[row])
    }

    fn intervals(&self, features: &Table, level: f64, own_variance: impl Fn(usize) -> f64) -> Result<Vec<Interval>> {
        let sigma = self.fit.checked_sigma()?;
        let reach = sigma * t_critical(1.0 - proper_fraction("level", level)?, self.fit.residual_df() as f64);
        let inputs = self.inputs(features)?;
        let interval = |(row, (estimate, variance)): (usize, (f64, f64))| {
            Interval::around(estimate, reach * (variance + own_variance(row)).sqrt())
        };
        Ok(self
            .fit
            .equation
            .predict(&inputs)?
            .into_iter()
            .zip(self.fit.unit_variances(&inputs)?)
            .enumerate()
            .map(interval)
            .collect())
    }
}
