//! Weighted means and spreads that survive large offsets and extreme units.
//!
//! A NaN or an infinity in the input gives a result that is not finite, so callers can check
//! their input after the fact, and only when something is wrong.

use super::double::Double;
use super::reduce::{sum, sums};
use super::{ROUNDING, in_safe_range, unit_scale};

/// The weighted mean of `term(a[i], b[i])`.
#[inline(always)]
pub(crate) fn mean_of(a: &[f64], b: &[f64], weights: Option<&[f64]>, term: impl Fn(f64, f64) -> f64 + Sync) -> f64 {
    let [total] = sums(
        a,
        b,
        weights,
        #[inline(always)]
        |a, b| [term(a, b)],
    );
    total / total_weight(weights, a.len())
}

pub(crate) fn total_weight(weights: Option<&[f64]>, rows: usize) -> f64 {
    weights.map_or(rows as f64, |weights| sum(weights, |weight| weight))
}

/// The weighted mean and root mean square of `a[i] - b[i] - offset`, or of `a[i] - offset`.
pub(crate) fn mean_and_rms(a: &[f64], b: Option<&[f64]>, offset: f64, weights: Option<&[f64]>) -> (f64, f64) {
    let (b, share) = b.map_or((a, 0.0), |b| (b, 1.0));
    let difference = move |a: f64, b: f64| (a - share * b) - offset;
    let weight = total_weight(weights, a.len());
    let in_units = |scale: f64| {
        let [first, second] = sums(a, b, weights, |a, b| {
            let value = difference(a, b) * scale;
            [value, value * value]
        });
        (first / weight, second / weight)
    };
    let (mean, mean_square) = in_units(1.0);
    if in_safe_range(mean_square) {
        return (mean, mean_square.sqrt());
    }
    let counted = (0..a.len()).filter(|&i| weights.is_none_or(|weights| weights[i] > 0.0));
    let scale = unit_scale(counted.map(|i| difference(a[i], b[i]).abs()).fold(0.0, f64::max));
    let (mean, mean_square) = in_units(scale);
    (mean / scale, mean_square.sqrt() / scale)
}

/// The centre and spread of a sample, by the corrected two-pass method of Chan, Golub and LeVeque
/// (1983), "Algorithms for computing the sample variance".
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Moments {
    rough_mean: f64,
    correction: f64,
    /// The standard deviation with divisor n.
    pub spread: f64,
}

impl Moments {
    pub fn of(values: &[f64]) -> Self {
        Self::weighted(values, None)
    }

    pub fn weighted(values: &[f64], weights: Option<&[f64]>) -> Self {
        // Dividing first keeps the sum of values near `f64::MAX` finite.
        let share = 1.0 / total_weight(weights, values.len());
        let [rough_mean] = sums(values, values, weights, |value, _| [value * share]);
        let (correction, rms) = mean_and_rms(values, None, rough_mean, weights);
        let spread = if rms == 0.0 { 0.0 } else { rms * (1.0 - (correction / rms).powi(2)).max(0.0).sqrt() };
        Self { rough_mean, correction, spread }
    }

    pub fn mean(&self) -> f64 {
        self.rough_mean + self.correction
    }

    /// `value` minus the mean, which is known to more digits than one `f64` holds.
    #[inline(always)]
    pub fn deviation(&self, value: f64) -> f64 {
        (value - self.rough_mean) - self.correction
    }

    /// The deviation in units of the spread.
    #[inline(always)]
    pub fn score(&self, value: f64) -> f64 {
        self.deviation(value) * self.spread.recip()
    }

    /// The standard deviation with divisor n − 1, for `n` values.
    pub fn sample_spread(&self, n: usize) -> f64 {
        self.spread * (n as f64 / (n as f64 - 1.0)).sqrt()
    }

    /// Whether the values differ by no more than their own rounding.
    pub fn is_constant(&self) -> bool {
        self.spread <= ROUNDING * self.rough_mean.abs()
    }

    /// The share of the variance that is explained if errors have this root mean square, unless there is none.
    pub fn explained(&self, error: f64) -> Option<f64> {
        (!self.is_constant()).then(|| 1.0 - (error / self.spread).powi(2))
    }

    pub fn is_finite(&self) -> bool {
        self.mean().is_finite() && self.spread.is_finite()
    }

    /// Pearson's correlation between `values`, whose moments these are, and `others`.
    pub fn correlation(&self, values: &[f64], other: &Self, others: &[f64]) -> f64 {
        mean_of(values, others, None, |a, b| self.score(a) * other.score(b)).clamp(-1.0, 1.0)
    }

    /// Skewness and excess kurtosis, without small-sample corrections.
    pub fn shape(&self, values: &[f64]) -> (f64, f64) {
        let [third, fourth] = sums(values, values, None, |value, _| {
            let z = self.score(value);
            [z * z * z, (z * z) * (z * z)]
        });
        (third / values.len() as f64, fourth / values.len() as f64 - 3.0)
    }
}

/// Moments with the weight behind them, so that those of two samples can be joined.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Tally(Option<(Moments, f64)>);

impl Tally {
    pub fn new(moments: Moments, weight: f64) -> Self {
        Self((weight > 0.0).then_some((moments, weight)))
    }

    pub fn moments(&self) -> Option<Moments> {
        self.0.map(|own| own.0)
    }

    /// The share of both samples' weight that `other` has.
    pub fn share_of(&self, other: &Self) -> f64 {
        let [own, other] = [self, other].map(|tally| tally.0.map_or(0.0, |own| own.1));
        other / (own + other)
    }

    pub fn merged(&self, other: &Self) -> Self {
        let (Some((a, a_weight)), Some((b, b_weight))) = (self.0, other.0) else { return Self(self.0.or(other.0)) };
        let (gap, share, rest) =
            ((b.rough_mean - a.rough_mean) + (b.correction - a.correction), self.share_of(other), other.share_of(self));
        let Double { high: rough_mean, low: correction } = Double::sum(a.rough_mean, a.correction + share * gap);
        let spread = (rest.sqrt() * a.spread).hypot(share.sqrt() * b.spread).hypot((share * rest).sqrt() * gap);
        Self(Some((Moments { rough_mean, correction, spread }, a_weight + b_weight)))
    }
}

/// The z-scores of `values` with divisor n, or `None` if they are constant.
pub(crate) fn standardized(values: &[f64]) -> Option<Vec<f64>> {
    let moments = Moments::of(values);
    (moments.is_finite() && !moments.is_constant()).then(|| values.iter().map(|&value| moments.score(value)).collect())
}

/// Pearson's correlation, or `None` if either side is constant.
pub(crate) fn correlation(a: &[f64], b: &[f64]) -> Option<f64> {
    let (first, second) = (Moments::of(a), Moments::of(b));
    (!first.is_constant() && !second.is_constant()).then(|| first.correlation(a, &second, b)).filter(|r| r.is_finite())
}
