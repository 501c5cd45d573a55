//! The best split of one node on one feature.

use crate::models::trees::inputs::Feature;
use crate::models::trees::tree::{Rule, Split, threshold_between};
use crate::numeric::random::{Generator, below, unit};

/// The sums of some rows: their weighted targets and their weights.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sums {
    pub target: f64,
    pub weight: f64,
}

impl Sums {
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { target: self.target + other.target, weight: self.weight + other.weight }
    }
}

/// A node's search over its features, with the best split so far.
pub(super) struct Search<'a> {
    /// Each row's own sums.
    own: &'a [Sums],
    mean: f64,
    weight: f64,
    min_leaf: usize,
    /// The fall in squared error over the node's weight; negative until a split is found.
    merit: f64,
    pub best: Option<Split>,
}

impl<'a> Search<'a> {
    pub fn new(own: &'a [Sums], total: Sums, min_leaf: usize) -> Self {
        Self { own, mean: total.target / total.weight, weight: total.weight, min_leaf, merit: -1.0, best: None }
    }

    pub fn gain(&self) -> f64 {
        self.merit * self.weight
    }

    fn sum(&self, rows: &[u32]) -> Sums {
        rows.iter().fold(Sums::default(), |sums, &row| sums.plus(self.own[row as usize]))
    }

    /// The merit of putting `side` apart. Very unequal weights can round the other side's weight to nothing.
    #[inline(always)]
    fn merit_of(&self, side: Sums) -> f64 {
        let (excess, other, least) =
            (side.target - self.mean * side.weight, self.weight - side.weight, f64::EPSILON * self.weight);
        excess * excess / (side.weight * if other > least { other } else { least })
    }

    /// Takes the split that puts `side` on the left, if it is the best yet.
    fn consider(&mut self, side: Sums, split: impl FnOnce(bool) -> Split) {
        self.accept(self.merit_of(side), side.weight, split);
    }

    /// `split` is told whether the right side is the heavier.
    #[inline(always)]
    fn accept(&mut self, merit: f64, left_weight: f64, split: impl FnOnce(bool) -> Split) {
        if merit > self.merit {
            (self.merit, self.best) = (merit, Some(split(2.0 * left_weight < self.weight)));
        }
    }

    /// Tries every threshold, given the rows in ascending order with the missing ones last.
    /// Returns whether the feature varies here.
    #[inline(never)]
    pub fn thresholds(&mut self, position: usize, feature: &Feature<'_>, rows: &[u32]) -> bool {
        let values = &*feature.values;
        let value = |place: usize| values[rows[place] as usize];
        let present =
            if feature.has_gaps { rows.partition_point(|&row| !values[row as usize].is_nan()) } else { rows.len() };
        let missing = rows.len() - present;
        if present == 0 || (missing == 0 && value(0) == value(present - 1)) {
            return false;
        }
        let gaps = self.sum(&rows[present..]);
        for missing_left in [false, true].into_iter().take(1 + usize::from(missing > 0)) {
            let (start, left_rows, right_rows) =
                if missing_left { (gaps, missing, 0) } else { (Sums::default(), 0, missing) };
            let fewest = self.min_leaf.saturating_sub(left_rows).max(1);
            let most = present.saturating_sub(self.min_leaf.saturating_sub(right_rows).max(1));
            if fewest > most {
                continue;
            }
            let mut left = start.plus(self.sum(&rows[..fewest - 1]));
            // A merit's last bits make room for its place, so one maximum finds both without a branch.
            let (mask, mut previous, mut best) = ((rows.len() as u64).next_power_of_two() - 1, value(fewest - 1), 0.0);
            for (after, pair) in (fewest as u64..).zip(rows[fewest - 1..=most].windows(2)) {
                left = left.plus(self.own[pair[0] as usize]);
                let next = values[pair[1] as usize];
                let own = f64::from_bits(
                    (self.merit_of(left).to_bits() & !mask | after) & u64::from(previous < next).wrapping_neg(),
                );
                (best, previous) = (if best > own { best } else { own }, next);
            }
            if best > self.merit.max(0.0) {
                let place = (best.to_bits() & mask) as usize - 1;
                self.accept(best, start.plus(self.sum(&rows[..=place])).weight, |heavier_right| Split {
                    feature: position,
                    rule: Rule::Above(threshold_between(value(place), value(place + 1))),
                    missing_right: if missing > 0 { !missing_left } else { heavier_right },
                });
            }
        }
        if missing.min(present) >= self.min_leaf {
            self.consider(gaps, |_| Split { feature: position, rule: Rule::Above(f64::INFINITY), missing_right: true });
        }
        true
    }

    /// Tries one random threshold, with the missing values on a random side.
    pub fn random_threshold(
        &mut self,
        position: usize,
        feature: &Feature<'_>,
        rows: &[u32],
        random: &mut Generator,
        spare: &mut Vec<f64>,
    ) -> bool {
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
        for (&row, &value) in rows.iter().zip(spare.iter()) {
            let goes_left = !((value > threshold) | (value.is_nan() & missing_right));
            let (own, share) = (self.own[row as usize], f64::from(goes_left));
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
        rows: &[u32],
        random: Option<&mut Generator>,
        tally: &mut Tally,
    ) -> bool {
        let missing = feature.levels.unwrap_or(0);
        tally.places.resize(tally.places.len().max(missing + 1), 0);
        tally.groups.clear();
        for &row in rows {
            let value = feature.values[row as usize];
            let level = if value.is_nan() { missing } else { value as usize };
            if tally.groups.get(tally.places[level]).is_none_or(|group| group.0 != level) {
                tally.places[level] = tally.groups.len();
                tally.groups.push((level, Sums::default(), 0));
            }
            let group = &mut tally.groups[tally.places[level]];
            (group.1, group.2) = (group.1.plus(self.own[row as usize]), group.2 + 1);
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
