//! Trying the remedies of a diagnosis, and keeping those that help.

use super::cross_validation::{CrossValidation, Estimate, held_out, run};
use super::folds::{Folds, Plan};
use super::repairs::{Repair, repaired, repairs};
use crate::data::Dataset;
use crate::diagnostics::{Diagnostics, FindingKind, Remedy, ResidualSource};
use crate::error::{Error, Result};
use crate::metrics::Metric;
use crate::regressor::{AnyRegressor, Model, Regressor};
use crate::text;
use rayon::prelude::*;
use std::fmt;

const MOST_ROUNDS: usize = 6;
/// Once this many rows are tested, further folds would only cost time.
const ENOUGH_ROWS: usize = 2_000;

/// One change that was tried.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Attempt {
    /// The number of changes that had been kept before it.
    pub round: usize,
    /// The finding that suggested it.
    pub finding: FindingKind,
    /// The change, in a sentence.
    pub change: String,
    /// The share of the error that it removed on the rows that decided, or why it could not be fitted.
    pub gain: Result<f64, String>,
    /// Whether it is part of the improved regressor.
    pub is_kept: bool,
}

/// The result of [`try_remedies`].
#[derive(Clone, Debug)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Improvement {
    /// The regressor with the changes that were kept; the given one if there is none.
    pub regressor: AnyRegressor,
    /// What the scores measure.
    pub metric: Metric,
    /// The held-out score of the given regressor.
    pub before: Estimate,
    /// The score on the same rows when the remedies are chosen without them.
    pub after: Estimate,
    /// The findings on the given regressor.
    pub findings_before: Vec<FindingKind>,
    /// Those on the improved one.
    pub findings_after: Vec<FindingKind>,
    /// Every change that was tried, in order.
    pub attempts: Vec<Attempt>,
}

/// Diagnoses a regressor, cross-validates each remedy, keeps the best if it helps, and repeats.
///
/// The whole procedure is then run again inside each fold and scored on that fold's test rows. If it
/// does not help there, nothing is changed. On large data only enough folds to test 2,000 rows are used.
///
/// ```
/// use residua::prelude::*;
///
/// let data = residua::datasets::perch().with_target("weight")?;
/// let tried = residua::selection::try_remedies(LinearRegression::new(), &data, &Folds::k_fold(5), Metric::Rmse)?;
/// assert!(tried.gain() > 0.25 && tried.cleared().contains(&FindingKind::NonLinearity));
/// let model = tried.regressor.fit(&data)?;
/// # Ok::<(), residua::Error>(())
/// ```
///
/// # Errors
/// As for [`cross_validate`](super::cross_validate). A remedy that fails is only recorded.
pub fn try_remedies(
    regressor: impl Regressor + 'static,
    data: &Dataset,
    folds: &Folds,
    metric: Metric,
) -> Result<Improvement> {
    let regressor = regressor.boxed();
    let folds = folds.at_most(10, data.n_counted_rows());
    let plan = folds.plan(data)?.testing(ENOUGH_ROWS);
    let (mut improvement, given) = Mending { regressor: &regressor, data, plan: &plan, metric }.run()?;
    if improvement.attempts.iter().any(|attempt| attempt.is_kept) {
        let nested = run(data, &plan, metric, false, |rows, train| {
            let plan = folds.within(rows).plan(train).map(|plan| plan.testing(ENOUGH_ROWS));
            let inner = plan.and_then(|plan| Mending { regressor: &regressor, data: train, plan: &plan, metric }.run());
            // A fold too small to divide again gets no remedy.
            tolerate(inner)?.map_or_else(|_| regressor.fit(train), |inner| inner.0.regressor.fit(train))
        });
        match tolerate(nested)? {
            Ok(nested) if nested.beats(&given) => improvement.after = nested.score,
            _ => {
                improvement.attempts.iter_mut().for_each(|attempt| attempt.is_kept = false);
                (improvement.regressor, improvement.findings_after) = (regressor, improvement.findings_before.clone());
            }
        }
    }
    Ok(improvement)
}

/// Passes on a cancellation, and turns any other error into its message.
fn tolerate<T>(result: Result<T>) -> Result<Result<T, String>> {
    match result {
        Err(Error::Cancelled) => Err(Error::Cancelled),
        other => Ok(other.map_err(|error| error.to_string())),
    }
}

struct Mending<'a> {
    regressor: &'a AnyRegressor,
    data: &'a Dataset,
    plan: &'a Plan,
    metric: Metric,
}

