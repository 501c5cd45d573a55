//! The best split of one node on one feature.

use super::lanes::{FLAG, LANES, Lane};
use crate::models::trees::inputs::Feature;
use crate::models::trees::tree::{Rule, Split, threshold_between};
use crate::numeric::quad::{Quad, Quads, with_quads};
use crate::numeric::random::{Generator, below, unit};

/// The sums of some rows: their weighted targets and their weights.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Sums {
    pub target: f64,
    pub weight: f64,
}

impl Sums {
    #[inline(always)]
    pub fn of(rows: &[Self]) -> Self {
        rows.iter().fold(Self::default(), |sums, &own| sums.plus(own))
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { target: self.target + other.target, weight: self.weight + other.weight }
    }
}

/// A node's search over its features, with the best split so far.
pub(super) struct Search<'a> {
    /// The node's rows, and each one's own sums.
    rows: &'a [u32],
    own: &'a [Sums],
    mean: f64,
    weight: f64,
    min_leaf: usize,
    /// The fall in squared error over the node's weight; negative until a split is found.
    merit: f64,
    pub best: Option<Split>,
}

impl<'a> Search<'a> {
    pub fn new(rows: &'a [u32], own: &'a [Sums], total: Sums, min_leaf: usize) -> Self {
        Self { rows, own, mean: total.target / total.weight, weight: total.weight, min_leaf, merit: -1.0, best: None }
    }

    pub fn gain(&self) -> f64 {
        self.merit * self.weight
    }

    /// The merit of putting apart a side with these sums. Very unequal weights can round the other side's to nothing.
    #[inline(always)]
    fn merits<S: Quads>(simd: S, [mean, weight]: [f64; 2], targets: Quad<S>, weights: Quad<S>) -> Quad<S> {
        let excess = targets - simd.splat(mean) * weights;
        excess * excess / (weights * (simd.splat(weight) - weights).max(simd.splat(f64::EPSILON * weight)))
    }

    fn merit_of(&self, side: Sums) -> f64 {
        let simd = pulp::Scalar256b;
        Self::merits(simd, [self.mean, self.weight], simd.splat(side.target), simd.splat(side.weight)).values()[0]
    }

    /// Takes the split that puts `side` on the left if it is the best yet, telling it whether the right is heavier.
    fn consider(&mut self, side: Sums, split: impl FnOnce(bool) -> Split) {
        let merit = self.merit_of(side);
        if merit > self.merit {
            (self.merit, self.best) = (merit, Some(split(2.0 * side.weight < self.weight)));
        }
    }

    fn place_mask(&self) -> u64 {
        (self.rows.len() as u64).next_power_of_two() - 1
    }

    /// The merit of the best cut in each of `L` orders of the rows, or 0 where there is none. Its last
    /// bits make room for the number of rows before the cut, so one maximum finds both without a branch.
    pub fn best_cuts<const L: usize>(&self, list: &[[u32; L]]) -> [f64; LANES] {
        with_quads!(simd => self.scan(simd, list))
    }

    #[inline(always)]
    fn scan<S: Quads, const L: usize>(&self, simd: S, list: &[[u32; L]]) -> [f64; LANES] {
        let (own, node, fewest) = (self.own, [self.mean, self.weight], self.min_leaf);
        let Some(cuts) = list.get(fewest..=list.len().saturating_sub(fewest)) else { return [0.0; LANES] };
        let (mut targets, mut weights, mut best) = (simd.splat(0.0), simd.splat(0.0), simd.splat(0.0));
        let merit_bits = simd.splat(f64::from_bits(!self.place_mask()));
        for (before, entries) in (1..).zip(&list[..fewest - 1 + cuts.len()]) {
            let sums = |lane: usize| own[(entries[lane % L] & !FLAG) as usize];
            let [a, b, c, d] = [sums(0), sums(1), sums(2), sums(3)];
            targets = targets + simd.quad([a.target, b.target, c.target, d.target]);
            weights = weights + simd.quad([a.weight, b.weight, c.weight, d.weight]);
            let Some(next) = cuts.get(usize::wrapping_sub(before, fewest)) else { continue };
            let flag = |lane: usize| f64::from(next[lane % L] as i32);
            let differs = simd.quad([flag(0), flag(1), flag(2), flag(3)]).at_most(simd.splat(-1.0));
            let merits =
                Self::merits(simd, node, targets, weights) & merit_bits | simd.splat(f64::from_bits(before as u64));
            best = (merits & differs).max(best);
        }
        best.values()
    }

    /// Takes a result of [`best_cuts`](Self::best_cuts) if it is the best yet. `entry` reads that order.
    pub fn consider_cut(&mut self, merit: f64, lane: Lane, values: &[f64], entry: impl Fn(usize) -> u32) {
        if merit <= self.merit.max(0.0) {
            return;
        }
        let (before, position) =
            ((merit.to_bits() & self.place_mask()) as usize, |place| (entry(place) & !FLAG) as usize);
        let value = |place: usize| values[self.rows[position(place)] as usize];
        let (low, high) = (value(before - 1), value(before));
        let missing_right = match value(if lane.missing_first { 0 } else { self.rows.len() - 1 }).is_nan() {
            true => !lane.missing_first || low.is_nan(),
            false => 2.0 * (0..before).map(|place| self.own[position(place)].weight).sum::<f64>() < self.weight,
        };
        let threshold = if low.is_nan() || high.is_nan() { f64::INFINITY } else { threshold_between(low, high) };
        (self.merit, self.best) =
            (merit, Some(Split { feature: lane.feature, rule: Rule::Above(threshold), missing_right }));
    }

