//! A fitted tree or forest.

use super::grow::{Grown, Training, Workspace};
use super::settings::Settings;
use crate::data::{Dataset, Schema, Table, TrainingRows};
use crate::diagnostics::{Evidence, ResidualSource};
use crate::error::{Error, Result, at_least, indexable_rows, representable, share};
use crate::metrics::Scorer;
use crate::models::trees::ensemble::{Ensemble, check_tree_count};
use crate::models::trees::inputs::features;
use crate::numeric::random::generator;
use crate::regressor::Model;
use rand::Rng;
use rayon::prelude::*;
use std::sync::Mutex;

/// What [`DecisionTree`](super::DecisionTree), [`RandomForest`](super::RandomForest) and
/// [`ExtraTrees`](super::ExtraTrees) fit. It keeps a hash of each training row, not the row.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ForestModel {
    ensemble: Ensemble,
    training: TrainingRows,
    /// For each tree, a bit for each training row that it saw; none without the bootstrap.
    in_bag: Option<Vec<Vec<u64>>>,
}

impl ForestModel {
    pub(super) fn new(settings: &Settings, data: &Dataset) -> Result<Self> {
        check_tree_count(settings.trees)?;
        share("max_samples", settings.max_samples)?;
        at_least("max_depth", settings.max_depth, 1)?;
        at_least("min_samples_split", settings.min_samples_split, 2)?;
        at_least("min_samples_leaf", settings.min_samples_leaf, 1)?;
        let (data, tried) = (data.without_weightless(), settings.max_features.of(data.features().n_columns())?);
        indexable_rows(data.n_rows())?;
        let schema = data.features().schema().clone();
        let training = Training::new(settings, &data, features(&schema, data.features())?, tried);

        let mut seeds = generator(settings.seed);
        let seeds: Vec<u64> = (0..settings.trees).map(|_| seeds.next_u64()).collect();
        let done = Mutex::new(0);
        let grow = |space: &mut Workspace, &seed: &u64| {
            let grown = training.grow(generator(seed), space);
            // Holding the lock keeps the reports in order.
            let mut done = done.lock().map_err(|_| Error::Cancelled)?;
            *done += 1;
            settings.watcher.report(*done, settings.trees).map(|()| grown)
        };
        let grown: Vec<Grown> =
            seeds.par_iter().with_max_len(4).map_init(Workspace::default, grow).collect::<Result<_>>()?;

        let mut gains = vec![0.0; schema.names().len()];
        for tree in &grown {
            let total = tree.gains.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            gains.iter_mut().zip(&tree.gains).for_each(|(sum, gain)| *sum += gain / total);
        }
        let (trees, in_bag) = grown.into_iter().map(|grown| (grown.tree, grown.in_bag)).unzip();
        Ok(Self {
            ensemble: Ensemble { schema, trees, gains },
            training: TrainingRows::of(&data),
            in_bag: settings.bootstrap.then_some(in_bag),
        })
    }

    /// The columns that the model was fitted to.
    pub fn schema(&self) -> &Schema {
        &self.ensemble.schema
    }

    /// Each column's share of the squared error that the splits removed, largest first.
    ///
    /// It is measured on the training rows, and so flatters columns with many distinct values.
    pub fn importances(&self) -> Vec<(String, f64)> {
        self.ensemble.importances()
    }

    /// The depth of the deepest tree.
    pub fn depth(&self) -> usize {
        self.ensemble.trees.iter().map(|tree| tree.depth).max().unwrap_or(0)
    }

    /// Predicts each row by the trees that did not see it; `None` if all did.
    ///
    /// Training rows are recognised by their values, in any order and among any others.
    ///
    /// # Errors
    /// As for `predict`, and if the trees were grown without the bootstrap.
    pub fn out_of_bag(&self, data: &Dataset) -> Result<Vec<Option<f64>>> {
        let why = "every tree saw every row; use a forest with `bootstrap(true)`";
        let in_bag = self.in_bag.as_ref().ok_or_else(|| Error::undefined("an out-of-bag prediction", why))?;
        let own = self.training.recognize(&data.narrowed_to(self.schema())?);
        let totals = self.ensemble.fold(data.features(), (0.0, 0.0), |(sum, count), tree, row, value| {
            let word = |own: u32| in_bag.get(tree).and_then(|words| words.get(own as usize / 64));
            let unseen =
                f64::from(own[row].is_none_or(|own| word(own).is_some_and(|word| word >> (own % 64) & 1 == 0)));
            (*sum, *count) = (*sum + unseen * value, *count + unseen);
        })?;
        Ok(totals.into_iter().map(|(sum, count)| (count > 0.0).then(|| sum / count)).collect())
    }

    /// The R² of the [`out_of_bag`](Self::out_of_bag) predictions, over the rows that have one.
    ///
    /// # Errors
    /// As for `out_of_bag`, and if no row has one or the target is constant.
    pub fn out_of_bag_score(&self, data: &Dataset) -> Result<f64> {
        let (data, predicted) = self.with_out_of_bag(data)?;
        Scorer::with(data.target(), &predicted, data.weights())?.r2()
    }

    /// Rows with no out-of-bag prediction get weight 0, so they keep their places but do not count.
    fn with_out_of_bag(&self, data: &Dataset) -> Result<(Dataset, Vec<f64>)> {
        let predicted = self.out_of_bag(data)?;
        let filled =
            predicted.iter().zip(data.target()).map(|(predicted, &actual)| predicted.unwrap_or(actual)).collect();
        if !predicted.contains(&None) {
            return Ok((data.clone(), filled));
        }
        let weight =
            |row: usize| f64::from(predicted[row].is_some()) * data.weights().map_or(1.0, |weights| weights[row]);
        let weighted = data.with_weights((0..predicted.len()).map(weight).collect::<Vec<_>>());
        Ok((
            weighted.map_err(|_| {
                Error::undefined("the out-of-bag error", "every tree saw all of these rows; grow more trees")
            })?,
            filled,
        ))
    }
}

impl Model for ForestModel {
    fn predict(&self, features: &Table) -> Result<Vec<f64>> {
        self.ensemble
            .sums(features)?
            .into_iter()
            .map(|sum| representable("a prediction", sum / self.ensemble.trees.len() as f64))
            .collect()
    }

    fn predict_row(&self, row: &[f64]) -> Result<f64> {
        representable("a prediction", self.ensemble.sum_row(row)? / self.ensemble.trees.len() as f64)
    }

    fn evidence(&self, data: &Dataset) -> Result<Evidence> {
        let data = data.narrowed_to(self.schema())?;
        let (predicted, own) = (self.predict(data.features())?, self.training.recognize(&data));
        match (own.iter().any(Option::is_some), &self.in_bag) {
            (false, _) => Evidence::new(&data, predicted, ResidualSource::Supplied),
            (true, None) => Ok(Evidence::new(&data, predicted, ResidualSource::Training)?.understated()),
            (true, Some(_)) => {
                let (counted, honest) = self.with_out_of_bag(&data)?;
                Ok(Evidence::new(&counted, honest, ResidualSource::OutOfBag)?.with_training_predictions(predicted))
            }
        }
    }
}
