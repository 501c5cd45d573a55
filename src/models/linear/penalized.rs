//! A fitted ridge, lasso or elastic net.

use super::equation::{Trained, trained_model};
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::least_squares::Equation;

const MOST_ALPHAS: usize = 10_000;

/// What [`Ridge`](super::Ridge), [`Lasso`](super::Lasso), [`ElasticNet`](super::ElasticNet) and
/// their cross-validated forms fit. Shrunken coefficients have no valid standard errors, so it offers none.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PenalizedModel {
    trained: Trained,
    alpha: f64,
    validation: Vec<AlphaScore>,
}

/// The cross-validated error at one penalty.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AlphaScore {
    /// The penalty.
    pub alpha: f64,
    /// The weighted mean squared error on held-out rows.
    pub mse: f64,
}

impl PenalizedModel {
    pub(super) fn new(equation: Equation, alpha: f64, data: &Dataset) -> Self {
        Self::of_sums(equation, alpha, data.fingerprint())
    }

    pub(crate) fn of_sums(equation: Equation, alpha: f64, fingerprint: u64) -> Self {
        Self { trained: Trained { equation, fingerprint }, alpha, validation: Vec::new() }
    }

    /// Fits at the first of the penalties with the lowest error, given their root mean squared errors.
    pub(super) fn best(alphas: &[f64], errors: &[f64], fit: impl FnOnce(usize) -> Result<Self>) -> Result<Self> {
        let best =
            (0..alphas.len()).filter(|&i| errors[i].is_finite()).min_by(|&a, &b| errors[a].total_cmp(&errors[b]));
        let validation = alphas.iter().zip(errors).map(|(&alpha, error)| AlphaScore { alpha, mse: error * error });
        let validation = validation.filter(|score| !score.mse.is_nan()).collect();
        Ok(Self { validation, ..fit(best.ok_or_else(|| Error::overflow("the cross-validated error"))?)? })
    }

    /// The penalty, as given or as chosen.
    pub fn alpha(&self) -> f64 {
        self.alpha
    }

    /// The error at each penalty that was tried; empty if it was given.
    pub fn validation(&self) -> &[AlphaScore] {
        &self.validation
    }
}

trained_model!(PenalizedModel, |_, _, evidence| evidence);

pub(super) fn check_alphas(alphas: &[f64]) -> Result<()> {
    if !(1..=MOST_ALPHAS).contains(&alphas.len()) {
        return Err(Error::parameter("alphas.len()", alphas.len() as f64, format!("from 1 to {MOST_ALPHAS}")));
    }
    let bad = alphas.iter().find(|alpha| !(alpha.is_finite() && **alpha > 0.0));
    bad.map_or(Ok(()), |&alpha| Err(Error::parameter("alpha", alpha, "finite and above 0")))
}
