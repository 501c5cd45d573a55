//! Features as one byte a cell.

use crate::models::trees::inputs::Feature;
use crate::models::trees::tree::threshold_between;
use crate::numeric::order::{sorted, spread_sample};
use crate::numeric::reduce::{fill_rows, map_each};
use std::cmp::Reverse;

/// The bin of missing values; all others come before it.
pub(super) const MISSING: usize = 255;
/// Edges are placed by at most this many rows.
const SAMPLE: usize = 200_000;
/// Fewer rows than this in a bin would let a tree single out noise.
const FEWEST_ROWS: usize = 3;

/// What a feature's bins stand for.
pub(super) enum Meaning {
    /// A value's bin is the number of these edges below it.
    Edges(Vec<f64>),
    /// The level in each bin.
    Levels(Vec<u32>),
}

impl Meaning {
    /// The number of bins besides the missing one.
    pub fn bins(&self) -> usize {
        match self {
            Self::Edges(edges) => edges.len() + 1,
            Self::Levels(levels) => levels.len(),
        }
    }
}

pub(super) struct Binned {
    pub meanings: Vec<Meaning>,
    /// For dividing a node by one feature.
    pub by_column: Vec<Vec<u8>>,
    /// For adding a row to every feature's histogram; padded with rows of zeros.
    pub by_row: Vec<u8>,
}

impl Binned {
    pub fn new(features: &[Feature<'_>], rows: usize) -> Self {
        let bin = |feature: &Feature<'_>| {
            feature.levels.map_or_else(|| bin_numbers(&feature.values), |levels| bin_levels(&feature.values, levels))
        };
        let (meanings, by_column): (Vec<_>, Vec<Vec<u8>>) = map_each(features, 8 * rows, bin).into_iter().unzip();
        let width = features.len().max(1);
        let by_row = fill_rows((rows + 8) * features.len(), 1024 * width, |cells, bins| {
            for (j, column) in by_column.iter().enumerate() {
                bins.chunks_mut(width)
                    .zip(&column[rows.min(cells.start / width)..])
                    .for_each(|(row, &bin)| row[j] = bin);
            }
        });
        Self { meanings, by_column, by_row }
    }
}

fn bin_numbers(values: &[f64]) -> (Meaning, Vec<u8>) {
    let mut sample = if values.len() > SAMPLE { spread_sample(values, SAMPLE) } else { values.to_vec() };
    sample.retain(|value| !value.is_nan());
    let edges = edges(&sorted(&sample));
    let mut padded = [f64::INFINITY; 256];
    padded[..edges.len()].copy_from_slice(&edges);
    let bin = |&value: &f64| {
        let below = [128, 64, 32, 16, 8, 4, 2, 1]
            .iter()
            .fold(0, |below, step| below + step * usize::from(padded[(below + step - 1) % 256] < value));
        if value.is_nan() { MISSING as u8 } else { below as u8 }
    };
    let bins = values.iter().map(bin).collect();
    (Meaning::Edges(edges), bins)
}

/// Edges that give the bins about equal counts. A value that fills a bin by itself gets its own.
fn edges(sorted: &[f64]) -> Vec<f64> {
    let runs: Vec<&[f64]> = sorted.chunk_by(|a, b| a == b).collect();
    let is_common = |run: &[f64]| run.len() * MISSING >= sorted.len();
    let fewest = FEWEST_ROWS.min(sorted.len() / 100);
    let mut rest: usize = runs.iter().filter(|run| !is_common(run)).map(|run| run.len()).sum();
    let mut room = MISSING.saturating_sub(runs.iter().filter(|run| is_common(run)).count());
    let (mut edges, mut filled) = (Vec::new(), 0);
    for pair in runs.windows(2) {
        filled += pair[0].len();
        let is_full = is_common(pair[0]) || filled * room >= rest || (is_common(pair[1]) && 2 * filled * room >= rest);
        if edges.len() + 1 < MISSING && filled >= fewest && (runs.len() <= MISSING || is_full) {
            edges.push(threshold_between(pair[0][0], pair[1][0]));
            if !is_common(pair[0]) {
                (rest, room) = (rest.saturating_sub(filled), room.saturating_sub(1).max(1));
            }
            filled = 0;
        }
    }
    edges
}

fn bin_levels(codes: &[f64], levels: usize) -> (Meaning, Vec<u8>) {
    let mut counts = vec![0usize; levels];
    codes.iter().filter(|code| !code.is_nan()).for_each(|&code| counts[code as usize] += 1);
    let mut kept = Vec::from_iter(0..levels as u32);
    kept.sort_by_key(|&level| Reverse(counts[level as usize]));
    kept.truncate(MISSING);
    let mut bin_of = vec![MISSING as u8; levels];
    kept.iter().zip(0..=u8::MAX).for_each(|(&level, bin)| bin_of[level as usize] = bin);
    (
        Meaning::Levels(kept),
        codes.iter().map(|&code| if code.is_nan() { MISSING as u8 } else { bin_of[code as usize] }).collect(),
    )
}
