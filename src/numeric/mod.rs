//! Arithmetic that knows nothing of tables or models.

pub(crate) mod block;
pub(crate) mod buffer;
pub(crate) mod distributions;
pub(crate) mod double;
pub(crate) mod elementary;
pub(crate) mod gram;
pub(crate) mod minimize;
pub(crate) mod moments;
pub(crate) mod order;
pub(crate) mod quad;
pub(crate) mod random;
pub(crate) mod reduce;
pub(crate) mod simd;
pub(crate) mod splines;

/// Differences below this share of a value's size are taken for rounding.
pub(crate) const ROUNDING: f64 = 2.0 * f64::EPSILON;

/// A power of two near `1 / size`. Multiplying by it changes units without rounding.
pub(crate) fn unit_scale(size: f64) -> f64 {
    if size > 0.0 && size.is_finite() { libm::scalbn(1.0, (-libm::ilogb(size)).clamp(-1000, 1000)) } else { 1.0 }
}

/// Whether a sum of squares is far enough from underflow and overflow to be trusted.
pub(crate) fn in_safe_range(squares: f64) -> bool {
    (1e-140..1e140).contains(&squares)
}

/// The values at `positions`.
pub(crate) fn gather<T: Copy>(values: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| values[position]).collect()
}
