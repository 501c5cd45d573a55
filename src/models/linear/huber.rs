//! Huber's M-estimator.

use super::equation::{Trained, trained_model};
use super::standard_errors::Sandwich;
use super::summary::{CONFIDENCE, Term, aliased_remark, term_grid, terms};
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::least_squares::{Equation, Fit};
use crate::numeric::moments::mean_and_rms;
use crate::numeric::order::{median, median_and_mad};
use crate::numeric::reduce::{map_values, sum};
use crate::regressor::Regressor;
use crate::text;
use std::fmt;

/// MASS divides the median absolute residual by this, and not by the exact normal quartile.
const QUARTILE: f64 = 0.6745;
const TOLERANCE: f64 = 1e-9;

/// Least squares for small residuals and least absolute deviations for large ones, as R's `MASS::rlm`.
///
/// A residual is large beyond `threshold` times the scale, which is re-estimated from the median
/// absolute residual as the fit goes. Weights are inverse variances. It resists wrong targets, but
/// not wrong features. scikit-learn's `HuberRegressor` estimates the scale differently.
///
/// ```
/// use residua::prelude::*;
///
/// let data = Dataset::from_xy([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [1.0, 3.1, 4.9, 100.0, 9.0, 11.1, 12.9])?;
/// let model = HuberRegression::new().fit(&data)?;
/// assert!((model.intercept() - 1.0).abs() < 0.1 && model.row_weights()[3] < 0.01);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct HuberRegression {
    threshold: f64,
    intercept: bool,
    max_iterations: usize,
}

impl HuberRegression {
    /// A threshold of 1.345, which keeps 95% of the efficiency of least squares under normal errors.
    pub fn new() -> Self {
        Self { threshold: 1.345, intercept: true, max_iterations: 1000 }
    }

    /// The threshold, above 0, in units of the scale.
    pub fn threshold(self, threshold: f64) -> Self {
        Self { threshold, ..self }
    }

    /// Whether to fit an intercept, as by default.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }

    /// The iterations after which the fit fails; 1,000 by default, of which it usually needs under 20.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Iterates from `start` until the fitted values settle.
    fn iterate(&self, data: &Dataset, start: &Fit) -> Result<State> {
        let spread = Some(median_and_mad(data.target()).1).filter(|&mad| mad > 0.0);
        let floor = f64::EPSILON * spread.unwrap_or_else(|| mean_and_rms(data.target(), None, 0.0, None).1);
        let mut state = State::new(data, start.equation.clone(), floor)?;
        // Large residuals have no curvature. Giving them a fraction of their usual weight makes the step
        // nearly Newton's, which is much faster; reweighting in full is the safe way back.
        let (mut is_bold, mut previous) = (true, f64::INFINITY);
        for iteration in 0..self.max_iterations {
            if start.solution.is_perfect {
                return Ok(state);
            }
            let share = if is_bold && iteration > 0 { 0.1 } else { 1.0 };
            let limit = self.threshold * state.scale.max(state.rounding);
            let mut weights =
                map_values(&state.residuals, |r| if r.abs() <= limit { 1.0 } else { share * limit / r.abs() });
            let rows = data.target().iter().zip(&state.fitted).zip(&weights);
            let working: Vec<f64> = rows
                .map(|((&y, &fitted), &weight)| if weight == 1.0 { y } else { fitted + (y - fitted) / share })
                .collect();
            weights.iter_mut().zip(data.weights().unwrap_or_default()).for_each(|(weight, own)| *weight *= own);
            let step =
                Fit::new(start.equation.expansion.clone(), &data.with_target_values(working)?.with_weights(weights)?)?;

            let mut next = State::new(data, step.equation, floor)?;
            let change = mean_and_rms(&next.residuals, Some(&state.residuals), 0.0, None).1;
            if change <= TOLERANCE * next.scale + next.rounding / 4.0 {
                return Ok(next);
            }
            if share < 1.0 && change >= previous {
                is_bold = false;
                continue;
            }
            // The median can make the scale hop between two values for ever.
            if iteration > 30 && change > 0.9 * previous {
                next.scale = next.scale.midpoint(state.scale);
            }
            (state, previous) = (next, change);
        }
        let advice = "raise `max_iterations` or `threshold`, or use `QuantileRegression`";
        Err(Error::NotConverged { what: "Huber regression", iterations: self.max_iterations, advice })
    }
}

impl Default for HuberRegression {
    fn default() -> Self {
        Self::new()
    }
}

