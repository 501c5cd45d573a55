//! Recognising training rows without keeping them.

use super::{Column, Dataset};
use crate::numeric::reduce::{GRAIN, fill_rows, split_rows};
use crate::numeric::simd::vectorized;
use std::ops::Range;

/// Folds a value into a hash. It is one-to-one in each argument, so rows that differ in one cell never collide.
#[inline(always)]
fn mix(hash: u64, value: u64) -> u64 {
    let product = (hash ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

#[inline(always)]
fn bits(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits().rotate_left(32) }
}

#[inline(always)]
fn mix_in<T: Copy>(hashes: &mut [u64], values: &[T], bits: impl Fn(T) -> u64) {
    for (hash, &value) in hashes.iter_mut().zip(values) {
        *hash = mix(*hash, bits(value));
    }
}

impl Dataset {
    /// Writes a hash of the features and target of each of some rows, the same on every platform.
    fn hasher(&self) -> impl Fn(Range<usize>, &mut [u64]) + Sync {
        let of_label = |label: &String| label.bytes().fold(1, |hash, byte| mix(hash, byte.into()));
        let levels = |column: &Column| {
            column.as_categorical().map_or(Vec::new(), |labels| labels.levels().iter().map(of_label).collect())
        };
        let columns: Vec<(&Column, Vec<u64>)> =
            self.features().columns().iter().map(|column| (column, levels(column))).collect();
        move |rows, hashes| {
            vectorized(
                #[inline(always)]
                || {
                    hashes.fill(1);
                    mix_in(hashes, &self.target()[rows.clone()], bits);
                    for (column, levels) in &columns {
                        match column {
                            Column::Numeric(values) => mix_in(hashes, &values[rows.clone()], bits),
                            Column::Categorical(labels) => mix_in(hashes, &labels.codes()[rows.clone()], |code| {
                                levels.get(code as usize).copied().unwrap_or(u64::MAX)
                            }),
                        }
                    }
                },
            )
        }
    }

    fn row_hashes(&self) -> Vec<u64> {
        fill_rows(self.n_rows(), GRAIN, self.hasher())
    }

    /// A hash of all the rows, whatever their order.
    pub(crate) fn fingerprint(&self) -> u64 {
        let hasher = self.hasher();
        let leaf = |rows: Range<usize>| {
            let mut hashes = vec![0; rows.len()];
            hasher(rows, &mut hashes);
            vectorized(
                #[inline(always)]
                || hashes.iter().fold(0, |sum: u64, &hash| sum.wrapping_add(mix(hash, 0))),
            )
        };
        split_rows(0..self.n_rows(), GRAIN / 2, &leaf, &u64::wrapping_add)
    }
}

/// The hash of each training row, by which a model knows it again.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct TrainingRows(Vec<u64>);

impl TrainingRows {
    pub fn of(data: &Dataset) -> Self {
        Self(data.row_hashes())
    }

    /// The training position of each row of `data` that has one. Identical rows take theirs in turn.
    pub fn recognize(&self, data: &Dataset) -> Vec<Option<u32>> {
        let mut known: Vec<(u64, u32)> = self.0.iter().copied().zip(0..).collect();
        known.sort_unstable();
        let mut turns = vec![0; known.len()];
        let position = |hash: u64| {
            let (first, end) =
                (known.partition_point(|other| other.0 < hash), known.partition_point(|other| other.0 <= hash));
            (first < end).then(|| {
                turns[first] += 1;
                known[first + (turns[first] - 1) % (end - first)].1
            })
        };
        data.row_hashes().into_iter().map(position).collect()
    }
}
