//! Work over rows, cut by size alone so that the result does not depend on the number of threads.

use super::buffer::{Buffer, Zeroed};
use super::simd::vectorized;
use rayon::prelude::*;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

/// Rows of light work that are worth a task of their own.
pub(crate) const GRAIN: usize = 1 << 15;

/// Halves `rows` until at most `grain` are left, runs `leaf` on each part, and merges pairwise.
pub(crate) fn split_rows<T: Send>(
    rows: Range<usize>,
    grain: usize,
    leaf: &(impl Fn(Range<usize>) -> T + Sync),
    merge: &(impl Fn(T, T) -> T + Sync),
) -> T {
    if rows.len() <= grain.max(1) {
        return leaf(rows);
    }
    let middle = rows.start + rows.len() / 2;
    let (first, second) = rayon::join(
        || split_rows(rows.start..middle, grain, leaf, merge),
        || split_rows(middle..rows.end, grain, leaf, merge),
    );
    merge(first, second)
}

/// Consecutive parts of `rows`, each of `size` rows but the last.
pub(crate) fn blocks(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(size).map(move |start| start..rows.end.min(start + size))
}

/// A vector of `length` values, of which `fill` writes `grain` at a time.
pub(crate) fn fill_rows<T: Clone + Default + Send>(
    length: usize,
    grain: usize,
    fill: impl Fn(Range<usize>, &mut [T]) + Sync,
) -> Vec<T> {
    let mut values = vec![T::default(); length];
    fill_parts(&mut values, grain, fill);
    values
}

pub(crate) fn fill_parts<T: Send>(values: &mut [T], grain: usize, fill: impl Fn(Range<usize>, &mut [T]) + Sync) {
    if values.len() <= grain {
        return fill(0..values.len(), values);
    }
    let parts = values.par_chunks_mut(grain).enumerate();
    parts.for_each(|(part, values)| fill(part * grain..part * grain + values.len(), values));
}

/// `function` of each value, with vector instructions and threads.
#[inline(always)]
pub(crate) fn map_values(values: &[f64], function: impl Fn(f64) -> f64 + Sync) -> Vec<f64> {
    map_to(values, function).0
}

/// [`map_values`] into any storage, and whether a result is infinite.
#[inline(always)]
pub(crate) fn map_to<Z: Zeroed, T: Copy + Sync>(values: &[T], function: impl Fn(T) -> f64 + Sync) -> (Z, bool) {
    let (mut mapped, any_infinite) = (Z::zeroed(values.len()), AtomicBool::new(false));
    fill_parts(mapped.as_mut(), GRAIN, |rows, mapped| {
        let infinite = vectorized(
            #[inline(always)]
            || {
                let mut infinite = 0u64;
                for (slot, &value) in mapped.iter_mut().zip(&values[rows]) {
                    *slot = function(value);
                    infinite += u64::from(slot.is_infinite());
                }
                infinite
            },
        );
        any_infinite.fetch_or(infinite > 0, Ordering::Relaxed);
    });
    (mapped, any_infinite.into_inner())
}

/// [`map_to`] for a new column.
#[inline(always)]
pub(crate) fn map_column<T: Copy + Sync>(values: &[T], function: impl Fn(T) -> f64 + Sync) -> Buffer {
    map_to(values, function).0
}

/// The items for which `keep` holds. Each is written, so there is no branch to mispredict.
#[inline(always)]
pub(crate) fn keeping<T: Copy + Default>(items: impl ExactSizeIterator<Item = T>, keep: impl Fn(T) -> bool) -> Vec<T> {
    let (mut kept, mut count) = (vec![T::default(); items.len()], 0);
    for item in items {
        kept[count] = item;
        count += usize::from(keep(item));
    }
    kept.truncate(count);
    kept
}

/// The values that are not NaN.
pub(crate) fn without_gaps(values: &[f64]) -> Cow<'_, [f64]> {
    match first_rejected(values, |value| !value.is_nan()) {
        None => Cow::Borrowed(values),
        Some(_) => Cow::Owned(keeping(values.iter().copied(), |value| !value.is_nan())),
    }
}

/// `work` on each item, in parallel if each takes `cost` steps and that is worth the threads.
pub(crate) fn map_each<T: Sync, U: Send>(items: &[T], cost: usize, work: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    if items.len() * cost > GRAIN { items.par_iter().map(work).collect() } else { items.iter().map(work).collect() }
}

