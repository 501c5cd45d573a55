//! Sorting, quantiles and ranks of values that are not NaN.

use super::reduce::{GRAIN, extremes};
use super::simd::vectorized;
use rayon::slice::ParallelSliceMut;

/// Scales a median absolute deviation to estimate a normal standard deviation.
pub(crate) const MAD_TO_SD: f64 = 1.482_602_218_505_602;

/// An integer that sorts as `value` does; integers compare faster. It is its own inverse on bits.
#[inline(always)]
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

#[inline(always)]
fn key(value: f64) -> i64 {
    // Adding zero turns -0 into 0, so that they tie.
    flip((value + 0.0).to_bits() as i64)
}

#[inline(always)]
fn value(key: i64) -> f64 {
    f64::from_bits(flip(key) as u64)
}

fn sort<T: Ord + Send>(keys: &mut [T]) {
    if keys.len() > GRAIN { keys.par_sort_unstable() } else { keys.sort_unstable() }
}

pub(crate) fn sorted(values: &[f64]) -> Vec<f64> {
    let mut keys: Vec<i64> = values.iter().map(|&v| key(v)).collect();
    sort(&mut keys);
    keys.into_iter().map(value).collect()
}

/// The positions of `values` from smallest to largest, ties in their given order.
pub(crate) fn ascending(values: &[f64]) -> Vec<usize> {
    // The position replaces the key's last bits, and runs that then tie are put right afterwards.
    let mask = values.len().next_power_of_two() as i64 - 1;
    let mut keys: Vec<i64> = values.iter().enumerate().map(|(i, &v)| key(v) & !mask | i as i64).collect();
    sort(&mut keys);
    for run in keys.chunk_by_mut(|a, b| a & !mask == b & !mask).filter(|run| run.len() > 1) {
        run.sort_by_key(|packed| key(values[(packed & mask) as usize]));
    }
    keys.into_iter().map(|packed| (packed & mask) as usize).collect()
}

/// Gives each value the score of its rank, which counts from 0. Ties share their mean score.
pub(crate) fn by_rank(values: &[f64], ascending: &[usize], score: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut scores = vec![0.0; values.len()];
    let mut rank = 0;
    for tied in ascending.chunk_by(|&a, &b| values[a] == values[b]) {
        let shared = (rank..rank + tied.len()).map(&score).sum::<f64>() / tied.len() as f64;
        tied.iter().for_each(|&position| scores[position] = shared);
        rank += tied.len();
    }
    scores
}

/// Quantiles by linear interpolation: type 7 of Hyndman and Fan (1996). `values` is not empty.
pub(crate) fn quantiles(values: &[f64], probabilities: &[f64]) -> Vec<f64> {
    let last = values.len() - 1;
    let positions: Vec<f64> = probabilities.iter().map(|p| snapped(p * last as f64)).collect();
    let mut ranks: Vec<usize> = positions.iter().flat_map(|p| [p.floor() as usize, p.ceil() as usize]).collect();
    ranks.sort_unstable();
    ranks.dedup();
    let ranked = ranked(values, &ranks);
    let at = |position: f64| ranked[ranks.partition_point(|&rank| rank < position as usize)];
    positions.iter().map(|p| interpolate(at(p.floor()), at(p.ceil()), p.fract())).collect()
}

/// The values at the ascending `ranks`.
fn ranked(values: &[f64], ranks: &[usize]) -> Vec<f64> {
    let sampled = (values.len() > GRAIN && ranks.len() <= 8).then(|| by_sampling(values, ranks));
    sampled.flatten().unwrap_or_else(|| at_ranks(values, ranks))
}

fn at_ranks(values: &[f64], ranks: &[usize]) -> Vec<f64> {
    let mut keys: Vec<i64> = values.iter().map(|&v| key(v)).collect();
    select(&mut keys, 0, ranks);
    ranks.iter().map(|&rank| value(keys[rank])).collect()
}

/// The same without copying the values: a sample brackets each rank, and only the values between the
/// brackets are searched (Floyd and Rivest, 1975). `None` if the sample misled.
fn by_sampling(values: &[f64], ranks: &[usize]) -> Option<Vec<f64>> {
    const RUN: usize = 1024;
    let n = values.len();
    let size = (8.0 * (n as f64).sqrt()) as usize;
    let sample = sorted(&spread_sample(values, size));
    let margin = 2 * size.isqrt();
    let groups: Vec<&[usize]> = ranks.chunk_by(|a, b| b - a == 1).collect();
    let bracket = |group: &&[usize]| {
        let place = (group[0] as f64 / n as f64 * size as f64) as usize;
        (
            place.checked_sub(margin).map_or(f64::NEG_INFINITY, |low| sample[low]),
            sample.get(place + margin).copied().unwrap_or(f64::INFINITY),
        )
    };
    let mut found: Vec<_> =
        groups.iter().map(|group| (bracket(group), 0, Vec::with_capacity(n / size * 3 * margin))).collect();
    vectorized(
        #[inline(always)]
        || {
            let mut inside = [0.0; RUN];
            for run in values.chunks(RUN) {
                for ((low, high), below, between) in &mut found {
                    *below += run.iter().filter(|&value| value < low).count();
                    // Every value is written, and only those inside are kept, so there is no branch to mispredict.
                    let (low, high, mut count) = (*low, *high, 0);
                    for &value in run {
                        inside[count % RUN] = value;
                        count += usize::from((value >= low) & (value <= high));
                    }
                    between.extend_from_slice(&inside[..count]);
                }
            }
        },
    );
    let mut ranked = Vec::with_capacity(ranks.len());
    for (group, (_, below, between)) in groups.iter().zip(found) {
        let within = group.iter().map(|rank| rank.checked_sub(below).filter(|&rank| rank < between.len()));
        ranked.extend(at_ranks(&between, &within.collect::<Option<Vec<_>>>()?));
    }
    Some(ranked)
}

