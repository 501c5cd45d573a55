//! The rows on which trials are fitted and scored.

use super::recipe::{Columns, Learner, Recipe};
use crate::data::{Dataset, Table};
use crate::error::{Result, enough_rows};
use crate::metrics::Metric;
use crate::models::trees::BoostedModel;
use crate::models::{PipelineModel, TransformedTargetModel, Watcher};
use crate::numeric::random::sample;
use crate::regressor::{AnyModel, Model, Regressor};
use crate::selection::cross_validation::{Estimate, Pooled, predict};
use crate::selection::folds::{Fold, Folds};
use rayon::prelude::*;

const FEWEST_ROWS: usize = 10;
/// Folds are added until this many rows are tested, and a fold tests no more than `MOST_TESTED`.
const ENOUGH_TESTED: usize = 2_500;
const MOST_TESTED: usize = 20_000;
/// The shares of its trees at which a boosted model is scored.
const STAGES: [f64; 10] = [0.02, 0.05, 0.1, 0.17, 0.26, 0.37, 0.5, 0.65, 0.82, 1.0];

pub(super) struct Bench {
    data: Dataset,
    pub columns: Columns,
    pub metric: Metric,
    /// Each fold's training positions, and its test rows followed by the reserved ones.
    folds: Vec<(Vec<usize>, Dataset)>,
    /// The folds' test rows together, and how many each has.
    pub tested: Dataset,
    sizes: Vec<usize>,
    /// Rows that decide nothing, and so give a fair score at the end.
    reserved: Dataset,
    is_shuffled: bool,
}

/// What a recipe predicted.
pub(super) struct Outcome {
    /// For boosting, it has the number of trees that did best.
    pub recipe: Recipe,
    pub loss: f64,
    pub tested: Vec<f64>,
    /// The mean of the folds' models.
    pub reserved: Vec<f64>,
}

impl Bench {
    /// `data` has no row of weight 0.
    pub fn new(data: &Dataset, folds: Option<&Folds>, metric: Metric, seed: u64) -> Result<Self> {
        let rows = data.n_rows();
        enough_rows("AutoML", rows, FEWEST_ROWS)?;
        let (outer, inner) = match folds {
            Some(folds) => (folds.at_most(10, rows), folds.at_most(10, rows)),
            None => (Folds::k_fold((rows / 200).clamp(5, 10)).seed(seed), Folds::k_fold(5).seed(seed)),
        };
        let Fold { train: searched, test: reserved } = outer.plan(data)?.testing(1).fold(0);
        let plan = inner.within(&searched).plan(&data.select::<&str>([])?.gather(&searched))?.testing(ENOUGH_TESTED);
        let (reserved, mut tested, mut sizes) = (sample(&reserved, MOST_TESTED, seed), Vec::new(), Vec::new());
        let fold = |index: usize| {
            let (Fold { train, test }, positions) =
                (plan.fold(index), |own: &[usize]| crate::numeric::gather(&searched, own));
            let test = sample(&positions(&test), MOST_TESTED, seed);
            tested.extend_from_slice(&test);
            sizes.push(test.len());
            (positions(&train), data.gather(&[&test[..], &reserved].concat()))
        };
        let folds = (0..plan.len()).map(fold).collect();
        let (tested, reserved) = (data.gather(&tested), data.gather(&reserved));
        Ok(Self {
            data: data.clone(),
            columns: Columns::of(data)?,
            metric,
            folds,
            tested,
            sizes,
            reserved,
            is_shuffled: plan.is_shuffled,
        })
    }

    /// The training rows of the smallest fold, and of the largest.
    pub fn train_rows(&self) -> (usize, usize) {
        self.folds
            .iter()
            .fold((usize::MAX, 0), |(fewest, most), fold| (fewest.min(fold.0.len()), most.max(fold.0.len())))
    }

    /// The [work](Recipe::work) of a trial that fits at most `rows` rows.
    pub fn work(&self, recipe: &Recipe, rows: usize) -> f64 {
        self.folds.iter().map(|(train, other)| recipe.work(&self.columns, rows.min(train.len()), other.n_rows())).sum()
    }

