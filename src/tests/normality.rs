//! Tests that a sample is normal, with its mean and spread estimated.

use super::kolmogorov::largest_gap;
use super::{PValueKind, TestResult};
use crate::error::Result;
use crate::numeric::distributions::{ln_normal_tails, normal_tail};
use crate::numeric::elementary::polynomial;
use crate::numeric::order::sorted;
use crate::numeric::reduce::{GRAIN, split_rows};
use crate::stats::varying_moments;

pub(super) const NORMAL: &str = "the values are normal";

/// The z-scores of `sample` with divisor n − 1, ascending.
pub(crate) fn sorted_scores(test: &'static str, sample: &[f64], needed: usize) -> Result<Vec<f64>> {
    let moments = varying_moments(test, "sample", sample, needed)?;
    let unit = moments.sample_spread(sample.len()).recip();
    let mut scores = sorted(sample);
    scores.iter_mut().for_each(|value| *value = moments.deviation(*value) * unit);
    Ok(scores)
}

/// The Kolmogorov-Smirnov distance from the normal with the sample's own mean and spread, with
/// Lilliefors' correction for having estimated them. It needs 5 values.
///
/// The p-value is Dallal and Wilkinson's (1986) up to 0.1, and a fit to Stephens' (1974) table above.
/// Below 0.001 it is [`Extrapolated`](PValueKind::Extrapolated).
pub fn lilliefors(sample: &[f64]) -> Result<TestResult> {
    Ok(lilliefors_of(&sorted_scores("Lilliefors", sample, 5)?))
}

/// The test on the result of [`sorted_scores`], with at least 5 values.
pub(crate) fn lilliefors_of(scores: &[f64]) -> TestResult {
    let (n, distance) = (scores.len() as f64, largest_gap(scores, |z| normal_tail(-z)));
    let size = n.min(100.0);
    let scaled = distance * (n / size).powf(0.49) * (size + 2.78019).sqrt();
    let mut p_value =
        (polynomial(&[-0.122119, 2.99587, -7.01256], scaled) + 0.974598 / size.sqrt() + 1.67997 / size).exp();
    if p_value > 0.1 {
        p_value = match distance * (n.sqrt() - 0.01 + 0.85 / n.sqrt()) {
            ..=0.302 => 1.0,
            k @ ..=0.5 => polynomial(&[2.76773, -19.828315, 80.709644, -138.55152, 81.218052], k),
            k @ ..=0.9 => polynomial(&[-4.901232, 40.662806, -97.490286, 94.029866, -32.355711], k),
            k => polynomial(&[6.198765, -19.558097, 23.186922, -12.234627, 2.423045], k),
        };
    }
    let p_value_kind = if p_value < 0.001 { PValueKind::Extrapolated } else { PValueKind::Regular };
    TestResult { p_value_kind, ..TestResult::new("Lilliefors", NORMAL, distance, p_value) }
}

/// The Anderson-Darling test of normality, which weighs the tails most. It needs 5 values.
///
/// The p-value is from D'Agostino and Stephens (1986), table 4.9, which was made for 8 values or
/// more. Far out, where that formula turns back up, it is an [`UpperBound`](PValueKind::UpperBound).
pub fn anderson_darling(sample: &[f64]) -> Result<TestResult> {
    const NAME: &str = "Anderson-Darling";
    let scores = sorted_scores(NAME, sample, 5)?;
    let n = scores.len() as f64;
    let term = |i: usize| {
        let (ln_smaller, ln_larger) = ln_normal_tails(scores[i].abs());
        let (below, above) = if scores[i] < 0.0 { (ln_smaller, ln_larger) } else { (ln_larger, ln_smaller) };
        let share = (2 * i + 1) as f64 / n;
        share * below + (2.0 - share) * above + 1.0
    };
    let statistic = -split_rows(0..scores.len(), GRAIN / 8, &|rows| rows.map(term).sum::<f64>(), &|a, b| a + b);
    let adjusted = statistic * (1.0 + 0.75 / n + 2.25 / (n * n));
    let regular = if scores.len() < 8 { PValueKind::Extrapolated } else { PValueKind::Regular };
    let (p_value, p_value_kind) = match adjusted {
        ..0.2 => (-polynomial(&[-13.436, 101.14, -223.73], adjusted).exp_m1(), regular),
        ..0.34 => (-polynomial(&[-8.318, 42.796, -59.938], adjusted).exp_m1(), regular),
        ..0.6 => (polynomial(&[0.9177, -4.279, -1.38], adjusted).exp(), regular),
        ..10.0 => (polynomial(&[1.2937, -5.709, 0.0186], adjusted).exp(), regular),
        _ => (3.7e-24, PValueKind::UpperBound),
    };
    Ok(TestResult { p_value_kind, ..TestResult::new(NAME, NORMAL, statistic, p_value) })
}

/// The Jarque-Bera test of normal skewness and kurtosis, as in SciPy. It needs 3 values.
///
/// Its chi-squared p-value holds for large samples; below a few hundred values it rejects too seldom.
pub fn jarque_bera(sample: &[f64]) -> Result<TestResult> {
    const NAME: &str = "Jarque-Bera";
    let (skewness, kurtosis) = varying_moments(NAME, "sample", sample, 3)?.shape(sample);
    Ok(TestResult::chi_squared(
        NAME,
        NORMAL,
        sample.len() as f64 / 6.0 * (skewness * skewness + kurtosis * kurtosis / 4.0),
        2,
    ))
}

/// D'Agostino and Pearson's K² test of normal skewness and kurtosis: SciPy's `normaltest`. It needs 8 values.
///
/// Both are made normal as in D'Agostino, Belanger and D'Agostino (1990).
pub fn dagostino_k2(sample: &[f64]) -> Result<TestResult> {
    const NAME: &str = "D'Agostino's K²";
    let (skewness, kurtosis) = varying_moments(NAME, "sample", sample, 8)?.shape(sample);
    let n = sample.len() as f64;

    let skew_score = skewness * ((n + 1.0) * (n + 3.0) / (6.0 * (n - 2.0))).sqrt();
    let tail_weight =
        3.0 * (n * n + 27.0 * n - 70.0) * (n + 1.0) * (n + 3.0) / ((n - 2.0) * (n + 5.0) * (n + 7.0) * (n + 9.0));
    let shape = (2.0 * (tail_weight - 1.0)).sqrt() - 1.0;
    let skew_z = (skew_score * (0.5 * (shape - 1.0)).sqrt()).asinh() / (0.5 * shape.ln()).sqrt();

    let variance = 24.0 * n * (n - 2.0) * (n - 3.0) / ((n + 1.0).powi(2) * (n + 3.0) * (n + 5.0));
    let kurtosis_score = (kurtosis + 6.0 / (n + 1.0)) / variance.sqrt();
    let lean = 6.0 * (n * n - 5.0 * n + 2.0) / ((n + 7.0) * (n + 9.0))
        * (6.0 * (n + 3.0) * (n + 5.0) / (n * (n - 2.0) * (n - 3.0))).sqrt();
    let df = 6.0 + 8.0 / lean * (2.0 / lean + (1.0 + 4.0 / (lean * lean)).sqrt());
    let cube_root = ((1.0 - 2.0 / df) / (1.0 + kurtosis_score * (2.0 / (df - 4.0)).sqrt())).cbrt();
    let kurtosis_z = (1.0 - 2.0 / (9.0 * df) - cube_root) / (2.0 / (9.0 * df)).sqrt();

    Ok(TestResult::chi_squared(NAME, NORMAL, skew_z * skew_z + kurtosis_z * kurtosis_z, 2))
}
