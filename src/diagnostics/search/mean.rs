//! Patterns in the mean of the errors: curves, steps and interactions.

use super::Report;
use super::candidates::{Candidate, Candidates, Shape};
use super::cleaned::{Cleaned, Regression};
use super::profile::Profile;
use super::trial::Projection;
use crate::diagnostics::{Finding, FindingKind, Note, Remedy};
use crate::numeric::reduce::map_each;
use crate::text;

const MOST_SHAPES: usize = 6;
/// The smallest partial R² that is reported for least squares. Other models always leave some
/// pattern, so theirs must be worth 3% of the RMSE.
const FLOOR: f64 = 0.02;
const FLOOR_FOR_OTHERS: f64 = 0.06;
/// Once a pattern is established, smaller remnants of it are taken out too, lest they look like other faults.
const REMNANT_FLOOR: f64 = 0.004;
/// The robust test only has to confirm what the F test found.
const CONFIRMATION: f64 = 0.01;

struct Found {
    shape: Shape,
    effect: f64,
    p_value: f64,
}

#[derive(Default)]
pub(super) struct Pattern {
    found: Vec<Found>,
    /// A large effect that too few rows support.
    possible: Option<Found>,
    /// Whether the search stopped with more to find.
    pub is_unfinished: bool,
}

/// Adds to `cleaned` the best shape that passes, and repeats.
pub(super) fn search(
    cleaned: &mut Cleaned<'_>,
    profiles: &[Profile],
    candidates: &Candidates,
    rate: f64,
) -> Option<Pattern> {
    let mut pattern = Pattern::default();
    let sheet = cleaned.sheet;
    let mut remaining = candidates.fixed.clone();
    while cleaned.has_noise() {
        let is_first = pattern.found.is_empty();
        let (rate, floor) = if is_first { (rate, floor(cleaned)) } else { (5.0 * rate, REMNANT_FLOOR) };
        let projection = Projection::of(cleaned);
        let step = |&variable: &usize| {
            let threshold = best_step(&profiles[variable], &projection.residuals)?;
            Some(Candidate { shape: Shape::Step { variable, threshold }, share: candidates.step_share })
        };
        let steps = map_each(&candidates.stepped, sheet.rows(), step);
        let all: Vec<&Candidate> = remaining.iter().chain(steps.iter().flatten()).collect();
        let tried = map_each(&all, projection.cost() / 8, |candidate| {
            let trial = projection.try_terms(&candidate.shape.columns(sheet))?;
            Some((
                trial.merit(),
                trial.effect(),
                if trial.merit() > 0.0 && trial.effect() >= floor { trial.p_value() } else { 1.0 },
            ))
        });
        let mut ranked: Vec<_> =
            all.iter().zip(&tried).filter_map(|(candidate, tried)| Some((*candidate, (*tried)?))).collect();
        // The prediction stands in for any feature, so it wins only where no feature comes close.
        let merit = |(candidate, (merit, ..)): &(&Candidate, (f64, f64, f64))| {
            merit * if candidate.shape.column_names(sheet).is_empty() { 0.7 } else { 1.0 }
        };
        ranked.retain(|(_, (_, _, p_value))| *p_value < 0.01);
        ranked.sort_by(|a, b| merit(b).total_cmp(&merit(a)));

        let is_confirmed = |candidate: &Candidate| {
            let trial = projection.try_terms(&candidate.shape.columns(sheet));
            trial.is_some_and(|trial| {
                projection.robust_p_value(&trial) < confirmation(sheet.rows(), rate * candidate.share)
            })
        };
        let found = |&(candidate, (_, effect, p_value)): &(&Candidate, (f64, f64, f64))| Found {
            shape: candidate.shape.clone(),
            effect,
            p_value: (p_value / candidate.share).min(1.0),
        };
        let passing = ranked.iter().filter(|(candidate, (_, _, p_value))| *p_value < rate * candidate.share);
        let Some(best) = passing.take(8).find(|(candidate, _)| is_confirmed(candidate)).map(found) else {
            let is_simple = |shape: &Shape| !matches!(shape, Shape::Step { .. }) && shape.variables().len() < 3;
            pattern.possible =
                ranked.iter().find(|(c, (_, effect, _))| is_first && *effect >= 0.2 && is_simple(&c.shape)).map(found);
            break;
        };
        if pattern.found.len() == MOST_SHAPES {
            pattern.is_unfinished = true;
            break;
        }
        // With many rows, a shape that explains next to nothing now will not come to matter.
        let mut promising =
            tried.iter().map(|tried| tried.is_some_and(|(_, effect, _)| effect > 0.001) || sheet.rows() < 5000);
        remaining.retain(|_| promising.next().unwrap_or(true));
        cleaned.add_terms(best.shape.columns(sheet))?;
        pattern.found.push(best);
    }
    Some(pattern)
}

