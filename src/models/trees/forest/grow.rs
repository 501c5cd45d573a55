//! Growing one tree, depth first and without recursion.

use super::search::{Search, Sums, Tally};
use super::settings::Settings;
use crate::data::Dataset;
use crate::models::trees::inputs::Feature;
use crate::models::trees::tree::Tree;
use crate::numeric::order::{ascending, median, partition};
use crate::numeric::random::{Generator, below};
use crate::numeric::reduce::{extremes, map_each, map_values};
use crate::numeric::unit_scale;
use std::ops::Range;

/// How a node gets its rows in the order of a feature.
#[derive(Clone, Copy, PartialEq)]
enum Ordering {
    /// Every feature's order is kept through every split, which pays if most are tried at each.
    Kept,
    /// Rows are sorted by rank when a feature is tried.
    OnDemand,
    /// Random thresholds need no order.
    Unneeded,
}

/// What all the trees of a forest share.
pub(super) struct Training<'a> {
    settings: &'a Settings,
    data: &'a Dataset,
    features: Vec<Feature<'a>>,
    tried: usize,
    ordering: Ordering,
    /// For each numeric feature, its rows in order or each row's place in that order.
    orders: Vec<Vec<u32>>,
    /// The target is summed as `(target - centre) * unit`, so that its origin and unit lose no digits.
    centre: f64,
    unit: f64,
    weight_unit: f64,
}

pub(super) struct Grown {
    pub tree: Tree,
    pub gains: Vec<f64>,
    /// A bit for each training row that the tree saw.
    pub in_bag: Vec<u64>,
}

/// Buffers that one thread reuses from tree to tree.
#[derive(Default)]
pub(super) struct Workspace {
    own: Vec<Sums>,
    /// The rows of each node lie together, here and in each of `lists`.
    rows: Vec<u32>,
    lists: Vec<Vec<u32>>,
    goes_right: Vec<bool>,
    candidates: Vec<usize>,
    spare_rows: Vec<u32>,
    spare_values: Vec<f64>,
    keys: Vec<u64>,
    tally: Tally,
}