/// Runs both, side by side if there are enough `rows` to be worth a thread.
pub(crate) fn both<A: Send, B: Send>(
    rows: usize,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if rows > 2048 { rayon::join(a, b) } else { (a(), b()) }
}

/// The sums of the `K` values of `term(a[i], b[i])`, each times `weights[i]` if there are weights.
#[inline(always)]
pub(crate) fn sums<const K: usize>(
    a: &[f64],
    b: &[f64],
    weights: Option<&[f64]>,
    term: impl Fn(f64, f64) -> [f64; K] + Sync,
) -> [f64; K] {
    let leaf = |rows: Range<usize>| {
        vectorized(
            #[inline(always)]
            || {
                let mut totals = [0.0; K];
                let mut terms = [[0.0; RUN]; K];
                for run in blocks(rows, RUN) {
                    let length = run.len().min(RUN);
                    let (a, b) = (&a[run.start..][..length], &b[run.start..][..length]);
                    for i in 0..length {
                        let values = term(a[i], b[i]);
                        for k in 0..K {
                            terms[k][i] = values[k];
                        }
                    }
                    for (total, terms) in totals.iter_mut().zip(&mut terms) {
                        if let Some(weights) = weights {
                            terms.iter_mut().zip(&weights[run.clone()]).for_each(|(term, weight)| *term *= weight);
                        }
                        terms[length..].fill(0.0);
                        *total += sum_run(terms);
                    }
                }
                totals
            },
        )
    };
    split_rows(0..a.len(), GRAIN, &leaf, &|first, second| std::array::from_fn(|k| first[k] + second[k]))
}

/// Terms are computed a run at a time, in a plain loop that the compiler can vectorise.
const RUN: usize = 256;

#[inline(always)]
fn sum_run(terms: &[f64; RUN]) -> f64 {
    let mut lanes = [0.0; 16];
    for terms in terms.as_chunks::<16>().0 {
        for lane in 0..16 {
            lanes[lane] += terms[lane];
        }
    }
    let quarter = |lane: usize| (lanes[lane] + lanes[lane + 4]) + (lanes[lane + 8] + lanes[lane + 12]);
    (quarter(0) + quarter(2)) + (quarter(1) + quarter(3))
}

/// The sum of `term(value)`.
#[inline(always)]
pub(crate) fn sum(values: &[f64], term: impl Fn(f64) -> f64 + Sync) -> f64 {
    sums(
        values,
        values,
        None,
        #[inline(always)]
        |value, _| [term(value)],
    )[0]
}

/// The smallest and largest value, ignoring NaN; `(∞, -∞)` if there is none.
pub(crate) fn extremes(values: &[f64]) -> (f64, f64) {
    // Choosing the instructions costs more than a few values do.
    if values.len() < 128 {
        return extremes_by_lane::<4>(values);
    }
    let leaf = |rows: Range<usize>| {
        vectorized(
            #[inline(always)]
            || extremes_by_lane::<32>(&values[rows]),
        )
    };
    split_rows(0..values.len(), GRAIN, &leaf, &widen)
}

#[inline(always)]
fn widen(range: (f64, f64), (low, high): (f64, f64)) -> (f64, f64) {
    (if low < range.0 { low } else { range.0 }, if high > range.1 { high } else { range.1 })
}

#[inline(always)]
fn extremes_by_lane<const LANES: usize>(values: &[f64]) -> (f64, f64) {
    let (mut low, mut high) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
    let (chunks, rest) = values.as_chunks::<LANES>();
    for chunk in chunks {
        for lane in 0..LANES {
            (low[lane], high[lane]) = widen((low[lane], high[lane]), (chunk[lane], chunk[lane]));
        }
    }
    let candidates = low.into_iter().zip(high).chain(rest.iter().map(|&value| (value, value)));
    candidates.fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// The position of the first value that fails `accept`.
pub(crate) fn first_rejected(values: &[f64], accept: impl Fn(f64) -> bool) -> Option<usize> {
    let run = vectorized(
        #[inline(always)]
        || {
            // Counting has no early exit, so it vectorises.
            for (run, values) in values.chunks(RUN).enumerate() {
                if values.iter().filter(|&&value| accept(value)).count() < values.len() {
                    return Some(run);
                }
            }
            None
        },
    )?;
    (run * RUN..values.len()).find(|&position| !accept(values[position]))
}
