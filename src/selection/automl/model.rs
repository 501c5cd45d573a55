//! The final fit, and the record of the search.

use super::bench::Bench;
use super::blend::{self, Votes};
use super::recipe::{Columns, Recipe};
use super::schedule::Schedule;
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::models::{Average, AverageModel, Watcher};
use crate::numeric::random::some_rows;
use crate::regressor::{AnyModel, AnyRegressor, Regressor, forward_model};
use crate::selection::cross_validation::Estimate;
use crate::selection::leaderboard::Leaderboard;
use crate::text;
use rayon::prelude::*;
use std::fmt;
use std::time::Duration;

/// One model that was tried.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Trial {
    /// Its kind and main settings.
    pub name: String,
    /// The most rows that it was fitted to in a fold.
    pub rows: usize,
    /// Its score on the rows that decided, or why it failed.
    pub score: Result<f64, String>,
    /// When it ended.
    pub elapsed: Duration,
    pub(super) recipe: Recipe,
}

/// What [`AutoMl`](super::AutoMl) fits: the winner, with the evidence for it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AutoMlModel {
    inner: AnyModel,
    columns: Columns,
    members: Vec<(Recipe, f64)>,
    trials: Vec<Trial>,
    leaderboard: Leaderboard,
    estimate: Option<Estimate>,
    notes: Vec<String>,
}

/// What the final fit may take.
pub(super) struct Limit {
    pub seconds: f64,
    pub workers: usize,
    pub watcher: Watcher,
}

/// The best average that there is time for, unless luck could explain its lead over the mean.
fn winners(bench: &Bench, schedule: &Schedule<'_>, limit: &Limit) -> Result<Votes> {
    let finalists = &schedule.finalists;
    let votes =
        blend::choose(bench, finalists, |votes| blend::seconds(finalists, votes, limit.workers) <= limit.seconds);
    let mean = finalists.iter().position(|own| own.family.is_none()).unwrap_or(0);
    let (predicted, baseline) = (blend::mean(finalists, &votes, |own| &own.tested), &finalists[mean].outcome);
    let is_large = baseline.loss - bench.loss(&predicted)? > baseline.loss.abs() / (predicted.len() as f64).sqrt();
    let is_steady =
        bench.pooled(&predicted)?.minus(&bench.pooled(&baseline.tested)?).p_value().is_some_and(|p| p < 0.05);
    Ok(if is_large || is_steady { votes } else { vec![(mean, 1)] })
}

