//! The metrics, batch by batch.

use super::{filled, join};
use crate::data::Dataset;
use crate::error::{Result, representable};
use crate::metrics::{Metrics, Scorer};
use crate::numeric::moments::{Moments, Tally, total_weight};

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Sums {
    rows: usize,
    actual: Tally,
    errors: Tally,
    mae: f64,
    max_error: f64,
    mape: Option<f64>,
    msle: Option<f64>,
}

/// All that the metrics need of the predictions so far. The median error needs every row, and is not among them.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MetricSums(Option<Sums>);

impl MetricSums {
    /// The sums of no rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes in a batch's target and weights, and their predictions.
    ///
    /// # Errors
    /// If `predicted` has another length, or a value that is not finite.
    pub fn add(&mut self, batch: &Dataset, predicted: &[f64]) -> Result<()> {
        if batch.n_counted_rows() == 0 && predicted.len() == batch.n_rows() {
            return Ok(());
        }
        let (actual, weights) = (batch.target(), batch.weights());
        let scorer = Scorer::with(actual, predicted, weights)?;
        let mae = scorer.mae().map_err(|error| batch.features().locate(error))?;
        let tally =
            |values: &[f64]| Tally::new(Moments::weighted(values, weights), total_weight(weights, actual.len()));
        let errors = tally(&Vec::from_iter(actual.iter().zip(predicted).map(|(actual, predicted)| actual - predicted)));
        let (max_error, mape, msle) = (scorer.max_error()?, scorer.mape().ok(), scorer.msle().ok());
        self.merge(&Self(Some(Sums {
            rows: batch.n_counted_rows(),
            actual: tally(actual),
            errors,
            mae,
            max_error,
            mape,
            msle,
        })))
    }

    /// Takes in the rows of other sums.
    ///
    /// # Errors
    /// None at present; every accumulator's `merge` has this form.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        join(&mut self.0, other.0.as_ref(), |a, b| {
            let mean = |own: f64, other: f64| own + (other - own) * a.actual.share_of(&b.actual);
            Ok(Sums {
                rows: a.rows.saturating_add(b.rows),
                actual: a.actual.merged(&b.actual),
                errors: a.errors.merged(&b.errors),
                mae: mean(a.mae, b.mae),
                max_error: a.max_error.max(b.max_error),
                mape: a.mape.zip(b.mape).map(|(a, b)| mean(a, b)),
                msle: a.msle.zip(b.msle).map(|(a, b)| mean(a, b)),
            })
        })
    }

    /// The metrics of all the rows.
    ///
    /// # Errors
    /// If there is no row, or the squared error overflows.
    pub fn metrics(&self) -> Result<Metrics> {
        let &Sums { rows, actual, errors, mae, max_error, mape, msle } = filled(&self.0, "a metric")?;
        let (actual, errors) = *filled(&actual.moments().zip(errors.moments()), "a metric")?;
        let rmse = errors.mean().hypot(errors.spread);
        let [r2, explained_variance] =
            [rmse, errors.spread].map(|error| actual.explained(error).filter(|share| share.is_finite()));
        let (mse, rmsle) = (representable("MSE", rmse * rmse)?, msle.map(f64::sqrt));
        Ok(Metrics { rows, mae, mse, rmse, median_error: None, max_error, r2, explained_variance, mape, msle, rmsle })
    }
}