    /// The error that the search lowers. Squares are rooted, so that gaps mean the same in every metric.
    pub fn loss(&self, predicted: &[f64]) -> Result<f64> {
        let metric = if matches!(self.metric, Metric::Mse | Metric::R2) { Metric::Rmse } else { self.metric };
        metric.score(&self.tested, predicted)
    }

    pub fn pooled(&self, mut predicted: &[f64]) -> Result<Pooled> {
        let mut start = 0;
        let fold = |&size: &usize| {
            start += size;
            ((start - size..start).collect(), predicted.split_off(..size).unwrap_or_default().to_vec())
        };
        let folds = Vec::from_iter(self.sizes.iter().map(fold));
        Pooled::new(&self.tested, self.metric, std::iter::once(&folds[..]), self.train_rows().1, self.is_shuffled)
    }

    /// The score of predictions for the reserved rows.
    pub fn estimate(&self, predicted: Vec<f64>) -> Result<Estimate> {
        let fold = [((0..predicted.len()).collect(), predicted)];
        Ok(Pooled::new(&self.reserved, self.metric, std::iter::once(&fold[..]), 1, self.is_shuffled)?.estimate())
    }

    /// For each set of predictions that `read` makes from a fold's model, those of the tested and the reserved rows.
    pub fn predictions(
        &self,
        regressor: &impl Regressor,
        rows: usize,
        read: impl Fn(AnyModel, &Dataset) -> Result<Vec<Vec<f64>>> + Sync,
    ) -> Result<Vec<(Vec<f64>, Vec<f64>)>> {
        let one = |(train, other): &(Vec<usize>, Dataset)| {
            read(AnyModel::new(regressor.fit(&self.data.gather(&sample(train, rows, 0)))?), other)
        };
        let by_fold: Vec<Result<_>> = self.folds.par_iter().map(one).collect();
        let by_fold = by_fold.into_iter().collect::<Result<Vec<_>>>()?;
        let set = |set: usize| {
            let (mut tested, mut reserved) = (Vec::new(), vec![0.0; self.reserved.n_rows()]);
            for (fold, &size) in by_fold.iter().zip(&self.sizes) {
                tested.extend_from_slice(&fold[set][..size]);
                crate::numeric::simd::add_multiple(&mut reserved, 1.0 / by_fold.len() as f64, &fold[set][size..]);
            }
            (tested, reserved)
        };
        Ok((0..by_fold[0].len()).map(set).collect())
    }

    pub fn run(&self, recipe: Recipe, rows: usize, watcher: Watcher) -> Result<Outcome> {
        let most = if let Learner::Boosting(own) = recipe.learner { own.trees } else { 0 };
        let stages = STAGES.map(|share| (share * most as f64).ceil() as usize);
        let sets = self.predictions(&recipe.regressor(&self.columns, watcher), rows, |model, other| {
            let Some(boosted) = model.find::<BoostedModel>() else { return Ok(vec![predict(&model, other)?]) };
            let features = innermost_features(&model, other.features())?;
            let target = model.downcast_ref::<TransformedTargetModel>();
            let in_units =
                |own: Vec<f64>| target.map_or(Ok(own.clone()), |target| target.in_user_units(&features, own));
            boosted.staged(&features, stages)?.into_iter().map(in_units).collect()
        })?;
        let outcome = |((tested, reserved), trees): ((Vec<f64>, Vec<f64>), usize)| {
            let mut recipe = recipe;
            if let Learner::Boosting(own) = &mut recipe.learner {
                own.trees = trees;
            }
            Ok(Outcome { recipe, loss: self.loss(&tested)?, tested, reserved })
        };
        let mut outcomes = sets.into_iter().zip(stages).map(outcome).collect::<Result<Vec<_>>>()?;
        outcomes.sort_by(|a, b| a.loss.total_cmp(&b.loss));
        Ok(outcomes.swap_remove(0))
    }
}

/// The table that the model inside any wrappers sees.
fn innermost_features(model: &AnyModel, features: &Table) -> Result<Table> {
    match (model.downcast_ref::<PipelineModel>(), model.downcast_ref::<TransformedTargetModel>()) {
        (Some(pipeline), _) => innermost_features(pipeline.inner(), &pipeline.transform(features)?),
        (_, Some(target)) => innermost_features(target.inner(), features),
        _ => Ok(features.clone()),
    }
}
