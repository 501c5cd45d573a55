//! Several regressors on the same folds.

use super::cross_validation::{Estimate, Pooled, held_out};
use super::folds::{Folds, Plan};
use crate::data::Dataset;
use crate::error::{Error, Result, at_least};
use crate::metrics::Metric;
use crate::regressor::Regressor;
use crate::text;
use rayon::prelude::*;
use std::fmt;

const SHOWN: usize = 15;

/// One regressor's place.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Standing {
    /// Its name.
    pub name: String,
    /// Its position among those that were given.
    pub position: usize,
    /// Its score on held-out rows.
    pub score: Estimate,
    /// How much worse it is than the first, on the same rows.
    pub behind: Estimate,
    /// The chance of so large a gap between two that are equally good; `None` for the first.
    pub p_value: Option<f64>,
}

/// Regressors from best to worst. The best of many is flattered by its luck.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Leaderboard {
    /// What the scores measure.
    pub metric: Metric,
    /// Those that could be scored, of which there is at least one.
    pub standings: Vec<Standing>,
    /// The name and error of each of the others.
    pub failures: Vec<(String, String)>,
}

/// Cross-validates each named regressor on the same folds. Use [`boxed`](Regressor::boxed) to mix kinds.
///
/// # Errors
/// If the folds cannot be made, there is no regressor, every one fails, or one is cancelled.
pub fn compare<N: Into<String>, R: Regressor>(
    regressors: impl IntoIterator<Item = (N, R)>,
    data: &Dataset,
    folds: &Folds,
    metric: Metric,
) -> Result<Leaderboard> {
    let regressors: Vec<(String, R)> = regressors.into_iter().map(|(name, own)| (name.into(), own)).collect();
    Leaderboard::of(&regressors, data, &folds.plan(data)?, metric)
}

impl Leaderboard {
    pub(super) fn of(
        regressors: &[(String, impl Regressor)],
        data: &Dataset,
        plan: &Plan,
        metric: Metric,
    ) -> Result<Self> {
        at_least("regressors.len()", regressors.len(), 1)?;
        let results: Vec<_> =
            regressors.par_iter().map(|(_, own)| Ok(held_out(own, data, plan, metric)?.pooled)).collect();
        let (mut scored, mut failures) = (Vec::new(), Vec::new());
        for (position, ((name, _), result)) in regressors.iter().zip(results).enumerate() {
            match result {
                Ok(pooled) => scored.push((name.clone(), position, pooled)),
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => failures.push((name.clone(), error)),
            }
        }
        if scored.is_empty() {
            return Err(failures.swap_remove(0).1);
        }
        let failures = failures.into_iter().map(|(name, error)| (name, error.to_string())).collect();
        Ok(Self { failures, ..Self::rank(metric, scored) })
    }

    pub(super) fn rank(metric: Metric, mut scored: Vec<(String, usize, Pooled)>) -> Self {
        scored.sort_by(|a, b| metric.loss(a.2.score).total_cmp(&metric.loss(b.2.score)));
        let standing = |(place, (name, position, own)): (usize, &(String, usize, Pooled))| {
            let gap = own.minus(&scored[0].2);
            Standing {
                name: name.clone(),
                position: *position,
                score: own.estimate(),
                behind: Estimate { value: gap.score.abs(), ..gap.estimate() },
                p_value: gap.p_value().filter(|_| place > 0),
            }
        };
        Self { metric, standings: scored.iter().enumerate().map(standing).collect(), failures: Vec::new() }
    }

    pub(crate) fn grid(&self) -> text::Grid {
        let row = |(place, own): (usize, &Standing)| {
            let gap = match own.p_value {
                _ if place == 0 => "best",
                Some(p) if p < 0.05 => "worse",
                _ => "too close to tell",
            };
            let behind = if place == 0 { String::new() } else { own.behind.to_string() };
            [own.name.clone(), own.score.to_string(), behind, gap.to_owned()]
        };
        text::Grid::new(
            ["model", &self.metric.to_string(), "behind by", ""],
            self.standings.iter().take(SHOWN).enumerate().map(row),
        )
    }

    /// Writes the standings as the grounds of a choice, after the fair estimate of that choice.
    pub(super) fn write_as_choice(&self, f: &mut fmt::Formatter<'_>, estimate: Option<Estimate>) -> fmt::Result {
        if let Some(estimate) = estimate {
            writeln!(
                f,
                "Expected {} on new rows: {estimate}, from rows that had no part in the choice.\n",
                self.metric
            )?;
        }
        write!(f, "Scores on the rows that decided, which flatter the best\n{self}")
    }

    /// What the table leaves out.
    pub(crate) fn remarks(&self) -> impl Iterator<Item = String> {
        let more = (self.standings.len() > SHOWN)
            .then(|| format!("{} more are further behind.", self.standings.len() - SHOWN));
        let unlisted = (self.failures.len() > SHOWN).then(|| format!("{} more failed.", self.failures.len() - SHOWN));
        let failures = self.failures.iter().take(SHOWN).map(|(name, error)| format!("{name} failed: {error}"));
        more.into_iter().chain(failures).chain(unlisted)
    }
}

impl fmt::Display for Leaderboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.grid().fmt(f)?;
        self.remarks().try_for_each(|remark| text::paragraph(f, "  ", &remark))
    }
}
