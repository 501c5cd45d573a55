//! Sums by bin, and the best split in them.
//!
//! Sums are integers, so they do not depend on the order of the rows or on the threads, and a
//! sibling's are an exact difference.

use super::Monotone;
use super::bins::{MISSING, Meaning};
use crate::numeric::elementary::float;
use crate::numeric::simd::{prefetch, vectorized};

/// A row's or a bin's sums. The first holds the slope in fixed point above the row count. The second,
/// where rows differ in curvature, holds that; otherwise the count stands for it.
pub(super) type Cell<const N: usize> = [i64; N];
pub(super) type Histogram<const N: usize> = Vec<[Cell<N>; 256]>;

/// A categorical split has many more ways to fit noise, so it is penalised as if by this many rows.
const LEVEL_PENALTY: f64 = 10.0;

#[inline(always)]
pub(super) fn plus<const N: usize>(a: Cell<N>, b: Cell<N>) -> Cell<N> {
    std::array::from_fn(|lane| a[lane].wrapping_add(b[lane]))
}

#[inline(always)]
pub(super) fn minus<const N: usize>(a: Cell<N>, b: Cell<N>) -> Cell<N> {
    std::array::from_fn(|lane| a[lane].wrapping_sub(b[lane]))
}

/// Adds `rows` to a histogram. `cells` and `bins` are indexed by those rows, and `bins` has 8 to spare.
pub(super) fn accumulate<const N: usize>(histogram: &mut Histogram<N>, rows: &[u32], cells: &[Cell<N>], bins: &[u8]) {
    const AHEAD: usize = 24;
    let width = histogram.len();
    for (place, &row) in rows.iter().enumerate() {
        let (cell, coming) = (cells[row as usize], rows[(place + AHEAD).min(rows.len() - 1)] as usize);
        prefetch(cells, coming);
        prefetch(bins, coming * width);
        prefetch(bins, coming * width + width - 1);
        // One load for eight bins, because a load may have to wait for the address of the store before it.
        let (words, _) = bins[row as usize * width..][..width.next_multiple_of(8)].as_chunks::<8>();
        let (sums_by_eight, other_sums) = histogram.as_chunks_mut::<8>();
        let add = |sums: &mut [[Cell<N>; 256]], word: [u8; 8]| {
            let mut word = u64::from_le_bytes(word);
            for sums in sums {
                let sum = &mut sums[word as u8 as usize];
                (*sum, word) = (plus(*sum, cell), word >> 8);
            }
        };
        sums_by_eight.iter_mut().zip(words).for_each(|(sums, &word)| add(sums, word));
        add(other_sums, words[words.len() - 1]);
    }
}

/// How to read cells, and what a split must satisfy.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub count_bits: u32,
    pub min_leaf: i64,
    /// The ridge penalty, and the curvature of an average row, as the cells measure curvature.
    pub l2: f64,
    pub row_curvature: f64,
}

/// The bins that go right.
#[derive(Clone)]
pub(super) enum Cut {
    Above {
        bin: usize,
        missing_right: bool,
    },
    /// All but these, the missing bin included.
    AllBut(Vec<u8>),
}

#[derive(Clone)]
pub(super) struct Candidate<const N: usize> {
    pub gain: f64,
    pub feature: usize,
    pub cut: Cut,
    pub left: Cell<N>,
}

impl Reading {
    #[inline(always)]
    pub fn count<const N: usize>(&self, cell: Cell<N>) -> i64 {
        cell[0] & ((1 << self.count_bits) - 1)
    }

    /// The slope, and the curvature with the penalty.
    #[inline(always)]
    pub fn sums<const N: usize>(&self, cell: Cell<N>) -> (f64, f64) {
        (float(cell[0] >> self.count_bits), if N == 1 { float(self.count(cell)) } else { cell[N - 1] as f64 } + self.l2)
    }

