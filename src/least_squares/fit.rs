//! A solution together with its expansion, in the user's units.

use super::equation::Equation;
use super::expansion::Expansion;
use super::solve::Solution;
use crate::data::{Dataset, Table};
use crate::error::{Error, Result, enough_rows};
use nalgebra::DMatrix;

/// A least-squares fit to a table. It keeps none of the rows.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub(crate) struct Fit {
    pub equation: Equation,
    pub solution: Solution,
    /// The training rows of positive weight.
    pub rows: usize,
    pub is_weighted: bool,
    /// Whether the first term is constant, so that sums of squares are taken around the mean.
    pub is_centered: bool,
}

impl Fit {
    /// Regresses the target on the features as they are.
    pub fn of_columns(data: &Dataset, intercept: bool) -> Result<Self> {
        Self::new(Expansion::of_columns(data.features(), intercept)?, data)
    }

    pub fn new(expansion: Expansion, data: &Dataset) -> Result<Self> {
        Self::penalized(expansion, data, 0.0)
    }

    /// A ridge fit, of which only the equation is of use.
    pub fn penalized(expansion: Expansion, data: &Dataset, ridge: f64) -> Result<Self> {
        let rows = data.n_counted_rows();
        enough_rows("a fit", rows, 1)?;
        let solution = Solution::penalized(&expansion.problem(data)?, ridge)
            .ok_or_else(|| expansion.blame(data.features(), "the fit"))?;
        let constant_first = || {
            let first = data.features().columns().first().and_then(|column| column.as_numeric());
            expansion.polynomial.is_none()
                && !solution.is_aliased(0)
                && first.is_some_and(|values| values.iter().all(|&v| v == values[0]))
        };
        let is_centered = expansion.intercept || constant_first();
        Self::of_solution(expansion, solution, rows, data.weights().is_some(), is_centered)
    }

    pub(super) fn of_solution(
        expansion: Expansion,
        solution: Solution,
        rows: usize,
        is_weighted: bool,
        is_centered: bool,
    ) -> Result<Self> {
        let equation = Equation::new(expansion, solution.frame.clone(), solution.exact_coefficients.clone())?;
        Ok(Self { equation, solution, rows, is_weighted, is_centered })
    }

    /// `L` with `LLᵀ = (XᵀWX)⁻¹` for the user's terms: what each orthonormal column adds to each estimate.
    pub fn loadings(&self) -> DMatrix<f64> {
        let terms = self.solution.terms();
        let unit = self.solution.frame.weight_scale.sqrt();
        let columns = self
            .solution
            .inverse
            .chunks(terms)
            .flat_map(|column| self.equation.unframe(column.iter().map(|&u| u.into()).collect()));
        DMatrix::from_iterator(terms, terms, columns.map(|value| value.high * unit))
    }

    pub fn residual_df(&self) -> usize {
        self.rows.saturating_sub(self.solution.rank)
    }

    /// The residual standard error, if any degrees of freedom are left.
    pub fn sigma(&self) -> Option<f64> {
        let df = self.residual_df();
        (df > 0).then(|| self.solution.in_target_units((self.solution.residual_squares / df as f64).sqrt()))
    }

    pub fn checked_sigma(&self) -> Result<f64> {
        let why =
            "the fit has as many terms as rows, so no residual is left to estimate it from; add rows or drop columns";
        self.sigma().ok_or_else(|| Error::undefined("the error variance", why))
    }

    /// The names of the terms that could not be estimated.
    pub fn aliased(&self) -> Vec<String> {
        let names = self.equation.expansion.term_names().into_iter().enumerate();
        let terms = names.filter(|(term, _)| self.solution.is_aliased(*term)).map(|(_, name)| name);
        terms.chain(self.equation.expansion.idle_columns()).collect()
    }

    pub fn was_fitted_to(&self, data: &Dataset) -> bool {
        data.n_counted_rows() == self.rows
            && self.equation.expansion.problem(data).is_ok_and(|design| self.solution.solves(&design))
    }

    pub fn check_training(&self, what: &'static str, data: &Dataset) -> Result<()> {
        if self.was_fitted_to(data) { Ok(()) } else { Err(Error::NotTrainingData { what }) }
    }

    /// See [`Solution::unit_variances`].
    pub fn unit_variances(&self, table: &Table) -> Result<Vec<f64>> {
        self.equation.per_row(table, "the variance of a prediction", |terms| self.solution.unit_variances(terms))
    }

    /// The leverage of each training row. One that is within rounding of 1 is exactly 1.
    pub fn leverage(&self, data: &Dataset) -> Result<Vec<f64>> {
        let mut leverage = self.unit_variances(data.features())?;
        if let Some(weights) = data.weights() {
            leverage.iter_mut().zip(weights).for_each(|(h, weight)| *h *= weight);
        }
        let rounding = 1e-11 + 16.0 * f64::EPSILON * self.solution.inflation.sqrt();
        leverage.iter_mut().for_each(|h| *h = if *h > 1.0 - rounding { 1.0 } else { *h });
        Ok(leverage)
    }
}

#[cfg(feature = "serde")]
crate::checked::checked!(Fit, |Fit { equation, solution: own, rows, is_centered, .. }| {
    let terms = equation.estimates.len();
    [own.coefficients.len(), own.exact_coefficients.len(), own.effects.len()] == [terms; 3]
        && [own.frame.axes.len(), own.inverse.len(), own.products.len()]
            == [terms + 1, terms * terms, (terms + 1).pow(2)]
        && own.rank == own.rank_from(0)
        && own.rank >= usize::from(*is_centered)
        && *rows > 0
});