struct State {
    equation: Equation,
    fitted: Vec<f64>,
    /// Weighted by the user's weights.
    residuals: Vec<f64>,
    scale: f64,
    /// The size of residual that is only rounding.
    rounding: f64,
}

impl State {
    fn new(data: &Dataset, equation: Equation, floor: f64) -> Result<Self> {
        let fitted = equation.predict(data.features())?;
        let residuals = data.weighted_residuals(&fitted);
        let root_weight =
            data.weights().map_or(1.0, |weights| (sum(weights, |weight| weight) / weights.len() as f64).sqrt());
        let rounding = (8.0 * f64::EPSILON * mean_and_rms(&fitted, None, 0.0, data.weights()).1 + floor) * root_weight;
        Ok(Self { scale: median(&map_values(&residuals, f64::abs)) / QUARTILE, equation, fitted, residuals, rounding })
    }
}

impl Regressor for HuberRegression {
    type Model = HuberModel;

    fn fit(&self, data: &Dataset) -> Result<HuberModel> {
        if !(self.threshold > 0.0 && self.threshold.is_finite()) {
            return Err(Error::parameter("threshold", self.threshold, "finite and above 0"));
        }
        let start = Fit::of_columns(data, self.intercept)?;
        let counted = data.without_weightless();
        let State { equation, residuals, scale, rounding, .. } = self.iterate(&counted, &start)?;
        let is_exact = start.solution.is_perfect || scale <= 32.0 * rounding;
        let (scale, limit) = if is_exact { (0.0, 1e3 * rounding.max(scale)) } else { (scale, self.threshold * scale) };
        let weight =
            |residual: f64| if residual.abs() <= limit { 1.0 } else { self.threshold * scale / residual.abs() };
        let row_weights = match start.rows < data.n_rows() {
            true => map_values(&data.weighted_residuals(&equation.predict(data.features())?), weight),
            false => map_values(&residuals, weight),
        };

        // Huber (1981), section 7.6, as in `summary.rlm`.
        let (n, df) = (start.rows as f64, start.residual_df());
        let inside = sum(&residuals, |residual| f64::from(residual.abs() <= limit)) / n;
        let correction = 1.0 + start.solution.rank as f64 * (1.0 - inside) / ((n - 1.0) * inside);
        let clipped = limit * (sum(&residuals, |residual| (residual / limit).powi(2).min(1.0)) / df as f64).sqrt();
        let sigma = Some(clipped * correction / inside).filter(|sigma| !is_exact && sigma.is_finite());
        let errors = sigma.map(|sigma| Sandwich::with_sigma(&start, sigma).standard_errors());
        let terms = terms(&start, &equation.estimates, errors, true);
        let summary = HuberSummary { terms, aliased: start.aliased(), scale, residual_df: df };
        Ok(HuberModel { trained: Trained::new(equation, data), summary, row_weights })
    }
}

/// What [`HuberRegression`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct HuberModel {
    trained: Trained,
    summary: HuberSummary,
    row_weights: Vec<f64>,
}

impl HuberModel {
    /// The coefficients with their standard errors, and the scale.
    pub fn summary(&self) -> HuberSummary {
        self.summary.clone()
    }

    /// The final weight of each training row, before its own: 1 unless its residual is large.
    pub fn row_weights(&self) -> &[f64] {
        &self.row_weights
    }
}

trained_model!(HuberModel, |_, _, evidence| evidence.not_aimed_at_the_mean());

/// What R's `summary(rlm)` says of a fit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct HuberSummary {
    /// The estimated terms, the intercept first. The p-values and 95% intervals hold for large samples.
    pub terms: Vec<Term>,
    /// The terms left out because they are constant or a combination of earlier ones.
    pub aliased: Vec<String>,
    /// The robust standard deviation of the errors. It is exactly 0 if most rows are fitted exactly,
    /// and then there are no standard errors.
    pub scale: f64,
    /// The rows less the estimated terms.
    pub residual_df: usize,
}

impl fmt::Display for HuberSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", term_grid(&self.terms, CONFIDENCE))?;
        aliased_remark(&self.aliased).iter().try_for_each(|line| text::paragraph(f, "  ", line))?;
        let exact = if self.scale == 0.0 { ", as most rows are fitted exactly" } else { "" };
        writeln!(f, "  Robust scale {} on {} df{exact}", text::number(self.scale), self.residual_df)
    }
}
