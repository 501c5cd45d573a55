//! The distribution of what is left of the errors, and the rows that lie outside it.

use super::Report;
use super::cleaned::Cleaned;
use super::mean::Pattern;
use super::subject::Subject;
use crate::diagnostics::{Finding, FindingKind, Note, Remedy};
use crate::numeric::distributions::{normal_scores, normal_tail};
use crate::numeric::moments::{Moments, correlation, mean_and_rms};
use crate::numeric::order::{quantiles, sorted};
use crate::text;

/// The smallest share of the Q-Q plot's variance that a straight line must leave unexplained.
const FLOOR: f64 = 0.01;
const RATE: f64 = 0.011;
const MOST_VALUES: usize = 50_000;

/// `steering` are rows that are already reported for their influence.
pub(super) fn report(
    subject: &Subject<'_>,
    cleaned: &Cleaned<'_>,
    pattern: &Pattern,
    steering: &[usize],
    report: &mut Report,
) {
    let (mut extremes, cutoff) = (cleaned.extremes(), cleaned.cutoff());
    let has_noise = cleaned.has_noise();
    if !has_noise && pattern.is_found() {
        return;
    }
    extremes.retain(|(row, _)| !steering.contains(row));
    // A row just past the cutoff suggests a tail that goes on, so less is asked of the other rows.
    let rate = match extremes.last() {
        Some((_, t)) if t.abs() < 1.4 * cutoff => 0.25,
        Some(_) => 3.0 * RATE,
        None => RATE,
    };
    let shape = has_noise.then(|| non_normality(cleaned, cutoff, rate)).flatten();

    // At the edge of a curve, a large error is more likely a flaw of the curve than of the row.
    for &variable in pattern.shapes().flat_map(|shape| shape.variables()) {
        if !extremes.is_empty() {
            let values = &cleaned.sheet.variables[variable].values;
            let ends = quantiles(values, &[0.01, 0.99]);
            extremes.retain(|&(row, _)| (ends[0]..=ends[1]).contains(&values[row]));
        }
    }
    // A long tail accounts for extreme rows, unless one stands far beyond it, and in plain units too.
    let sheet = cleaned.sheet;
    let typical = mean_and_rms(&sheet.errors, None, 0.0, sheet.data.weights()).1;
    let is_gross = |&(row, t): &(usize, f64)| {
        t.abs() > 2.0 * cutoff && sheet.errors[row].abs() > typical * cutoff.min(0.3 * (sheet.rows() as f64).sqrt())
    };
    let gross: Vec<(usize, f64)> =
        extremes.iter().copied().filter(|extreme| shape.is_none() || is_gross(extreme)).collect();
    let source_rows =
        |extremes: &[(usize, f64)]| subject.source_rows(&extremes.iter().map(|&(row, _)| row).collect::<Vec<_>>());
    report.findings.extend(gross.first().map(|&worst| outliers(cleaned, worst, source_rows(&gross), has_noise)));

    let rows = source_rows(&extremes);
    let shape = shape.map(|mut shape| {
        if gross.is_empty() && !rows.is_empty() {
            shape.evidence += &format!(" Furthest out: {}.", text::rows(&rows));
        }
        shape
    });
    match shape {
        Some(shape) if pattern.is_unfinished => {
            let text = format!("{} Look again once the missing pattern is in the model.", shape.evidence);
            report.notes.push(Note::on_rows(FindingKind::NonNormality, rows, text));
        }
        Some(shape) => report.findings.push(Finding { rows, ..shape }),
        None => {}
    }
}

fn outliers(cleaned: &Cleaned<'_>, (worst, t): (usize, f64), rows: Vec<usize>, has_noise: bool) -> Finding {
    let sheet = cleaned.sheet;
    let [actual, predicted] = [sheet.data.target()[worst], sheet.predicted[worst]].map(text::number);
    let distance = match has_noise {
        true => format!("{} standard deviations out for a row like it", text::significant(t.abs(), 2)),
        false => "while the other rows fit exactly".to_owned(),
    };
    let mut evidence = format!("Row {} is {actual} against a prediction of {predicted}, {distance}.", rows[0]);
    if rows.len() > 1 {
        evidence += &format!(" In all, {} rows are far beyond the rest.", rows.len());
    }
    let remedies = vec![Remedy::CheckRows { rows: rows.clone() }, Remedy::UseRobustLoss];
    Finding {
        rows,
        ..Finding::new(FindingKind::Outliers, if has_noise { t.abs() } else { f64::INFINITY }, evidence, remedies)
    }
}

/// The Shapiro-Francia test on the rows within the cutoff, with the p-value of Royston (1993).
fn non_normality(cleaned: &Cleaned<'_>, cutoff: f64, rate: f64) -> Option<Finding> {
    let (scores, limit) = (&cleaned.screened.scores, cutoff * cleaned.screened.fit.sigma());
    let within = scores.iter().step_by((scores.len() / MOST_VALUES) | 1).copied().filter(|score| score.abs() <= limit);
    let values = sorted(&within.collect::<Vec<_>>());
    let gap = 1.0 - (values.len() >= 8).then(|| correlation(&values, &normal_scores(values.len())))??.powi(2);
    let log_n = (values.len().min(5000) as f64).ln();
    let (mean, spread) = (1.0521 * (log_n.ln() - log_n) - 1.2725, 1.0308 - 0.26758 * (log_n.ln() + 2.0 / log_n));
    let p_value = normal_tail((gap.ln() - mean) / spread);
    let floor = if rate > RATE { FLOOR / 2.0 } else { FLOOR };
    if !(p_value < rate && gap >= floor) {
        return None;
    }

    let (skewness, kurtosis) = Moments::of(&values).shape(&values);
    let is_skewed = skewness.abs() > 0.3 && 4.0 * skewness * skewness > kurtosis.abs();
    let (description, remedy) = match (is_skewed, skewness > 0.0, kurtosis > 0.0) {
        (true, true, _) => {
            ("are lopsided: large underestimates outnumber large overestimates", Some(Remedy::TransformTarget))
        }
        (true, false, _) => {
            ("are lopsided: large overestimates outnumber large underestimates", Some(Remedy::TransformTarget))
        }
        (false, _, true) => {
            ("have heavy tails: large ones are more common than a normal curve allows", Some(Remedy::UseRobustLoss))
        }
        (false, _, false) => {
            ("are flat or fall into clumps, as when a grouping is missing or the target is coarse", None)
        }
    };
    let evidence = format!(
        "The errors {description} (skewness {skewness:.1}, kurtosis {kurtosis:.1}). Prediction intervals suffer most."
    );
    let remedies = [Remedy::UseEmpiricalIntervals].into_iter().chain(remedy).collect();
    Some(Finding { p_value: Some(p_value), ..Finding::new(FindingKind::NonNormality, gap, evidence, remedies) })
}
