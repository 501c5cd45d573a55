//! Elementary functions without branches or table look-ups, so that loops over them vectorise.
//!
//! They are accurate to about two units in the last place.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// `ln x` for a positive finite `x`.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    const TWO_TO_54: f64 = (1u64 << 54) as f64;
    let (x, lift) = if x < f64::MIN_POSITIVE { (x * TWO_TO_54, 54.0) } else { (x, 0.0) };
    let (exponent, mantissa) = split(x);
    (exponent - lift) * LN_2 + ln_near_one(mantissa - 1.0)
}

/// `ln(1 + x)` for a finite `x` above -1. NaN stays NaN, and infinity becomes NaN.
#[inline(always)]
pub(crate) fn ln_1p(x: f64) -> f64 {
    let rounded = 1.0 + x;
    let (exponent, mantissa) = split(rounded);
    // The last term restores, to first order, what rounding 1 + x lost.
    exponent * LN_2 + (ln_near_one(mantissa - 1.0) + (x - (rounded - 1.0)) / rounded)
}

/// eˣ. NaN stays NaN.
#[inline(always)]
pub(crate) fn exp(x: f64) -> f64 {
    let ([first, second], small) = reduce(x);
    (1.0 + small) * first * second
}

/// eˣ − 1, without cancellation near 0. NaN stays NaN.
#[inline(always)]
pub(crate) fn exp_m1(x: f64) -> f64 {
    let ([first, second], small) = reduce(x);
    if x < 40.0 { small.mul_add(first * second, first * second - 1.0) } else { (1.0 + small) * first * second }
}

/// `eˣ = 2ᵏ (1 + small)`, with 2ᵏ as two factors so that neither overflows (Cody and Waite, 1980).
#[inline(always)]
fn reduce(x: f64) -> ([f64; 2], f64) {
    const LN_2_LOW: f64 = 2.319_046_813_846_299_6e-17;
    let x = x.clamp(-800.0, 800.0);
    let k = x.mul_add(LOG2_E, ROUND) - ROUND;
    let r = k.mul_add(-LN_2_LOW, k.mul_add(-LN_2, x));
    let mut series: f64 = 0.0;
    for factorial in
        [6227020800.0, 479001600.0, 39916800.0, 3628800.0, 362880.0, 40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0]
    {
        series = series.mul_add(r, 1.0 / factorial);
    }
    let two_to = |power: f64| f64::from_bits((power + (ROUND + 1023.0)).to_bits() << 52);
    let half = k.mul_add(0.5, ROUND) - ROUND;
    ([two_to(half), two_to(k - half)], (r * r).mul_add(series, r))
}

/// A float from an integer below 2⁵¹, in a form that vectorises on AVX2.
#[inline(always)]
pub(crate) fn float(value: i64) -> f64 {
    f64::from_bits(ROUND.to_bits().wrapping_add(value as u64)) - ROUND
}

/// The nearest integer to a value below 2⁵¹, likewise.
#[inline(always)]
pub(crate) fn whole(value: f64) -> i64 {
    ((value + ROUND).to_bits() as i64).wrapping_sub(ROUND.to_bits() as i64)
}

/// Adding this rounds to a whole number, and leaves it in the low bits.
const ROUND: f64 = (3u64 << 51) as f64;

/// The polynomial with these coefficients of rising powers.
#[inline(always)]
pub(crate) fn polynomial(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// `(e, m)` with `x = m · 2^e` and `m` between √½ and √2.
#[inline(always)]
fn split(x: f64) -> (f64, f64) {
    const TWO_TO_52: f64 = (1u64 << 52) as f64;
    let biased = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    // AVX2 cannot convert 64-bit integers, but it can place one in a mantissa.
    let exponent = f64::from_bits(TWO_TO_52.to_bits() | biased) - (TWO_TO_52 + 1023.0);
    (exponent, f64::from_bits(x.to_bits().wrapping_sub(biased << 52).wrapping_add(1f64.to_bits())))
}

/// `ln(1 + f) = 2 atanh(s)` with `s = f / (2 + f)`, by its series in `s² ≤ 0.0295`.
#[inline(always)]
fn ln_near_one(f: f64) -> f64 {
    let s = f / (2.0 + f);
    let square = s * s;
    let mut series: f64 = 2.0 / 21.0;
    for odd in [19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0] {
        series = series.mul_add(square, 2.0 / odd);
    }
    // 2s = f - sf, which keeps the leading term exact.
    s.mul_add(series.mul_add(square, -f), f)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    #[test]
    fn exponentials_match_the_standard_library() {
        let tiny = (1..300).map(|power| 10f64.powi(-power));
        for x in (-70_000..70_970).map(|step| f64::from(step) / 100.0).chain(tiny) {
            assert_relative_eq!(super::exp(x), x.exp(), epsilon = 0.0, max_relative = 5e-16);
            assert_relative_eq!(super::exp_m1(x), x.exp_m1(), epsilon = 0.0, max_relative = 7e-16);
        }
        assert_eq!([super::exp(-1e9), super::exp_m1(-1e9), super::exp_m1(710.0)], [0.0, -1.0, f64::INFINITY]);
    }

    #[test]
    fn logarithms_match_the_standard_library() {
        for step in -32_000..30_000 {
            let x = 10f64.powf(f64::from(step) / 100.0);
            assert_relative_eq!(super::ln(x), x.ln(), epsilon = 0.0, max_relative = 5e-16);
            assert_relative_eq!(super::ln_1p(x), x.ln_1p(), epsilon = 0.0, max_relative = 5e-16);
            if x < 1.0 {
                assert_relative_eq!(super::ln_1p(-x), (-x).ln_1p(), epsilon = 0.0, max_relative = 5e-16);
            }
        }
    }
}
