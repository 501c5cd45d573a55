//! Tail probabilities and quantiles. NaN in gives NaN out; nothing panics or loops without bound.
//!
//! The t and F distributions are computed here because statrs' incomplete beta function stops
//! after 140 terms, which is too few for the degrees of freedom of a large table.

use super::elementary::polynomial;
use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::gamma::checked_gamma_ur;
use std::f64::consts::{FRAC_1_SQRT_2, TAU};

/// P(Z > z) for a standard normal Z.
pub(crate) fn normal_tail(z: f64) -> f64 {
    0.5 * libm::erfc(z * FRAC_1_SQRT_2)
}

/// ln P(Z > z) and ln P(Z ≤ z) for z ≥ 0, also where the first underflows (Abramowitz and Stegun 26.2.12).
pub(crate) fn ln_normal_tails(z: f64) -> (f64, f64) {
    let tail = normal_tail(z);
    if z < 35.0 {
        return (tail.ln(), (-tail).ln_1p());
    }
    let series = [11.0, 9.0, 7.0, 5.0, 3.0, 1.0].iter().fold(1.0, |rest, odd| 1.0 - odd * rest / (z * z));
    (-0.5 * z * z - (z * TAU.sqrt() / series).ln(), -tail)
}

/// The z with P(Z ≤ z) = p.
pub(crate) fn normal_quantile(p: f64) -> f64 {
    if (0.0..=1.0).contains(&p) { Normal::standard().inverse_cdf(p) } else { f64::NAN }
}

/// Blom's approximation to the expected order statistics of `n` standard normal values.
pub(crate) fn normal_scores(n: usize) -> Vec<f64> {
    let (half, step) = (n.div_ceil(2), (n as f64 + 0.25).recip());
    let mut scores = Vec::with_capacity(n);
    while scores.len() < half {
        // Within 1/128 of a probability, seven terms of the quantile's Taylor series are exact.
        let reach = (scores.len() / 128) as i32;
        let z = normal_quantile(((scores.len() as f64 + f64::from(reach)) + 0.625) * step);
        if reach == 0 {
            scores.push(z);
            continue;
        }
        let (square, slope) = (z * z, step * TAU.sqrt() * (0.5 * z * z).exp());
        let fifth = polynomial(&[7.0, 46.0, 24.0], square) / 120.0;
        let sixth = z * polynomial(&[127.0, 326.0, 120.0], square) / 720.0;
        let series = [z, 1.0, z / 2.0, (1.0 + 2.0 * square) / 6.0, z * (7.0 + 6.0 * square) / 24.0, fifth, sixth];
        scores.extend((-reach..reach + 1).map(|offset| polynomial(&series, f64::from(offset) * slope)));
    }
    scores.truncate(half);
    scores.extend_from_within(..n / 2);
    let upper = &mut scores[half..];
    upper.reverse();
    upper.iter_mut().for_each(|score| *score = -*score);
    scores
}

/// P(X > x) for a chi-squared X.
pub(crate) fn chi_squared_tail(x: f64, df: f64) -> f64 {
    match x {
        ..=0.0 => 1.0,
        f64::INFINITY => 0.0,
        _ => checked_gamma_ur(0.5 * df, 0.5 * x).unwrap_or(f64::NAN),
    }
}

/// P(F > f) for Fisher's F.
pub(crate) fn f_tail(f: f64, numerator_df: f64, denominator_df: f64) -> f64 {
    let odds = f.max(0.0) * (numerator_df / denominator_df);
    if f.is_nan() {
        f
    } else {
        beta_cdf(0.5 * denominator_df, 0.5 * numerator_df, 1.0 / (1.0 + odds), 1.0 / (1.0 + 1.0 / odds))
    }
}

/// P(|T| > |t|) for Student's T.
pub(crate) fn t_two_sided(t: f64, df: f64) -> f64 {
    f_tail(t * t, 1.0, df)
}

/// The positive t with P(|T| > t) = `p`, for `p` between 0 and 1.
///
/// Newton's method on ln p against ln t. That curve is concave, so the steps converge from any start.
pub(crate) fn t_critical(p: f64, df: f64) -> f64 {
    let z = -normal_quantile(0.5 * p);
    if z == 0.0 {
        return 0.0;
    }
    // The first term of Fisher's expansion, Abramowitz and Stegun 26.7.5.
    let mut t = z + z * (z * z + 1.0) / (4.0 * df);
    for _ in 0..60 {
        let tail = t_two_sided(t, df);
        let slope = 2.0 * beta_kernel(0.5 * df, 0.5, df / (df + t * t), t * t / (df + t * t)) / tail;
        let step = (tail / p).ln() / slope;
        if !step.is_finite() {
            break;
        }
        t *= step.exp();
        if step.abs() < 1e-9 {
            break;
        }
    }
    t
}

