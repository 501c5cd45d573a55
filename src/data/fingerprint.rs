//! Recognising training rows without keeping them.

use super::{Column, Dataset};
use crate::numeric::reduce::{GRAIN, fill_rows};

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

impl Dataset {
    /// A hash of each row's features and target, the same on every platform.
    fn row_hashes(&self) -> Vec<u64> {
        let of_label = |label: &String| label.bytes().fold(1, |hash, byte| mix(hash, byte.into()));
        let levels = |column: &Column| {
            column.as_categorical().map_or(Vec::new(), |labels| labels.levels().iter().map(of_label).collect())
        };
        let columns: Vec<(&Column, Vec<u64>)> =
            self.features().columns().iter().map(|column| (column, levels(column))).collect();
        fill_rows(self.n_rows(), GRAIN / 4, |rows, hashes: &mut [u64]| {
            hashes.iter_mut().zip(&self.target()[rows.clone()]).for_each(|(hash, &value)| *hash = mix(1, bits(value)));
            for (column, levels) in &columns {
                match column {
                    Column::Numeric(values) => hashes
                        .iter_mut()
                        .zip(&values[rows.clone()])
                        .for_each(|(hash, &value)| *hash = mix(*hash, bits(value))),
                    Column::Categorical(labels) => {
                        let level = |code: u32| levels.get(code as usize).copied().unwrap_or(u64::MAX);
                        hashes
                            .iter_mut()
                            .zip(&labels.codes()[rows.clone()])
                            .for_each(|(hash, &code)| *hash = mix(*hash, level(code)));
                    }
                }
            }
        })
    }

    /// A hash of all the rows, whatever their order.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.row_hashes().into_iter().fold(0, |sum, hash| sum.wrapping_add(mix(hash, 0)))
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
