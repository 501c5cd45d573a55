//! Grid and random search.

use super::cross_validation::{Estimate, run};
use super::folds::Folds;
use super::leaderboard::Leaderboard;
use crate::data::Dataset;
use crate::error::{Error, Result, at_least};
use crate::metrics::Metric;
use crate::numeric::random::{below, generator};
use crate::regressor::{AnyModel, Regressor, forward_model};
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

const MOST_CANDIDATES: usize = 100_000;

/// One value of one setting, under its name.
#[derive(Clone)]
struct Choice<R>(String, Arc<dyn Fn(R) -> R + Send + Sync>);

impl<R> fmt::Debug for Choice<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Cross-validates combinations of settings, and fits the best to all the rows.
///
/// ```
/// use residua::{prelude::*, selection::Search};
///
/// let data = residua::datasets::friedman(300, 5, 1.0, 1)?;
/// let search = Search::new(DecisionTree::new())
///     .vary("max_depth", [1, 8], DecisionTree::max_depth)
///     .vary("min_samples_leaf", [5, 100], DecisionTree::min_samples_leaf);
/// assert_eq!(search.fit(&data)?.leaderboard().standings[0].name, "max_depth = 8, min_samples_leaf = 5");
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Search<R> {
    start: R,
    settings: Vec<Vec<Choice<R>>>,
    random: Option<(usize, u64)>,
    folds: Folds,
    metric: Metric,
    nested: bool,
}

/// `count` values from `first` to `last`, both positive, with equal ratios between them.
pub fn log_spaced(first: f64, last: f64, count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |step| {
        if step + 1 == count && step > 0 {
            last
        } else {
            first * (last / first).powf(step as f64 / (count - 1).max(1) as f64)
        }
    })
}

impl<R: Regressor + Clone> Search<R> {
    /// A search that starts from these settings, by RMSE over five folds.
    pub fn new(start: R) -> Self {
        Self { start, settings: Vec::new(), random: None, folds: Folds::default(), metric: Metric::Rmse, nested: true }
    }

    /// Tries each of `values`, which `set` applies, with every combination of the other settings.
    pub fn vary<V: Clone + fmt::Debug + Send + Sync + 'static>(
        mut self,
        name: &str,
        values: impl IntoIterator<Item = V>,
        set: impl Fn(R, V) -> R + Clone + Send + Sync + 'static,
    ) -> Self {
        let choice = |value: V| {
            let set = set.clone();
            Choice(format!("{name} = {value:?}"), Arc::new(move |settings| set(settings, value.clone())))
        };
        self.settings.push(values.into_iter().take(MOST_CANDIDATES + 1).map(choice).collect());
        self
    }

    /// Tries only `count` distinct combinations, drawn at random.
    pub fn random(self, count: usize, seed: u64) -> Self {
        Self { random: Some((count, seed)), ..self }
    }

    /// The folds to compare on.
    pub fn folds(self, folds: Folds) -> Self {
        Self { folds, ..self }
    }

    /// The metric to compare by.
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// Whether to repeat the search inside up to five folds for a fair [`estimate`](SearchModel::estimate),
    /// as by default. That takes about five times as long.
    pub fn nested(self, nested: bool) -> Self {
        Self { nested, ..self }
    }

    fn candidates(&self) -> Result<Vec<(String, R)>> {
        let all = self.settings.iter().fold(1usize, |count, values| count.saturating_mul(values.len()));
        let got = self.random.map_or(all, |(count, _)| count.min(all));
        at_least("the number of combinations", got, 1)?;
        if got > MOST_CANDIDATES || self.settings.iter().any(|values| values.len() > MOST_CANDIDATES) {
            let (what, advice) = ("the number of combinations".to_owned(), "use fewer values, or `random`");
            return Err(Error::TooLarge { what, got: all, limit: MOST_CANDIDATES, advice });
        }
        let (mut chosen, mut random) =
            (BTreeSet::<Vec<usize>>::new(), generator(self.random.map_or(0, |(_, seed)| seed)));
        while chosen.len() < got {
            let mut rest = chosen.len();
            let next = |values: &Vec<Choice<R>>| match got == all {
                true => {
                    let pick = rest % values.len();
                    rest /= values.len();
                    pick
                }
                false => below(&mut random, values.len()),
            };
            chosen.insert(self.settings.iter().map(next).collect());
        }
        let candidate = |picks: Vec<usize>| {
            let choices = || picks.iter().zip(&self.settings).map(|(&pick, values)| &values[pick]);
            let name = choices().map(|choice| choice.0.as_str()).collect::<Vec<_>>().join(", ");
            (name, choices().fold(self.start.clone(), |settings, choice| choice.1(settings)))
        };
        Ok(chosen.into_iter().map(candidate).collect())
    }

    /// The settings that won.
    ///
    /// # Errors
    /// If `model` came from another search.
    pub fn winner(&self, model: &SearchModel) -> Result<R> {
        let best = model.leaderboard.standings.first();
        let own = self.candidates()?.into_iter().find(|(name, _)| best.is_some_and(|best| best.name == *name));
        own.map(|own| own.1).ok_or_else(|| Error::undefined("the winner", "the model came from another search"))
    }
}

impl<R: Regressor + Clone> Regressor for Search<R> {
    type Model = SearchModel;

    fn fit(&self, data: &Dataset) -> Result<SearchModel> {
        let (candidates, metric) = (self.candidates()?, self.metric);
        let choose = |data: &Dataset, folds: &Folds| {
            let leaderboard = Leaderboard::of(&candidates, data, &folds.plan(data)?, metric)?;
            Ok((candidates[leaderboard.standings[0].position].1.fit(data)?, leaderboard))
        };
        let (model, leaderboard) = choose(data, &self.folds)?;
        let nested = || {
            let outer = self.folds.at_most(5, data.n_counted_rows()).plan(data)?;
            run(data, &outer, metric, false, |rows, train| Ok(choose(train, &self.folds.within(rows))?.0))
        };
        let estimate = self.nested.then(nested).transpose()?.map(|nested| nested.score);
        Ok(SearchModel { inner: AnyModel::new(model), leaderboard, estimate })
    }
}

/// What [`Search`] fits: the best candidate, with the evidence for it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SearchModel {
    inner: AnyModel,
    leaderboard: Leaderboard,
    estimate: Option<Estimate>,
}

impl SearchModel {
    /// The model of the winning settings.
    pub fn inner(&self) -> &AnyModel {
        &self.inner
    }

    /// The scores by which the winner was chosen. They rank the candidates, but flatter the winner.
    pub fn leaderboard(&self) -> &Leaderboard {
        &self.leaderboard
    }

    /// The score to expect on new rows, from rows that had no part in a choice, if the search was nested.
    pub fn estimate(&self) -> Option<Estimate> {
        self.estimate
    }
}

forward_model!(SearchModel);

impl fmt::Display for SearchModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.leaderboard.write_as_choice(f, self.estimate)
    }
}