impl<'a> Training<'a> {
    pub fn new(settings: &'a Settings, data: &'a Dataset, features: Vec<Feature<'a>>, tried: usize) -> Self {
        let ordering = match settings.random_thresholds {
            true => Ordering::Unneeded,
            false if 12 * tried < features.len() => Ordering::OnDemand,
            false => Ordering::Kept,
        };
        let order = |feature: &Feature<'_>| {
            if feature.levels.is_some() || ordering == Ordering::Unneeded {
                return Vec::new();
            }
            let order =
                ascending(&map_values(&feature.values, |value| if value.is_nan() { f64::INFINITY } else { value }));
            let mut result = vec![0; order.len()];
            for (place, row) in order.into_iter().enumerate() {
                if ordering == Ordering::Kept { result[place] = row as u32 } else { result[row] = place as u32 }
            }
            result
        };
        let (orders, centre, (low, high)) =
            (map_each(&features, 8 * data.n_rows(), order), median(data.target()), extremes(data.target()));
        let weight_unit = data.weights().map_or(1.0, |weights| unit_scale(extremes(weights).1));
        Self {
            settings,
            data,
            features,
            tried,
            ordering,
            orders,
            centre,
            unit: unit_scale(0.5 * high - 0.5 * low),
            weight_unit,
        }
    }

    /// Draws the tree's rows. A bootstrap sample is held as a weight for each distinct row.
    fn draw(&self, random: &mut Generator, space: &mut Workspace) {
        let (rows, bootstrap) = (self.data.n_rows(), self.settings.bootstrap);
        space.own.clear();
        space.own.resize(rows, Sums { target: 0.0, weight: f64::from(!bootstrap) });
        for _ in 0..if bootstrap { ((self.settings.max_samples * rows as f64).round() as usize).max(1) } else { 0 } {
            space.own[below(random, rows)].weight += 1.0;
        }
        space.goes_right.clear();
        space.goes_right.extend(space.own.iter().map(|own| own.weight == 0.0));
        for (row, (own, target)) in space.own.iter_mut().zip(self.data.target()).enumerate() {
            own.weight *= self.data.weights().map_or(1.0, |weights| weights[row] * self.weight_unit);
            own.target = own.weight * (target * self.unit - self.centre * self.unit);
        }
        space.rows.clear();
        space.rows.extend((0..rows as u32).filter(|&row| !space.goes_right[row as usize]));
        space.lists.resize(if self.ordering == Ordering::Kept { self.orders.len() } else { 0 }, Vec::new());
        for (list, order) in space.lists.iter_mut().zip(&self.orders).filter(|(_, order)| !order.is_empty()) {
            list.clear();
            list.reserve_exact(space.rows.len() + 1);
            list.resize(space.rows.len() + 1, 0);
            let mut count = 0;
            for &row in order {
                list[count] = row;
                count += usize::from(!space.goes_right[row as usize]);
            }
        }
        space.candidates.clear();
        space.candidates.extend(0..self.features.len());
    }

    pub fn grow(&self, mut random: Generator, space: &mut Workspace) -> Grown {
        self.draw(&mut random, space);
        let (settings, target) = (self.settings, self.data.target());
        let mut in_bag = vec![0; if settings.bootstrap { target.len().div_ceil(64) } else { 0 }];
        space.rows.iter().filter(|_| settings.bootstrap).for_each(|&row| in_bag[row as usize / 64] |= 1 << (row % 64));
        let mut grown = Grown {
            tree: Tree::with_capacity(2 * space.rows.len().min(1 << settings.max_depth.min(30))),
            gains: vec![0.0; self.features.len()],
            in_bag,
        };
        let fewest = settings.min_samples_split.max(settings.min_samples_leaf.saturating_mul(2));
        let may_split = |size: usize, depth: usize| size >= fewest && depth < settings.max_depth;

        let mut waiting = vec![(0, 0..space.rows.len(), 0)];
        while let Some((node, part, depth)) = waiting.pop() {
            let rows = &space.rows[part.clone()];
            let first = target[rows[0] as usize];
            if rows.iter().all(|&row| target[row as usize] == first) {
                grown.tree.set_value(node, first);
                continue;
            }
            let total = rows.iter().fold(Sums::default(), |sums, &row| sums.plus(space.own[row as usize]));
            let found =
                may_split(part.len(), depth).then(|| self.best_split(&part, total, &mut random, space)).flatten();
            let Some((split, gain)) = found else {
                grown.tree.set_value(node, self.centre + total.target / total.weight / self.unit);
                continue;
            };
            grown.gains[split.feature] += gain;
            let left = grown.tree.split(node, depth, &split);

            let (values, flags) = (&*self.features[split.feature].values, &mut space.goes_right);
            for &row in &space.rows[part.clone()] {
                flags[row as usize] = grown.tree.goes_right(node, values[row as usize]);
            }
            let flags = &flags[..];
            let middle = divide(&mut space.rows[part.clone()], &mut space.spare_rows, flags);
            // Two rows are in order either way round, so the smallest nodes read `rows` and need no lists.
            if may_split(middle.max(part.len() - middle), depth + 1) && middle.max(part.len() - middle) > 2 {
                for list in space.lists.iter_mut().filter(|list| !list.is_empty()) {
                    divide(&mut list[part.clone()], &mut space.spare_rows, flags);
                }
            }
            waiting.push((left + 1, part.start + middle..part.end, depth + 1));
            waiting.push((left, part.start..part.start + middle, depth + 1));
        }
        grown.tree.finish();
        grown
    }

    /// Tries features in random order, until enough that vary have been tried.
    fn best_split(
        &self,
        part: &Range<usize>,
        total: Sums,
        random: &mut Generator,
        space: &mut Workspace,
    ) -> Option<(crate::models::trees::tree::Split, f64)> {
        let Workspace { own, rows, lists, candidates, spare_rows, spare_values, keys, tally, .. } = space;
        let (rows, mut search) = (&rows[part.clone()], Search::new(own, total, self.settings.min_samples_leaf));
        // Every split of two rows is as good as any other.
        let mut wanted = if rows.len() == 2 { 1 } else { self.tried };
        for drawn in 0..candidates.len() {
            // If all are tried, the order only breaks ties, and one swap a node keeps it shuffled.
            if drawn == 0 || self.tried < candidates.len() {
                let chosen = drawn + below(random, candidates.len() - drawn);
                candidates.swap(drawn, chosen);
            }
            let (position, feature) = (candidates[drawn], &self.features[candidates[drawn]]);
            let varies = match self.ordering {
                _ if feature.levels.is_some() => search.levels(
                    position,
                    feature,
                    rows,
                    self.settings.random_thresholds.then_some(&mut *random),
                    tally,
                ),
                Ordering::Unneeded => search.random_threshold(position, feature, rows, random, spare_values),
                _ if rows.len() == 2 => {
                    let [a, b] = [rows[0], rows[1]].map(|row| feature.values[row as usize]);
                    search.thresholds(
                        position,
                        feature,
                        &if a > b || a.is_nan() { [rows[1], rows[0]] } else { [rows[0], rows[1]] },
                    )
                }
                Ordering::Kept => search.thresholds(position, feature, &lists[position][part.clone()]),
                Ordering::OnDemand => {
                    keys.clear();
                    keys.extend(
                        rows.iter().map(|&row| u64::from(self.orders[position][row as usize]) << 32 | u64::from(row)),
                    );
                    keys.sort_unstable();
                    spare_rows.clear();
                    spare_rows.extend(keys.iter().map(|&key| key as u32));
                    search.thresholds(position, feature, spare_rows)
                }
            };
            wanted = wanted.saturating_sub(usize::from(varies));
            if wanted == 0 && search.best.is_some() {
                break;
            }
        }
        let gain = search.gain();
        search.best.map(|split| (split, gain))
    }
}

/// Kept out of line, where its loop has the registers to itself.
#[inline(never)]
fn divide(rows: &mut [u32], spare: &mut Vec<u32>, goes_right: &[bool]) -> usize {
    partition(rows, spare, |_, row| goes_right[row as usize])
}
