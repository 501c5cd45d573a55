//! Run-time choice of vector instructions, and the loops shared by the kernels.

use super::double::Real;

/// Runs `work` compiled for the best instruction set of this processor.
///
/// Only inlined code is compiled that way, so mark the closure and what it calls `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// The inner product, with independent partial sums so that it vectorises.
#[inline(always)]
pub(crate) fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    const LANES: usize = 16;
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<LANES>(), b[..length].as_chunks::<LANES>());
    let mut total = T::default();
    if !a.is_empty() {
        let mut sums = [T::default(); LANES];
        for (a, b) in a.iter().zip(b) {
            for lane in 0..LANES {
                sums[lane] = sums[lane] + a[lane] * b[lane];
            }
        }
        for sum in sums {
            total = total + sum;
        }
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        total = total + a * b;
    }
    total
}

/// `target += factor * source`.
#[inline(always)]
pub(crate) fn add_multiple<T: Real>(target: &mut [T], factor: T, source: &[T]) {
    for (target, &source) in target.iter_mut().zip(source) {
        *target = *target + factor * source;
    }
}

/// Hints that `items[position]` will soon be read.
#[inline(always)]
#[allow(unsafe_code, reason = "cache misses were 40% of histogram time in the boosting-large benchmark")]
pub(crate) fn prefetch<T>(items: &[T], position: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor faults at any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(position).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (items, position);
}
