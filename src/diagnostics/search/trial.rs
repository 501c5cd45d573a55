//! Testing extra terms against the cleaned errors, without refitting.

use super::cleaned::Cleaned;
use crate::numeric::distributions::f_tail;
use crate::numeric::simd::{add_multiple, dot, vectorized};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use nalgebra::{DMatrix, DVector};

/// The current fit as an orthonormal basis and the weighted residuals that are orthogonal to it.
pub(super) struct Projection {
    basis: Mat<f64>,
    roots: Vec<f64>,
    leverage: Vec<f64>,
    pub residuals: Vec<f64>,
    squares: f64,
    df: usize,
}

/// What some extra terms would explain.
pub(super) struct Trial {
    /// The terms, made orthonormal to the fit and to each other, end to end.
    directions: Vec<f64>,
    effects: Vec<f64>,
    /// The residual degrees of freedom with the terms.
    df_left: usize,
    /// Their share of the squared residuals.
    explained: f64,
}

impl Projection {
    pub fn of(cleaned: &Cleaned<'_>) -> Self {
        let fit = &cleaned.screened.fit;
        let roots: Vec<f64> = fit.weights.iter().map(|weight| weight.sqrt()).collect();
        let residuals: Vec<f64> = fit.residuals.iter().zip(&roots).map(|(residual, root)| residual * root).collect();
        Self {
            basis: fit.solution.orthonormal_rows(&cleaned.design().weighted(Some(&fit.weights)), 0..roots.len()),
            leverage: fit.variances.iter().zip(&fit.weights).map(|(variance, weight)| variance * weight).collect(),
            squares: dot(&residuals, &residuals),
            df: fit.df(),
            roots,
            residuals,
        }
    }

    /// The steps that it takes to try one column.
    pub fn cost(&self) -> usize {
        self.basis.nrows() * self.basis.ncols()
    }

    /// Tries `columns`, unless they add nothing or leave under three degrees of freedom.
    pub fn try_terms(&self, columns: &[Vec<f64>]) -> Option<Trial> {
        let rows = self.roots.len();
        let (mut directions, mut sizes) = (columns.concat(), Vec::with_capacity(columns.len()));
        vectorized(
            #[inline(always)]
            || {
                for column in directions.chunks_mut(rows) {
                    column.iter_mut().zip(&self.roots).for_each(|(value, root)| *value *= root);
                    sizes.push(dot(column, column));
                }
            },
        );
        let mut along = Mat::zeros(self.basis.ncols(), columns.len());
        let weighted = MatRef::from_column_major_slice(&directions, rows, columns.len());
        matmul(&mut along, Accum::Replace, self.basis.transpose(), weighted, 1.0, Par::Seq);
        let weighted = MatMut::from_column_major_slice_mut(&mut directions, rows, columns.len());
        matmul(weighted, Accum::Add, &self.basis, &along, -1.0, Par::Seq);

        let mut effects = Vec::with_capacity(columns.len());
        vectorized(
            #[inline(always)]
            || {
                for (j, size) in sizes.iter().enumerate() {
                    directions.copy_within(j * rows..(j + 1) * rows, effects.len() * rows);
                    let (earlier, rest) = directions.split_at_mut(effects.len() * rows);
                    let column = &mut rest[..rows];
                    for earlier in earlier.chunks(rows) {
                        add_multiple(column, -dot(earlier, column), earlier);
                    }
                    let left = dot(column, column);
                    if left > 1e-9 * size {
                        let unit = left.sqrt().recip();
                        column.iter_mut().for_each(|value| *value *= unit);
                        effects.push(dot(column, &self.residuals));
                    }
                }
            },
        );
        directions.truncate(effects.len() * rows);
        let explained = (dot(&effects, &effects) / self.squares).min(1.0);
        let df_left = self.df.saturating_sub(effects.len());
        (!effects.is_empty() && df_left >= 3 && explained.is_finite()).then_some(Trial {
            directions,
            effects,
            df_left,
            explained,
        })
    }

    /// The p-value of an HC3 Wald test, which uneven spread cannot fool. If both the terms and the
    /// residuals drift along the rows, it is discounted as for an AR(1) series.
    pub fn robust_p_value(&self, trial: &Trial) -> f64 {
        let (rows, terms) = (self.roots.len(), trial.effects.len());
        let (mut left, mut leverage) = (self.residuals.clone(), self.leverage.clone());
        for (direction, &effect) in trial.directions.chunks(rows).zip(&trial.effects) {
            add_multiple(&mut left, -effect, direction);
            leverage.iter_mut().zip(direction).for_each(|(h, value)| *h += value * value);
        }
        let drift = trial.directions.chunks(rows).map(persistence).sum::<f64>() / terms as f64 * persistence(&left);
        let mut scores = trial.directions.clone();
        left.iter_mut().zip(&leverage).for_each(|(residual, h)| *residual /= (1.0 - h).max(0.01));
        for column in scores.chunks_mut(rows) {
            column.iter_mut().zip(&left).for_each(|(score, residual)| *score *= residual);
        }
        let column = |j: usize| &scores[j * rows..][..rows];
        let lower = DMatrix::from_fn(terms, terms, |i, j| if i >= j { dot(column(i), column(j)) } else { 0.0 });
        let whitened = lower
            .cholesky()
            .and_then(|root| root.l_dirty().solve_lower_triangular(&DVector::from_column_slice(&trial.effects)));
        let wald = whitened.map_or(f64::INFINITY, |effects| effects.norm_squared());
        f_tail(wald / terms as f64 / serial_inflation(drift), terms as f64, trial.df_left as f64)
    }
}

impl Trial {
    pub fn p_value(&self) -> f64 {
        let (terms, df) = (self.effects.len() as f64, self.df_left as f64);
        f_tail(self.explained / terms / ((1.0 - self.explained) / df), terms, df)
    }

    /// The adjusted partial R².
    pub fn effect(&self) -> f64 {
        1.0 - (1.0 - self.explained) * (self.df_left + self.effects.len()) as f64 / self.df_left as f64
    }

    /// Twice the log-likelihood gained, less a price for each term.
    pub fn merit(&self) -> f64 {
        let df = (self.df_left + self.effects.len()) as f64;
        -df * (1.0 - self.explained).max(1e-20).ln() - 3.0 * self.effects.len() as f64
    }
}

/// The lag-1 autocorrelation of values whose mean is 0.
pub(super) fn persistence(values: &[f64]) -> f64 {
    let ratio = vectorized(
        #[inline(always)]
        || dot(values, &values[1..]) / dot(values, values),
    );
    if ratio.is_finite() { ratio } else { 0.0 }
}

/// How much the variance of a sum grows if its terms have this lag-1 autocorrelation (Bartlett, 1935).
pub(super) fn serial_inflation(correlation: f64) -> f64 {
    let correlation = if correlation > 0.1 { correlation.min(0.9) } else { 0.0 };
    (1.0 + correlation) / (1.0 - correlation)
}
