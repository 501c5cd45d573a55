//! Trees with the columns that they read: what forests and boosted models share.

use super::inputs::features;
use super::tree::{LANES, Tree};
use crate::data::{Schema, Table};
use crate::error::{Error, Result};
use crate::numeric::reduce::fill_parts;
use crate::numeric::simd::vectorized;

const MOST_TREES: usize = 100_000;

pub(super) fn check_tree_count(trees: usize) -> Result<()> {
    if (1..=MOST_TREES).contains(&trees) {
        Ok(())
    } else {
        Err(Error::parameter("trees", trees as f64, format!("from 1 to {MOST_TREES}")))
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub(super) struct Ensemble {
    pub schema: Schema,
    pub trees: Vec<Tree>,
    /// What the splits on each column gained.
    pub gains: Vec<f64>,
}

impl Ensemble {
    /// Each column's share of the gains, largest first.
    pub fn importances(&self) -> Vec<(String, f64)> {
        let total = self.gains.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let mut shares: Vec<(String, f64)> =
            self.schema.names().iter().cloned().zip(self.gains.iter().map(|gain| gain / total)).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }

    /// Passes each tree's value for each row to `add`, as `(total, tree, row, value)`, in the order of the trees.
    pub fn fold<T: Clone + Send>(
        &self,
        table: &Table,
        start: T,
        add: impl Fn(&mut T, usize, usize, f64) + Sync,
    ) -> Result<Vec<T>> {
        let table = self.schema.narrow(table)?;
        let features = features(&self.schema, &table)?;
        let is_plain = features.iter().all(|feature| !feature.has_gaps && feature.levels.is_none());
        let places = features.len() + 1;
        // Many rows go through one tree while it is in cache; a small tree lets the rows stay there too.
        let most_rows =
            if self.trees.first().is_some_and(|tree| tree.leaves() > 256) { 1 << 17 } else { 1 << 12 } / places;
        let batch = most_rows.min(table.n_rows() / 8).max(8 * LANES).next_multiple_of(LANES);
        let mut totals = vec![start; table.n_rows()];
        fill_parts(&mut totals, batch, |rows, totals| {
            let mut groups = vec![[f64::NAN; LANES]; rows.len().div_ceil(LANES) * places];
            for (j, feature) in features.iter().enumerate() {
                for (group, values) in groups.chunks_mut(places).zip(feature.values[rows.clone()].chunks(LANES)) {
                    group[j + 1][..values.len()].copy_from_slice(values);
                }
            }
            vectorized(
                #[inline(always)]
                || {
                    for (position, tree) in self.trees.iter().enumerate() {
                        for ((group, totals), first) in
                            groups.chunks(places).zip(totals.chunks_mut(LANES)).zip(rows.clone().step_by(LANES))
                        {
                            let values = tree.values(group, is_plain);
                            totals
                                .iter_mut()
                                .zip(values)
                                .zip(first..)
                                .for_each(|((total, value), row)| add(total, position, row, value));
                        }
                    }
                },
            );
        });
        Ok(totals)
    }

    pub fn sums(&self, table: &Table) -> Result<Vec<f64>> {
        self.fold(table, 0.0, |sum, _, _, value| *sum += value)
    }

    /// [`sums`](Self::sums) for one row, walking several trees together.
    pub fn sum_row(&self, row: &[f64]) -> Result<f64> {
        self.schema.check_row(row)?;
        if let Some(j) = row.iter().position(|value| value.is_infinite()) {
            return Err(Error::unusable(row[j], 0, &self.schema.names()[j]));
        }
        let read = |slot: usize| row.get(slot.wrapping_sub(1)).copied().unwrap_or(f64::NAN);
        let mut sum = 0.0;
        for trees in self.trees.chunks(LANES) {
            let (mut at, mut moved) = ([0; LANES], 1);
            while moved != 0 {
                moved = 0;
                for (tree, at) in trees.iter().zip(&mut at) {
                    let next = tree.step(*at, read);
                    moved |= next ^ std::mem::replace(at, next);
                }
            }
            trees.iter().zip(at).for_each(|(tree, leaf)| sum += tree.value(leaf));
        }
        Ok(sum)
    }
}

#[cfg(feature = "serde")]
crate::checked::checked!(Ensemble, |own| {
    let width = own.schema.names().len();
    own.gains.len() == width && own.trees.iter().all(|tree| tree.last_slot <= width)
});