impl Mending<'_> {
    /// The model's own diagnosis, unless its training errors cannot be trusted.
    fn diagnose(&self, regressor: &AnyRegressor, validation: &CrossValidation) -> Result<Diagnostics> {
        let evidence = regressor.fit(self.data)?.evidence(self.data)?;
        if evidence.is_understated() || evidence.source() == ResidualSource::Supplied {
            return validation.diagnostics();
        }
        Diagnostics::from_evidence(evidence)
    }

    /// Also gives the validation of the regressor as it was. The improvement's `after` is still its `before`.
    fn run(&self) -> Result<(Improvement, CrossValidation)> {
        let Self { regressor, data, plan, metric } = *self;
        let (mut current, mut made, mut attempts) =
            (held_out(regressor, data, plan, metric)?, Vec::new(), Vec::<Attempt>::new());
        let mut diagnostics = self.diagnose(regressor, &current)?;
        let kinds = |diagnostics: &Diagnostics| diagnostics.findings.iter().map(|finding| finding.kind).collect();
        let (before, findings_before, given) = (current.score, kinds(&diagnostics), current.clone());
        // Another kind of model is the last resort, as the user chose this one.
        let mut is_last_resort = false;
        loop {
            let mut candidates: Vec<(FindingKind, Repair)> = Vec::new();
            for finding in &diagnostics.findings {
                let remedies =
                    finding.remedies.iter().filter(|&remedy| (*remedy == Remedy::UseFlexibleModel) == is_last_resort);
                for repair in remedies.flat_map(|remedy| repairs(remedy, regressor, &made, data)) {
                    let is_settled = |own: &Attempt| {
                        own.change == repair.description
                            && (own.is_kept || !own.gain.as_ref().is_ok_and(|&gain| gain > 0.0))
                    };
                    if !attempts.iter().any(is_settled)
                        && candidates.iter().all(|own| own.1.description != repair.description)
                    {
                        candidates.push((finding.kind, repair));
                    }
                }
            }
            let validate = |own: &(_, Repair)| {
                tolerate(held_out(&repaired(regressor, made.iter().chain([&own.1])), data, plan, metric))
            };
            let results: Vec<_> = candidates.par_iter().map(validate).collect::<Result<_>>()?;
            let mut best: Option<(f64, usize, Repair, CrossValidation)> = None;
            for ((finding, repair), result) in candidates.into_iter().zip(results) {
                let gain =
                    result.as_ref().map(|own| metric.gain(current.score.value, own.score.value)).map_err(Clone::clone);
                attempts.push(Attempt {
                    round: made.len(),
                    finding,
                    change: repair.description.clone(),
                    gain: gain.clone(),
                    is_kept: false,
                });
                let (Ok(gain), Ok(result)) = (gain, result) else { continue };
                if result.beats(&current) && best.as_ref().is_none_or(|best| gain > best.0) {
                    best = Some((gain, attempts.len() - 1, repair, result));
                }
            }
            let has_helped = best.is_some();
            if let Some((_, attempt, repair, result)) = best
                && let Ok(next) = tolerate(self.diagnose(&repaired(regressor, made.iter().chain([&repair])), &result))?
            {
                (attempts[attempt].is_kept, current, diagnostics) = (true, result, next);
                made.push(repair);
            } else if has_helped {
                break;
            }
            if is_last_resort {
                break;
            }
            is_last_resort = !has_helped || made.len() + 1 >= MOST_ROUNDS;
        }
        let (regressor, findings_after) = (repaired(regressor, &made), kinds(&diagnostics));
        Ok((Improvement { regressor, metric, before, after: before, findings_before, findings_after, attempts }, given))
    }
}

impl Improvement {
    /// The share of the error that was removed; for R², of what was unexplained.
    pub fn gain(&self) -> f64 {
        self.metric.gain(self.before.value, self.after.value)
    }

    /// The findings that are gone.
    pub fn cleared(&self) -> Vec<FindingKind> {
        self.findings_before.iter().copied().filter(|kind| !self.findings_after.contains(kind)).collect()
    }

    pub(crate) fn headline(&self) -> String {
        let (metric, before, kept) = (self.metric, self.before, self.attempts.iter().filter(|own| own.is_kept).count());
        match kept {
            0 if self.findings_before.is_empty() => {
                format!("Nothing was found to remedy. Held-out {metric} is {before}.")
            }
            0 if self.attempts.is_empty() => {
                format!("No finding has a remedy that changes predictions. Held-out {metric} is {before}.")
            }
            0 => format!(
                "No remedy helped steadily from fold to fold, so nothing is changed. Held-out {metric} is {before}."
            ),
            _ => format!(
                "With {}, the error falls by {} on rows that had no part in the choice.",
                text::count(kept, "change"),
                text::percent(self.gain())
            ),
        }
    }

    /// The scores and findings before and after if anything was kept, and then what was tried.
    pub(crate) fn grids(&self) -> Vec<text::Grid> {
        let state = |findings: &[FindingKind], kind| if findings.contains(kind) { "found" } else { "clear" }.to_owned();
        let new = self.findings_after.iter().filter(|kind| !self.findings_before.contains(kind));
        let findings = self
            .findings_before
            .iter()
            .chain(new)
            .map(|kind| [kind.to_string(), state(&self.findings_before, kind), state(&self.findings_after, kind)]);
        let scores = [format!("Held-out {}", self.metric), self.before.to_string(), self.after.to_string()];
        let change = self
            .attempts
            .iter()
            .any(|own| own.is_kept)
            .then(|| text::Grid::new(["", "before", "after"], [scores].into_iter().chain(findings)));

        // Each change is shown once, at its last try.
        let last = |(position, own): &(usize, &Attempt)| {
            self.attempts[position + 1..].iter().all(|later| later.change != own.change)
        };
        let mut shown: Vec<&Attempt> = self.attempts.iter().enumerate().filter(last).map(|(_, own)| own).collect();
        shown.sort_by_key(|own| !own.is_kept);
        let row = |own: &Attempt| {
            let effect = match own.gain {
                Ok(gain) if gain < -1.0 => format!("×{}", text::significant(1.0 - gain, 2)),
                Ok(gain) => format!("{:+.1}%", -100.0 * gain + 0.0),
                Err(_) => "failed".to_owned(),
            };
            [own.change.clone(), effect, if own.is_kept { "kept" } else { "" }.to_owned()]
        };
        let tried =
            (!shown.is_empty()).then(|| text::Grid::new(["change tried", "error", ""], shown.into_iter().map(row)));
        change.into_iter().chain(tried).collect()
    }
}

impl fmt::Display for Improvement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        text::paragraph(f, "", &self.headline())?;
        self.grids().iter().try_for_each(|grid| write!(f, "\n{grid}"))
    }
}
