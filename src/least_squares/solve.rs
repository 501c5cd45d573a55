//! Choosing the precision that a problem needs, and solving it.

use super::design::{Design, Term};
use super::elimination::{Factor, Size, rounding_floor, sizes};
use super::equation::predict;
use super::frame::{Frame, is_well_framed};
use super::products;
use crate::numeric::block::Block;
use crate::numeric::double::{Double, Real};
use crate::numeric::gram::task_rows;
use crate::numeric::reduce::{blocks, fill_rows};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatRef, Par};
use std::ops::Range;

/// Past this variance inflation, `f64` cross-products leave standard errors under 12 digits.
const MOST_PLAIN_INFLATION: f64 = 1024.0;
/// Past this inflation, or this ratio of explained to residual squares, `f64` results are refined.
const MOST_UNREFINED_INFLATION: f64 = 64.0;
const MOST_UNREFINED_CANCELLATION: f64 = 2048.0;

/// A solved problem. Everything is in the terms of its frame.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Solution {
    pub(super) frame: Frame,
    /// The cross-products, by which the training data is recognised.
    pub(super) products: Vec<f64>,
    /// See [`Factor::inverse`].
    pub(super) inverse: Vec<f64>,
    /// See [`Factor::effects`].
    pub effects: Vec<f64>,
    pub(super) exact_coefficients: Vec<Double>,
    pub(super) coefficients: Vec<f64>,
    pub residual_squares: f64,
    pub rank: usize,
    pub inflation: f64,
    /// Whether the residuals are within the rounding of the data.
    pub is_perfect: bool,
}

impl Solution {
    /// Regresses the design's last column on the others. `None` means that a value is not finite.
    pub fn of(design: &Design<'_>) -> Option<Self> {
        Self::penalized(design, 0.0)
    }

    /// The same with `ridge` times the squares of the slopes added to the squared residuals.
    pub fn penalized(design: &Design<'_>, ridge: f64) -> Option<Self> {
        // Coefficients of raw powers cancel heavily, so polynomials need every digit.
        let accurate =
            |factor: &Factor<f64>| factor.rank + 1 == design.width() && factor.inflation <= MOST_PLAIN_INFLATION;
        (!design.is_polynomial())
            .then(|| Self::plain(design, ridge, accurate))
            .flatten()
            .or_else(|| Self::exact(design, ridge))
    }

    /// This ridge solution for `design` at a penalty raised `from` one value `to` another.
    pub(super) fn with_more_penalty(self, design: &Design<'_>, from: f64, to: f64) -> Option<Self> {
        if self.rank < self.terms() || self.inflation > MOST_PLAIN_INFLATION {
            return Self::penalized(design, to);
        }
        let products = with_penalties(self.products, design.has_intercept(), &self.frame, to - from);
        let sizes = sizes(&products, &self.frame);
        let factor = Factor::of(&products, &sizes);
        Some(Self::refined(Some(design), to, self.frame, products, &sizes, factor))
    }

    /// A faster solution for searches, where a few digits do. A term counts as aliased when earlier
    /// ones leave less than a millionth of it.
    pub fn rough(design: &Design<'_>) -> Option<Self> {
        Self::plain(design, 0.0, |_| true).or_else(|| Self::exact(design, 0.0))
    }

    fn plain(design: &Design<'_>, ridge: f64, accept: impl Fn(&Factor<f64>) -> bool) -> Option<Self> {
        let frame = Frame::sampled(design);
        let products = with_penalties(products::plain(design, &frame), design.has_intercept(), &frame, ridge);
        let sizes = sizes(&products, &frame);
        // A norm of zero may be an underflow.
        let is_zero = |j: usize| match design.columns[j] {
            Term::Values(values) => (0..design.rows)
                .all(|i| frame.axes[j].apply(values[i]) == 0.0 || design.weights.is_some_and(|w| w[i] == 0.0)),
            _ => j > 0,
        };
        let is_sound = |j: usize| is_well_framed(design, j, |i, j| products[j * sizes.len() + i]);
        let trusted = |j: usize| is_sound(j) || (sizes[j].norm == 0.0 && is_zero(j));
        let factor = (0..sizes.len()).all(trusted).then(|| Factor::of(&products, &sizes)).filter(accept)?;
        Some(Self::refined(Some(design), ridge, frame, products, &sizes, factor))
    }

