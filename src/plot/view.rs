//! The rows of a diagnosis, as the plots of its errors read them.

use super::figure::{Flagged, Layer, Plot};
use crate::data::{Numeric, Table};
use crate::diagnostics::{Diagnostics, FindingKind, Verdict};
use crate::numeric::moments::mean_and_rms;
use crate::numeric::reduce::map_values;
use std::collections::HashMap;

const MOST_FLAGGED: usize = 30;

/// The rows that count, in source order, on the scale of the fit.
#[derive(Clone)]
pub(crate) struct View<'a> {
    pub(super) diagnostics: &'a Diagnostics,
    /// Their positions in the diagnosis, unless they are all its rows as they stand.
    pub(super) positions: Option<Vec<usize>>,
    pub(super) features: Table,
    pub(super) predicted: Numeric,
    /// Weighted, and 0 where they are only rounding.
    pub(super) residuals: Numeric,
    /// Their root mean square.
    pub(super) sigma: f64,
    /// Each residual over its standard error.
    pub(super) standardized: Numeric,
    pub(super) residual_label: String,
    pub(super) predicted_label: &'static str,
    pub(super) flagged: Vec<usize>,
}

impl<'a> View<'a> {
    pub fn of(diagnostics: &'a Diagnostics) -> Self {
        let checked = diagnostics.transformed_residuals.as_ref().unwrap_or(&diagnostics.residuals);
        let positions = checked.data.counted_positions();
        let features =
            positions.as_ref().map_or_else(|| diagnostics.features.clone(), |own| diagnostics.features.gather(own));
        let (counted, is_weighted) = (checked.counted(), checked.data.weights().is_some());
        let residuals: Numeric = match diagnostics.verdict {
            Verdict::PerfectFit => vec![0.0; features.n_rows()].into(),
            _ if is_weighted => counted.weighted().into_owned().into(),
            _ => counted.shared_raw().clone(),
        };
        let sigma = mean_and_rms(&residuals, None, 0.0, None).1;
        let (scale, predicted_label) = match diagnostics.transformed_residuals {
            Some(_) => (", transformed scale", "predicted, transformed scale"),
            None => ("", "predicted"),
        };
        let mut view = Self {
            diagnostics,
            positions,
            flagged: flagged(diagnostics, &features),
            features,
            predicted: counted.shared_predicted().clone(),
            standardized: map_values(&residuals, |residual| if sigma > 0.0 { residual / sigma } else { 0.0 }).into(),
            residuals,
            sigma,
            residual_label: format!("{}residual{scale}", if is_weighted { "weighted " } else { "" }),
            predicted_label,
        };
        if let Some(influence) = diagnostics.influence.as_ref().filter(|_| sigma > 0.0) {
            view.standardized =
                view.own(influence.internally_studentized().into_iter().map(|own| own.unwrap_or(f64::NAN)).collect());
        }
        view
    }

    /// These rows' part of values that were given for all the rows of the diagnosis.
    pub(super) fn own(&self, values: Numeric) -> Numeric {
        self.positions.as_ref().map_or(values.clone(), |positions| values.take(positions))
    }

    /// The flagged rows, where `at` puts each position.
    pub(super) fn flags(&self, at: impl Fn(usize) -> (f64, f64)) -> Layer {
        Layer::Flagged(
            self.flagged.iter().map(|&own| Flagged { row: self.features.source_row(own), at: at(own) }).collect(),
        )
    }

    /// Adds a point for each row, then what `over` draws, and the flagged rows in front.
    pub(super) fn scatter(&self, plot: Plot, x: &Numeric, y: &Numeric, over: impl FnOnce(Plot) -> Plot) -> Plot {
        over(plot.points(x.clone(), y.clone())).with([self.flags(|position| (x[position], y[position]))])
    }
}

/// The positions of the rows that findings and notes name, and of the three furthest out.
fn flagged(diagnostics: &Diagnostics, features: &Table) -> Vec<usize> {
    let is_about_rows = |kind: FindingKind| matches!(kind, FindingKind::Outliers | FindingKind::InfluentialPoints);
    let noted = diagnostics
        .notes
        .iter()
        .filter(|note| note.kind.is_some_and(is_about_rows) && note.rows.len() <= 5)
        .map(|note| &note.rows);
    let lists = Vec::from_iter(diagnostics.findings.iter().map(|finding| &finding.rows).chain(noted));
    // The first of every list comes before the second of any.
    let mut rows =
        Vec::from_iter((0..MOST_FLAGGED).flat_map(|rank| lists.iter().filter_map(move |rows| rows.get(rank).copied())));
    rows.extend(diagnostics.outliers.iter().take(3).map(|outlier| outlier.row));
    let mut ranks = HashMap::new();
    rows.into_iter().enumerate().for_each(|(rank, row)| _ = ranks.entry(row).or_insert(rank));
    let mut found =
        Vec::from_iter(ranks.into_iter().filter_map(|(row, rank)| Some((rank, features.position_of(row)?))));
    found.sort_unstable();
    found.into_iter().take(MOST_FLAGGED).map(|own| own.1).collect()
}
