//! Which trial comes next, and when to stop.
//!
//! Work goes to the families in proportion to how near they are to the best, as in Wang, Wu, Weimer and
//! Zhu (2021), "FLAML". Then the best recipes get more trees, and time is kept for the final fit.

use super::AutoMl;
use super::bench::{Bench, Outcome};
use super::blend::{self, Finalist};
use super::climb::{Climb, Proposal, refine};
use super::model::Trial;
use super::recipe::Recipe;
use super::space::{Context, Family};
use crate::error::Result;
use crate::numeric::random::{Generator, generator};
use std::time::Instant;

const MOST_TRIALS: usize = 2_000;
/// Shares of a time budget: one trial of the climb, all of the climb, and one refined trial.
const TRIAL_SHARE: f64 = 0.025;
const CLIMB_SHARE: f64 = 0.5;
const REFINED_SHARE: f64 = 0.18;
const KEPT_PER_FAMILY: usize = 4;
const MOST_REFINED: usize = 6;
/// A family this far behind the best gets a quarter of its work.
const GAP: f64 = 0.04;

pub(super) struct Schedule<'a> {
    settings: &'a AutoMl,
    bench: &'a Bench,
    start: Instant,
    all_rows: usize,
    threads: usize,
    random: Generator,
    climbs: Vec<Climb>,
    /// Each climb's seconds for a unit of work.
    paces: Vec<Option<f64>>,
    started: usize,
    refined: usize,
    /// The seconds that the final fit of the best average would take.
    reserve: f64,
    pub trials: Vec<Trial>,
    /// In order of loss.
    pub finalists: Vec<Finalist>,
}

impl<'a> Schedule<'a> {
    /// Begins with the mean, whose failure means that the data or the metric will not do.
    pub fn new(
        settings: &'a AutoMl,
        bench: &'a Bench,
        start: Instant,
        all_rows: usize,
        threads: usize,
    ) -> Result<Self> {
        let context = Context { metric: bench.metric, lowest_target: bench.columns.lowest_target, seed: settings.seed };
        let families = Family::ALL.into_iter().filter(|_| !bench.columns.is_empty());
        let climbs: Vec<Climb> = families.map(|family| Climb::new(family, context, bench)).collect();
        let (paces, random) = (vec![None; climbs.len()], generator(settings.seed));
        let (trials, finalists) = (Vec::new(), Vec::new());
        let mut own = Self {
            settings,
            bench,
            start,
            all_rows,
            threads,
            random,
            climbs,
            paces,
            started: 0,
            refined: 0,
            reserve: 0.0,
            trials,
            finalists,
        };
        let (recipe, rows) = (Recipe::mean(bench.metric), bench.train_rows().1.min(50_000));
        let outcome = bench.run(recipe, rows, Default::default())?;
        bench.metric.score(&bench.tested, &outcome.tested)?;
        own.record(None, Proposal { recipe, rows, work: 1.0, step: None }, Ok(outcome), 0.0);
        Ok(own)
    }

    /// The steps done and the steps in all: trials, or else milliseconds.
    pub fn progress(&self) -> (usize, usize) {
        let total = self.settings.trials.unwrap_or((1e3 * self.settings.seconds()) as usize);
        let done = self.settings.trials.map_or(self.start.elapsed().as_millis() as usize, |_| self.trials.len() - 1);
        (done.min(total), total)
    }

    fn pace(&self, climb: usize) -> f64 {
        self.paces[climb].or(self.paces[0]).unwrap_or(1e-9)
    }

    /// The climb to propose next, and its proposal; `None` when it is time to stop.
    pub fn next(&mut self) -> Option<(usize, Proposal)> {
        let (budget, most) = (self.settings.seconds(), self.settings.trials.unwrap_or(MOST_TRIALS));
        let elapsed = self.start.elapsed().as_secs_f64();
        let is_late = elapsed > CLIMB_SHARE * budget || most - self.started.min(most) <= (most / 8).min(MOST_REFINED);
        let next = match () {
            () if self.started >= most => None,
            () if is_late => self.refinement(budget - elapsed).or_else(|| self.climb(budget - elapsed)),
            () => self.climb(budget - elapsed).or_else(|| self.refinement(budget - elapsed)),
        };
        self.started += usize::from(next.is_some());
        next
    }

