//! The elastic net, solved on correlations.
//!
//! Coordinate descent (Friedman, Hastie and Tibshirani, 2010) finds which coefficients are not 0.
//! It crawls on collinear columns, so Newton steps on those coefficients finish the job.

use crate::error::{Error, Result};
use crate::least_squares::Correlations;
use crate::numeric::simd::{add_multiple, vectorized};
use faer::linalg::solvers::Solve;
use faer::{Mat, Side};

const MOST_ROUNDS: usize = 2_000;
const SWEEPS_PER_ROUND: usize = 12;
/// How far the optimality conditions may be off, in correlations.
const TOLERANCE: f64 = 1e-12;
/// Keeps a Newton step defined where columns repeat each other.
const DAMPING: f64 = 1e-12;

/// Standardised coefficients, which start each penalty where the last one left them.
pub(super) struct Descent<'a> {
    problem: &'a Correlations,
    pub coefficients: Vec<f64>,
    /// Each term's covariance with the residuals.
    pull: Vec<f64>,
    absolute: Vec<f64>,
    squared: Vec<f64>,
}

impl<'a> Descent<'a> {
    pub fn new(problem: &'a Correlations) -> Self {
        let zeros = || vec![0.0; problem.with_target.len()];
        Self { problem, coefficients: zeros(), pull: problem.with_target.clone(), absolute: zeros(), squared: zeros() }
    }

    /// The smallest lasso penalty at which every coefficient is 0.
    pub fn largest_alpha(problem: &Correlations) -> f64 {
        let target = problem.spreads[problem.with_target.len()];
        problem
            .with_target
            .iter()
            .zip(&problem.spreads)
            .map(|(r, spread)| r.abs() * spread * target)
            .fold(0.0, f64::max)
    }

    pub fn solve(&mut self, alpha: f64, l1_ratio: f64) -> Result<()> {
        let target = self.problem.spreads[self.pull.len()];
        for (j, &spread) in self.problem.spreads[..self.pull.len()].iter().enumerate() {
            let is_idle = spread == 0.0 || target == 0.0;
            self.absolute[j] = if is_idle { f64::INFINITY } else { alpha * l1_ratio / spread / target };
            self.squared[j] = if is_idle { 0.0 } else { (alpha * (1.0 - l1_ratio) / spread / spread).min(1e300) };
        }
        for _ in 0..MOST_ROUNDS {
            for _ in 0..SWEEPS_PER_ROUND {
                vectorized(
                    #[inline(always)]
                    || self.sweep(),
                );
                if self.is_optimal() {
                    return Ok(());
                }
            }
            while self.newton_step() == Some(false) {}
        }
        let advice = "raise `alpha`, scale the columns, or drop some that repeat others";
        Err(Error::NotConverged { what: "the lasso", iterations: MOST_ROUNDS * SWEEPS_PER_ROUND, advice })
    }

    #[inline(always)]
    fn set(&mut self, j: usize, value: f64) {
        let (terms, change) = (self.pull.len(), value - self.coefficients[j]);
        if change != 0.0 {
            add_multiple(&mut self.pull, -change, &self.problem.between_terms.as_slice()[j * terms..][..terms]);
            self.coefficients[j] = value;
        }
    }

    #[inline(always)]
    fn sweep(&mut self) {
        for j in 0..self.pull.len() {
            let alone = self.pull[j] + self.coefficients[j];
            // The slack keeps a coefficient at exactly 0 where its pull only rounds past the penalty.
            let excess = alone.abs() - self.absolute[j];
            self.set(j, if excess > 0.1 * TOLERANCE { excess.copysign(alone) / (1.0 + self.squared[j]) } else { 0.0 });
        }
    }

    /// The downhill slope of the objective in a coefficient that is not 0.
    fn slope(&self, j: usize) -> f64 {
        self.pull[j] - self.squared[j] * self.coefficients[j] - self.absolute[j].copysign(self.coefficients[j])
    }

    fn is_optimal(&self) -> bool {
        let tolerance = TOLERANCE * (1.0 + self.coefficients.iter().map(|b| b.abs()).sum::<f64>());
        let violation = |j: usize| {
            if self.coefficients[j] == 0.0 { self.pull[j].abs() - self.absolute[j] } else { self.slope(j).abs() }
        };
        (0..self.pull.len()).all(|j| violation(j) <= tolerance)
    }

    /// Moves towards the minimum for the present signs. `Some(false)` means that a coefficient reached 0 first.
    fn newton_step(&mut self) -> Option<bool> {
        let active: Vec<usize> = (0..self.pull.len()).filter(|&j| self.coefficients[j] != 0.0).collect();
        let curvature = |i: usize, j: usize| {
            self.problem.between_terms[(active[i], active[j])]
                + if i == j { self.squared[active[i]] + DAMPING } else { 0.0 }
        };
        let factor = Mat::from_fn(active.len(), active.len(), curvature).llt(Side::Lower).ok()?;
        let step = factor.solve(Mat::from_fn(active.len(), 1, |i, _| self.slope(active[i])));
        let crossings = (0..active.len()).map(|i| (i, -self.coefficients[active[i]] / step[(i, 0)]));
        let stop = crossings.filter(|&(_, length)| length > 0.0 && length < 1.0).min_by(|a, b| a.1.total_cmp(&b.1));
        for (i, &j) in active.iter().enumerate() {
            let moved = self.coefficients[j] + stop.map_or(1.0, |(_, length)| length) * step[(i, 0)];
            self.set(j, if stop.is_some_and(|(first, _)| first == i) { 0.0 } else { moved });
        }
        Some(stop.is_none())
    }
}
