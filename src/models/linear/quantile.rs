//! Quantile regression.

use super::equation::{Trained, trained_model};
use super::interior_point;
use crate::data::Dataset;
use crate::diagnostics::Evidence;
use crate::error::{Result, proper_fraction};
use crate::least_squares::Fit;
use crate::metrics::Scorer;
use crate::numeric::order::ascending;
use crate::regressor::Regressor;
use crate::text;

/// The linear function that a share `quantile` of the targets lies below: it minimises the weighted
/// [pinball loss](crate::metrics::pinball_loss), as R's `quantreg::rq` does. There is no penalty.
///
/// ```
/// use residua::prelude::*;
///
/// let data = Dataset::from_xy([0.0, 1.0, 2.0, 3.0, 4.0], [1.0, 3.0, 50.0, 7.0, 9.0])?;
/// assert!((QuantileRegression::new(0.5).fit(&data)?.coefficients()[0] - 2.0).abs() < 1e-12);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct QuantileRegression {
    quantile: f64,
    intercept: bool,
}

impl QuantileRegression {
    /// A quantile above 0 and below 1; 0.5 is the median.
    pub fn new(quantile: f64) -> Self {
        Self { quantile, intercept: true }
    }

    /// Whether to fit an intercept, as by default.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }

    /// An optimum passes through as many rows as it has terms. If those nearest to `near` give no
    /// higher loss, the fit through them is that optimum without the iteration's error.
    fn through_nearest_rows(&self, data: &Dataset, near: &Fit) -> Option<Fit> {
        let predicted = near.equation.predict(data.features()).ok()?;
        let distances: Vec<f64> = data.target().iter().zip(&predicted).map(|(y, fitted)| (y - fitted).abs()).collect();
        let nearest = data.gather(&ascending(&distances)[..near.solution.rank]);
        let vertex = Fit::new(near.equation.expansion.clone(), &nearest).ok()?;
        let loss = |predicted: &[f64]| {
            Scorer::with(data.target(), predicted, data.weights()).ok()?.pinball_loss(self.quantile).ok()
        };
        (loss(&vertex.equation.predict(data.features()).ok()?)? <= loss(&predicted)? * (1.0 + 1e-14)).then_some(vertex)
    }
}

impl Regressor for QuantileRegression {
    type Model = QuantileModel;

    fn fit(&self, data: &Dataset) -> Result<QuantileModel> {
        let quantile = proper_fraction("quantile", self.quantile)?;
        let mut fit = Fit::of_columns(data, self.intercept)?;
        let aliased = fit.aliased();
        if !fit.solution.is_perfect {
            let (counted, expansion) = (data.counted(), fit.equation.expansion.clone());
            let errors =
                counted.target().iter().zip(fit.equation.predict(counted.features())?).map(|(y, fitted)| y - fitted);
            let residuals = interior_point::residuals(
                expansion.design(counted.features())?,
                errors.collect(),
                counted.weights(),
                quantile,
            )?;
            let fitted: Vec<f64> = counted.target().iter().zip(residuals).map(|(y, residual)| y - residual).collect();
            let near = Fit::new(expansion, &counted.with_target_values(fitted)?)?;
            fit = self.through_nearest_rows(&counted, &near).unwrap_or(near);
        }
        Ok(QuantileModel { trained: Trained::new(fit.equation, data), quantile, aliased })
    }
}

/// What [`QuantileRegression`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct QuantileModel {
    trained: Trained,
    quantile: f64,
    aliased: Vec<String>,
}

impl QuantileModel {
    /// The quantile that it predicts.
    pub fn quantile(&self) -> f64 {
        self.quantile
    }

    /// The terms left out because they are constant or a combination of earlier ones.
    pub fn aliased(&self) -> &[String] {
        &self.aliased
    }

    fn with_coverage(&self, data: &Dataset, evidence: Evidence) -> Evidence {
        let below =
            crate::numeric::moments::mean_of(data.target(), evidence.predicted(), data.weights(), |y, fitted| {
                f64::from(y <= fitted)
            });
        let [aim, below] = [self.quantile, below].map(text::percent);
        evidence
            .not_aimed_at_the_mean()
            .with_note(format!("The model aims to lie above {aim} of the targets, and lies above {below} of these."))
    }
}

trained_model!(QuantileModel, QuantileModel::with_coverage);
