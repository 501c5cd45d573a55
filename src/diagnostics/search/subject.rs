//! The rows under diagnosis.

use super::sheet::Sheet;
use crate::data::Numeric;
use crate::diagnostics::Evidence;
use crate::numeric::moments::mean_and_rms;
use crate::numeric::{ROUNDING, gather};
use crate::residuals::Influence;

/// The rows that can be judged, in source order: those with a positive weight.
pub(in crate::diagnostics) struct Subject<'a> {
    pub sheet: Sheet,
    /// Their weighted residuals.
    pub weighted: Numeric,
    pub influence: Option<&'a Influence>,
    pub is_perfect: bool,
    /// Their positions in the evidence, unless they are all its rows as they stand.
    positions: Option<Vec<usize>>,
    evidence_rows: usize,
}

impl<'a> Subject<'a> {
    pub fn new(evidence: &Evidence, influence: Option<&'a Influence>) -> Self {
        let (data, residuals) = (&evidence.data, &evidence.residuals);
        let sheet = Sheet::new(data, residuals, evidence.linear.clone());
        let positions = data.counted_positions();
        let sheet = positions.as_ref().map(|positions| sheet.gather(positions)).unwrap_or(sheet);
        let weighted = match (&sheet.linear, &positions) {
            (Some(linear), _) => linear.residuals.clone(),
            (None, Some(positions)) => gather(&residuals.weighted(), positions).into(),
            (None, None) => residuals.weighted().into_owned().into(),
        };
        let size = |values| mean_and_rms(values, None, 0.0, data.weights()).1;
        let is_perfect = match &evidence.linear {
            Some(linear) => linear.fit.solution.is_perfect || linear.fit.residual_df() == 0,
            None => size(residuals.raw()) <= 8.0 * ROUNDING * size(data.target()),
        };
        Self { sheet, weighted, influence, is_perfect, positions, evidence_rows: data.n_rows() }
    }

    pub fn residual_df(&self) -> usize {
        self.sheet.linear.as_ref().map_or(self.sheet.rows(), |linear| linear.fit.residual_df())
    }

    /// The position in the evidence, and so in the influence, of one of these rows.
    pub fn position(&self, row: usize) -> usize {
        self.positions.as_ref().map_or(row, |positions| positions[row])
    }

    pub fn source_rows(&self, rows: &[usize]) -> Vec<usize> {
        rows.iter().map(|&row| self.sheet.data.features().source_row(row)).collect()
    }

    /// Spreads a value for each of these rows over the rows of the evidence, with 0 for the others.
    pub fn scatter(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut scattered = vec![0.0; self.evidence_rows];
        values.enumerate().for_each(|(row, value)| scattered[self.position(row)] = value);
        scattered
    }
}
