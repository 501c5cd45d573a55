//! Ways to divide rows for cross-validation.

use crate::data::{Column, Dataset, Table};
use crate::error::{Error, Result, at_least, enough_rows, same_length};
use crate::numeric::random::{generator, permutation};
use crate::transform::{AsCategorical, Transformer};
use rand::Rng;
use std::cmp::Reverse;

const MOST_FOLDS: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Kind {
    Shuffled,
    Grouped(Column),
    TimeOrdered,
    LeaveOneOut,
}

/// How to divide rows into parts to train on and parts to test on. Rows of weight 0 are in neither.
///
/// There are at most 10,000 folds in all. The default is five shuffled ones.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Folds {
    kind: Kind,
    count: usize,
    repeats: usize,
    gap: usize,
    seed: u64,
}

/// The positions of the rows on each side of one division.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Fold {
    /// The rows to fit to.
    pub train: Vec<usize>,
    /// The rows to score on.
    pub test: Vec<usize>,
}

impl Default for Folds {
    fn default() -> Self {
        Self::k_fold(5)
    }
}

impl Folds {
    /// `count` parts of about equal size. Unlike scikit-learn's, they are drawn at random.
    pub fn k_fold(count: usize) -> Self {
        Self { kind: Kind::Shuffled, count, repeats: 1, gap: 0, seed: 0 }
    }

    /// Parts that keep together the rows with the same value in `groups`, such as one patient's.
    pub fn grouped(count: usize, groups: impl Into<Column>) -> Self {
        Self { kind: Kind::Grouped(groups.into()), ..Self::k_fold(count) }
    }

    /// The last `count` of `count + 1` blocks of rows, each predicted from all the rows before it.
    pub fn time_ordered(count: usize) -> Self {
        Self { kind: Kind::TimeOrdered, ..Self::k_fold(count) }
    }

    /// Each row by itself.
    pub fn leave_one_out() -> Self {
        Self { kind: Kind::LeaveOneOut, ..Self::k_fold(2) }
    }

    /// Draws shuffled or grouped folds this many times, for a steadier score.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// For time-ordered folds, leaves this many rows unused before each test block.
    pub fn gap(self, gap: usize) -> Self {
        Self { gap, ..self }
    }

    /// The seed of the draw; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The folds of `data`.
    ///
    /// # Errors
    /// If there are too few rows or groups, a group is missing, or a setting is out of range.
    pub fn split(&self, data: &Dataset) -> Result<impl ExactSizeIterator<Item = Fold> + use<>> {
        let plan = self.plan(data)?;
        Ok((0..plan.len()).map(move |index| plan.fold(index)))
    }

    /// The same kind of folds for the rows at `positions`, and no more than those allow.
    pub(super) fn within(&self, positions: &[usize]) -> Self {
        let kind = if let Kind::Grouped(groups) = &self.kind {
            Kind::Grouped(groups.take(positions))
        } else {
            self.kind.clone()
        };
        let units = match &kind {
            Kind::Grouped(groups) => group_codes(groups, positions.len()).map_or(0, |(_, count)| count),
            _ => positions.len() - usize::from(kind == Kind::TimeOrdered),
        };
        Self { kind, count: self.count.min(units.max(2)), ..self.clone() }
    }

    /// One round of this kind of folds, at most `most` of them.
    pub(super) fn at_most(&self, most: usize, rows: usize) -> Self {
        match self.kind {
            Kind::LeaveOneOut => Self::k_fold(most.min(rows.max(2))),
            _ => Self { count: self.count.min(most), repeats: 1, ..self.clone() },
        }
    }

