//! Ridge regression.

use super::PenalizedModel;
use super::penalized::check_alphas;
use crate::data::Dataset;
use crate::error::{Result, enough_rows, non_negative};
use crate::least_squares::{Expansion, Fit, RidgePath};
use crate::numeric::moments::total_weight;
use crate::regressor::Regressor;

/// Minimises `Σ weight × residual² + alpha × Σ coefficient²`, as scikit-learn's `Ridge` does.
///
/// The intercept is not penalised. The penalty depends on the columns' units, so put a
/// [`StandardScaler`](crate::transform::StandardScaler) first unless they are alike.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Ridge {
    pub(crate) alpha: f64,
    pub(crate) intercept: bool,
}

impl Ridge {
    /// Ridge regression with this penalty, of 0 or more.
    pub fn new(alpha: f64) -> Self {
        Self { alpha, intercept: true }
    }

    /// Whether to fit an intercept, as by default.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }
}

impl Regressor for Ridge {
    type Model = PenalizedModel;

    fn fit(&self, data: &Dataset) -> Result<PenalizedModel> {
        let alpha = non_negative("alpha", self.alpha)?;
        let fit = Fit::penalized(Expansion::of_columns(data.features(), self.intercept)?, data, alpha)?;
        Ok(PenalizedModel::new(fit.equation, alpha, data))
    }
}

/// [`Ridge`] at the penalty with the lowest exact leave-one-out error.
///
/// ```
/// use residua::prelude::*;
///
/// let noise = residua::datasets::linear(50, 0.0, &[0.0; 10], 1.0, 1)?;
/// assert_eq!(RidgeCv::new([0.01, 1000.0]).fit(&noise)?.alpha(), 1000.0);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RidgeCv {
    alphas: Vec<f64>,
    intercept: bool,
}

impl RidgeCv {
    /// Chooses among these penalties, each above 0.
    pub fn new(alphas: impl Into<Vec<f64>>) -> Self {
        Self { alphas: alphas.into(), intercept: true }
    }

    /// Whether to fit an intercept, as by default.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }
}

impl Regressor for RidgeCv {
    type Model = PenalizedModel;

    fn fit(&self, data: &Dataset) -> Result<PenalizedModel> {
        check_alphas(&self.alphas)?;
        enough_rows("leave-one-out", data.n_counted_rows(), 2)?;
        let expansion = Expansion::of_columns(data.features(), self.intercept)?;
        let smallest = self.alphas.iter().copied().fold(f64::INFINITY, f64::min);
        let failed = || expansion.blame(data.features(), "the fit");
        let path = RidgePath::new(expansion.problem(data)?, smallest).ok_or_else(failed)?;
        let norms = path.leave_one_out(&self.alphas).ok_or_else(failed)?;
        let root_weight = total_weight(data.weights(), data.n_rows()).sqrt();
        let errors: Vec<f64> = norms.iter().map(|norm| norm / root_weight).collect();
        let fit = |alpha: f64| Ok(PenalizedModel::new(path.equation(&expansion, alpha)?, alpha, data));
        PenalizedModel::best(&self.alphas, &errors, |best| fit(self.alphas[best]))
    }
}
