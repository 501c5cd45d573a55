//! Every metric at once.

use super::Scorer;
use crate::error::Result;
use crate::text;
use std::fmt;

/// The usual metrics of one set of predictions. Those that are undefined for it are `None`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Metrics {
    /// The number of rows scored.
    pub rows: usize,
    /// See [`mae`](super::mae).
    pub mae: f64,
    /// See [`mse`](super::mse).
    pub mse: f64,
    /// See [`rmse`](super::rmse).
    pub rmse: f64,
    /// See [`median_error`](super::median_error). It is `None` only for streamed rows.
    pub median_error: Option<f64>,
    /// See [`max_error`](super::max_error).
    pub max_error: f64,
    /// See [`r2`](super::r2).
    pub r2: Option<f64>,
    /// See [`explained_variance`](super::explained_variance).
    pub explained_variance: Option<f64>,
    /// See [`mape`](super::mape).
    pub mape: Option<f64>,
    /// See [`msle`](super::msle).
    pub msle: Option<f64>,
    /// See [`rmsle`](super::rmsle).
    pub rmsle: Option<f64>,
}

impl Metrics {
    /// Scores `predicted` against `actual`.
    ///
    /// # Errors
    /// If the slices are empty, differ in length, or hold a NaN or an infinity.
    pub fn new(actual: &[f64], predicted: &[f64]) -> Result<Self> {
        Scorer::new(actual, predicted)?.all()
    }
}

impl Scorer<'_> {
    /// Every metric at once.
    pub fn all(&self) -> Result<Metrics> {
        let msle = self.msle().ok();
        Ok(Metrics {
            rows: self.rows,
            mae: self.mae()?,
            mse: self.mse()?,
            rmse: self.rmse()?,
            median_error: Some(self.median_error()?),
            max_error: self.max_error()?,
            r2: self.r2().ok(),
            explained_variance: self.explained_variance().ok(),
            mape: self.mape().ok(),
            msle,
            rmsle: msle.map(f64::sqrt),
        })
    }
}

impl fmt::Display for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.grid().fmt(f)
    }
}

impl Metrics {
    pub(crate) fn grid(&self) -> text::Grid {
        let errors = [Some(self.rmse), Some(self.mae), self.median_error, Some(self.max_error)].map(text::optional);
        let mape = self.mape.map_or_else(|| text::UNDEFINED.to_owned(), text::percent);
        let row = [self.rows.to_string(), text::optional(self.r2)]
            .into_iter()
            .chain(errors)
            .chain([mape, text::optional(self.rmsle)]);
        text::Grid::new(["rows", "R²", "RMSE", "MAE", "median error", "largest error", "MAPE", "RMSLE"], [row])
    }
}
