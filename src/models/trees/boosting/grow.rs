//! Growing one tree, the best leaf first.

use super::bins::{Binned, MISSING, Meaning};
use super::histogram::{Candidate, Cell, Cut, Histogram, Reading, accumulate, minus, plus};
use super::{GradientBoosting, Monotone};
use crate::models::trees::tree::{Rule, Split, Tree};
use crate::numeric::order::partition;
use crate::numeric::reduce::both;
use crate::numeric::simd::vectorized;
use std::ops::Range;

/// Consecutive rows that one thread works on. Its rows are numbered from its start.
pub(super) struct Shard<const N: usize> {
    pub start: usize,
    pub scores: Vec<f64>,
    /// Each row's sums; all 0 for a row that this tree does not learn from.
    pub cells: Vec<Cell<N>>,
    rows: Vec<u32>,
    /// Where each node's rows lie in `rows`.
    parts: Vec<Range<usize>>,
    spare: Vec<u32>,
    histogram: Histogram<N>,
}

impl<const N: usize> Shard<N> {
    pub fn new(rows: Range<usize>, score: f64, width: usize) -> Self {
        let (scores, cells, histogram) =
            (vec![score; rows.len()], vec![[0; N]; rows.len()], vec![[[0; N]; 256]; width]);
        Self { start: rows.start, scores, cells, rows: Vec::new(), parts: Vec::new(), spare: Vec::new(), histogram }
    }

    pub fn rows_of(&self, node: usize) -> &[u32] {
        &self.rows[self.parts[node].clone()]
    }

    pub fn shift_scores(&mut self, node: usize, shift: f64) {
        self.rows[self.parts[node].clone()].iter().for_each(|&row| self.scores[row as usize] += shift);
    }

    fn sum_up(&mut self, node: usize, binned: &Binned) {
        self.histogram.as_flattened_mut().fill([0; N]);
        let bins = &binned.by_row[self.start * self.histogram.len()..];
        accumulate(&mut self.histogram, &self.rows[self.parts[node].clone()], &self.cells, bins);
    }
}

/// Runs `work` on each shard, in parallel if they have enough `rows` to work on.
pub(super) fn each<S: Send, T: Send>(
    shards: &mut [S],
    rows: usize,
    work: &(impl Fn(&mut S) -> T + Sync),
    merge: &(impl Fn(T, T) -> T + Sync),
) -> T {
    if let [only] = shards {
        return work(only);
    }
    let (first, second) = shards.split_at_mut(shards.len() / 2);
    let (first, second) = both(rows, || each(first, rows, work, merge), || each(second, rows, work, merge));
    merge(first, second)
}

pub(super) struct Node<const N: usize> {
    pub total: Cell<N>,
    /// Its left child and the feature that it splits on, unless it is a leaf.
    pub split: Option<(usize, usize)>,
    depth: usize,
    /// Its best split and its histogram, while it is a leaf that could be split.
    prospect: Option<(Candidate<N>, Histogram<N>)>,
}

pub(super) struct Grower<'a, const N: usize> {
    pub settings: &'a GradientBoosting,
    pub binned: &'a Binned,
    pub directions: Vec<Option<Monotone>>,
    pub shards: Vec<Shard<N>>,
    pub unused_histograms: Vec<Histogram<N>>,
}