    fn climb(&mut self, left: f64) -> Option<(usize, Proposal)> {
        let (best, budget) = (self.finalists[0].outcome.loss, self.settings.seconds());
        let claim = |own: &Climb| {
            let gap =
                if own.has_had_its_chance() { (own.loss - best) / best.abs().max(f64::MIN_POSITIVE) } else { 0.0 };
            // Boosting has the most settings to find.
            let need = if own.family == Family::Boosting { 4.0 } else { 1.0 };
            (own.spent + own.usual_work(self.bench)) * (1.0 + gap.min(0.4) / GAP).powi(2) / need
        };
        let mut order = Vec::from_iter(self.climbs.iter().map(claim).zip(0..));
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Once the family in the lead has settled, those far behind are not worth the rest of the budget.
        let is_live = |own: &Climb| {
            !own.is_settled()
                && (own.loss <= best + 2.0 * GAP * best.abs() || own.spent < 10.0 * own.usual_work(self.bench))
        };
        if best == 0.0 || !self.climbs.iter().any(is_live) {
            return None;
        }
        let room = left - self.reserve.min((1.0 - CLIMB_SHARE) * budget);
        order.into_iter().find_map(|(_, climb)| {
            let (pace, seconds) = (self.pace(climb), TRIAL_SHARE * budget);
            let proposal = (room > 3.0 * seconds || budget.is_infinite())
                .then(|| self.climbs[climb].propose(self.bench, &mut self.random, seconds / pace))??;
            Some((climb, proposal))
        })
    }

    fn refinement(&mut self, left: f64) -> Option<(usize, Proposal)> {
        let (best, full) = (self.finalists[0].outcome.loss, self.bench.train_rows().1);
        for own in self.finalists.iter_mut().filter(|own| !own.is_refined && own.rows == full) {
            let Some(climb) = self.climbs.iter().position(|climb| Some(climb.family) == own.family) else { continue };
            let (recipe, pace) = (own.outcome.recipe, self.paces[climb].unwrap_or(1e-9));
            // After the trial there must be time to fit it, or the present best, to all the rows.
            let refit = recipe.work(&self.bench.columns, self.all_rows, 0) / self.bench.work(&recipe, full);
            let seconds =
                (0.85 * left / (1.0 + refit)).min(left - self.reserve).min(REFINED_SHARE * self.settings.seconds());
            own.is_refined = true;
            if self.refined < MOST_REFINED
                && own.outcome.loss <= best + 2.0 * GAP * best.abs()
                && let Some(proposal) = refine(recipe, full, self.bench, seconds / pace, self.refined as u64)
            {
                self.refined += 1;
                return Some((climb, proposal));
            }
        }
        None
    }

    pub fn record(&mut self, climb: Option<usize>, proposal: Proposal, outcome: Result<Outcome>, seconds: f64) {
        let (bench, rows, pace) = (self.bench, proposal.rows, seconds / proposal.work);
        let recipe = outcome.as_ref().map_or(proposal.recipe, |outcome| outcome.recipe);
        let score = match &outcome {
            Ok(outcome) => bench.metric.score(&bench.tested, &outcome.tested).map_err(|error| error.to_string()),
            Err(crate::Error::Cancelled) => Err("the time ran out".to_owned()),
            Err(error) => Err(error.to_string()),
        };
        self.trials.push(Trial { name: recipe.to_string(), rows, score, elapsed: self.start.elapsed(), recipe });
        let (is_refined, family) = (proposal.step.is_none(), climb.map(|climb| self.climbs[climb].family));
        if let Some(climb) = climb {
            self.climbs[climb].record(proposal, outcome.as_ref().ok());
            self.paces[climb] = outcome
                .as_ref()
                .map_or(self.paces[climb], |_| Some(self.paces[climb].map_or(pace, |old| old.midpoint(pace))));
        }
        let Ok(outcome) = outcome else { return };
        let seconds = pace * recipe.work(&bench.columns, self.all_rows, 0);
        let place = self.finalists.partition_point(|other| other.outcome.loss <= outcome.loss);
        if self.finalists[..place].iter().filter(|other| other.family == family).count() >= KEPT_PER_FAMILY {
            return;
        }
        self.finalists
            .insert(place, Finalist { trial: self.trials.len() - 1, family, outcome, rows, is_refined, seconds });
        let mut kin = 0;
        self.finalists.retain(|other| {
            kin += usize::from(other.family == family);
            other.family != family || kin <= 2 * KEPT_PER_FAMILY
        });
        let budget = self.settings.seconds();
        if budget.is_finite() && self.start.elapsed().as_secs_f64() > 0.7 * CLIMB_SHARE * budget {
            let seconds = |votes: &blend::Votes| blend::seconds(&self.finalists, votes, self.threads);
            let most = (0.3 * budget).max(self.finalists[0].seconds);
            self.reserve = 1.1 * seconds(&blend::choose(bench, &self.finalists, |votes| seconds(votes) <= most));
        }
    }
}
