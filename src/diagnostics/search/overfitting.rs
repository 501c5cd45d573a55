//! Flexible models that have learned their training rows' noise.

use super::Report;
use crate::diagnostics::{Evidence, Finding, FindingKind, Note, Remedy};
use crate::numeric::moments::{Moments, mean_and_rms};
use crate::text;

const KIND: FindingKind = FindingKind::Overfitting;
/// The share of the RMSE that a simpler setting must remove.
const FLOOR: f64 = 0.05;

pub(super) fn report(evidence: &Evidence, is_perfect: bool, report: &mut Report) {
    let (target, weights) = (evidence.data.target(), evidence.data.weights());
    let moments = Moments::weighted(target, weights);
    if moments.is_constant() {
        return;
    }
    let rmse = |predicted: &[f64]| mean_and_rms(target, Some(predicted), 0.0, weights).1;
    let (honest, r2) = (rmse(evidence.residuals.predicted()), |error: f64| 1.0 - (error / moments.spread).powi(2));

    if evidence.is_understated && is_perfect {
        let text = "It reproduces its training rows exactly, which says nothing of new ones.".to_owned();
        report.findings.push(Finding::new(
            KIND,
            f64::INFINITY,
            text,
            vec![Remedy::DiagnoseHeldOutRows, Remedy::Regularize],
        ));
    } else if evidence.is_understated {
        let text = format!(
            "These errors are understated, as the model was fitted to these rows. {}",
            Remedy::DiagnoseHeldOutRows
        );
        report.notes.push(Note { kind: Some(KIND), ..Note::new(text) });
    }

    // Every forest fits its own rows far better than new ones, so the gap alone calls for nothing.
    if let Some(own) =
        evidence.training_predictions.as_deref().map(rmse).filter(|&own| r2(own) > 0.3 && r2(honest) < 0.05)
    {
        let text =
            format!("R² is {:.2} on rows that it has seen, but {:.2} on rows that it has not.", r2(own), r2(honest));
        report.findings.push(Finding::new(KIND, honest / own, text, vec![Remedy::Regularize, Remedy::AddFeatures]));
    }

    if let Some((name, rival)) = &evidence.simpler_rival {
        let errors =
            (0..target.len()).map(|row| (evidence.residuals.raw()[row] / honest, (target[row] - rival[row]) / honest));
        let gain = 1.0 - rmse(rival) / honest;
        if gain >= FLOOR && super::bias::is_broad_gain(errors, weights) {
            let text =
                format!("The smoother {name} has an RMSE that is {} lower on the same rows.", text::percent(gain));
            report.findings.push(Finding {
                gain: Some(gain),
                ..Finding::new(KIND, honest / rmse(rival), text, vec![Remedy::Regularize])
            });
        }
    }
}
