//! What the order of a variable's values tells.

use super::sheet::Sheet;
use crate::numeric::distributions::normal_scores;
use crate::numeric::order::{MAD_TO_SD, ascending, by_rank, median};
use crate::numeric::reduce::map_each;

pub(super) struct Profile {
    /// The rows from the smallest value to the largest.
    pub ascending: Vec<usize>,
    pub sorted: Vec<f64>,
    /// The normal score of each row's rank, which no extreme value can dominate.
    pub scores: Vec<f64>,
    pub distinct: usize,
    median: f64,
    mad: f64,
}

impl Profile {
    pub fn of_all(sheet: &Sheet) -> Vec<Self> {
        let scores = normal_scores(sheet.rows());
        map_each(&sheet.variables, 8 * sheet.rows(), |variable| Self::of(&variable.values, &scores))
    }

    fn of(values: &[f64], normal_scores: &[f64]) -> Self {
        let ascending = ascending(values);
        let sorted = crate::numeric::gather(values, &ascending);
        let centre = sorted[sorted.len() / 2];
        let mad = MAD_TO_SD * median(&sorted.iter().map(|value| (value - centre).abs()).collect::<Vec<_>>());
        let scores = by_rank(values, &ascending, |rank| normal_scores[rank]);
        Self { distinct: sorted.chunk_by(|a, b| a == b).count(), median: centre, mad, ascending, sorted, scores }
    }

    pub fn quantile(&self, probability: f64) -> f64 {
        self.sorted[(probability * (self.sorted.len() - 1) as f64).round() as usize]
    }
}

/// Marks the rows that are within 4 MADs of the median in every feature. A fit to these is not yet
/// dragged towards the others, so it can tell whether they agree with it.
pub(super) fn central_rows(sheet: &Sheet, profiles: &[Profile]) -> Vec<bool> {
    // With many skewed features most rows are far out in one, so widen until three quarters remain.
    for reach in [4.0, 12.0, 36.0] {
        let mut central = vec![true; sheet.rows()];
        for (variable, profile) in sheet.variables.iter().zip(profiles).filter(|(v, p)| v.name.is_some() && p.mad > 0.0)
        {
            let near = |value: f64| (value - profile.median).abs() <= reach * profile.mad;
            central.iter_mut().zip(variable.values.iter()).for_each(|(central, &value)| *central &= near(value));
        }
        if 4 * central.iter().filter(|&&central| central).count() >= 3 * sheet.rows() {
            return central;
        }
    }
    vec![true; sheet.rows()]
}