/// The nearest whole number if `x` is within rounding of it, as 0.07 × 100 is of 7; otherwise `x`.
pub(crate) fn snapped(x: f64) -> f64 {
    if (x - x.round()).abs() <= super::ROUNDING * x.abs() { x.round() } else { x }
}

fn interpolate(low: f64, high: f64, share: f64) -> f64 {
    let gap = high - low;
    if gap.is_finite() { low + share * gap } else { (1.0 - share) * low + share * high }
}

/// Puts the keys of the sorted `ranks` in their places. `keys` starts at rank `offset`.
fn select(keys: &mut [i64], offset: usize, ranks: &[usize]) {
    let (before, rest) = ranks.split_at(ranks.len() / 2);
    let Some((&rank, after)) = rest.split_first() else { return };
    let (below, _, above) = keys.select_nth_unstable(rank - offset);
    if below.len().min(above.len()) > GRAIN {
        rayon::join(|| select(below, offset, before), || select(above, rank + 1, after));
    } else {
        select(below, offset, before);
        select(above, rank + 1, after);
    }
}

/// The minimum, the quartiles and the maximum.
pub(crate) fn five_numbers(values: &[f64]) -> [f64; 5] {
    let (quartiles, (min, max)) = (quantiles(values, &[0.25, 0.5, 0.75]), extremes(values));
    [min, quartiles[0], quartiles[1], quartiles[2], max]
}

pub(crate) fn median(values: &[f64]) -> f64 {
    quantiles(values, &[0.5])[0]
}

/// The median, and the median absolute deviation scaled to a standard deviation.
pub(crate) fn median_and_mad(values: &[f64]) -> (f64, f64) {
    let centre = median(values);
    let deviations: Vec<f64> = values.iter().map(|value| (value - centre).abs()).collect();
    (centre, MAD_TO_SD * median(&deviations))
}

/// The value below which `probability` of the weight lies, or the mean of two if it falls between them.
pub(crate) fn weighted_quantile(values: &[f64], weights: Option<&[f64]>, probability: f64) -> f64 {
    let Some(weights) = weights else {
        let position = snapped(probability * values.len() as f64);
        let mut ranks = vec![(position.ceil() as usize).max(1) - 1, (position as usize).min(values.len() - 1)];
        ranks.dedup();
        let found = ranked(values, &ranks);
        return found[0].midpoint(found[found.len() - 1]);
    };
    let (ascending, goal) = (ascending(values), probability * weights.iter().sum::<f64>());
    let slack = goal * super::ROUNDING * (values.len() as f64).sqrt();
    let first_past = |threshold: f64| {
        let mut below = 0.0;
        let reached = ascending.iter().find(|&&row| {
            below += weights[row];
            below > threshold
        });
        values[*reached.unwrap_or(&ascending[ascending.len() - 1])]
    };
    first_past(goal - slack).midpoint(first_past(goal + slack))
}

/// Moves the items for which `goes_right(position, item)` holds to the end, keeping each side's
/// order, and returns where they start. Each is written to both sides, so there is no branch.
#[inline(always)]
pub(crate) fn partition<T: Copy + Default>(
    items: &mut [T],
    spare: &mut Vec<T>,
    mut goes_right: impl FnMut(usize, T) -> bool,
) -> usize {
    if spare.len() < items.len() {
        spare.resize(items.len(), T::default());
    }
    let (spare, mut right) = (&mut spare[..items.len()], 0);
    let whole = items.len() / 8 * 8;
    // A load may have to wait for the address of any store before it, so eight are loaded at once.
    for first in (0..whole).step_by(8) {
        let run = &items[first..first + 8];
        let run: [(T, bool); 8] = std::array::from_fn(|i| (run[i], goes_right(first + i, run[i])));
        for (i, (item, is_right)) in run.into_iter().enumerate() {
            (items[first + i - right], spare[right]) = (item, item);
            right += usize::from(is_right);
        }
    }
    for position in whole..items.len() {
        let item = items[position];
        (items[position - right], spare[right]) = (item, item);
        right += usize::from(goes_right(position, item));
    }
    let left = items.len() - right;
    items[left..].copy_from_slice(&spare[..right]);
    left
}

/// `size` of the values, taken in steps of the golden ratio to keep clear of any period in them.
pub(crate) fn spread_sample(values: &[f64], size: usize) -> Vec<f64> {
    (0..size).map(|i| values[((i as f64 * 0.618_033_988_749_895).fract() * values.len() as f64) as usize]).collect()
}
