//! A solution together with its expansion, in the user's units.

use super::design::Design;
use super::expansion::Expansion;
use super::solve::Solution;
use crate::data::{Dataset, Table};
use crate::error::{Error, Result, enough_rows, first_rejected};
use crate::numeric::double::Double;
use crate::numeric::simd::vectorized;
use nalgebra::DMatrix;

/// A least-squares fit to a table. It keeps none of the rows.
#[derive(Clone, Debug)]
pub(crate) struct Fit {
    pub expansion: Expansion,
    pub solution: Solution,
    /// One for each term, the intercept first; 0 where aliased.
    pub estimates: Vec<f64>,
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
        let rows = data.n_counted_rows();
        enough_rows("a fit", rows, 1)?;
        let design = expansion.design(data.features())?.and([data.target()]).weighted(data.weights());
        let solution = Solution::of(&design).ok_or_else(|| expansion.blame(data.features(), "the fit"))?;
        let constant_first = || {
            let first = data.features().columns().first().and_then(|column| column.as_numeric());
            expansion.polynomial.is_none()
                && !solution.is_aliased(0)
                && first.is_some_and(|values| values.iter().all(|&v| v == values[0]))
        };
        let is_centered = expansion.intercept || constant_first();
        let mut fit = Self {
            expansion,
            solution,
            estimates: Vec::new(),
            rows,
            is_weighted: data.weights().is_some(),
            is_centered,
        };

        let target = fit.solution.frame.target();
        let mut framed = fit.solution.exact_coefficients.clone();
        framed[0] = framed[0] + target.shift.into();
        fit.estimates = fit.unframe(framed).into_iter().map(|b| b.high / target.scale).collect();
        if fit.estimates.iter().all(|b| b.is_finite()) { Ok(fit) } else { Err(Error::overflow("a coefficient")) }
    }

    /// Rewrites coefficients of the framed terms as coefficients of the terms that the user knows.
    fn unframe(&self, mut coefficients: Vec<Double>) -> Vec<Double> {
        if let Some(basis) = &self.expansion.polynomial {
            return basis.to_powers(&coefficients);
        }
        let mut offset = Double::default();
        vectorized(
            #[inline(always)]
            || {
                for (b, axis) in coefficients.iter_mut().zip(&self.solution.frame.axes) {
                    offset = offset + *b * axis.shift;
                    *b = *b * axis.scale;
                }
            },
        );
        coefficients[0] = coefficients[0] - offset;
        coefficients
    }

    /// `L` with `LLᵀ = (XᵀWX)⁻¹` for the user's terms: what each orthonormal column adds to each estimate.
    pub fn loadings(&self) -> DMatrix<f64> {
        let terms = self.solution.terms();
        let unit = self.solution.frame.weight_scale.sqrt();
        let columns = self
            .solution
            .inverse
            .chunks(terms)
            .flat_map(|column| self.unframe(column.iter().map(|&u| u.into()).collect()));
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
        let names = self.expansion.term_names().into_iter().enumerate();
        let terms = names.filter(|(term, _)| self.solution.is_aliased(*term)).map(|(_, name)| name);
        terms.chain(self.expansion.idle_columns()).collect()
    }

    pub fn was_fitted_to(&self, data: &Dataset) -> bool {
        let solved = |design: Design<'_>| self.solution.solves(&design.and([data.target()]).weighted(data.weights()));
        data.n_counted_rows() == self.rows && self.expansion.design(data.features()).is_ok_and(solved)
    }

    pub fn check_training(&self, what: &'static str, data: &Dataset) -> Result<()> {
        if self.was_fitted_to(data) { Ok(()) } else { Err(Error::NotTrainingData { what }) }
    }

    fn per_row(
        &self,
        table: &Table,
        what: &'static str,
        compute: fn(&Solution, &Design<'_>) -> Vec<f64>,
    ) -> Result<Vec<f64>> {
        let values = compute(&self.solution, &self.expansion.design(table)?);
        if first_rejected(&values, f64::is_finite).is_none() {
            Ok(values)
        } else {
            Err(self.expansion.blame(table, what))
        }
    }

    pub fn predict(&self, table: &Table) -> Result<Vec<f64>> {
        self.per_row(table, "a prediction", Solution::predict)
    }

    /// See [`Solution::unit_variances`].
    pub fn unit_variances(&self, table: &Table) -> Result<Vec<f64>> {
        self.per_row(table, "the variance of a prediction", Solution::unit_variances)
    }

    /// The prediction for one row, given the value of each of its columns by position.
    #[inline]
    pub fn predict_values(&self, value: impl Fn(usize) -> f64) -> f64 {
        let Solution { frame, coefficients, .. } = &self.solution;
        let first = usize::from(self.expansion.intercept);
        frame.target().undo(match &self.expansion.polynomial {
            Some(basis) => basis.evaluate(coefficients, value(0)),
            None => {
                let terms = coefficients[first..].iter().zip(&frame.axes[first..]).enumerate();
                terms.fold(coefficients[0] * first as f64, |sum, (j, (b, axis))| sum + b * axis.apply(value(j)))
            }
        })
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