    fn exact(design: &Design<'_>, ridge: f64) -> Option<Self> {
        let frame = Frame::surveyed(design);
        if frame.axes.iter().any(|axis| !axis.shift.is_finite()) {
            return None;
        }
        let products = products::exact(design, &frame);
        Self::of_exact(Some(design), frame, products, design.has_intercept(), ridge)
    }

    /// The solution for 30-digit cross-products whose rows are gone.
    pub(super) fn of_products(frame: Frame, products: Vec<Double>, intercept: bool, ridge: f64) -> Option<Self> {
        Self::of_exact(None, frame, products, intercept, ridge)
    }

    fn of_exact(
        design: Option<&Design<'_>>,
        frame: Frame,
        products: Vec<Double>,
        intercept: bool,
        ridge: f64,
    ) -> Option<Self> {
        let products = with_penalties(products, intercept, &frame, ridge);
        let sizes = sizes(&products, &frame);
        sizes.iter().all(|size| size.norm.is_finite()).then(|| {
            let factor = Factor::of(&products, &sizes);
            Self::refined(design, ridge, frame, products, &sizes, factor)
        })
    }

    /// Corrects the coefficients against exact residuals where they have lost digits: the corrected
    /// semi-normal equations of Björck (1987).
    fn refined<T: Real>(
        design: Option<&Design<'_>>,
        ridge: f64,
        frame: Frame,
        products: Vec<T>,
        sizes: &[Size],
        factor: Factor<T>,
    ) -> Self {
        let terms = factor.coefficients.len();
        let mut coefficients: Vec<Double> = factor.coefficients.iter().map(|b| b.widened()).collect();
        let mut residual_squares = factor.residual_squares.rounded();
        let parts = coefficients.iter().zip(sizes).map(|(b, size)| (b.high * size.norm).powi(2));
        let cancelled = parts.sum::<f64>() + sizes[terms].norm.powi(2);
        let spare_digits = f64::EPSILON / T::NOISE;
        let has_lost_digits = factor.inflation > MOST_UNREFINED_INFLATION * spare_digits
            || cancelled > MOST_UNREFINED_CANCELLATION * spare_digits * residual_squares;
        residual_squares = residual_squares.max(0.0);
        if let Some(design) = design.filter(|_| has_lost_digits) {
            let mut products = products::with_residuals(design, &frame, &coefficients);
            for (j, penalty) in frame.penalties(design.has_intercept(), ridge).into_iter().enumerate() {
                products[j] = products[j] - coefficients[j] * penalty;
                products[terms] = products[terms] + coefficients[j] * penalty * coefficients[j];
            }
            let gradient: Vec<T> = products[..terms].iter().map(|p| T::from(p.high) + T::from(p.low)).collect();
            let (correction, explained) = factor.solve(&gradient);
            coefficients.iter_mut().zip(correction).for_each(|(b, step)| *b = *b + step.widened());
            residual_squares = (products[terms] - explained.widened()).high.max(0.0);
        }
        let rounded = |values: Vec<T>| values.into_iter().map(T::rounded).collect();
        Self {
            is_perfect: residual_squares.sqrt() <= rounding_floor(sizes, &coefficients, Double::NOISE),
            frame,
            products: rounded(products),
            inverse: rounded(factor.inverse),
            effects: rounded(factor.effects),
            coefficients: coefficients.iter().map(|b| b.high).collect(),
            exact_coefficients: coefficients,
            residual_squares,
            rank: factor.rank,
            inflation: factor.inflation,
        }
    }

    pub fn terms(&self) -> usize {
        self.coefficients.len()
    }

