//! A fitted least-squares model.

use super::basis::Basis;
use super::equation::coefficient_accessors;
use crate::data::{Dataset, Schema, Table};
use crate::diagnostics::{Evidence, ResidualSource};
use crate::error::Result;
use crate::least_squares::Fit;
use crate::numeric::{elementary::ln, reduce::sum};
use crate::regressor::Model;
use crate::residuals::{Influence, LinearResiduals};
use std::sync::Arc;

/// What [`LinearRegression`](super::LinearRegression), [`PolynomialRegression`](super::PolynomialRegression)
/// and [`BasisRegression`](super::BasisRegression) fit.
///
/// It keeps none of the training rows, so the methods that need residuals ask for them again.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LinearModel {
    pub(super) fit: Arc<Fit>,
    #[cfg_attr(feature = "serde", serde(skip_deserializing, skip_serializing_if = "Option::is_none"))]
    basis: Option<Basis>,
    /// The sum of the logarithms of the positive weights, for the likelihood.
    pub(super) log_weights: f64,
}

/// The sum of the logarithms of the positive weights.
pub(crate) fn log_weights(data: &Dataset) -> f64 {
    data.weights().map_or(0.0, |weights| {
        sum(
            weights,
            #[inline(always)]
            |w| if w > 0.0 { ln(w) } else { 0.0 },
        )
    })
}

impl LinearModel {
    pub(super) fn new(fit: Fit, basis: Option<Basis>, data: &Dataset) -> Self {
        Self { basis, ..Self::of_sums(fit, log_weights(data)) }
    }

    pub(crate) fn of_sums(fit: Fit, log_weights: f64) -> Self {
        Self { fit: Arc::new(fit), basis: None, log_weights }
    }

    coefficient_accessors!(fit.equation);

    /// The columns that the model was fitted to.
    pub fn schema(&self) -> &Schema {
        self.basis.as_ref().map_or(&self.fit.equation.expansion.schema, |basis| &basis.schema)
    }

    /// Each training row's leverage and pull on the fit.
    ///
    /// # Errors
    /// If `training` is not the training data.
    pub fn influence(&self, training: &Dataset) -> Result<Influence> {
        Influence::from_fit(&LinearResiduals::new(self.fit.clone(), self.training_inputs("influence", training)?)?)
    }

    /// The table that the least-squares fit reads.
    pub(super) fn inputs(&self, features: &Table) -> Result<Table> {
        self.basis.as_ref().map_or_else(|| Ok(features.clone()), |basis| basis.evaluate(features))
    }

    /// `data` as the least-squares fit reads it, if it is the training data, which `what` needs.
    pub(super) fn training_inputs(&self, what: &'static str, data: &Dataset) -> Result<Dataset> {
        let data = data.with_features(self.inputs(data.features())?)?;
        self.fit.check_training(what, &data)?;
        Ok(data)
    }
}

impl Model for LinearModel {
    fn predict(&self, features: &Table) -> Result<Vec<f64>> {
        self.fit.equation.predict(&self.inputs(features)?)
    }

    fn evidence(&self, data: &Dataset) -> Result<Evidence> {
        let inputs = data.with_features(self.inputs(data.features())?)?;
        // Columns that the model never saw are left out, as they may hold identifiers or the answer.
        let data = data.narrowed_to(self.schema())?;
        if self.fit.was_fitted_to(&inputs) {
            return Evidence::of_linear_fit(&data, LinearResiduals::new(self.fit.clone(), inputs)?);
        }
        Evidence::new(&data, self.fit.equation.predict(inputs.features())?, ResidualSource::Supplied)
    }

    fn predict_row(&self, row: &[f64]) -> Result<f64> {
        let Some(basis) = &self.basis else { return self.fit.equation.predict_row(row) };
        basis.schema.check_finite_row(row)?;
        let predicted = self.fit.equation.predict_values(|function| basis.value(function, row));
        // Going through a table names the function that failed.
        predicted.or_else(|error| basis.evaluate(&Table::from_rows([row])?).and(Err(error)))
    }
}