/// The regularised incomplete beta function at `x`, given `y = 1 - x` to full precision.
///
/// The continued fraction of DiDonato and Morris (1992), "Significant digit computation of the
/// incomplete beta function ratios", evaluated by Lentz's method.
pub(crate) fn beta_cdf(a: f64, b: f64, x: f64, y: f64) -> f64 {
    let below_mean = a * y - b * x;
    if below_mean < 0.0 {
        return 1.0 - beta_cdf(b, a, y, x);
    }
    if x == 0.0 {
        return 0.0;
    }
    let mut fraction = a * (below_mean + 1.0) / (a + 1.0);
    let (mut upper, mut lower) = (fraction, 0.0);
    for m in (1..1_000_000).map(f64::from) {
        let span = a + 2.0 * m - 1.0;
        let shared = m * (b - m) * x / span;
        let numerator = (a + m - 1.0) * (a + b + m - 1.0) * shared * x / span;
        let denominator = m + shared + (a + m) * (below_mean + 1.0 + m * (1.0 + y)) / (span + 2.0);
        lower = 1.0 / (denominator + numerator * lower);
        upper = denominator + numerator / upper;
        fraction *= upper * lower;
        if (upper * lower - 1.0).abs() <= f64::EPSILON || fraction.is_nan() {
            break;
        }
    }
    beta_kernel(a, b, x, y) / fraction
}

/// `x^a y^b / B(a, b)` in the saddle-point form of Loader (2000), "Fast and accurate computation
/// of binomial probabilities", whose terms do not cancel when `a` or `b` is large.
fn beta_kernel(a: f64, b: f64, x: f64, y: f64) -> f64 {
    let (total, below_mean) = (a + b, a * y - b * x);
    let weighted_log = |shape: f64, share: f64, excess: f64| {
        shape * if excess.abs() < 0.5 * shape { (excess / shape).ln_1p() } else { (share * total / shape).ln() }
    };
    let exponent = weighted_log(a, x, -below_mean) + weighted_log(b, y, below_mean);
    (a * b / (TAU * total)).sqrt() * (exponent + stirling_error(total) - stirling_error(a) - stirling_error(b)).exp()
}

/// ln Γ(x) minus Stirling's approximation to it.
fn stirling_error(x: f64) -> f64 {
    if x < 15.0 {
        return libm::lgamma(x) - ((x - 0.5) * x.ln() - x + 0.5 * TAU.ln());
    }
    [1188.0, -1680.0, 1260.0, -360.0, 12.0].iter().fold(0.0, |rest, divisor| 1.0 / divisor + rest / (x * x)) / x
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    #[test]
    fn n10_extreme_arguments() {
        assert_relative_eq!(f_tail(1e18, 1.0, 3.0), 2.20531558169e-27, epsilon = 0.0, max_relative = 1e-11);
        assert_relative_eq!(t_critical(0.05, 1e7), 1.95996422177, max_relative = 1e-11);
        assert_relative_eq!(t_critical(0.05, 1e8), 1.95996400826, max_relative = 1e-11);
    }

    #[test]
    fn agrees_with_fifty_digit_arithmetic() {
        let cases: serde_json::Value =
            serde_json::from_str(include_str!("../../tests/fixtures/distributions.json")).unwrap();
        let check = |name: &str, function: fn(&[f64]) -> f64| {
            for case in serde_json::from_value::<Vec<Vec<f64>>>(cases[name].clone()).unwrap() {
                let (got, want) = (function(&case), case[case.len() - 1]);
                assert!((got - want).abs() <= 1e-11 * want.abs(), "{name}{case:?} gave {got}");
            }
        };
        check("f_tail", |case| f_tail(case[0], case[1], case[2]));
        check("t_critical", |case| t_critical(case[0], case[1]));
        check("ln_normal_tail", |case| {
            let (smaller, larger) = ln_normal_tails(case[0].abs());
            if case[0] < 0.0 { larger } else { smaller }
        });
        check("chi_squared_tail", |case| chi_squared_tail(case[0], case[1]));
    }

    #[test]
    fn normal_scores_match_the_quantile_function() {
        for n in [1, 2, 7, 300, 5001, 200_000] {
            for (rank, score) in normal_scores(n).into_iter().take(n / 2).enumerate() {
                assert!((score - normal_quantile((rank as f64 + 0.625) / (n as f64 + 0.25))).abs() < 5e-15);
            }
        }
    }

    #[test]
    fn nan_and_infinity_pass_through() {
        assert!(f_tail(f64::NAN, 2.0, 3.0).is_nan() && chi_squared_tail(f64::NAN, 2.0).is_nan());
        assert_eq!([f_tail(f64::INFINITY, 2.0, 3.0), f_tail(0.0, 2.0, 3.0)], [0.0, 1.0]);
    }
}
