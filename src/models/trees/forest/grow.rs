//! Growing one tree, depth first and without recursion.

use super::lanes::{ABSENT, Entries, FLAG, LANES, Lane, divide, flagged_order, scatter, sort_by_rank};
use super::search::{Search, Sums, Tally};
use super::settings::Settings;
use crate::data::Dataset;
use crate::models::trees::inputs::Feature;
use crate::models::trees::tree::{Rule, Split, Tree};
use crate::numeric::order::median;
use crate::numeric::random::{Generator, below};
use crate::numeric::reduce::{extremes, map_each};
use crate::numeric::unit_scale;
use bytemuck::cast_slice_mut;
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
    /// For each numeric feature, its [`flagged_order`] if orders are kept, and otherwise each row's rank.
    orders: Vec<Vec<u32>>,
    /// The orders that are kept, and where each feature's lie among them.
    lanes: Vec<Lane>,
    lanes_of: Vec<Range<usize>>,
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
    /// Each node's rows lie together: here, in `own` and in each of `lists`.
    rows: Vec<u32>,
    own: Vec<Sums>,
    lists: Vec<Vec<Entries>>,
    moves: Vec<u32>,
    spare: Vec<Sums>,
    candidates: Vec<usize>,
    /// The best cuts of each list, once the node has looked at it.
    cuts: Vec<Option<[f64; LANES]>>,
    values: Vec<f64>,
    keys: Vec<u64>,
    sorted: Vec<[u32; 1]>,
    tally: Tally,
}

