//! The Durbin-Watson statistic and its distribution for a given design.

use super::TestResult;
use super::auxiliary::in_own_units;
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::numeric::distributions::normal_tail;
use crate::numeric::gram;
use crate::numeric::reduce::sums;
use crate::residuals::LinearResiduals;
use faer::Mat;
use nalgebra::DMatrix;
use std::f64::consts::PI;
use std::ops::Range;

const NAME: &str = "Durbin-Watson";
const EXACT_BELOW: usize = 100;

/// The Durbin-Watson statistic of the residuals in the order given: near 2 without autocorrelation,
/// towards 0 if neighbours are alike, and towards 4 if they alternate.
pub fn durbin_watson(residuals: &[f64]) -> Result<f64> {
    let scaled = in_own_units(NAME, residuals, 2)?;
    Ok(sums(&scaled[1..], &scaled, None, |next, previous| [(next - previous).powi(2)])[0] / scaled.len() as f64)
}

/// The Durbin-Watson test against positive autocorrelation; for negative, use one minus its p-value.
///
/// As in R's `dwtest`, the p-value is exact below 100 rows, and from there on normal with the exact
/// mean and variance.
pub fn durbin_watson_test(data: &Dataset) -> Result<TestResult> {
    durbin_watson_of(&LinearResiduals::for_test(NAME, data)?)
}

/// The test on rows that all count and are in source order.
pub(crate) fn durbin_watson_of(linear: &LinearResiduals) -> Result<TestResult> {
    let (statistic, rows, df) = (durbin_watson(&linear.residuals)?, linear.data.n_rows(), linear.fit.residual_df());
    if df < 2 {
        return Err(Error::undefined(NAME, "with one degree of freedom left, the design alone fixes the statistic"));
    }
    let terms = linear.terms()?.weighted(linear.data.weights());
    let basis = |rows: Range<usize>| linear.fit.solution.orthonormal_rows(&terms, rows);
    let p_value = if rows < EXACT_BELOW {
        below_zero(&spectrum(&basis(0..rows), df).iter().map(|eigenvalue| eigenvalue - statistic).collect::<Vec<_>>())
    } else {
        let (mean, variance) = moments(rows, terms.width(), df as f64, basis);
        normal_tail((mean - statistic) / variance.sqrt())
    };
    Ok(TestResult::new(NAME, "neighbouring errors are not alike", statistic, p_value))
}

/// The `df` largest eigenvalues of `D M Dᵀ`, where `D` takes differences and `M` gives residuals.
fn spectrum(basis: &Mat<f64>, df: usize) -> Vec<f64> {
    let steps = DMatrix::from_fn(basis.nrows() - 1, basis.ncols(), |i, j| basis[(i + 1, j)] - basis[(i, j)]);
    let second_difference = |i: usize, j: usize| [2.0, -1.0, 0.0][i.abs_diff(j).min(2)];
    let matrix = DMatrix::from_fn(steps.nrows(), steps.nrows(), second_difference) - &steps * steps.transpose();
    let mut eigenvalues: Vec<f64> = matrix.symmetric_eigenvalues().iter().copied().collect();
    eigenvalues.sort_by(|a, b| b.total_cmp(a));
    eigenvalues.resize(df, 0.0);
    eigenvalues
}

/// P(Σ weights[i] × χ²₁ < 0), by inverting the moment generating function along a line through its
/// saddle point, which keeps the digits of a small tail: Rice (1980), "Distribution of quadratic
/// forms in normal random variables".
fn below_zero(weights: &[f64]) -> f64 {
    if weights.iter().sum::<f64>() < 0.0 {
        return 1.0 - below_zero(&weights.iter().map(|weight| -weight).collect::<Vec<_>>());
    }
    let lowest = weights.iter().copied().fold(0.0, f64::min);
    if lowest == 0.0 {
        return 0.0;
    }
    let (mut left, mut right) = (0.5 / lowest, 0.0);
    for _ in 0..30 {
        let s = left.midpoint(right);
        let slope = weights.iter().map(|w| w / (1.0 - 2.0 * s * w)).sum::<f64>() - 1.0 / s;
        if slope > 0.0 { right = s } else { left = s }
    }
    let saddle = left.midpoint(right);
    let rates: Vec<f64> = weights.iter().map(|w| 2.0 * w / (1.0 - 2.0 * saddle * w)).collect();
    let width = (0.5 * rates.iter().map(|rate| rate * rate).sum::<f64>() + saddle.powi(-2)).sqrt().recip();
    let height = (-0.5 * weights.iter().map(|w| (-2.0 * saddle * w).ln_1p()).sum::<f64>()).exp();

    const STEP: f64 = 0.15;
    let mut total = -0.5 / saddle;
    for u in (1..400).map(|k| f64::from(k) * STEP) {
        let t = width * u.sinh();
        let size =
            rates.iter().map(|rate| 1.0 + (rate * t).powi(2)).product::<f64>().powf(-0.25) * u.cosh() / saddle.hypot(t);
        total += size * (0.5 * rates.iter().map(|rate| (rate * t).atan()).sum::<f64>() + (-t / saddle).atan()).cos();
        if size < 1e-12 * total {
            break;
        }
    }
    height * width * STEP * total / PI
}

/// The statistic's mean and variance (Durbin and Watson, 1950), from differences of the orthonormal basis.
fn moments(rows: usize, width: usize, df: f64, basis: impl Fn(Range<usize>) -> Mat<f64> + Sync) -> (f64, f64) {
    // The last column holds the length of each row of second differences.
    let sums = gram::products(rows, width + 1, |part, block| {
        let (first, end) = (part.start.saturating_sub(1), rows.min(part.end + 1));
        let basis = basis(first..end);
        let (mut padded, mut bends) = (Vec::with_capacity(part.len() + 2), vec![0.0; part.len()]);
        for j in 0..width {
            // Repeating the first and last row gives them one-sided differences.
            let column = basis.col_as_slice(j);
            padded.clear();
            padded.extend((part.start == 0).then_some(column[0]));
            padded.extend_from_slice(column);
            padded.extend((part.end == rows).then_some(column[column.len() - 1]));
            for ((step, bend), three) in block.column_mut(j).iter_mut().zip(&mut bends).zip(padded.windows(3)) {
                *step = three[2] - three[1];
                *bend += (*step - (three[1] - three[0])).powi(2);
            }
        }
        block.column_mut(width).iter_mut().zip(bends).for_each(|(length, squares)| *length = f64::sqrt(squares));
    });
    let sums = gram::symmetric(&sums, width + 1);
    let (steps, n) = (sums.view((0, 0), (width, width)), rows as f64);
    let trace = 2.0 * (n - 1.0) - steps.trace();
    let trace_of_square = 2.0 * (3.0 * n - 4.0) - 2.0 * sums[(width, width)] + steps.norm_squared();
    (trace / df, 2.0 * (trace_of_square - trace * trace / df) / (df * (df + 2.0)))
}
