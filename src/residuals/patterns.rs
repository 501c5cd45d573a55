//! How residuals vary with the prediction and with each feature.

use super::Residuals;
use crate::data::Table;
use crate::error::{Error, Result, same_length};
use crate::numeric::moments::Moments;
use crate::numeric::order::quantiles;
use crate::numeric::reduce::{extremes, sums};
use crate::numeric::{gather, unit_scale};

const MOST_RANGES: usize = 10_000;

/// The errors of the rows whose predictions fall in one range.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ErrorRange {
    /// The lowest prediction in the range.
    pub from: f64,
    /// The highest.
    pub to: f64,
    /// The number of rows.
    pub rows: usize,
    /// The mean residual; positive if the predictions here are too low.
    pub mean_residual: f64,
    /// The mean absolute error.
    pub mae: f64,
    /// The root mean squared error.
    pub rmse: f64,
}

/// How the residuals move with one numeric feature.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FeaturePattern {
    /// The feature's name.
    pub column: String,
    /// Pearson's correlation with the residuals. On the training rows of a least-squares fit it is
    /// always 0. `None` if either side is constant.
    pub correlation: Option<f64>,
    /// The correlation with the part of the feature's square that is not a straight line: positive
    /// for a U, negative for an arch. `None` if the feature has fewer than three values.
    pub curvature: Option<f64>,
}

impl Residuals {
    /// The errors in up to `ranges` ranges of the prediction, with about as many rows in each.
    /// Equal predictions stay together, so there may be fewer. The means use the weights.
    ///
    /// # Errors
    /// If `ranges` is 0 or above 10,000.
    pub fn by_prediction(&self, ranges: usize) -> Result<Vec<ErrorRange>> {
        if !(1..=MOST_RANGES).contains(&ranges) {
            return Err(Error::parameter("ranges", ranges as f64, format!("from 1 to {MOST_RANGES}")));
        }
        let counted = self.counted();
        let edges = quantiles(counted.predicted(), &(1..ranges).map(|k| k as f64 / ranges as f64).collect::<Vec<_>>());
        let (lowest, highest) = extremes(counted.raw());
        let scale = unit_scale(highest.max(-lowest));
        let empty =
            ErrorRange { from: f64::INFINITY, to: f64::NEG_INFINITY, rows: 0, mean_residual: 0.0, mae: 0.0, rmse: 0.0 };
        let mut totals = vec![(empty, 0.0); ranges];
        let weights = counted.data.weights();
        for (row, (&predicted, &residual)) in counted.predicted().iter().zip(counted.raw()).enumerate() {
            let (range, total_weight) = &mut totals[edges.partition_point(|&edge| edge < predicted)];
            let weight = weights.map_or(1.0, |weights| weights[row]);
            (range.from, range.to, range.rows) = (range.from.min(predicted), range.to.max(predicted), range.rows + 1);
            range.mean_residual += weight * residual;
            range.mae += weight * residual.abs();
            range.rmse += weight * (residual * scale).powi(2);
            *total_weight += weight;
        }
        let mean = |(sums, weight): (ErrorRange, f64)| ErrorRange {
            mean_residual: sums.mean_residual / weight,
            mae: sums.mae / weight,
            rmse: (sums.rmse / weight).sqrt() / scale,
            ..sums
        };
        Ok(totals.into_iter().filter(|(range, _)| range.rows > 0).map(mean).collect())
    }

    /// The pattern in each numeric column of `features`, over the rows where it is present. The
    /// correlations use the weights.
    ///
    /// # Errors
    /// If `features` has another number of rows.
    pub fn feature_patterns(&self, features: &Table) -> Result<Vec<FeaturePattern>> {
        same_length("features", features.n_rows(), self.raw().len())?;
        let weights = self.data.weights();
        let overall = Moments::weighted(self.raw(), weights);
        let pattern = |(name, values): (&str, &[f64])| {
            let moments = Moments::weighted(values, weights);
            let (correlation, curvature) = if moments.is_finite() {
                correlations((values, moments), (self.raw(), overall), weights)
            } else {
                let present: Vec<usize> = (0..values.len()).filter(|&row| values[row].is_finite()).collect();
                let (values, raw, weights) =
                    (gather(values, &present), gather(self.raw(), &present), weights.map(|w| gather(w, &present)));
                let with_moments = |values| (values, Moments::weighted(values, weights.as_deref()));
                correlations(with_moments(&values), with_moments(&raw), weights.as_deref())
            };
            FeaturePattern { column: name.to_owned(), correlation, curvature }
        };
        Ok(features.numeric_columns().map(pattern).collect())
    }
}

fn correlations(
    feature: (&[f64], Moments),
    residuals: (&[f64], Moments),
    weights: Option<&[f64]>,
) -> (Option<f64>, Option<f64>) {
    if [feature.1, residuals.1].iter().any(|moments| !moments.is_finite() || moments.is_constant()) {
        return (None, None);
    }
    let [total, third, fourth, straight, square] = sums(
        feature.0,
        residuals.0,
        weights,
        #[inline(always)]
        |x, e| {
            let (z, e) = (feature.1.score(x), residuals.1.score(e));
            [1.0, z * z * z, (z * z) * (z * z), z * e, z * z * e]
        },
    );
    // The curved part of z² is z² − 1 − skewness × z.
    let (skewness, correlation) = (third / total, straight / total);
    let variance = fourth / total - 1.0 - skewness * skewness;
    let curvature =
        (variance > 1e-10 * fourth / total).then(|| (square / total - skewness * correlation) / variance.sqrt());
    (Some(correlation.clamp(-1.0, 1.0)), curvature.map(|r| r.clamp(-1.0, 1.0)))
}
