//! Rows that steer a least-squares fit. They are judged on the user's own fit, because added terms
//! and weights would absorb them.

use super::Report;
use super::cleaned::{Cleaned, Regression};
use super::sheet::Variable;
use super::subject::Subject;
use crate::data::Column;
use crate::diagnostics::{Finding, FindingKind, Note, Remedy};
use crate::numeric::distributions::t_two_sided;
use crate::numeric::moments::correlation;
use crate::residuals::Influence;
use crate::text;

const KIND: FindingKind = FindingKind::InfluentialPoints;
/// Below this many rows, some row has a Cook's distance above 1 in too many sound fits.
const FEWEST_ROWS: usize = 30;
/// Up to this many rows, a few moderate outliers can hide each other.
const MOST_ROWS_FOR_MASKING: usize = 100;

/// What the fit does without some rows.
struct Deletion {
    fit: Regression,
    cooks_distance: f64,
    /// The share by which the RMSE of the other rows falls.
    gain: f64,
}

fn delete(cleaned: &Cleaned<'_>, rows: &[usize]) -> Option<Deletion> {
    let (sheet, user) = (cleaned.sheet, &cleaned.sheet.linear.as_ref()?.fit);
    let mut weights: Vec<f64> = (0..sheet.rows()).map(|row| sheet.weight(row)).collect();
    rows.iter().for_each(|&row| weights[row] = 0.0);
    let fit = Regression::of(&cleaned.base, &sheet.errors, weights)?;
    let moved: f64 =
        (0..sheet.rows()).map(|row| sheet.weight(row) * (sheet.errors[row] - fit.residuals[row]).powi(2)).sum();
    let squares =
        |values: &[f64]| values.iter().zip(&fit.weights).map(|(value, weight)| weight * value * value).sum::<f64>();
    let gain = 1.0 - (squares(&fit.residuals) / squares(&sheet.errors)).sqrt();
    Some(Deletion {
        cooks_distance: moved / (user.solution.rank as f64 * (user.sigma()? * sheet.unit).powi(2)),
        gain,
        fit,
    })
}

/// Reports the rows that steer the fit, and returns them.
pub(super) fn report(
    subject: &Subject<'_>,
    influence: &Influence,
    cleaned: &Cleaned<'_>,
    report: &mut Report,
) -> Vec<usize> {
    let (sheet, rows) = (cleaned.sheet, cleaned.sheet.rows());
    let cook = |row: usize| influence.cooks_distance[subject.position(row)].unwrap_or(0.0);
    let leverage = |row: usize| influence.leverage[subject.position(row)];
    let usual_leverage = influence.linear.fit.solution.rank as f64 / rows as f64;
    let by_cook = |rows: &mut Vec<usize>| rows.sort_by(|&a, &b| cook(b).total_cmp(&cook(a)));

    // Rows that share an extreme position each have a small distance, but the screen sees them all.
    let outlying = |row: usize| {
        cleaned.screened.fit.variances[row] * sheet.weight(row)
            / cleaned.spreads.as_ref().map_or(1.0, |s| s[row].powi(2))
    };
    let extremes = cleaned.extremes().into_iter().map(|(row, _)| row);
    let mut group: Vec<usize> =
        extremes.filter(|&row| cleaned.terms.is_empty() && outlying(row) > 3.0 * usual_leverage).collect();
    if !group.is_empty() && delete(cleaned, &group).is_none_or(|deletion| deletion.cooks_distance <= 1.0) {
        group.clear();
    }

    let mut distant: Vec<usize> = (0..rows).filter(|&row| cook(row) > 1.0).collect();
    by_cook(&mut distant);
    let studentized = |row: usize| influence.externally_studentized_at(subject.position(row)).map_or(0.0, f64::abs);
    // A missing curve or a growing spread gives far rows large errors, through no fault of theirs.
    let is_explained = |row: usize| {
        let left = cleaned.screened.fit.deleted(row).unwrap_or(0.0).abs();
        let by_curve = !cleaned.terms.is_empty() && left < 0.7 * (sheet.errors[row] / (1.0 - leverage(row))).abs();
        let by_spread =
            cleaned.spreads.is_some() && cleaned.screened.scores[row].abs() < 4.0 * cleaned.screened.fit.sigma();
        let is_isolated = leverage(row) > 0.25 && leverage(row) > 200.0 * usual_leverage;
        (by_curve || by_spread) && !is_isolated
    };
    if !group.is_empty()
        || (rows >= FEWEST_ROWS && distant.iter().any(|&row| studentized(row) > 3.5 && !is_explained(row)))
    {
        // The worst row inflates σ, and so shrinks the distances of others like it.
        let cutoff = cleaned.cutoff();
        group.extend((0..rows).filter(|&row| {
            cook(row) > 1.0 || (cook(row) > 0.1 && leverage(row) > 3.0 * usual_leverage && studentized(row) > cutoff)
        }));
        group.sort_unstable();
        group.dedup();
        by_cook(&mut group);
        report.findings.extend(delete(cleaned, &group).map(|deletion| finding(subject, &group, &deletion)));
        return group;
    }
    if let Some(&worst) = distant.first() {
        let rows = subject.source_rows(&distant);
        let text = format!(
            "The fit leans on {} (Cook's distance {}), so make sure of the values there.",
            text::rows(&rows),
            text::significant(cook(worst), 2)
        );
        report.notes.push(Note::on_rows(KIND, rows, text));
    } else if rows <= MOST_ROWS_FOR_MASKING
        && report.findings.is_empty()
        && cleaned.spreads.is_none()
        && cleaned.extremes().is_empty()
    {
        let mut worst: Vec<usize> = (0..rows).collect();
        by_cook(&mut worst);
        report
            .notes
            .extend(masked_outliers(subject, cleaned).or_else(|| influential_pair(subject, cleaned, &worst[..2])));
    }
    Vec::new()
}