    /// Parts a node of two rows, if this feature tells them apart.
    pub fn pair(&mut self, feature: usize, values: &[f64]) -> bool {
        let [a, b] = [0, 1].map(|position| values[self.rows[position] as usize]);
        let (has_gap, lower) = (a.is_nan() || b.is_nan(), usize::from(a > b || a.is_nan()));
        let differ = if has_gap { a.is_nan() != b.is_nan() } else { a != b };
        if differ {
            let rule = Rule::Above(if has_gap { f64::INFINITY } else { threshold_between(a.min(b), a.max(b)) });
            self.consider(self.own[lower], |heavier_right| Split {
                feature,
                rule,
                missing_right: has_gap || heavier_right,
            });
        }
        differ
    }

    /// Tries one random threshold, with the missing values on a random side.
    pub fn random_threshold(
        &mut self,
        position: usize,
        feature: &Feature<'_>,
        random: &mut Generator,
        spare: &mut Vec<f64>,
    ) -> bool {
        let rows = self.rows;
        spare.clear();
        spare.extend(rows.iter().map(|&row| feature.values[row as usize]));
        let (low, high) = crate::numeric::reduce::extremes(spare);
        let has_gaps = feature.has_gaps && spare.iter().any(|value| value.is_nan());
        if low > high || (low == high && !has_gaps) {
            return false;
        }
        let share = unit(random);
        let threshold =
            if low < high { ((1.0 - share) * low + share * high).clamp(low, high.next_down()) } else { f64::INFINITY };
        let missing_right = has_gaps && (low == high || below(random, 2) == 1);
        let (mut left, mut count) = (Sums::default(), 0);
        for (own, &value) in self.own.iter().zip(spare.iter()) {
            let goes_left = !((value > threshold) | (value.is_nan() & missing_right));
            let share = f64::from(goes_left);
            (left, count) = (
                left.plus(Sums { target: share * own.target, weight: share * own.weight }),
                count + usize::from(goes_left),
            );
        }
        if count.min(rows.len() - count) >= self.min_leaf {
            let rule = Rule::Above(threshold);
            self.consider(left, |heavier_right| Split {
                feature: position,
                rule,
                missing_right: if has_gaps { missing_right } else { heavier_right },
            });
        }
        true
    }

    /// Tries the cuts of the levels in order of their means, among which the best subset lies
    /// (Fisher, 1958), or with `random` one of those cuts. Missing values count as a level.
    pub fn levels(
        &mut self,
        position: usize,
        feature: &Feature<'_>,
        random: Option<&mut Generator>,
        tally: &mut Tally,
    ) -> bool {
        let (rows, missing) = (self.rows, feature.levels.unwrap_or(0));
        tally.places.resize(tally.places.len().max(missing + 1), 0);
        tally.groups.clear();
        for (&row, &own) in rows.iter().zip(self.own) {
            let value = feature.values[row as usize];
            let level = if value.is_nan() { missing } else { value as usize };
            if tally.groups.get(tally.places[level]).is_none_or(|group| group.0 != level) {
                tally.places[level] = tally.groups.len();
                tally.groups.push((level, Sums::default(), 0));
            }
            let group = &mut tally.groups[tally.places[level]];
            (group.1, group.2) = (group.1.plus(own), group.2 + 1);
        }
        let groups = &mut tally.groups;
        if groups.len() < 2 {
            return false;
        }
        groups.sort_unstable_by(|a, b| {
            (a.1.target / a.1.weight).total_cmp(&(b.1.target / b.1.weight)).then(a.0.cmp(&b.0))
        });
        let only = random.map(|random| 1 + below(random, groups.len() - 1));
        let (mut left, mut count, mut found) = (Sums::default(), 0, None::<(f64, usize, Sums)>);
        for cut in 1..groups.len() {
            (left, count) = (left.plus(groups[cut - 1].1), count + groups[cut - 1].2);
            let own = self.merit_of(left);
            let is_allowed = count.min(rows.len() - count) >= self.min_leaf && only.is_none_or(|only| only == cut);
            if is_allowed && found.is_none_or(|(merit, ..)| own > merit) {
                found = Some((own, cut, left));
            }
        }
        if let Some((_, cut, left)) = found {
            self.consider(left, |heavier_right| {
                let missing_right =
                    groups.iter().position(|group| group.0 == missing).map_or(heavier_right, |place| place >= cut);
                let listed = if missing_right { &groups[..cut] } else { &groups[cut..] };
                Split {
                    feature: position,
                    rule: Rule::Levels(listed.iter().map(|group| group.0 as u32).collect()),
                    missing_right,
                }
            });
        }
        true
    }
}

/// The levels in a node with their sums and row counts, and where each level last stood among them.
#[derive(Default)]
pub(super) struct Tally {
    groups: Vec<(usize, Sums, usize)>,
    places: Vec<usize>,
}
