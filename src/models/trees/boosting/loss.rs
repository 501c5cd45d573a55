//! What boosting minimises.

use crate::data::Dataset;
use crate::error::{Error, Result, all_within, proper_fraction};
use crate::numeric::elementary::exp;
use crate::numeric::moments::{Moments, mean_of};
use crate::numeric::order::weighted_quantile;

/// What gradient boosting minimises, and so what it predicts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Loss {
    /// Squared error, for the mean.
    #[default]
    Squared,
    /// Absolute error, for the median.
    Absolute,
    /// Squared error up to this quantile of the absolute errors, and absolute error beyond; 0.9 is usual.
    Huber(f64),
    /// Pinball loss, for this quantile.
    Quantile(f64),
    /// Poisson deviance with a log link, for the mean of counts. Predictions are always positive.
    Poisson,
}

impl Loss {
    pub(super) fn check(self, data: &Dataset) -> Result<()> {
        match self {
            Self::Huber(quantile) | Self::Quantile(quantile) => proper_fraction("quantile", quantile).map(drop),
            Self::Poisson if data.target().iter().all(|&value| value == 0.0) => {
                Err(Error::undefined("a Poisson fit", "every target is 0"))
            }
            Self::Poisson => {
                all_within(data.target_name(), data.target(), |value| value >= 0.0, "a Poisson loss needs 0 or more")
                    .map_err(|error| data.features().locate(error))
            }
            _ => Ok(()),
        }
    }

    /// The quantile that it aims at, if it does not aim at the mean.
    pub(super) fn quantile(self) -> Option<f64> {
        match self {
            Self::Absolute | Self::Huber(_) => Some(0.5),
            Self::Quantile(quantile) => Some(quantile),
            Self::Squared | Self::Poisson => None,
        }
    }

    /// The best constant score.
    pub(super) fn start(self, target: &[f64], weights: Option<&[f64]>) -> f64 {
        let mean = || Moments::weighted(target, weights).mean();
        match self.quantile() {
            Some(quantile) => weighted_quantile(target, weights, quantile),
            None if self == Self::Poisson => mean().max(f64::MIN_POSITIVE).ln(),
            None => mean(),
        }
    }

    #[inline(always)]
    pub(super) fn prediction(self, score: f64) -> f64 {
        if self == Self::Poisson { exp(score) } else { score }
    }

    /// The downhill slope of the loss in a row's score, and its curvature. `limit` is Huber's threshold.
    #[inline(always)]
    pub(super) fn derivatives(self, target: f64, score: f64, limit: f64) -> (f64, f64) {
        let slope_at = |quantile: f64| {
            if target > score {
                quantile
            } else if target < score {
                quantile - 1.0
            } else {
                0.0
            }
        };
        match self {
            Self::Squared => (target - score, 1.0),
            Self::Absolute => (slope_at(0.5), 1.0),
            Self::Quantile(quantile) => (slope_at(quantile), 1.0),
            Self::Huber(_) => ((target - score).clamp(-limit, limit), 1.0),
            Self::Poisson => (target - exp(score), exp(score)),
        }
    }

    /// The best shift for rows with these residuals, for a loss that has a [`quantile`](Self::quantile).
    pub(super) fn best_shift(self, residuals: &[f64], weights: Option<&[f64]>, limit: f64) -> f64 {
        let centre = weighted_quantile(residuals, weights, self.quantile().unwrap_or(0.5));
        let step = || mean_of(residuals, residuals, weights, |residual, _| (residual - centre).clamp(-limit, limit));
        if matches!(self, Self::Huber(_)) { centre + step() } else { centre }
    }

    /// A row's loss, up to a constant.
    pub(super) fn value(self, target: f64, score: f64, limit: f64) -> f64 {
        let (residual, slope) = (target - score, self.derivatives(target, score, limit).0);
        match self {
            Self::Poisson => exp(score) - target * score,
            Self::Huber(_) => slope * (residual - 0.5 * slope),
            _ => slope * residual,
        }
    }
}
