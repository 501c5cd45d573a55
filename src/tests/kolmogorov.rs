//! The one-sample Kolmogorov-Smirnov test.

use super::TestResult;
use crate::error::{Error, Result, all_finite, enough_rows};
use crate::numeric::order::sorted;
use crate::numeric::reduce::{GRAIN, split_rows};
use crate::numeric::simd::add_multiple;
use std::f64::consts::{PI, TAU};

const NAME: &str = "Kolmogorov-Smirnov";
const EXACT_UP_TO: usize = 2_000;

/// The two-sided test that `sample` comes from the continuous distribution function `cdf`.
///
/// The distribution must be chosen without looking at the sample. With a mean and spread estimated
/// from it, the test almost never rejects; use [`lilliefors`](super::lilliefors) for that. The
/// p-value is exact up to 2,000 values and in the far tail, and otherwise within 0.0001.
///
/// ```
/// let uniform = |x: f64| x.clamp(0.0, 1.0);
/// assert!(residua::tests::kolmogorov_smirnov(&[0.1, 0.4, 0.7, 0.9], uniform)?.p_value > 0.9);
/// # Ok::<(), residua::Error>(())
/// ```
pub fn kolmogorov_smirnov(sample: &[f64], cdf: impl Fn(f64) -> f64) -> Result<TestResult> {
    enough_rows(NAME, sample.len(), 1)?;
    all_finite("sample", sample)?;
    let probabilities: Vec<f64> = sorted(sample).into_iter().map(cdf).collect();
    if !probabilities.iter().all(|p| (0.0..=1.0).contains(p))
        || probabilities.windows(2).any(|pair| pair[1] < pair[0] - 1e-9)
    {
        return Err(Error::undefined(NAME, "`cdf` must rise from 0 to 1; pass a distribution function, not a density"));
    }
    let (n, distance) = (sample.len(), largest_gap(&probabilities, |p| p));
    let scaled = distance * (n as f64).sqrt();
    // That far out, the chance of crossing both bounds is under 1e-10 of crossing one.
    let p_value = if distance >= 0.5 || scaled >= 2.0 {
        2.0 * one_sided_tail(n, distance)
    } else if n <= EXACT_UP_TO {
        1.0 - exact_cdf(n, distance)
    } else {
        // Vrbik (2018), "Small-sample corrections to Kolmogorov-Smirnov test statistic".
        limiting_tail(scaled + 1.0 / (6.0 * (n as f64).sqrt()) + (scaled - 1.0) / (4.0 * n as f64))
    };
    Ok(TestResult::new(NAME, "the values follow the given distribution", distance, p_value))
}

/// The largest gap between `cdf` and the empirical distribution of the `ascending` values.
pub(super) fn largest_gap(ascending: &[f64], cdf: impl Fn(f64) -> f64 + Sync) -> f64 {
    let step = (ascending.len() as f64).recip();
    let gap = |i: usize| (cdf(ascending[i]) - (i as f64 + 0.5) * step).abs();
    0.5 * step + split_rows(0..ascending.len(), GRAIN, &|rows| rows.map(gap).fold(0.0, f64::max), &f64::max)
}

/// Birnbaum and Tingey (1951).
fn one_sided_tail(n: usize, distance: f64) -> f64 {
    let n = n as f64;
    let (mut ln_binomial, mut total) = (0.0, 0.0);
    for j in (0..).map(f64::from).take_while(|j| distance + j / n < 1.0) {
        let reached = distance + j / n;
        total += (ln_binomial + (n - j) * (-reached).ln_1p() + (j - 1.0) * reached.ln()).exp();
        ln_binomial += ((n - j) / (j + 1.0)).ln();
    }
    distance * total
}

/// Durbin's matrix formula as set out by Marsaglia, Tsang and Wang (2003), applied to a vector.
fn exact_cdf(n: usize, distance: f64) -> f64 {
    /// Entries of 1/25! and less change nothing.
    const BAND: usize = 25;
    let half = (n as f64 * distance) as usize;
    let (size, overhang) = (2 * half + 1, (half + 1) as f64 - n as f64 * distance);
    let entry = |i: usize, j: usize| {
        let steps = (i + 1 - j) as i32;
        let (first_column, last_row) = (f64::from(j == 0), f64::from(i == size - 1));
        let corner = first_column * last_row * (2.0 * overhang - 1.0).max(0.0).powi(steps);
        (1.0 - (first_column + last_row) * overhang.powi(steps) + corner) / libm::tgamma(f64::from(steps + 1))
    };
    let columns: Vec<Vec<f64>> =
        (0..size).map(|j| (j.saturating_sub(1)..size.min(j + BAND)).map(|i| entry(i, j)).collect()).collect();
    let (mut state, mut next) = (vec![0.0; size], vec![0.0; size]);
    state[half] = 1.0;
    // Dividing each step by e keeps the state near 1; the factor n! eⁿ/nⁿ makes up for it.
    for _ in 0..n {
        next.fill(0.0);
        for (j, column) in columns.iter().enumerate() {
            add_multiple(&mut next[j.saturating_sub(1)..], state[j] / std::f64::consts::E, column);
        }
        std::mem::swap(&mut state, &mut next);
    }
    let n = n as f64;
    state[half] * (libm::lgamma(n + 1.0) + n - n * n.ln()).exp()
}

/// Kolmogorov's limiting distribution, by whichever of its two series converges faster.
fn limiting_tail(x: f64) -> f64 {
    let terms = (1..=6).map(f64::from);
    if x < 1.0 {
        1.0 - TAU.sqrt() / x * terms.map(|k| (-((2.0 * k - 1.0) * PI / x).powi(2) / 8.0).exp()).sum::<f64>()
    } else {
        2.0 * terms.rev().fold(0.0, |rest, k| (-2.0 * k * k * x * x).exp() - rest)
    }
}
