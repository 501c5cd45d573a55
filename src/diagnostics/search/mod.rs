//! The search for faults.
//!
//! One fault disturbs every classical test, so each pattern that is found is taken out of the errors
//! before the next kind is looked for: first the mean, then the spread, then what is left of the rows.

mod bias;
mod candidates;
mod cleaned;
mod collinearity;
mod influence;
mod mean;
mod order;
mod overfitting;
mod profile;
mod shape;
mod sheet;
mod spread;
mod subject;
mod target;
mod trial;

pub(super) use subject::Subject;

use super::{Evidence, Finding, FindingKind, Note, Remedy};
use crate::data::Numeric;
use crate::numeric::random;
use cleaned::Cleaned;
use profile::Profile;
use sheet::Sheet;

/// Patterns must pass a floor on their size, and this many rows show any that does.
const SEARCH_ROWS: usize = 25_000;
/// With fewer residual degrees of freedom than this, nothing is searched for.
const FEWEST_DF: usize = 4;

#[derive(Default)]
pub(super) struct Report {
    pub findings: Vec<Finding>,
    pub notes: Vec<Note>,
    pub remainder: Option<Remainder>,
}

/// What the later searches saw, for each row that counts in source order, if a pattern was taken out first.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "report"), allow(dead_code, reason = "only the report draws it"))]
pub(crate) struct Remainder {
    /// The errors less the pattern in the mean, each over its own spread.
    pub scores: Numeric,
    pub spreads: Option<Numeric>,
}

impl Report {
    fn has(&self, kind: FindingKind) -> bool {
        self.findings.iter().any(|finding| finding.kind == kind)
    }
}

/// The false-alarm rate allowed to each family of tests. More rows bring more power, and some of
/// that is spent on fewer false alarms.
fn alarm_rate(rows: usize) -> f64 {
    0.01 * (50.0 / rows as f64).sqrt().clamp(0.3, 1.0)
}

pub(super) fn run(evidence: &Evidence, subject: &Subject<'_>) -> Report {
    let mut report = Report::default();
    if !subject.is_perfect && subject.residual_df() >= FEWEST_DF {
        search_errors(evidence, subject, &mut report);
    }
    if let Some(influence) = subject.influence {
        influence::report_leverage_one(influence, &mut report);
        collinearity::report(influence, subject.is_perfect, &mut report);
    }
    if !subject.is_perfect {
        if evidence.aims_at_mean {
            bias::report_fit(subject, &mut report);
        }
        target::report(evidence.in_user_units.as_ref().unwrap_or(&evidence.residuals), &mut report);
    }
    overfitting::report(evidence, subject.is_perfect, &mut report);
    report.notes.extend(evidence.notes.iter().cloned());
    if evidence.in_user_units.is_some() {
        report
            .findings
            .iter_mut()
            .for_each(|finding| finding.remedies.retain(|remedy| *remedy != Remedy::TransformTarget));
    }
    if !evidence.aims_at_mean {
        report
            .findings
            .iter_mut()
            .for_each(|finding| finding.remedies.retain(|remedy| *remedy != Remedy::UseRobustLoss));
    }
    let gain = |finding: &Finding| finding.gain.unwrap_or(0.0);
    report.findings.sort_by(|a, b| a.harm.cmp(&b.harm).then(gain(b).total_cmp(&gain(a))));
    report
}

fn search_errors(evidence: &Evidence, subject: &Subject<'_>, report: &mut Report) -> Option<()> {
    let whole = &subject.sheet;
    let sample = (whole.rows() > SEARCH_ROWS).then(|| whole.gather(&random::some_rows(whole.rows(), SEARCH_ROWS)));
    let sheet: &Sheet = sample.as_ref().unwrap_or(whole);
    let profiles = Profile::of_all(sheet);
    let candidates = candidates::propose(sheet, &profiles);

    let mut cleaned = Cleaned::new(sheet, profile::central_rows(sheet, &profiles))?;
    let rate = alarm_rate(sheet.rows());
    let mut pattern = mean::search(&mut cleaned, &profiles, &candidates, rate)?;
    let mut spread = spread::search(&mut cleaned, &profiles, rate)?;
    if spread.is_some() {
        // Noisy rows can fake a pattern in the mean, or hide one, so look again with them weighted down.
        let found_before = pattern.is_found();
        cleaned.clear_terms()?;
        pattern = mean::search(&mut cleaned, &profiles, &candidates, if found_before { 4.0 * rate } else { rate })?;
        if found_before || pattern.is_found() {
            cleaned.set_spread(None)?;
            spread = spread::search(&mut cleaned, &profiles, rate)?;
        }
    }
    pattern.report(&cleaned, report);
    if evidence.aims_at_mean {
        bias::report(sheet, report);
    }

    if sample.is_some() {
        let terms = pattern.shapes().flat_map(|shape| shape.columns(whole)).collect();
        let spreads = spread.as_ref().map(|spread| spread.on(whole));
        cleaned = Cleaned::with(whole, profile::central_rows(whole, &profiles), terms, spreads)?;
    }
    let steering = subject.influence.map(|influence| influence::report(subject, influence, &cleaned, report));
    // What is left of an almost exact pattern is the error of approximating it, and no kind of noise.
    if cleaned.has_noise() {
        order::report(subject, &cleaned, rate, report);
        if let Some(spread) = spread {
            report.findings.push(spread.finding(subject, &cleaned));
        }
    }
    shape::report(subject, &cleaned, &pattern, &steering.unwrap_or_default(), report);
    if report.has(FindingKind::NonLinearity) || report.has(FindingKind::Heteroscedasticity) {
        report.remainder =
            Some(Remainder { scores: cleaned.screened.scores.into(), spreads: cleaned.spreads.map(Into::into) });
    }
    Some(())
}