    pub(super) fn plan(&self, data: &Dataset) -> Result<Plan> {
        let is_random = matches!(self.kind, Kind::Shuffled | Kind::Grouped(_));
        let is_ordered = self.kind == Kind::TimeOrdered;
        at_least("folds", self.count, if is_ordered { 1 } else { 2 })?;
        at_least("repeats", self.repeats, 1)?;
        if self.repeats > 1 && !is_random {
            return Err(Error::parameter("repeats", self.repeats as f64, "1, as these folds are not random"));
        }
        if self.gap > 0 && !is_ordered {
            return Err(Error::parameter("gap", self.gap as f64, "0, as these folds are not in time order"));
        }
        let rows = data.counted_positions().unwrap_or_else(|| (0..data.n_rows()).collect());
        let count = if self.kind == Kind::LeaveOneOut { rows.len().max(2) } else { self.count };
        let got = count.saturating_mul(self.repeats);
        if got > MOST_FOLDS {
            let (what, advice) = ("the number of folds".to_owned(), "use `Folds::k_fold(10)`");
            return Err(Error::TooLarge { what, got, limit: MOST_FOLDS, advice });
        }
        enough_rows("this number of folds", rows.len(), count + usize::from(is_ordered))?;
        let block = rows.len() / (count + 1);
        let first_tested = rows.len() - count * block;
        if is_ordered && self.gap >= first_tested {
            return Err(Error::parameter(
                "gap",
                self.gap as f64,
                format!("below the {first_tested} rows of the first block"),
            ));
        }
        let mut seeds = generator(self.seed);
        let round = |_| match &self.kind {
            Kind::Shuffled => Ok(permutation(rows.len(), seeds.next_u64()).iter().map(|place| place % count).collect()),
            Kind::Grouped(groups) => deal_groups(data, groups, &rows, count, seeds.next_u64()),
            Kind::LeaveOneOut => Ok((0..rows.len()).collect()),
            Kind::TimeOrdered => Ok((0..rows.len())
                .map(|place| place.checked_sub(first_tested).map_or(count, |past| past / block))
                .collect()),
        };
        let rounds = (0..self.repeats).map(round).collect::<Result<_>>()?;
        Ok(Plan {
            rows,
            rounds,
            count,
            skipped: 0,
            gap: is_ordered.then_some(self.gap),
            is_shuffled: matches!(self.kind, Kind::Shuffled | Kind::LeaveOneOut),
        })
    }
}

/// Each row's group, and the number of groups.
fn group_codes(groups: &Column, rows: usize) -> Result<(Vec<u32>, usize)> {
    same_length("groups", groups.len(), rows)?;
    if let Some(&row) = groups.missing().first() {
        return Err(Error::MissingValue { row, column: "groups".to_owned() });
    }
    let table = AsCategorical.fit_transform(&Table::from_columns([("groups", groups.clone())])?)?;
    let labels = table.categorical("groups")?;
    Ok((labels.codes().to_vec(), labels.levels().len()))
}

/// Gives each group, the largest first, to the fold that is smallest so far.
fn deal_groups(data: &Dataset, groups: &Column, rows: &[usize], count: usize, seed: u64) -> Result<Vec<usize>> {
    let (codes, groups) = group_codes(groups, data.n_rows()).map_err(|error| data.features().locate(error))?;
    let mut sizes = vec![0usize; groups];
    rows.iter().for_each(|&row| sizes[codes[row] as usize] += 1);
    let mut order = permutation(groups, seed);
    order.retain(|&group| sizes[group] > 0);
    if order.len() < count {
        return Err(Error::TooFew {
            what: "this number of folds".to_owned(),
            unit: "groups",
            needed: count,
            got: order.len(),
        });
    }
    // Groups of about one size stay in random order, so that repeats differ.
    order.sort_by_key(|&group| Reverse(sizes[group].ilog2()));
    let (mut fold_of, mut smallest) =
        (vec![0; groups], std::collections::BinaryHeap::from_iter((0..count).map(|fold| Reverse((0, fold)))));
    for group in order {
        if let Some(Reverse((size, fold))) = smallest.pop() {
            fold_of[group] = fold;
            smallest.push(Reverse((size + sizes[group], fold)));
        }
    }
    Ok(rows.iter().map(|&row| fold_of[codes[row] as usize]).collect())
}

/// Folds of one dataset, each of which is listed only when it is needed.
pub(super) struct Plan {
    /// The positions of the rows that count, in source order.
    rows: Vec<usize>,
    /// For each repeat, the fold that tests each of those rows.
    rounds: Vec<Vec<usize>>,
    count: usize,
    /// The first folds of each round that are not used.
    skipped: usize,
    gap: Option<usize>,
    /// Whether the rows are taken to be independent.
    pub is_shuffled: bool,
}

impl Plan {
    pub fn per_round(&self) -> usize {
        self.count - self.skipped
    }

    pub fn len(&self) -> usize {
        self.per_round() * self.rounds.len()
    }

    /// Keeps only the last folds, as many as test about `rows` rows.
    pub fn testing(mut self, rows: usize) -> Self {
        let kept = rows.saturating_mul(self.count).div_ceil(self.rows.len()).max(1);
        self.rounds.truncate(kept.div_ceil(self.count));
        Self { skipped: self.count.saturating_sub(kept), ..self }
    }

    pub fn fold(&self, index: usize) -> Fold {
        let (round, own) = (&self.rounds[index / self.per_round()], self.skipped + index % self.per_round());
        let start = round.iter().position(|&fold| fold == own).unwrap_or(0);
        let end = self.gap.map_or(round.len(), |gap| start - gap);
        let rows = |end: usize, tested: bool| {
            self.rows[..end]
                .iter()
                .zip(round)
                .filter(|&(_, &fold)| (fold == own) == tested)
                .map(|(&row, _)| row)
                .collect()
        };
        Fold { train: rows(end, false), test: rows(round.len(), true) }
    }
}