fn finding(subject: &Subject<'_>, group: &[usize], deletion: &Deletion) -> Finding {
    let rows = subject.source_rows(group);
    let mut evidence = format!(
        "Without {}, the coefficients move well outside their margin of error (Cook's distance {}; 1 is large).",
        text::rows(&rows),
        text::significant(deletion.cooks_distance, 2),
    );
    let score = |variable: &Variable| variable.moments.score(variable.values[group[0]]).abs();
    let weight = |variable: &Variable| {
        score(variable) * correlation(&variable.values, &subject.sheet.predicted).map_or(0.0, |r| r.abs().sqrt())
    };
    let odd = subject.sheet.variables.iter().filter(|variable| variable.name.is_some() && score(variable) > 3.0);
    let oddest = odd.max_by(|a, b| weight(a).total_cmp(&weight(b)));
    if let Some(variable) = oddest {
        let [value, mean] = [variable.values[group[0]], variable.moments.mean()].map(text::number);
        evidence += &format!(" In row {}, {} is {value}, against a mean of {mean}.", rows[0], variable.label());
    }
    let remedies = vec![Remedy::CheckRows { rows: rows.clone() }, Remedy::UseRobustLoss];
    let columns = Vec::from_iter(oddest.and_then(|variable| variable.name.clone()));
    Finding {
        rows,
        columns,
        gain: Some(deletion.gain.max(0.0)),
        ..Finding::new(KIND, deletion.cooks_distance, evidence, remedies)
    }
}

fn influential_pair(subject: &Subject<'_>, cleaned: &Cleaned<'_>, pair: &[usize]) -> Option<Note> {
    let deletion = delete(cleaned, pair).filter(|deletion| deletion.cooks_distance > 1.0 && deletion.fit.df() >= 10)?;
    let (rows, distance) = (subject.source_rows(pair), text::significant(deletion.cooks_distance, 2));
    let text = format!(
        "Together, {} pull on the fit (joint Cook's distance {distance}), though neither does alone.",
        text::rows(&rows)
    );
    (deletion.fit.solution.rank == cleaned.screened.fit.solution.rank).then(|| Note::on_rows(KIND, rows, text))
}

/// Deletes the worst row again and again, as in Rosner's (1983) test, and reports the rows up to the
/// last that is extreme, if they held most of the error.
fn masked_outliers(subject: &Subject<'_>, cleaned: &Cleaned<'_>) -> Option<Note> {
    let mut fit = delete(cleaned, &[])?.fit;
    let (sigma, mut deleted, mut result) = (fit.sigma(), Vec::new(), None);
    while deleted.len() < (cleaned.sheet.rows() / 5).min(5) && fit.df() > 8 {
        let size = |row: usize| (fit.weights[row] * fit.residuals[row] * fit.deleted(row).unwrap_or(0.0)).sqrt();
        let worst = (0..fit.weights.len()).max_by(|&a, &b| size(a).total_cmp(&size(b)))?;
        let (size, rows) = (size(worst), fit.rows() as f64);
        deleted.push(worst);
        fit = delete(cleaned, &deleted)?.fit;
        if rows * t_two_sided(size / fit.sigma(), fit.df() as f64) < 0.05 && fit.sigma() < 0.5 * sigma {
            result = Some((deleted.len(), 1.0 - fit.sigma() / sigma));
        }
    }
    let (count, fall) = result?;
    let rows = subject.source_rows(&deleted[..count]);
    let text = format!(
        "Possible outliers that hide each other: without {}, the error falls by {}.",
        text::rows(&rows),
        text::percent(fall)
    );
    Some(Note::on_rows(FindingKind::Outliers, rows, text))
}

/// Names the rows that the fit passes through whatever their target.
pub(super) fn report_leverage_one(influence: &Influence, report: &mut Report) {
    let (fit, features) = (&influence.linear.fit, influence.linear.data.features());
    let positions = influence.leverage.iter().enumerate().filter(|(_, h)| **h == 1.0);
    let rows: Vec<usize> = positions.map(|(position, _)| features.source_row(position)).collect();
    if rows.is_empty() || fit.residual_df() == 0 {
        return;
    }
    let fact = format!(
        "The fit passes exactly through {} (leverage 1), so an error there could not be seen",
        text::rows(&rows)
    );
    let is_indicator =
        |column: &Column| column.as_numeric().is_none_or(|values| values.iter().all(|&v| v == 0.0 || v == 1.0));
    if features.columns().iter().any(is_indicator) || report.has(KIND) {
        let text = format!("{fact}. That happens when a level occurs once; `RareLevels` ends it.");
        return report.notes.push(Note::on_rows(KIND, rows, text));
    }
    let evidence = format!("{fact}, and would go straight into a coefficient.");
    let remedies = vec![Remedy::CheckRows { rows: rows.clone() }];
    report.findings.push(Finding { rows, ..Finding::new(KIND, f64::INFINITY, evidence, remedies) });
}
