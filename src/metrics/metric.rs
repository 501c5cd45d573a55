//! A metric as a value, for the functions that choose between models.

use super::Scorer;
use crate::data::Dataset;
use crate::error::Result;
use std::fmt;

/// Spelled out in a field, it would make serde borrow from its input.
type Name = &'static str;

/// The measure by which models are compared. Each uses the weights of the data.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Metric {
    /// See [`mse`](super::mse).
    Mse,
    /// See [`rmse`](super::rmse).
    #[default]
    Rmse,
    /// See [`mae`](super::mae).
    Mae,
    /// See [`rmsle`](super::rmsle).
    Rmsle,
    /// See [`mape`](super::mape).
    Mape,
    /// See [`r2`](super::r2). It is the only one for which higher is better.
    R2,
    /// The [`pinball_loss`](super::pinball_loss) at this quantile.
    Pinball(f64),
    /// The name of an error of your own, and its value for some rows and their predictions.
    #[cfg_attr(feature = "serde", serde(skip_deserializing, serialize_with = "name_only"))]
    Custom(Name, fn(&Dataset, &[f64]) -> Result<f64>),
}

impl Metric {
    /// Scores predictions for `data`.
    ///
    /// # Errors
    /// If the metric is undefined for these values.
    pub fn score(self, data: &Dataset, predicted: &[f64]) -> Result<f64> {
        let scorer = Scorer::with(data.target(), predicted, data.weights())?;
        let score = match self {
            Self::Mse => scorer.mse(),
            Self::Rmse => scorer.rmse(),
            Self::Mae => scorer.mae(),
            Self::Rmsle => scorer.rmsle(),
            Self::Mape => scorer.mape(),
            Self::R2 => scorer.r2(),
            Self::Pinball(quantile) => scorer.pinball_loss(quantile),
            Self::Custom(name, score) => return crate::error::representable(name, score(data, predicted)?),
        };
        score.map_err(|error| data.features().locate(error))
    }

    /// Whether a higher score is a better one.
    pub fn higher_is_better(self) -> bool {
        matches!(self, Self::R2)
    }

    /// A score as an error, which is 0 for perfect predictions.
    pub(crate) fn loss(self, score: f64) -> f64 {
        if self.higher_is_better() { 1.0 - score } else { score }
    }

    /// The share of the error that is removed in going from one score to another.
    pub(crate) fn gain(self, before: f64, after: f64) -> f64 {
        let (before, after) = (self.loss(before), self.loss(after));
        if before == after { 0.0 } else { (before - after) / before.abs().max(f64::EPSILON * after.abs()) }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mse => "MSE",
            Self::Rmse => "RMSE",
            Self::Mae => "MAE",
            Self::Rmsle => "RMSLE",
            Self::Mape => "MAPE",
            Self::R2 => "R²",
            Self::Pinball(_) => "pinball loss",
            Self::Custom(name, _) => name,
        })
    }
}

/// A function cannot be stored. Its name serves a reader of JSON, but would make a saved model unloadable.
#[cfg(feature = "serde")]
fn name_only<S: serde::Serializer, F>(name: &str, _: &F, to: S) -> Result<S::Ok, S::Error> {
    if to.is_human_readable() {
        to.serialize_str(name)
    } else {
        Err(serde::ser::Error::custom(format!("the metric `{name}`")))
    }
}
