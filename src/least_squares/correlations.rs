//! Cross-products in standardised form, for fits that work on those alone.

use super::design::Design;
use super::equation::Equation;
use super::expansion::Expansion;
use super::frame::{Frame, is_well_framed};
use crate::error::Result;
use crate::numeric::{ROUNDING, gram};
use nalgebra::{DMatrix, DVector};
use std::ops::Range;

/// The cross-products of each of some parts of the rows, all in one frame so that they can be added.
pub(crate) struct PartProducts {
    frame: Frame,
    intercept: bool,
    parts: Vec<DMatrix<f64>>,
}

impl PartProducts {
    /// `None` means that a value is not finite.
    pub fn of(design: &Design<'_>, parts: &[Range<usize>]) -> Option<Self> {
        let in_frame = |frame: Frame| {
            let of_part = |part: &Range<usize>| {
                let fill = |rows: Range<usize>, block: &mut _| {
                    frame.fill(design, part.start + rows.start..part.start + rows.end, block)
                };
                gram::symmetric(&gram::products(part.len(), design.width(), fill), design.width())
            };
            Self { parts: parts.iter().map(of_part).collect(), intercept: design.has_intercept(), frame }
        };
        let quick = in_frame(Frame::sampled(design));
        let total = quick.total(None);
        if (0..design.width()).all(|j| is_well_framed(design, j, |i, j| total[(i, j)])) {
            return Some(quick);
        }
        Some(in_frame(Frame::surveyed(design))).filter(|careful| careful.total(None).iter().all(|sum| sum.is_finite()))
    }

    fn total(&self, without: Option<usize>) -> DMatrix<f64> {
        let kept = self.parts.iter().enumerate().filter(|&(part, _)| Some(part) != without);
        kept.fold(DMatrix::zeros(self.frame.axes.len(), self.frame.axes.len()), |total, (_, part)| total + part)
    }

    /// The problem on all the parts, or on all but one. `weight` is the sum of its rows' weights.
    pub fn correlations(&self, without: Option<usize>, weight: f64) -> Correlations {
        let sums = self.total(without);
        let (first, width, weight) = (usize::from(self.intercept), sums.ncols(), weight * self.frame.weight_scale);
        let means = DVector::from_fn(width, |j, _| if self.intercept { sums[(0, j)] / weight } else { 0.0 });
        let covariance = |i: usize, j: usize| sums[(i, j)] / weight - means[i] * means[j];
        let spread = |j: usize| {
            let rounding = ROUNDING * (means[j] + self.frame.axes[j].shift).abs();
            let variance = covariance(j, j);
            if variance > rounding * rounding + 1e-13 * sums[(j, j)] / weight { variance.sqrt() } else { 0.0 }
        };
        let spreads: Vec<f64> = (first..width).map(spread).collect();
        let correlation = |i: usize, j: usize| {
            let both = spreads[i] * spreads[j];
            if both > 0.0 { covariance(first + i, first + j) / both } else { f64::from(i == j) }
        };
        let terms = spreads.len() - 1;
        Correlations {
            between_terms: DMatrix::from_fn(terms, terms, correlation),
            with_target: (0..terms).map(|j| correlation(j, terms)).collect(),
            spreads: spreads.iter().zip(&self.frame.axes[first..]).map(|(spread, axis)| spread / axis.scale).collect(),
            means,
        }
    }

    /// The framed coefficients, the intercept's too, for standardised ones.
    fn framed(&self, problem: &Correlations, standardized: &[f64]) -> Vec<f64> {
        let first = usize::from(self.intercept);
        let spread = |j: usize| problem.spreads[j] * self.frame.axes[first + j].scale;
        let slope = |(j, &b): (usize, &f64)| if b == 0.0 { 0.0 } else { b * spread(standardized.len()) / spread(j) };
        let slopes: Vec<f64> = standardized.iter().enumerate().map(slope).collect();
        let explained: f64 =
            slopes.iter().zip(problem.means.iter().skip(first)).map(|(slope, mean)| slope * mean).sum();
        self.intercept.then(|| problem.means[first + slopes.len()] - explained).into_iter().chain(slopes).collect()
    }

    pub fn equation(&self, expansion: &Expansion, problem: &Correlations, standardized: &[f64]) -> Result<Equation> {
        Equation::new(
            expansion.clone(),
            self.frame.clone(),
            self.framed(problem, standardized).into_iter().map(Into::into).collect(),
        )
    }

    /// The norm of the weighted residuals on one part, in the user's units.
    pub fn residual_norm(&self, part: usize, problem: &Correlations, standardized: &[f64]) -> f64 {
        let contrast = DVector::from_vec(self.framed(problem, standardized)).push(-1.0);
        self.frame.in_target_units(contrast.dot(&(&self.parts[part] * &contrast)).max(0.0).sqrt())
    }
}

/// The terms besides the intercept and the target, centred if there is an intercept, and scaled to
/// unit spread. A constant column has spread 0 and is correlated with nothing.
pub(crate) struct Correlations {
    pub between_terms: DMatrix<f64>,
    pub with_target: Vec<f64>,
    /// The spread of each term and then of the target, in the user's units.
    pub spreads: Vec<f64>,
    means: DVector<f64>,
}
