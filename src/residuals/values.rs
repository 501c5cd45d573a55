//! Residuals in their several forms, and their summary.

use crate::data::{Dataset, Numeric, Table};
use crate::error::{Error, Result, all_within, enough_rows, same_length};
use crate::numeric::reduce::first_rejected;
use crate::numeric::{moments::Moments, order::five_numbers};
use crate::stats::varying_moments;
use crate::text;
use std::borrow::Cow;
use std::fmt;

/// Actual minus predicted values, row by row. A positive residual is a prediction that was too low.
///
/// With weights, whatever compares rows uses the [weighted](Self::weighted) residuals and leaves out
/// rows of weight 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Residuals {
    /// The target, weights and source rows, with no features.
    pub(crate) data: Dataset,
    predicted: Numeric,
    raw: Numeric,
}

impl Residuals {
    /// The residuals of bare predictions.
    ///
    /// # Errors
    /// If the slices are empty, differ in length, or hold a NaN or an infinity.
    pub fn new(actual: &[f64], predicted: &[f64]) -> Result<Self> {
        Self::of(&Dataset::named(Table::without_columns(actual.len()), actual.into(), "actual")?, predicted)
    }

    /// The residuals of predictions for `data`, with its weights and source rows.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn of(data: &Dataset, predicted: impl Into<Numeric>) -> Result<Self> {
        let predicted = predicted.into();
        same_length("predicted", predicted.len(), data.n_rows())?;
        enough_rows("a residual analysis", data.n_counted_rows(), 1)?;
        let raw: Vec<f64> =
            data.target().iter().zip(&*predicted).map(|(actual, predicted)| actual - predicted).collect();
        if first_rejected(&raw, f64::is_finite).is_some() {
            data.features().check_finite("predicted", &predicted)?;
            return Err(Error::overflow("a residual"));
        }
        Ok(Self { data: data.select::<&str>([])?, predicted, raw: raw.into() })
    }

    /// The actual values.
    pub fn actual(&self) -> &[f64] {
        self.data.target()
    }

    /// The predictions.
    pub fn predicted(&self) -> &[f64] {
        &self.predicted
    }

    /// Actual minus predicted.
    pub fn raw(&self) -> &[f64] {
        &self.raw
    }

    /// The [source row](Table::source_row) of each residual.
    pub fn source_rows(&self) -> Vec<usize> {
        self.data.features().source_rows()
    }

    /// Each residual times the root of its weight, which gives them equal spread if the weights are right.
    pub fn weighted(&self) -> Cow<'_, [f64]> {
        self.data.weights().map_or(Cow::Borrowed(self.raw()), |_| self.data.weighted_residuals(&self.predicted).into())
    }

    /// Each weighted residual less their mean, over their standard deviation with divisor n − 1.
    ///
    /// # Errors
    /// If the residuals are constant.
    pub fn z_scores(&self) -> Result<Vec<f64>> {
        let counted = self.counted();
        let moments = varying_moments("a z-score", "residuals", &counted.weighted(), 2)?;
        let spread = moments.sample_spread(counted.raw.len());
        Ok(self.weighted().iter().map(|&residual| moments.deviation(residual) / spread).collect())
    }

    /// Each residual in percent of the size of its actual value.
    ///
    /// # Errors
    /// If an actual value is 0.
    pub fn percentages(&self) -> Result<Vec<f64>> {
        let want = "a percentage divides by it; use the raw residuals or drop that row";
        all_within(self.data.target_name(), self.actual(), |actual| actual != 0.0, want)
            .map_err(|error| self.data.features().locate(error))?;
        Ok(self.raw.iter().zip(self.actual()).map(|(residual, actual)| 100.0 * residual / actual.abs()).collect())
    }

    /// The centre, spread and shape of the weighted residuals.
    pub fn summary(&self) -> ResidualSummary {
        let counted = self.counted();
        let values = counted.weighted();
        let moments = Moments::of(&values);
        let (skewness, kurtosis) = (!moments.is_constant()).then(|| moments.shape(&values)).unzip();
        let std_dev = (values.len() > 1).then(|| moments.sample_spread(values.len()));
        ResidualSummary { mean: moments.mean(), std_dev, five_numbers: five_numbers(&values), skewness, kurtosis }
    }

    pub(crate) fn shared_raw(&self) -> &Numeric {
        &self.raw
    }

    pub(crate) fn shared_predicted(&self) -> &Numeric {
        &self.predicted
    }

    /// The rows whose weight is not 0, in source order.
    pub(crate) fn counted(&self) -> Cow<'_, Self> {
        self.data.counted_positions().map_or(Cow::Borrowed(self), |positions| Cow::Owned(self.gather(&positions)))
    }

    pub(crate) fn gather(&self, positions: &[usize]) -> Self {
        Self {
            data: self.data.gather(positions),
            predicted: self.predicted.take(positions),
            raw: self.raw.take(positions),
        }
    }
}

/// The centre, spread and shape of residuals.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ResidualSummary {
    /// The mean.
    pub mean: f64,
    /// The standard deviation, with divisor n − 1.
    pub std_dev: Option<f64>,
    /// The minimum, lower quartile, median, upper quartile and maximum.
    pub five_numbers: [f64; 5],
    /// See [`stats::skewness`](crate::stats::skewness).
    pub skewness: Option<f64>,
    /// See [`stats::kurtosis`](crate::stats::kurtosis).
    pub kurtosis: Option<f64>,
}

impl fmt::Display for ResidualSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.grid().fmt(f)
    }
}

impl ResidualSummary {
    pub(crate) fn grid(&self) -> text::Grid {
        // The mean of least-squares residuals is rounding noise, which reads better as 0.
        let mean = if self.std_dev.is_some_and(|sd| self.mean.abs() < 1e-9 * sd) { 0.0 } else { self.mean };
        let values = [Some(mean), self.std_dev]
            .into_iter()
            .chain(self.five_numbers.map(Some))
            .chain([self.skewness, self.kurtosis]);
        let header = ["mean", "sd", "min", "25%", "median", "75%", "max", "skewness", "kurtosis"];
        text::Grid::new(header, [values.map(text::optional)])
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Residuals {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let mut fields = to.serialize_struct("Residuals", 5)?;
        fields.serialize_field("source_rows", &self.source_rows())?;
        fields.serialize_field("actual", self.actual())?;
        fields.serialize_field("predicted", self.predicted())?;
        fields.serialize_field("raw", self.raw())?;
        fields.serialize_field("weights", &self.data.weights())?;
        fields.end()
    }
}
