//! Choosing a power by profile likelihood.

use super::power::{Curve, Family};
use crate::data::{Column, Dataset};
use crate::error::Result;
use crate::least_squares::{Expansion, Solution};
use crate::numeric::minimize::{bracket, minimize};
use crate::numeric::moments::Moments;
use crate::numeric::reduce::{map_values, sums};

/// The range of R's `MASS::boxcox`.
const TARGET_RANGE: (f64, f64) = (-2.0, 2.0);
const MOST_LEVELS: usize = 200;

/// Minus the log-likelihood of a row, up to a constant, given the logarithm of the errors' spread.
fn cost(curve: &Curve, lambda: f64, mean_log: f64, ln_spread: f64) -> f64 {
    let cost = ln_spread + (curve.ln_slope_at_pivot() - lambda * mean_log);
    if cost.is_finite() { cost } else { f64::MAX }
}

/// The λ that makes the values with these logarithms most nearly normal.
pub(super) fn best_lambda(family: Family, logs: &[f64]) -> f64 {
    let (moments, pivot, n) = (Moments::of(logs), Curve::pivot_of(family, logs), logs.len() as f64);
    let unit = moments.spread.recip();
    let objective = |lambda: f64| {
        let curve = Curve::new(family, lambda, pivot);
        let function = curve.function();
        let [sum, squares] = sums(
            logs,
            logs,
            None,
            #[inline(always)]
            |log, _| {
                let value = function(log) * unit;
                [value, value * value]
            },
        );
        cost(&curve, lambda, moments.mean(), 0.5 * (squares / n - (sum / n).powi(2)).ln())
    };
    // The likelihood depends on λ through its product with the spread of the logarithms.
    minimize(objective, bracket(objective, 0.0, 0.5 * unit), 1e-8 * unit)
}

/// The λ that makes the errors of a least-squares fit most nearly normal.
pub(super) fn best_lambda_for_regression(family: Family, logs: &[f64], data: &Dataset) -> Result<f64> {
    // The model to come may take columns that least squares cannot, and those are left out here.
    let terms_of = |column: &Column| column.as_categorical().map_or(1, |labels| labels.levels().len() - 1);
    let is_usable = |column: &Column| column.missing().is_empty() && terms_of(column) < MOST_LEVELS;
    let mut room = data.n_counted_rows().saturating_sub(4).min(2_000);
    let fits = |(_, column): &(&str, &Column)| {
        is_usable(column) && room.checked_sub(terms_of(column)).inspect(|&left| room = left).is_some()
    };
    let features = data.features().select(data.features().iter().filter(fits).map(|(name, _)| name))?;
    features.numeric_columns().try_for_each(|(name, values)| features.check_finite(name, values))?;

    let expansion = Expansion::of_columns(&features, true)?;
    let terms = expansion.design(&features)?.weighted(data.weights());
    let counted: Option<Vec<f64>> =
        data.weights().map(|weights| weights.iter().map(|&weight| f64::from(weight > 0.0)).collect());
    let (pivot, mean_log) = (Curve::pivot_of(family, logs), Moments::weighted(logs, counted.as_deref()).mean());
    let objective = |lambda: f64| {
        let curve = Curve::new(family, lambda, pivot);
        let solution = Solution::rough(&terms.clone().and([&map_values(logs, curve.function())]));
        let norm = solution.map_or(f64::NAN, |solution| solution.in_target_units(solution.residual_squares.sqrt()));
        cost(&curve, lambda, mean_log, (norm + f64::MIN_POSITIVE).ln())
    };
    Ok(minimize(objective, TARGET_RANGE, 1e-6))
}
