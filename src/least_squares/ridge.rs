//! Exact leave-one-out errors of ridge regression, for many penalties in one pass.

use super::design::Design;
use super::equation::Equation;
use super::expansion::Expansion;
use super::solve::Solution;
use crate::error::{Error, Result};
use crate::numeric::block::Block;
use crate::numeric::gram::{add_all, task_rows};
use crate::numeric::reduce::{blocks, split_rows};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par, Side};

/// Ridge regression at several penalties, from one solution at the smallest.
pub(crate) struct RidgePath<'a> {
    design: Design<'a>,
    smallest: f64,
    solution: Solution,
}

impl<'a> RidgePath<'a> {
    /// `None` means that a value is not finite.
    pub fn new(design: Design<'a>, smallest: f64) -> Option<Self> {
        Some(Self { solution: Solution::penalized(&design, smallest)?, design, smallest })
    }

    pub fn equation(self, expansion: &Expansion, alpha: f64) -> Result<Equation> {
        let solution = self
            .solution
            .with_more_penalty(&self.design, self.smallest, alpha)
            .ok_or_else(|| Error::overflow("the fit"))?;
        Equation::new(expansion.clone(), solution.frame, solution.exact_coefficients)
    }

    /// The norm of the weighted leave-one-out residuals at each of `alphas`.
    ///
    /// One rotation makes the penalised cross-products diagonal for every penalty. It starts from the
    /// solver's factor, because an eigendecomposition of the raw cross-products would lose the columns
    /// with small units.
    pub fn leave_one_out(&self, alphas: &[f64]) -> Option<Vec<f64>> {
        let (design, smallest, solution) = (&self.design, self.smallest, &self.solution);
        let (terms, frame) = (solution.terms(), &solution.frame);
        let inverse = MatRef::from_column_major_slice(&solution.inverse, terms, terms);
        let penalties = frame.penalties(design.has_intercept(), smallest);
        let root = Mat::from_fn(terms, terms, |i, j| penalties[i].sqrt() * inverse[(i, j)]);
        let eigen = (root.transpose() * &root).self_adjoint_eigen(Side::Lower).ok()?;
        let rotation = inverse * eigen.U();
        let effects = eigen.U().transpose() * MatRef::from_column_major_slice(&solution.effects, terms, 1);
        let shrinkage = Mat::from_fn(terms, alphas.len(), |k, a| {
            (1.0 + (alphas[a] / smallest - 1.0) * eigen.S()[k].max(0.0)).recip()
        });
        let coefficients = Mat::from_fn(terms, alphas.len(), |k, a| shrinkage[(k, a)] * effects[(k, 0)]);

        let leaf = |rows: std::ops::Range<usize>| {
            let mut squares = vec![0.0; alphas.len()];
            let mut block = Block::new(rows.len().min(Block::ROWS), terms + 1);
            let mut rotated = Mat::zeros(0, terms);
            for rows in blocks(rows, Block::ROWS) {
                rotated.resize_with(rows.len(), terms, |_, _| 0.0);
                block.set_rows(rows.len());
                frame.fill(design, rows, &mut block);
                matmul(&mut rotated, Accum::Replace, block.matrix().subcols(0, terms), &rotation, 1.0, Par::Seq);
                let fitted = &rotated * &coefficients;
                (0..terms).for_each(|k| rotated.col_as_slice_mut(k).iter_mut().for_each(|value| *value *= *value));
                let leverage = &rotated * &shrinkage;
                for (a, squares) in squares.iter_mut().enumerate() {
                    let rows = block.column(terms).iter().zip(fitted.col_as_slice(a)).zip(leverage.col_as_slice(a));
                    *squares += rows.map(|((actual, fitted), h)| ((actual - fitted) / (1.0 - h)).powi(2)).sum::<f64>();
                }
            }
            squares
        };
        let squares = split_rows(0..design.rows, task_rows(terms), &leaf, &add_all);
        Some(squares.into_iter().map(|squares| solution.in_target_units(squares.sqrt())).collect())
    }
}
