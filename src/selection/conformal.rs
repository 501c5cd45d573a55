//! Prediction intervals for any model.

use crate::data::{Dataset, Table};
use crate::diagnostics::ResidualSource;
use crate::error::{Error, Result, enough_rows, proper_fraction};
use crate::models::Interval;
use crate::numeric::order::{snapped, sorted};
use crate::regressor::{AnyModel, AnyRegressor, Model, Regressor, forward_model};

/// Fits a regressor to some rows, and sizes prediction intervals by its errors on the others: split
/// conformal prediction (Lei and others, 2018).
///
/// The intervals cover at least the stated share of new rows that are like the given ones, whatever
/// the model and the errors' shape. All have one width, so that holds on average and not for each row.
///
/// ```
/// use residua::{prelude::*, selection::Conformal};
///
/// let data = residua::datasets::linear(2000, 0.0, &[1.0], 1.0, 1)?;
/// let model = Conformal::new(LinearRegression::new()).fit(&data)?;
/// let interval = model.prediction_intervals(data.features(), 0.95)?[0];
/// assert!((interval.upper - interval.estimate - 1.96).abs() < 0.2);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Conformal {
    regressor: AnyRegressor,
    calibration_share: f64,
    seed: u64,
}

impl Conformal {
    /// Keeps a quarter of the rows to size the intervals.
    pub fn new(regressor: impl Regressor + 'static) -> Self {
        Self { regressor: regressor.boxed(), calibration_share: 0.25, seed: 0 }
    }

    /// The share of the rows that size the intervals, and are not fitted.
    pub fn calibration_share(self, calibration_share: f64) -> Self {
        Self { calibration_share, ..self }
    }

    /// The seed of that split; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

impl Regressor for Conformal {
    type Model = ConformalModel;

    fn fit(&self, data: &Dataset) -> Result<ConformalModel> {
        let share = proper_fraction("calibration_share", self.calibration_share)?;
        let (train, calibration) = data.without_weightless().split(share, self.seed)?;
        let inner = self.regressor.fit(&train)?;
        let predicted = super::cross_validation::predict(&inner, &calibration)?;
        Ok(ConformalModel::new(inner, &calibration, &predicted))
    }
}

/// A model with the sizes of its errors on rows that it has not seen.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ConformalModel {
    inner: AnyModel,
    /// In ascending order.
    errors: Vec<f64>,
}

impl ConformalModel {
    fn new(inner: AnyModel, data: &Dataset, predicted: &[f64]) -> Self {
        let errors = data.target().iter().zip(predicted).map(|(actual, predicted)| (actual - predicted).abs());
        Self { inner, errors: sorted(&errors.collect::<Vec<_>>()) }
    }

    /// Sizes the intervals of a fitted model on `data`, which it must not have seen. Each row of
    /// positive weight counts once.
    ///
    /// # Errors
    /// As for `predict`, and if the model knows `data` as its training data.
    pub fn calibrate(model: impl Model, data: &Dataset) -> Result<Self> {
        if model.evidence(data)?.source() == ResidualSource::Training {
            let why = "errors on the training rows are too small; give rows that the model has not seen";
            return Err(Error::undefined("a conformal interval", why));
        }
        let data = data.without_weightless();
        let evidence = model.evidence(&data)?;
        Ok(Self::new(AnyModel::new(model), &data, evidence.predicted()))
    }

    /// The model that predicts.
    pub fn inner(&self) -> &AnyModel {
        &self.inner
    }

    /// Where a new target at each row will lie, with chance `level` or a little more.
    ///
    /// # Errors
    /// As for `predict`, and if there were too few calibration rows for this level.
    pub fn prediction_intervals(&self, features: &Table, level: f64) -> Result<Vec<Interval>> {
        let rank = snapped(proper_fraction("level", level)? * (self.errors.len() + 1) as f64).ceil() as usize;
        let needed =
            if rank > self.errors.len() { ((level / (1.0 - level) - 1e-9).ceil() as usize).max(rank) } else { 1 };
        enough_rows("calibration at this level", self.errors.len(), needed)?;
        let margin = self.errors[rank.max(1) - 1];
        Ok(self.predict(features)?.into_iter().map(|estimate| Interval::around(estimate, margin)).collect())
    }
}

forward_model!(ConformalModel);