/// The level for the robust test. It is too cautious on few rows to be held to the F test's level.
fn confirmation(rows: usize, level: f64) -> f64 {
    (level * (4000.0 / rows as f64).powf(0.75).max(1.0)).min(CONFIRMATION)
}

fn floor(cleaned: &Cleaned<'_>) -> f64 {
    if cleaned.sheet.linear.is_some() { FLOOR } else { FLOOR_FOR_OTHERS }
}

/// The threshold at which a step explains most of the residuals, beside a straight line.
fn best_step(profile: &Profile, residuals: &[f64]) -> Option<f64> {
    let (sorted, n) = (&profile.sorted, residuals.len() as f64);
    let moments = crate::numeric::moments::Moments::of(sorted);
    let margin = (residuals.len() / 20).max(5);
    let (mut residual_sum, mut score_sum) = (0.0, 0.0);
    let mut best = (0.0, 1.0, None);
    for (rank, &row) in profile.ascending.iter().enumerate().take(residuals.len() - margin) {
        residual_sum += residuals[row];
        score_sum += moments.score(sorted[rank]);
        let below = (rank + 1) as f64;
        let (gain, size) = (residual_sum * residual_sum, below * (n - below) - score_sum * score_sum);
        if rank + 1 >= margin && sorted[rank] < sorted[rank + 1] && size > 0.0 && gain * best.1 > best.0 * size {
            best = (gain, size, Some(rank));
        }
    }
    best.2.map(|rank| sorted[rank].midpoint(sorted[rank + 1]))
}

impl Pattern {
    pub fn is_found(&self) -> bool {
        !self.found.is_empty()
    }

    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.found.iter().map(|found| &found.shape)
    }

    pub fn report(&self, cleaned: &Cleaned<'_>, report: &mut Report) {
        let sheet = cleaned.sheet;
        if let Some(Found { shape, effect, .. }) = &self.possible {
            let (what, share) = (shape.describe(sheet), text::percent(*effect));
            let text = format!(
                "Possibly {what}: it explains {share} of the squared error, but too few rows support it. To see: {}",
                shape.remedy(sheet)
            );
            report.notes.push(Note::on_columns(FindingKind::NonLinearity, shape.column_names(sheet), text));
        }
        let Some(first) = self.found.first() else { return };
        let large = self.found.iter().filter(|found| found.effect >= floor(cleaned));
        let mut named: Vec<&Shape> = large.map(|found| &found.shape).collect();
        // A term in a named feature is the surer remedy, so it comes before one in the prediction.
        named.sort_by_key(|shape| shape.column_names(sheet).is_empty());

        // Leave-one-out errors, on the rows that are not extreme, with the user's own weights.
        let weights: Vec<f64> =
            (0..sheet.rows()).map(|row| if cleaned.is_kept(row) { sheet.weight(row) } else { 0.0 }).collect();
        let columns: Vec<Vec<f64>> = named.iter().flat_map(|shape| shape.columns(sheet)).collect();
        let before = Regression::of(&cleaned.base, &sheet.errors, weights.clone());
        let after = Regression::of(&cleaned.base.clone().and(&columns), &sheet.errors, weights);
        let Some((before, after)) = before.zip(after) else { return };
        let size = 1.0 - (after.sigma() / before.sigma()).powi(2);
        let gain = 1.0 - (after.press(&sheet.errors) / before.press(&sheet.errors)).sqrt();

        let shapes = text::list(distinct(named.iter().map(|shape| shape.describe(sheet))), 4);
        let mut evidence = format!("The errors follow {shapes}.");
        if gain > 0.0 {
            let which = if after.rows() < sheet.rows() { ", extreme rows aside" } else { "" };
            evidence += &format!(" Allowing for that cuts the leave-one-out RMSE by {}{which}.", text::percent(gain));
        }
        let mut remedies: Vec<Remedy> = named.iter().map(|shape| shape.remedy(sheet)).collect();
        let is_positive = sheet.data.target().iter().all(|&value| value >= 0.0);
        remedies.extend((is_positive && sheet.linear.is_some()).then_some(Remedy::TransformTarget));
        if self.is_unfinished || named.len() > 2 || sheet.linear.is_none() {
            remedies.insert(remedies.len().min(3), Remedy::UseFlexibleModel);
        }
        report.findings.push(Finding {
            p_value: Some(first.p_value),
            gain: Some(gain.max(0.0)),
            columns: distinct(named.iter().flat_map(|shape| shape.column_names(sheet))),
            ..Finding::new(FindingKind::NonLinearity, size.max(first.effect), evidence, distinct(remedies))
        });
    }
}

/// The items without repeats, in order.
pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
