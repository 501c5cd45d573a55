//! The distance, and the running set of nearest rows, that every search shares.

use crate::numeric::quad::{Quad, Quads};

/// How far apart two rows are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Distance {
    /// The root of the sum of squared differences.
    #[default]
    Euclidean,
    /// The sum of absolute differences.
    Manhattan,
}

impl Distance {
    /// One column's part. Searches add these in column order and never fuse them, so near-ties
    /// come out the same in all of them.
    #[inline(always)]
    pub(super) fn part(self, difference: f64) -> f64 {
        if self == Self::Euclidean { difference * difference } else { difference.abs() }
    }

    #[inline(always)]
    pub(super) fn parts<S: Quads>(self, differences: Quad<S>) -> Quad<S> {
        if self == Self::Euclidean { differences * differences } else { differences.abs() }
    }

    pub(super) fn of_sum(self, sum: f64) -> f64 {
        if self == Self::Euclidean { sum.sqrt() } else { sum }
    }
}

/// A sum of parts, and a training row. Their natural order sends ties to the lowest row.
pub(super) type Candidate = (f64, u32);

#[derive(Clone)]
pub(super) struct Nearest {
    k: usize,
    keeps_ties: bool,
    skipped: Option<u32>,
    /// Nearest first.
    pub found: Vec<Candidate>,
    /// Only what comes before this can get in.
    pub limit: Candidate,
}

impl Nearest {
    pub fn new(k: usize, keeps_ties: bool) -> Self {
        Self { k, keeps_ties, skipped: None, found: Vec::with_capacity(k + 1), limit: (f64::INFINITY, u32::MAX) }
    }

    /// Makes this as good as new for other settings, keeping its memory.
    pub fn reuse_for(&mut self, k: usize, keeps_ties: bool) {
        (self.k, self.keeps_ties) = (k, keeps_ties);
        self.restart(None);
    }

    /// Starts a new search, which will pass over `skipped`.
    pub fn restart(&mut self, skipped: Option<u32>) {
        self.found.clear();
        (self.skipped, self.limit) = (skipped, (f64::INFINITY, u32::MAX));
    }

    #[inline(always)]
    pub fn admits(&self, (sum, row): Candidate) -> bool {
        sum < self.limit.0 || (sum == self.limit.0 && row < self.limit.1)
    }

    #[inline(always)]
    pub fn offer(&mut self, candidate: Candidate) {
        if !self.admits(candidate) || self.skipped == Some(candidate.1) {
            return;
        }
        let mut place = self.found.len();
        self.found.push(candidate);
        while place > 0 && candidate < self.found[place - 1] {
            self.found[place] = self.found[place - 1];
            place -= 1;
        }
        self.found[place] = candidate;
        if let Some(&last) = self.found.get(self.k - 1) {
            let ties =
                if self.keeps_ties { self.found[self.k..].partition_point(|other| other.0 == last.0) } else { 0 };
            self.found.truncate(self.k + ties);
            self.limit = if self.keeps_ties { (last.0, u32::MAX) } else { last };
        }
    }
}