    /// Replaces `best` if this feature has a better split of the rows whose sums are `total`.
    pub fn improve<const N: usize>(
        &self,
        best: &mut Option<Candidate<N>>,
        (feature, meaning, direction): (usize, &Meaning, Option<Monotone>),
        sums: &[Cell<N>; 256],
        total: Cell<N>,
    ) {
        let (slope, curvature) = self.sums(total);
        let unsplit = slope * slope / curvature;
        let mut try_order = |reading: &Self, cells: &[Cell<N>], start: Cell<N>, cut: &dyn Fn(usize, Cell<N>) -> Cut| {
            let to_beat = unsplit * (1.0 + 1e-12) + best.as_ref().map_or(0.0, |best| best.gain);
            if let Some((score, place, left)) = reading.scan(cells, start, total, to_beat, direction) {
                *best = Some(Candidate { gain: score - unsplit, feature, cut: cut(place, left), left });
            }
        };
        let (cells, missing) = (&sums[..meaning.bins()], sums[MISSING]);
        if let Meaning::Edges(_) = meaning {
            let has_gaps = self.count(missing) > 0;
            try_order(self, cells, [0; N], &|bin, left| Cut::Above {
                bin,
                missing_right: has_gaps || 2 * self.count(left) < self.count(total),
            });
            if has_gaps {
                try_order(self, cells, missing, &|bin, _| Cut::Above { bin, missing_right: false });
            }
            return;
        }
        // Rare levels stay with the missing ones, and the others are cut in order of their shrunken means.
        let penalized =
            Self { l2: self.l2 + LEVEL_PENALTY.min(self.min_leaf as f64 / 2.0) * self.row_curvature, ..*self };
        let is_common =
            |&bin: &u8| self.count(cells[usize::from(bin)]) >= (self.min_leaf / 2).clamp(1, LEVEL_PENALTY as i64);
        let mut order: Vec<u8> = (0..cells.len() as u8).filter(is_common).collect();
        let mean = |&bin: &u8| {
            Some(penalized.sums(cells[usize::from(bin)])).map_or(0.0, |(slope, curvature)| slope / curvature)
        };
        order.sort_by(|a, b| mean(a).total_cmp(&mean(b)));
        for _ in 0..2 {
            let ordered: Vec<Cell<N>> = order.iter().map(|&bin| cells[usize::from(bin)]).collect();
            try_order(&penalized, &ordered, [0; N], &|place, _| Cut::AllBut(order[..=place].to_vec()));
            order.reverse();
        }
    }

    /// The best place after which to cut `cells`, with its score and left sums, if it beats `to_beat`.
    #[inline(always)]
    fn scan<const N: usize>(
        &self,
        cells: &[Cell<N>],
        start: Cell<N>,
        total: Cell<N>,
        to_beat: f64,
        direction: Option<Monotone>,
    ) -> Option<(f64, usize, Cell<N>)> {
        let (mut lefts, mut left) = ([[0; N]; 256], start);
        for (slot, &cell) in lefts.iter_mut().zip(cells) {
            left = plus(left, cell);
            *slot = left;
        }
        let ((slope, curvature), most) = (self.sums(total), self.count(total) - self.min_leaf);
        let sign = direction.map_or(0.0, |direction| if direction == Monotone::Increasing { 1.0 } else { -1.0 });
        // A score's bits order as it does, and its last eight make room for the place, the first winning a tie.
        let best = vectorized(
            #[inline(always)]
            || {
                let mut best = 0;
                for (place, &left) in lefts[..cells.len()].iter().enumerate() {
                    let ((a, a_curve), count) = (self.sums(left), self.count(left));
                    let (b, b_curve) = (slope - a, curvature + self.l2 - a_curve);
                    let (rise, below) = (b * a_curve - a * b_curve, a_curve * b_curve);
                    let is_allowed = (count >= self.min_leaf) & (count <= most) & (below > 0.0) & (sign * rise >= 0.0);
                    let score = ((a * a * b_curve + b * b * a_curve) / below).to_bits() as i64;
                    best = best.max((score & !255 | (255 - place as i64)) & -i64::from(is_allowed));
                }
                best
            },
        );
        let (score, place) = (f64::from_bits((best & !255) as u64), 255 - (best & 255) as usize);
        (score > to_beat).then(|| (score, place, lefts[place]))
    }
}