    pub fn is_aliased(&self, term: usize) -> bool {
        self.inverse[term * self.terms() + term] == 0.0
    }

    /// The squares that the terms from `first` on explain beyond those before them.
    pub fn explained_from(&self, first: usize) -> f64 {
        self.effects[first..].iter().map(|effect| effect * effect).sum()
    }

    /// The share of the target's squares around its mean that is explained, given an intercept first.
    pub fn r2(&self) -> f64 {
        let explained = self.explained_from(1);
        explained / (explained + self.residual_squares)
    }

    /// The number of terms from `first` on that are not aliased.
    pub fn rank_from(&self, first: usize) -> usize {
        (first..self.terms()).filter(|&term| !self.is_aliased(term)).count()
    }

    /// The coefficient of a column of numbers, in the user's units.
    pub fn slope(&self, term: usize) -> f64 {
        self.coefficients[term] * self.frame.axes[term].scale / self.frame.target().scale
    }

    /// The norm of the rounding errors in the target as it was given.
    pub fn target_rounding(&self) -> f64 {
        sizes(&self.products, &self.frame)[self.terms()].rounding
    }

    /// Converts a norm of weighted residuals from the frame to the user's units.
    pub fn in_target_units(&self, norm: f64) -> f64 {
        self.frame.in_target_units(norm)
    }

    /// Whether `design` has the cross-products that were solved, and so the same rows in any order.
    pub(super) fn solves(&self, design: &Design<'_>) -> bool {
        let (width, again) = (design.width(), products::plain(design, &self.frame));
        let norm = |j: usize| self.products[j * width + j].sqrt();
        let same = |i: usize, j: usize| {
            (again[j * width + i] - self.products[j * width + i]).abs() <= 1e-11 * norm(i) * norm(j)
        };
        (0..width).all(|j| (0..=j).all(|i| same(i, j)))
    }

    /// The fitted value of each row of `terms`, in the user's units.
    pub fn predict(&self, terms: &Design<'_>) -> Vec<f64> {
        predict(&self.frame, &self.coefficients, terms)
    }

    /// `xᵀ(XᵀWX)⁻¹x` for each row `x` of `terms`. Times a training row's weight, it is its leverage.
    pub fn unit_variances(&self, terms: &Design<'_>) -> Vec<f64> {
        fill_rows(terms.rows, task_rows(self.terms()), |rows, variances| {
            for (rows, variances) in blocks(rows, Block::ROWS).zip(variances.chunks_mut(Block::ROWS)) {
                let basis = self.orthonormal_rows(terms, rows);
                for j in 0..self.terms() {
                    variances.iter_mut().zip(basis.col_as_slice(j)).for_each(|(sum, q)| *sum += q * q);
                }
            }
        })
    }

    /// Rows of `terms` in the basis where the training rows, times their root weights, are orthonormal.
    pub fn orthonormal_rows(&self, terms: &Design<'_>, rows: Range<usize>) -> Mat<f64> {
        let mut block = Block::new(rows.len(), self.terms());
        self.frame.fill(terms, rows, &mut block);
        let mut basis = Mat::zeros(block.matrix().nrows(), self.terms());
        triangular::matmul(
            &mut basis,
            BlockStructure::Rectangular,
            Accum::Replace,
            block.matrix(),
            BlockStructure::Rectangular,
            MatRef::from_column_major_slice(&self.inverse, self.terms(), self.terms()),
            BlockStructure::TriangularUpper,
            if terms.weights.is_some() { 1.0 } else { self.frame.weight_scale.sqrt() },
            Par::Seq,
        );
        basis
    }
}

fn with_penalties<T: Real>(mut products: Vec<T>, intercept: bool, frame: &Frame, ridge: f64) -> Vec<T> {
    if ridge > 0.0 {
        let diagonal = products.iter_mut().step_by(frame.axes.len() + 1);
        diagonal.zip(frame.penalties(intercept, ridge)).for_each(|(sum, penalty)| *sum = *sum + penalty.into());
    }
    products
}
