//! Cholesky elimination of cross-products, in order, passing over aliased columns.

use super::frame::Frame;
use crate::numeric::ROUNDING;
use crate::numeric::double::Real;
use crate::numeric::simd::{add_multiple, dot, vectorized};

/// The size of each column, against which what is left of it is judged.
#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    /// The norm in the frame.
    pub norm: f64,
    /// The norm of the rounding errors in the values as they were given.
    pub rounding: f64,
}

pub(super) fn sizes<T: Real>(products: &[T], frame: &Frame) -> Vec<Size> {
    let width = frame.axes.len();
    let root_weight = products[0].rounded().sqrt();
    let size = |j: usize| {
        let norm = products[j * width + j].rounded().sqrt();
        Size { norm, rounding: ROUNDING * (norm + frame.axes[j].shift.abs() * root_weight) }
    };
    (0..width).map(size).collect()
}

/// The largest norm that rounding alone can leave of a column, once `coefficients` times the
/// columns before it are taken away in arithmetic of relative error `noise`.
#[inline(always)]
pub(super) fn rounding_floor<T: Real>(sizes: &[Size], coefficients: &[T], noise: f64) -> f64 {
    // Cross-products square the values, and with them the smallest leftover that can be resolved.
    let resolution = 64.0 * noise.sqrt();
    let floor = |size: &Size| size.rounding + resolution * size.norm;
    let inherited: f64 = coefficients.iter().zip(sizes).map(|(b, size)| b.rounded().abs() * floor(size)).sum();
    let own = &sizes[coefficients.len()];
    // Coarsely rounded columns do not excuse a leftover that is a visible share of this one.
    floor(own) + inherited.min(0.01 * own.norm)
}

/// The result of eliminating the terms from the cross-products of terms and target.
pub(super) struct Factor<T> {
    /// `U`, upper triangular and column-major, such that the terms times `U` are orthonormal.
    /// The rows and columns of aliased terms are zero.
    pub inverse: Vec<T>,
    /// The target's coordinates along those orthonormal columns.
    pub effects: Vec<T>,
    pub coefficients: Vec<T>,
    pub residual_squares: T,
    pub rank: usize,
    /// The largest variance inflation factor, which measures the conditioning.
    pub inflation: f64,
}

impl<T: Real> Factor<T> {
    pub fn of(products: &[T], sizes: &[Size]) -> Self {
        vectorized(
            #[inline(always)]
            || Self::eliminate(products, sizes),
        )
    }

    #[inline(always)]
    fn eliminate(products: &[T], sizes: &[Size]) -> Self {
        let (width, terms) = (sizes.len(), sizes.len() - 1);
        let zeros = |length: usize| vec![T::default(); length];
        // The Cholesky factor is kept above its diagonal only, column after column.
        let (mut factor, mut inverse) = (Vec::with_capacity(terms * terms / 2), zeros(terms * terms));
        let (mut effects, mut coefficients) = (zeros(terms), zeros(terms));
        let (mut leftover, mut rank) = (T::default(), 0);
        for j in 0..width {
            // Regress column j on those before it. The last round does so for the target.
            coefficients[..j].fill(T::default());
            for k in 0..j {
                let unit = &inverse[k * terms..][..=k];
                let known = dot(&factor[(k * k - k) / 2..][..k], &effects[..k]);
                effects[k] = (products[j * width + k] - known) * unit[k];
                add_multiple(&mut coefficients[..=k], effects[k], unit);
            }
            leftover = products[j * width + j] - dot(&effects[..j], &effects[..j]);
            if j == terms {
                break;
            }
            factor.extend_from_slice(&effects[..j]);
            if leftover.rounded() > rounding_floor(sizes, &coefficients[..j], T::NOISE).powi(2) {
                let reciprocal = T::from(1.0) / leftover.root();
                inverse[j * terms + j] = reciprocal;
                add_multiple(&mut inverse[j * terms..][..j], -reciprocal, &coefficients[..j]);
                rank += 1;
            }
        }
        let inflation = |j: usize| (j..terms).map(|k| (inverse[k * terms + j].rounded() * sizes[j].norm).powi(2)).sum();
        let inflation = (0..terms).map(inflation).fold(1.0, f64::max);
        Self { inverse, effects, coefficients, residual_squares: leftover, rank, inflation }
    }

    /// The coefficients for a target with these products with the terms, and the squares they explain.
    pub fn solve(&self, products: &[T]) -> (Vec<T>, T) {
        let terms = products.len();
        let (mut coefficients, mut explained) = (vec![T::default(); terms], T::default());
        vectorized(
            #[inline(always)]
            || {
                for k in 0..terms {
                    let unit = &self.inverse[k * terms..][..=k];
                    let effect = dot(unit, products);
                    add_multiple(&mut coefficients, effect, unit);
                    explained = explained + effect * effect;
                }
            },
        );
        (coefficients, explained)
    }
}
