//! The Shapiro-Wilk test, by Royston (1995), "Remark AS R94".

use super::normality::{NORMAL, sorted_scores};
use super::{PValueKind, TestResult};
use crate::error::Result;
use crate::numeric::distributions::{normal_scores, normal_tail};
use crate::numeric::elementary::polynomial;
use crate::numeric::reduce::{sum, sums};
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_3, PI};

const NAME: &str = "Shapiro-Wilk";
const CALIBRATED_UP_TO: usize = 5_000;

/// The Shapiro-Wilk test of normality, the most powerful for general use. It needs 3 values.
///
/// Above 5,000 values the statistic still uses all of them, but the p-value's formula was not made
/// for so many: it is marked [`Extrapolated`](PValueKind::Extrapolated), and errs on the high side.
pub fn shapiro_wilk(sample: &[f64]) -> Result<TestResult> {
    Ok(shapiro_wilk_of(&sorted_scores(NAME, sample, 3)?))
}

/// The test on the result of [`sorted_scores`], with at least 3 values.
pub(crate) fn shapiro_wilk_of(scores: &[f64]) -> TestResult {
    let n = scores.len();
    let weights = weights(n);
    let [slope] = sums(&weights, scores, None, |weight, score| [weight * score]);
    // 1 − W is the unexplained share. Summing it directly keeps its digits when W is near 1.
    let [unexplained, total] =
        sums(&weights, scores, None, |weight, score| [(score - slope * weight).powi(2), score * score]);
    let gap = unexplained / total;
    let p_value_kind = if n > CALIBRATED_UP_TO { PValueKind::Extrapolated } else { PValueKind::Regular };
    TestResult { p_value_kind, ..TestResult::new(NAME, NORMAL, 1.0 - gap, p_value(gap, n)) }
}

/// Normal scores scaled to unit length, with Royston's corrections to the outermost.
fn weights(n: usize) -> Vec<f64> {
    const CORRECTIONS: [[f64; 6]; 2] = [
        [0.0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056],
        [0.0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633],
    ];
    if n == 3 {
        return vec![-FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];
    }
    let mut weights = normal_scores(n);
    let squares = sum(&weights, |score| score * score);
    let (mut inner_squares, mut inner_share) = (squares, 1.0);
    let corrected = if n > 5 { 2 } else { 1 };
    for (k, correction) in CORRECTIONS.iter().enumerate().take(corrected) {
        let weight = -weights[k] / squares.sqrt() + polynomial(correction, (n as f64).sqrt().recip());
        inner_squares -= 2.0 * weights[k] * weights[k];
        inner_share -= 2.0 * weight * weight;
        (weights[k], weights[n - 1 - k]) = (-weight, weight);
    }
    let scale = (inner_share / inner_squares).sqrt();
    weights[corrected..n - corrected].iter_mut().for_each(|weight| *weight *= scale);
    weights
}

fn p_value(gap: f64, n: usize) -> f64 {
    let size = n as f64;
    let (transformed, mean, ln_spread) = match n {
        3 => return 6.0 / PI * ((1.0 - gap).sqrt().asin() - FRAC_PI_3),
        4..=11 => (
            -(0.459 * size - 2.273 - gap.ln()).max(0.0).ln(),
            polynomial(&[0.544, -0.39978, 0.025054, -6.714e-4], size),
            polynomial(&[1.3822, -0.77857, 0.062767, -0.0020322], size),
        ),
        _ => (
            gap.ln(),
            polynomial(&[-1.5861, -0.31082, -0.083751, 0.0038915], size.ln()),
            polynomial(&[-0.4803, -0.082676, 0.0030302], size.ln()),
        ),
    };
    normal_tail((transformed - mean) / ln_spread.exp())
}