impl AutoMlModel {
    pub(super) fn new(data: &Dataset, bench: &Bench, schedule: &Schedule<'_>, limit: &Limit) -> Result<Self> {
        let (finalists, columns, chosen) = (&schedule.finalists, &bench.columns, winners(bench, schedule, limit)?);
        let first = &finalists[chosen[0].0];
        // A lone model has all the threads, though they do not speed it in proportion.
        let share = limit.seconds * (limit.workers as f64).powf(0.4) / first.seconds.max(1e-9);
        let rows = if first.rows < bench.train_rows().1 {
            ((share * data.n_rows() as f64) as usize).max(first.rows)
        } else {
            usize::MAX
        };
        let fitted = if rows < data.n_rows() { data.gather(&some_rows(data.n_rows(), rows)) } else { data.clone() };
        let fit = |(place, &(member, _)): (usize, &(usize, usize))| {
            let watcher = if place == 0 { Watcher::default() } else { limit.watcher.clone() };
            finalists[member].outcome.recipe.regressor(columns, watcher).fit(&fitted)
        };
        let (mut votes, mut models) = (Votes::new(), Vec::new());
        for (vote, model) in
            chosen.iter().zip(chosen.par_iter().with_max_len(1).enumerate().map(fit).collect::<Vec<_>>())
        {
            match model {
                Err(Error::Cancelled) => continue,
                model => models.push((model?, vote.1 as f64)),
            }
            votes.push(*vote);
        }
        let members = votes.iter().map(|&(member, count)| (finalists[member].outcome.recipe, count as f64)).collect();
        let inner = if let [(only, _)] = &models[..] { only.clone() } else { AnyModel::new(AverageModel::new(models)) };

        let estimate = bench.estimate(blend::mean(finalists, &votes, |own| &own.reserved)).ok();
        let mut scored = Vec::new();
        for (place, own) in finalists.iter().enumerate() {
            if finalists[..place].iter().all(|other| other.family != own.family) {
                scored.push((own.outcome.recipe.to_string(), own.trial, bench.pooled(&own.outcome.tested)?));
            }
        }
        if votes.len() > 1 {
            let pooled = bench.pooled(&blend::mean(finalists, &votes, |own| &own.tested))?;
            scored.push((format!("average of {}", votes.len()), schedule.trials.len(), pooled));
        }
        let failed = schedule.trials.iter().filter_map(|trial| Some((trial.name.clone(), trial.score.clone().err()?)));
        let leaderboard = Leaderboard { failures: failed.collect(), ..Leaderboard::rank(bench.metric, scored) };

        let notes = [
            (!columns.useless.is_empty()).then(|| {
                format!("Left out as empty, or as text that hardly repeats: {}.", text::names(&columns.useless))
            }),
            (fitted.n_rows() < data.n_rows())
                .then(|| format!("There was time to fit only {} of the {} rows.", fitted.n_rows(), data.n_rows())),
            first.family.is_none().then(|| match schedule.trials.len() {
                1 if !columns.is_empty() && first.outcome.loss != 0.0 => {
                    "There was no time for any trial, so this model predicts the mean.".to_owned()
                }
                _ => "No model beat the mean by more than luck would, so this one predicts the mean.".to_owned(),
            }),
        ];
        let (columns, trials, notes) =
            (columns.clone(), schedule.trials.clone(), notes.into_iter().flatten().collect());
        Ok(Self { inner, columns, members, trials, leaderboard, estimate, notes })
    }

    /// The model that predicts.
    pub fn inner(&self) -> &AnyModel {
        &self.inner
    }

    /// The winning settings, to fit again or to other data with the same columns.
    pub fn regressor(&self) -> AnyRegressor {
        let build = |recipe: &Recipe| recipe.regressor(&self.columns, Watcher::default());
        match &self.members[..] {
            [(only, _)] => build(only),
            all => all
                .iter()
                .fold(Average::new(), |average, (recipe, weight)| average.member(build(recipe), *weight))
                .boxed(),
        }
    }

    /// The settings of one of the [`trials`](Self::trials).
    pub fn regressor_of(&self, trial: &Trial) -> AnyRegressor {
        trial.recipe.regressor(&self.columns, Watcher::default())
    }

    /// The score to expect on new rows, from a tenth to a fifth of the rows that had no part in any
    /// choice. `None` if the metric is undefined on those.
    pub fn estimate(&self) -> Option<Estimate> {
        self.estimate
    }

    /// The best of each kind of model, by the scores that decided. Those flatter the winner.
    /// Positions are among the trials, with the average after the last.
    pub fn leaderboard(&self) -> &Leaderboard {
        &self.leaderboard
    }

    /// Every trial in the order that it ended, beginning with the mean.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// What was left out, or cut short.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

forward_model!(AutoMlModel);

impl fmt::Display for AutoMlModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Chosen from {}:", text::count(self.trials.len(), "trial"))?;
        let total: f64 = self.members.iter().map(|member| member.1).sum();
        self.members
            .iter()
            .try_for_each(|(recipe, weight)| writeln!(f, "  {:>4} {recipe}", text::percent(weight / total)))?;
        self.notes.iter().try_for_each(|note| text::paragraph(f, "", note))?;
        self.leaderboard.write_as_choice(f, self.estimate)
    }
}
