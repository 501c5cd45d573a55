//! A fitted boosted model.

use super::Loss;
use crate::data::{Dataset, Schema, Table};
use crate::diagnostics::{Evidence, ResidualSource};
use crate::error::{Result, representable};
use crate::models::trees::ensemble::Ensemble;
use crate::regressor::Model;

/// What [`GradientBoosting`](super::GradientBoosting) fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BoostedModel {
    ensemble: Ensemble,
    start: f64,
    loss: Loss,
    fingerprint: u64,
}

impl BoostedModel {
    pub(super) fn new(ensemble: Ensemble, start: f64, loss: Loss, data: &Dataset) -> Self {
        Self { ensemble, start, loss, fingerprint: data.fingerprint() }
    }

    /// The columns that the model was fitted to.
    pub fn schema(&self) -> &Schema {
        &self.ensemble.schema
    }

    /// The number of trees, which early stopping may have cut short.
    pub fn n_trees(&self) -> usize {
        self.ensemble.trees.len()
    }

    /// Each column's share of what the splits gained on the training rows, largest first.
    pub fn importances(&self) -> Vec<(String, f64)> {
        self.ensemble.importances()
    }

    /// The predictions of the first so many trees, for each of `stages`, which do not fall.
    pub(crate) fn staged<const N: usize>(&self, features: &Table, stages: [usize; N]) -> Result<Vec<Vec<f64>>> {
        let stage_of = Vec::from_iter((0..self.n_trees()).map(|tree| stages.partition_point(|&trees| trees <= tree)));
        let sums = self.ensemble.fold(features, (0.0, [f64::NAN; N]), |(sum, by_stage), tree, _, value| {
            *sum += value;
            by_stage[stage_of[tree]] = *sum;
        })?;
        // A stage that repeats the one before it was never written.
        let stage = |trees: usize| sums.iter().map(|own| self.prediction(own.1[stage_of[trees - 1]])).collect();
        stages.into_iter().map(stage).collect()
    }

    fn prediction(&self, sum: f64) -> Result<f64> {
        representable("a prediction", self.loss.prediction(self.start + sum))
    }
}

impl Model for BoostedModel {
    fn predict(&self, features: &Table) -> Result<Vec<f64>> {
        self.ensemble.sums(features)?.into_iter().map(|sum| self.prediction(sum)).collect()
    }

    fn predict_row(&self, row: &[f64]) -> Result<f64> {
        self.prediction(self.ensemble.sum_row(row)?)
    }

    fn evidence(&self, data: &Dataset) -> Result<Evidence> {
        let data = data.narrowed_to(self.schema())?;
        let predicted = self.predict(data.features())?;
        let evidence = match data.fingerprint() == self.fingerprint {
            true => Evidence::new(&data, predicted, ResidualSource::Training)?.understated(),
            false => Evidence::new(&data, predicted, ResidualSource::Supplied)?,
        };
        Ok(if self.loss.quantile().is_some() { evidence.not_aimed_at_the_mean() } else { evidence })
    }
}