impl Workspace {
    /// Moves a node's rows into its children by `goes_right`. Returns the size of the left, and their sums.
    #[inline(never)]
    fn divide_rows(&mut self, part: &Range<usize>, goes_right: impl Fn(u32) -> bool) -> (usize, [Sums; 2]) {
        let (rows, own) = (&mut self.rows[part.clone()], &mut self.own[part.clone()]);
        let (moves, spare) = (&mut self.moves[..rows.len()], &mut self.spare[..rows.len()]);
        let mut right = 0;
        for position in 0..rows.len() {
            let is_right = goes_right(rows[position]);
            moves[position] = std::hint::select_unpredictable(is_right, right | FLAG, position as u32 - right);
            right += u32::from(is_right);
        }
        let middle = rows.len() - right as usize;
        scatter(rows, cast_slice_mut(spare), moves, middle);
        scatter(own, spare, moves, middle);
        (middle, [Sums::of(&own[..middle]), Sums::of(&own[middle..])])
    }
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
            let order = flagged_order(&feature.values);
            if ordering == Ordering::Kept {
                return order;
            }
            let (mut ranks, mut rank) = (vec![0; order.len()], 0);
            for entry in order {
                rank += entry >> 31;
                ranks[(entry & !FLAG) as usize] = rank;
            }
            ranks
        };
        let (mut lanes, mut lanes_of) = (Vec::new(), Vec::new());
        for (position, feature) in features.iter().enumerate().filter(|_| ordering == Ordering::Kept) {
            let first = lanes.len();
            lanes.extend(Lane::all_of(position, feature));
            lanes_of.push(first..lanes.len());
        }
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
            lanes,
            lanes_of,
            centre,
            unit: unit_scale(0.5 * high - 0.5 * low),
            weight_unit,
        }
    }

    /// Draws the tree's rows. A bootstrap sample is held as a weight for each distinct row.
    fn draw(&self, random: &mut Generator, space: &mut Workspace) {
        let (rows, bootstrap) = (self.data.n_rows(), self.settings.bootstrap);
        let Workspace { moves, own, lists, spare, .. } = space;
        moves.clear();
        moves.resize(rows, u32::from(!bootstrap));
        for _ in 0..if bootstrap { ((self.settings.max_samples * rows as f64).round() as usize).max(1) } else { 0 } {
            moves[below(random, rows)] += 1;
        }
        let seen = moves.iter().filter(|&&count| count > 0).count();
        renew(&mut space.rows, seen + 1);
        renew(own, seen + 1);
        renew(spare, seen);
        let mut position = 0;
        for (row, (count, target)) in moves.iter_mut().zip(self.data.target()).enumerate() {
            let weight = f64::from(*count) * self.data.weights().map_or(1.0, |weights| weights[row] * self.weight_unit);
            own[position] = Sums { target: weight * (target * self.unit - self.centre * self.unit), weight };
            space.rows[position] = row as u32;
            let is_seen = *count > 0;
            *count = std::hint::select_unpredictable(is_seen, position as u32, ABSENT);
            position += usize::from(is_seen);
        }
        space.rows.truncate(seen);
        lists.resize(self.lanes.len().div_ceil(LANES), Vec::new());
        for (list, lanes) in lists.iter_mut().zip(self.lanes.chunks(LANES)) {
            renew(list, seen + 1);
            for (place, lane) in lanes.iter().enumerate() {
                lane.fill(&self.features[lane.feature].values, &self.orders[lane.feature], moves, list, place);
            }
            // Lanes to spare hold the rows as they come, all tied.
            (lanes.len()..LANES)
                .for_each(|lane| list.iter_mut().zip(0..).for_each(|(own, position)| own[lane] = position));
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

        let mut waiting = vec![(0, 0..space.rows.len(), 0, Sums::of(&space.own[..space.rows.len()]))];
        while let Some((node, part, depth, total)) = waiting.pop() {
            let rows = &space.rows[part.clone()];
            let first = target[rows[0] as usize];
            if rows.iter().all(|&row| target[row as usize] == first) {
                grown.tree.set_value(node, first);
                continue;
            }
            let found =
                may_split(part.len(), depth).then(|| self.best_split(&part, total, &mut random, space)).flatten();
            let Some((split, gain)) = found else {
                grown.tree.set_value(node, self.centre + total.target / total.weight / self.unit);
                continue;
            };
            grown.gains[split.feature] += gain;
            let left = grown.tree.split(node, depth, &split);

            let (values, rule) = (&*self.features[split.feature].values, grown.tree.rule(node));
            if let [a, b] = space.rows[part.clone()] {
                let is_swapped = usize::from(rule(values[a as usize]));
                drop(rule);
                grown.tree.set_value(left + is_swapped, target[a as usize]);
                grown.tree.set_value(left + 1 - is_swapped, target[b as usize]);
                continue;
            }
            let (middle, [left_total, right_total]) = match split {
                Split { rule: Rule::Above(threshold), .. } if !self.features[split.feature].has_gaps => {
                    space.divide_rows(&part, |row| values[row as usize] > threshold)
                }
                _ => space.divide_rows(&part, |row| rule(values[row as usize])),
            };
            // Two rows are in order either way round, so the smallest nodes need no lists.
            let larger = middle.max(part.len() - middle);
            if may_split(larger, depth + 1) && larger > 2 {
                for list in &mut space.lists {
                    divide(&mut list[part.clone()], cast_slice_mut(&mut space.spare), &space.moves, middle);
                }
            }
            waiting.push((left + 1, part.start + middle..part.end, depth + 1, right_total));
            waiting.push((left, part.start..part.start + middle, depth + 1, left_total));
        }
        grown.tree.finish();
        grown
    }

    /// Tries features in random order, until enough that can be split have been tried.
    fn best_split(
        &self,
        part: &Range<usize>,
        total: Sums,
        random: &mut Generator,
        space: &mut Workspace,
    ) -> Option<(Split, f64)> {
        let Workspace { own, rows, lists, candidates, cuts, values, keys, sorted, tally, .. } = space;
        let rows = &rows[part.clone()];
        let mut search = Search::new(rows, &own[part.clone()], total, self.settings.min_samples_leaf);
        cuts.clear();
        cuts.resize(lists.len(), None);
        // The best cut in a kept order, with its lane. Only the last one is worked out into a split.
        let mut leader = (0.0, 0);
        // Every split of two rows is as good as any other.
        let mut wanted = if rows.len() == 2 { 1 } else { self.tried };
        for drawn in 0..candidates.len() {
            // If all are tried, the order only breaks ties, and one swap a node keeps it shuffled.
            if drawn == 0 || self.tried < candidates.len() {
                let chosen = drawn + below(random, candidates.len() - drawn);
                candidates.swap(drawn, chosen);
            }
            let (position, feature) = (candidates[drawn], &self.features[candidates[drawn]]);
            let mut varies = false;
            match self.ordering {
                _ if feature.levels.is_some() => {
                    let random = self.settings.random_thresholds.then_some(&mut *random);
                    varies = search.levels(position, feature, random, tally);
                }
                Ordering::Unneeded => varies = search.random_threshold(position, feature, random, values),
                _ if rows.len() == 2 => varies = search.pair(position, &feature.values),
                Ordering::Kept => {
                    for lane in self.lanes_of[position].clone() {
                        let list = &lists[lane / LANES][part.clone()];
                        let merit = cuts[lane / LANES].get_or_insert_with(|| search.best_cuts(list))[lane % LANES];
                        leader = std::hint::select_unpredictable(merit > leader.0, (merit, lane), leader);
                        varies |= merit > 0.0;
                    }
                }
                Ordering::OnDemand => {
                    sort_by_rank(rows, &self.orders[position], keys, sorted);
                    for lane in Lane::all_of(position, feature) {
                        let is_missing =
                            |[entry]: &&[u32; 1]| feature.values[rows[(entry & !FLAG) as usize] as usize].is_nan();
                        let missing =
                            if lane.missing_first { sorted.iter().rev().take_while(is_missing).count() } else { 0 };
                        sorted.rotate_right(missing);
                        let [merit, ..] = search.best_cuts(sorted);
                        search.consider_cut(merit, lane, &feature.values, |place| sorted[place][0]);
                        varies |= merit > 0.0;
                    }
                }
            }
            wanted = wanted.saturating_sub(usize::from(varies));
            if wanted == 0 && (search.best.is_some() || leader.0 > 0.0) {
                break;
            }
        }
        if let Some(&lane) = self.lanes.get(leader.1) {
            let list = &lists[leader.1 / LANES][part.clone()];
            search.consider_cut(leader.0, lane, &self.features[lane.feature].values, |place| {
                list[place][leader.1 % LANES]
            });
        }
        let gain = search.gain();
        search.best.map(|split| (split, gain))
    }
}

/// Gives a buffer this length, and no more room than it has needed.
fn renew<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) {
    buffer.reserve_exact(length.saturating_sub(buffer.len()));
    buffer.resize(length, T::default());
}
