//! The regressions that tests run on residuals.

use super::TestResult;
use crate::data::Table;
use crate::error::{Error, Result, enough_rows, same_length};
use crate::least_squares::{Design, Expansion, Solution};
use crate::stats::varying_moments;

/// The residuals in units of their root mean square, so that their powers cannot overflow.
pub(super) fn in_own_units(test: &'static str, residuals: &[f64], needed: usize) -> Result<Vec<f64>> {
    let moments = varying_moments(test, "residuals", residuals, needed)?;
    let unit = moments.spread.hypot(moments.mean()).recip();
    Ok(residuals.iter().map(|residual| residual * unit).collect())
}

/// Runs `test` on an intercept and the terms of `features`.
pub(super) fn on_features<T>(
    residuals: &[f64],
    features: &Table,
    test: impl FnOnce(Design<'_>) -> Result<T>,
) -> Result<T> {
    same_length("residuals", residuals.len(), features.n_rows())?;
    features.numeric_columns().try_for_each(|(name, values)| features.check_finite(name, values))?;
    test(Expansion::of_columns(features, true)?.design(features)?).map_err(|error| features.locate(error))
}

/// Solves `design`, which must leave a degree of freedom and have a useful term from `first` on.
pub(super) fn solve(test: &'static str, design: &Design<'_>, first: usize) -> Result<Solution> {
    let solution = Solution::of(design).ok_or_else(|| Error::overflow(test))?;
    enough_rows(test, design.rows, solution.rank + 1)?;
    if solution.rank_from(first) == 0 {
        return Err(Error::undefined(test, "the terms that it adds are constant or repeat the others"));
    }
    Ok(solution)
}

/// The score test n R² for the terms from `first` on.
pub(super) fn lagrange(
    name: &'static str,
    null: &'static str,
    design: &Design<'_>,
    first: usize,
) -> Result<TestResult> {
    let solution = solve(name, design, first)?;
    let total = solution.explained_from(1) + solution.residual_squares;
    if total.sqrt() <= 4.0 * solution.target_rounding() {
        return Err(Error::undefined(name, "every residual has the same size"));
    }
    Ok(TestResult::chi_squared(name, null, design.rows as f64 * solution.r2(), solution.rank_from(first)))
}