impl<const N: usize> Grower<'_, N> {
    /// The tree with its leaves' values still unset, and its nodes. `gains` gets each split's gain.
    pub fn grow(
        &mut self,
        reading: Reading,
        total: Cell<N>,
        features: &[usize],
        mut gains: impl FnMut(usize, f64),
    ) -> (Tree, Vec<Node<N>>) {
        let (binned, settings) = (self.binned, self.settings);
        let mut tree = Tree::with_capacity(2 * settings.max_leaves);
        let begin = |shard: &mut Shard<N>| {
            shard.rows.clear();
            shard.rows.extend(0..shard.scores.len() as u32);
            shard.parts.clear();
            shard.parts.push(0..shard.rows.len());
            if !features.is_empty() {
                shard.sum_up(0, binned);
            }
        };
        each(&mut self.shards, reading.count(total) as usize, &begin, &|(), ()| ());
        let histogram = self.merged();
        let mut nodes = vec![Node { total, split: None, depth: 0, prospect: None }];
        nodes[0].prospect = self.best_split(reading, &nodes[0], &histogram, features).map(|best| (best, histogram));

        for leaves in 2..=settings.max_leaves {
            let prospects =
                nodes.iter().enumerate().filter_map(|(node, own)| Some((node, own.prospect.as_ref()?.0.gain)));
            let Some((node, _)) = prospects.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            let Some((best, mut larger_sums)) = nodes[node].prospect.take() else { break };
            gains(best.feature, best.gain);
            let (split, goes_right) = self.describe(&best);
            let (left, depth, total) =
                (tree.split(node, nodes[node].depth, &split), nodes[node].depth + 1, nodes[node].total);
            nodes[node].split = Some((left, best.feature));
            nodes.extend([best.left, minus(total, best.left)].map(|total| Node {
                total,
                split: None,
                depth,
                prospect: None,
            }));

            let (smaller, larger) =
                if 2 * reading.count(best.left) <= reading.count(total) { (left, left + 1) } else { (left + 1, left) };
            let goes_on = leaves < settings.max_leaves
                && depth < settings.max_depth
                && reading.count(nodes[larger].total) >= 2 * reading.min_leaf;
            let descend = |shard: &mut Shard<N>| {
                let (part, bins) = (shard.parts[node].clone(), &binned.by_column[best.feature][shard.start..]);
                let middle = part.start + divide(&mut shard.rows[part.clone()], &mut shard.spare, bins, &goes_right);
                shard.parts.extend([part.start..middle, middle..part.end]);
                if goes_on {
                    shard.sum_up(smaller, binned);
                }
            };
            each(&mut self.shards, 2 * reading.count(total) as usize, &descend, &|(), ()| ());
            if !goes_on {
                self.unused_histograms.push(larger_sums);
                continue;
            }
            let smaller_sums = self.merged();
            combine(&mut larger_sums, &smaller_sums, minus);
            let search = |node: usize, sums: &Histogram<N>| self.best_split(reading, &nodes[node], sums, features);
            let work = if self.shards.len() > 1 { 1024 * features.len() } else { 128 * features.len() };
            let (in_smaller, in_larger) =
                both(work, || search(smaller, &smaller_sums), || search(larger, &larger_sums));
            for (node, best, sums) in [(smaller, in_smaller, smaller_sums), (larger, in_larger, larger_sums)] {
                match best {
                    Some(best) => nodes[node].prospect = Some((best, sums)),
                    None => self.unused_histograms.push(sums),
                }
            }
        }
        self.unused_histograms.extend(nodes.iter_mut().filter_map(|node| Some(node.prospect.take()?.1)));
        (tree, nodes)
    }

    /// The sum of the shards' histograms.
    fn merged(&mut self) -> Histogram<N> {
        let fresh = self.unused_histograms.pop().unwrap_or_else(|| self.shards[0].histogram.clone());
        let mut merged = std::mem::replace(&mut self.shards[0].histogram, fresh);
        self.shards[1..].iter().for_each(|shard| combine(&mut merged, &shard.histogram, plus));
        merged
    }

    fn best_split(
        &self,
        reading: Reading,
        node: &Node<N>,
        sums: &Histogram<N>,
        features: &[usize],
    ) -> Option<Candidate<N>> {
        let mut best = None;
        for &j in features.iter().filter(|_| reading.count(node.total) >= 2 * reading.min_leaf) {
            reading.improve(&mut best, (j, &self.binned.meanings[j], self.directions[j]), &sums[j], node.total);
        }
        best
    }

    /// A split in terms of values, and in terms of bins.
    fn describe(&self, best: &Candidate<N>) -> (Split, [bool; 256]) {
        let mut goes_right = [true; 256];
        let rule = match (&best.cut, &self.binned.meanings[best.feature]) {
            (&Cut::Above { bin, missing_right }, meaning) => {
                goes_right[..=bin].fill(false);
                goes_right[MISSING] = missing_right;
                Rule::Above(
                    if let Meaning::Edges(edges) = meaning { edges.get(bin).copied() } else { None }
                        .unwrap_or(f64::INFINITY),
                )
            }
            (Cut::AllBut(bins), meaning) => {
                bins.iter().for_each(|&bin| goes_right[usize::from(bin)] = false);
                Rule::Levels(if let Meaning::Levels(levels) = meaning {
                    bins.iter().map(|&bin| levels[usize::from(bin)]).collect()
                } else {
                    Vec::new()
                })
            }
        };
        (Split { feature: best.feature, rule, missing_right: goes_right[MISSING] }, goes_right)
    }
}

fn combine<const N: usize>(
    sums: &mut Histogram<N>,
    others: &Histogram<N>,
    operation: impl Fn(Cell<N>, Cell<N>) -> Cell<N>,
) {
    vectorized(
        #[inline(always)]
        || {
            for (sum, &other) in sums.as_flattened_mut().iter_mut().zip(others.as_flattened()) {
                *sum = operation(*sum, other);
            }
        },
    );
}

/// Kept out of line, where its loop has the registers to itself.
#[inline(never)]
fn divide(rows: &mut [u32], spare: &mut Vec<u32>, bins: &[u8], goes_right: &[bool; 256]) -> usize {
    partition(rows, spare, |_, row| goes_right[usize::from(bins[row as usize])])
}
