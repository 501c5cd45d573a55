//! Finding the best model within a budget.

mod bench;
mod blend;
mod climb;
mod model;
mod recipe;
mod schedule;
mod space;

pub use model::{AutoMlModel, Trial};

use super::cross_validation::{Estimate, predict};
use super::folds::Folds;
use crate::data::Dataset;
use crate::error::{Error, Result, at_least};
use crate::metrics::Metric;
use crate::models::{Progress, Watcher};
use crate::regressor::Regressor;
use bench::Bench;
use schedule::Schedule;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

const DEFAULT_SECONDS: f64 = 10.0;

/// Searches linear, neighbour, forest and boosted models and transforms of the target, and fits the
/// best or an average of the best. It takes raw tables, with text and missing cells.
///
/// It ends early if more trials have stopped helping. A seed repeats exactly under a trial budget, but
/// not under a time budget, where the trials depend on the machine's speed.
///
/// ```
/// use residua::prelude::*;
///
/// let (train, test) = residua::datasets::friedman(600, 5, 1.0, 1)?.split(0.25, 1)?;
/// let best = AutoMl::new().trial_budget(25).fit(&train)?;
/// println!("{best}");
/// assert!(best.score(&test)? > 0.85);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AutoMl {
    time: Option<Duration>,
    trials: Option<usize>,
    metric: Metric,
    folds: Option<Folds>,
    seed: u64,
    #[cfg_attr(feature = "serde", serde(skip))]
    watcher: Watcher,
}

impl AutoMl {
    /// Ten seconds for the lowest RMSE.
    pub fn new() -> Self {
        Self::default()
    }

    /// The time for the whole fit, the final model included. If that cannot be fitted to all the rows
    /// in time, it is fitted to a sample.
    pub fn time_budget(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// The most trials. There is then no limit on the time, unless one is given too.
    pub fn trial_budget(self, trials: usize) -> Self {
        Self { trials: Some(trials), ..self }
    }

    /// What to optimise.
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// How rows are held out, for grouped or time-ordered data. The last fold is kept for the estimate.
    pub fn folds(self, folds: Folds) -> Self {
        Self { folds: Some(folds), ..self }
    }

    /// The seed of every random choice; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Calls `callback` after each trial, with the trials done under a trial budget and otherwise the
    /// milliseconds. If it breaks, the fit ends with [`Error::Cancelled`].
    pub fn progress(self, callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { watcher: Watcher::new(callback), ..self }
    }

    /// Scores any regressor on the rows and folds on which these settings score their trials.
    ///
    /// # Errors
    /// If there are under ten rows, the fit fails, or the metric is undefined.
    pub fn validate(&self, regressor: &impl Regressor, data: &Dataset) -> Result<Estimate> {
        let bench = self.bench(data)?;
        let sets = bench.predictions(regressor, usize::MAX, |model, other| Ok(vec![predict(&model, other)?]))?;
        Ok(bench.pooled(&sets[0].0)?.estimate())
    }

    fn seconds(&self) -> f64 {
        self.time.map(|time| time.as_secs_f64()).unwrap_or(self.trials.map_or(DEFAULT_SECONDS, |_| f64::INFINITY))
    }

    fn bench(&self, data: &Dataset) -> Result<Bench> {
        self.folds.iter().try_for_each(|folds| folds.at_most(10, data.n_counted_rows()).plan(data).map(drop))?;
        let counted =
            data.weights().map(|weights| Vec::from_iter((0..weights.len()).filter(|&row| weights[row] > 0.0)));
        let folds = self.folds.as_ref().map(|folds| counted.map_or_else(|| folds.clone(), |rows| folds.within(&rows)));
        // A value that the metric cannot take is refused now, wherever it would have fallen.
        self.metric.score(data, data.target())?;
        Bench::new(&data.without_weightless(), folds.as_ref(), self.metric, self.seed)
    }

    /// Runs trials until the schedule has no more.
    fn work(&self, schedule: &Mutex<Schedule<'_>>, bench: &Bench, is_cancelled: &AtomicBool, watcher: &Watcher) {
        let lock = || schedule.lock().unwrap_or_else(PoisonError::into_inner);
        while !is_cancelled.load(Ordering::Relaxed) {
            let Some((climb, proposal)) = lock().next() else { return };
            let begun = Instant::now();
            let outcome = bench.run(proposal.recipe, proposal.rows, watcher.clone());
            let (seconds, mut schedule) = (begun.elapsed().as_secs_f64(), lock());
            schedule.record(Some(climb), proposal, outcome, seconds);
            let (done, total) = schedule.progress();
            if !is_cancelled.load(Ordering::Relaxed) && self.watcher.report(done, total).is_err() {
                is_cancelled.store(true, Ordering::Relaxed);
            }
        }
    }
}

/// Stops a fit when `seconds` have passed since `start`, or when the flag is raised.
fn deadline(start: Instant, seconds: f64, is_cancelled: Arc<AtomicBool>) -> Watcher {
    Watcher::new(move |_| match is_cancelled.load(Ordering::Relaxed) || start.elapsed().as_secs_f64() > seconds {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    })
}

/// Runs `work` once in each of `pools` new pools. While rayon's own threads wait they take on other
/// tasks, such as another fold's whole search, and the clock would run on meanwhile.
fn apart<T: Send>(pools: usize, threads: usize, work: impl Fn() -> T + Sync) -> Result<Vec<T>> {
    let run = || Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(Error::other)?.install(&work));
    std::thread::scope(|scope| {
        let handles = Vec::from_iter((0..pools).map(|_| scope.spawn(run)));
        handles
            .into_iter()
            .map(|handle| handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

impl Regressor for AutoMl {
    type Model = AutoMlModel;

    fn fit(&self, data: &Dataset) -> Result<AutoMlModel> {
        let (start, threads, budget) = (Instant::now(), rayon::current_num_threads(), self.seconds());
        at_least("trial_budget", self.trials.unwrap_or(1), 1)?;
        if budget == 0.0 {
            return Err(Error::parameter("time_budget", 0.0, "above 0"));
        }
        let (bench, is_cancelled) = (self.bench(data)?, Arc::new(AtomicBool::new(false)));
        let data = data.without_weightless();
        // Trials side by side use threads best, but only one at a time gives the same order in every run.
        let workers = if budget.is_finite() { threads.min(8) } else { 1 };
        let schedule = Mutex::new(Schedule::new(self, &bench, start, data.n_rows(), workers)?);
        let watcher = deadline(start, 0.92 * budget, is_cancelled.clone());
        apart(workers, threads / workers, || self.work(&schedule, &bench, &is_cancelled, &watcher))?;
        if is_cancelled.load(Ordering::Relaxed) {
            return Err(Error::Cancelled);
        }
        let schedule = schedule.into_inner().unwrap_or_else(PoisonError::into_inner);
        let limit = model::Limit {
            seconds: budget - start.elapsed().as_secs_f64(),
            workers,
            watcher: deadline(start, 1.05 * budget, is_cancelled),
        };
        apart(1, threads, || AutoMlModel::new(&data, &bench, &schedule, &limit))?.swap_remove(0)
    }
}
