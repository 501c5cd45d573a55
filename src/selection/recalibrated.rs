//! A straight-line correction of another model's predictions.

use super::cross_validation::held_out;
use super::folds::Folds;
use crate::data::{Dataset, Schema, Table};
use crate::diagnostics::Evidence;
use crate::error::Result;
use crate::metrics::Metric;
use crate::models::Pipeline;
use crate::models::linear::LinearRegression;
use crate::regressor::{AnyModel, AnyRegressor, Model, Regressor};
use crate::transform::{DropColumns, Imputer};

/// Fits a regressor, and then least squares on its out-of-fold predictions and the numeric features.
///
/// That mends predictions that are shifted or too timid, and the trends that forests and neighbours flatten.
#[derive(Clone, Debug)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Recalibrated(AnyRegressor);

impl Recalibrated {
    /// Corrects this regressor, at the cost of five more fits.
    pub fn new(regressor: impl Regressor + 'static) -> Self {
        Self(regressor.boxed())
    }
}

/// The features beside the predictions, under names that cannot clash.
fn beside(features: &Table, predicted: Vec<f64>) -> Result<Table> {
    let named = features.with_names(features.names().iter().map(|name| format!("`{name}`")))?;
    named.with_column("prediction", predicted)
}

impl Regressor for Recalibrated {
    type Model = RecalibratedModel;

    fn fit(&self, data: &Dataset) -> Result<RecalibratedModel> {
        let (inner, counted) = (self.0.fit(data)?, data.without_weightless());
        let plan = Folds::leave_one_out().at_most(5, counted.n_rows()).plan(&counted)?;
        let honest = held_out(&self.0, &counted, &plan, Metric::Mae)?.predictions.into_iter().flatten().collect();
        let inputs = counted.with_features(beside(counted.features(), honest)?)?;
        // Each further term needs rows enough to pay for it.
        let is_short = inputs.n_rows() < 20 * inputs.features().n_columns();
        let unused = inputs.features().iter().filter(|&(name, column)| {
            name != "prediction"
                && (is_short || column.as_numeric().is_none() || 2 * column.missing().len() > column.len())
        });
        let line = Pipeline::new(LinearRegression::new()).step(DropColumns::new(unused.map(|(name, _)| name)));
        let correction = AnyModel::new(line.step(Imputer::median()).fit(&inputs)?);
        Ok(RecalibratedModel { schema: data.features().schema().clone(), inner, correction })
    }
}

/// What [`Recalibrated`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RecalibratedModel {
    schema: Schema,
    inner: AnyModel,
    correction: AnyModel,
}

impl RecalibratedModel {
    /// The model before its correction.
    pub fn inner(&self) -> &AnyModel {
        &self.inner
    }

    fn corrected(&self, features: &Table, predicted: Vec<f64>) -> Result<Vec<f64>> {
        self.correction.predict(&beside(&self.schema.narrow(features)?, predicted)?)
    }
}

impl Model for RecalibratedModel {
    fn predict(&self, features: &Table) -> Result<Vec<f64>> {
        self.corrected(features, self.inner.predict(features)?)
    }

    fn evidence(&self, data: &Dataset) -> Result<Evidence> {
        let own = self.inner.evidence(data)?;
        Evidence::new(data, self.corrected(data.features(), own.predicted().to_vec())?, own.source())?.made_of(&[own])
    }

    fn wrapped(&self) -> Option<&AnyModel> {
        Some(&self.inner)
    }
}
