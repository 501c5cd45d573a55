//! Rules that flag large residuals.

use super::Residuals;
use crate::error::{Error, Result, non_negative};
use crate::numeric::order::{median_and_mad, quantiles};
use crate::stats::varying_moments;

/// How far out a residual must lie to be flagged.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum OutlierRule {
    /// More than this many standard deviations from the mean. Outliers enlarge the standard
    /// deviation, so in n rows no score can pass (n − 1)/√n.
    ZScore(f64),
    /// More than this many interquartile ranges beyond the nearer quartile.
    BoxPlot(f64),
    /// More than this many median absolute deviations from the median, scaled by 1.4826 to match a
    /// normal standard deviation.
    Mad(f64),
}

impl OutlierRule {
    /// Three standard deviations, the default.
    pub const Z_SCORE: Self = Self::ZScore(3.0);
    /// Tukey's fences, 1.5 interquartile ranges out.
    pub const BOX_PLOT: Self = Self::BoxPlot(1.5);
    /// The 3.5 of Iglewicz and Hoaglin (1993).
    pub const MAD: Self = Self::Mad(3.5);
}

impl Default for OutlierRule {
    fn default() -> Self {
        Self::Z_SCORE
    }
}

/// A row with a large residual.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Outlier {
    /// Its [source row](crate::Table::source_row).
    pub row: usize,
    /// The actual value.
    pub actual: f64,
    /// The prediction.
    pub predicted: f64,
    /// How far out it lies, in the rule's units; negative if the prediction was too high.
    pub score: f64,
}

impl Residuals {
    /// The rows that `rule` flags, furthest out first.
    ///
    /// # Errors
    /// If the rule's threshold is negative, or its unit is 0 because too many residuals are equal.
    pub fn outliers(&self, rule: OutlierRule) -> Result<Vec<Outlier>> {
        let counted = self.counted();
        let values = counted.weighted();
        let (threshold, low, high, unit) = match rule {
            OutlierRule::ZScore(threshold) => {
                let moments = varying_moments("a z-score", "residuals", &values, 2)?;
                (threshold, moments.mean(), moments.mean(), moments.sample_spread(values.len()))
            }
            OutlierRule::BoxPlot(threshold) => {
                let quartiles = quantiles(&values, &[0.25, 0.75]);
                (threshold, quartiles[0], quartiles[1], quartiles[1] - quartiles[0])
            }
            OutlierRule::Mad(threshold) => {
                let (median, mad) = median_and_mad(&values);
                (threshold, median, median, mad)
            }
        };
        let reach = non_negative("threshold", threshold)? * unit;
        if unit == 0.0 {
            return Err(Error::undefined(
                "this outlier rule",
                "half of the residuals or more are equal; use `OutlierRule::ZScore`",
            ));
        }
        let flagged = values.iter().enumerate().filter(|&(_, &value)| value < low - reach || value > high + reach);
        let outlier = |(position, &value): (usize, &f64)| Outlier {
            row: counted.data.features().source_row(position),
            actual: counted.actual()[position],
            predicted: counted.predicted()[position],
            score: (value - if value < low { low } else { high }) / unit,
        };
        let mut outliers: Vec<Outlier> = flagged.map(outlier).collect();
        outliers.sort_by(|a, b| b.score.abs().total_cmp(&a.score.abs()));
        Ok(outliers)
    }
}
