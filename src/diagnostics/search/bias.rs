//! Errors that a constant or a straight line would correct, and fits that predict nothing.

use super::cleaned::Regression;
use super::sheet::Sheet;
use super::subject::Subject;
use super::{Report, alarm_rate};
use crate::diagnostics::{Finding, FindingKind, Note, Remedy};
use crate::least_squares::Design;
use crate::numeric::distributions::f_tail;
use crate::numeric::moments::{Moments, correlation, mean_and_rms};
use crate::numeric::reduce::sums;
use crate::text;

/// The share of the RMSE that a correction must remove, under leave-one-out.
const FLOOR: f64 = 0.03;

struct Correction {
    gain: f64,
    p_value: f64,
    /// The number of its terms: the constant, then the prediction, then the features.
    terms: usize,
}

/// Whether the second of each pair of errors is the smaller by more than two standard errors. A gain
/// that one or two rows carry is not.
pub(super) fn is_broad_gain(errors: impl Iterator<Item = (f64, f64)>, weights: Option<&[f64]>) -> bool {
    let gains: Vec<f64> = errors.map(|(before, after)| before * before - after * after).collect();
    let moments = Moments::weighted(&gains, weights);
    moments.mean() * (gains.len() as f64).sqrt() > 2.0 * moments.spread
}

/// Tries ever larger corrections, and reports the one that pays best.
pub(super) fn report(sheet: &Sheet, report: &mut Report) {
    let base = sheet.base();
    let sizes = match &sheet.linear {
        Some(linear) if linear.fit.is_centered => return,
        Some(_) => vec![base.width()],
        None => vec![1, base.width().min(2), base.width()],
    };
    let weights: Vec<f64> = (0..sheet.rows()).map(|row| sheet.weight(row)).collect();
    let [squares] = sums(&sheet.errors, &sheet.errors, Some(&weights), |error, _| [error * error]);
    let mut best: Option<Correction> = None;
    for terms in sizes {
        let design = Design { columns: base.columns[..terms].to_vec(), ..base.clone() };
        let Some(fit) = Regression::of(&design, &sheet.errors, weights.clone()).filter(|fit| fit.df() > 1) else {
            continue;
        };
        // A least-squares model has already fitted every term but the constant.
        let added = if sheet.linear.is_some() { 1.0 } else { fit.solution.rank as f64 };
        let (variance, df) = (fit.sigma().powi(2), fit.df() as f64);
        let p_value = 3.0 * f_tail((squares - variance * df) / added / variance, added, df);
        let gain = 1.0 - (fit.press(&sheet.errors) / squares).sqrt();
        let corrected = (0..sheet.rows()).map(|row| fit.deleted(row).unwrap_or(sheet.errors[row]));
        let is_real = p_value < alarm_rate(sheet.rows())
            && is_broad_gain(sheet.errors.iter().copied().zip(corrected), Some(&weights));
        if is_real && gain > best.as_ref().map_or(FLOOR, |best| best.gain + 0.02) {
            best = Some(Correction { gain, p_value, terms });
        }
    }
    let Some(Correction { gain, p_value, terms }) = best else { return };

    let shift = Moments::weighted(&sheet.errors, Some(&weights)).mean() / sheet.unit;
    let level = format!(
        "The predictions are {} too {} on average.",
        text::number(shift.abs()),
        if shift > 0.0 { "low" } else { "high" }
    );
    let mut trends: Vec<_> =
        sheet.variables.iter().filter_map(|v| Some((v, correlation(&v.values, &sheet.errors)?))).collect();
    trends.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let (mut columns, with_prediction) = (Vec::new(), trends.iter().find(|(variable, _)| variable.name.is_none()));
    let (fact, remedies) = match (terms, with_prediction, trends.first()) {
        _ if sheet.linear.is_some() => {
            ("The data do not pass through the origin.".to_owned(), vec![Remedy::AddIntercept])
        }
        (1, ..) | (_, _, None) => (level, vec![Remedy::ShiftPredictions { shift }, Remedy::Recalibrate]),
        (2, Some((_, r)), _) if *r > 0.0 => (
            "The predictions vary too little: high ones are too low, and low ones too high.".to_owned(),
            vec![Remedy::Recalibrate, Remedy::UseFlexibleModel],
        ),
        (2, Some(_), _) => (
            "The predictions vary too much: high ones are too high, and low ones too low.".to_owned(),
            vec![Remedy::Recalibrate, Remedy::Regularize],
        ),
        (_, _, Some((variable, _))) => {
            columns.extend(trends.iter().filter_map(|(variable, _)| variable.name.clone()).take(3));
            (
                format!("The model leaves straight-line trends in its errors, most of all with {}.", variable.label()),
                vec![Remedy::Recalibrate],
            )
        }
    };
    let evidence = format!("{fact} Correcting that cuts the leave-one-out RMSE by {}.", text::percent(gain));
    report.findings.push(Finding {
        p_value: Some(p_value),
        gain: Some(gain),
        columns,
        ..Finding::new(FindingKind::Bias, gain, evidence, remedies)
    });
}

/// Compares the model's honest error with its training error, and with that of the mean.
pub(super) fn report_fit(subject: &Subject<'_>, report: &mut Report) {
    let (sheet, weights) = (&subject.sheet, subject.sheet.data.weights());
    let target = Moments::weighted(sheet.data.target(), weights);
    if target.is_constant() {
        return;
    }
    let error = mean_and_rms(&sheet.errors, None, 0.0, weights).1 / sheet.unit;
    let r2 = |error: f64| 1.0 - (error / target.spread).powi(2);
    // Generalised cross-validation, which one row of high leverage cannot dominate.
    let optimism = sheet.rows() as f64 / subject.residual_df() as f64;
    let (own, honest) = (r2(error), r2(error * optimism));
    if own > 0.3 && honest < own / 2.0 && subject.residual_df() >= 4 {
        let terms = sheet.rows() - subject.residual_df();
        let evidence = format!(
            "With {terms} terms for {} rows, R² is {own:.2} on these rows but about {honest:.2} on new ones.",
            sheet.rows()
        );
        match honest < 0.0 {
            true => report.findings.push(Finding::new(
                FindingKind::Overfitting,
                optimism,
                evidence,
                vec![Remedy::Regularize],
            )),
            false => report.notes.push(Note { kind: Some(FindingKind::Overfitting), ..Note::new(evidence) }),
        }
    } else if honest < 0.01 && !report.has(FindingKind::NonLinearity) && !report.has(FindingKind::Bias) {
        let text = format!("The model predicts hardly better than the mean (R² {own:.3}). {}", Remedy::AddFeatures);
        report.notes.push(Note { kind: Some(FindingKind::Underfitting), ..Note::new(text) });
    }
}
