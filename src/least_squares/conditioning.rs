//! How nearly the terms of a solved problem depend on each other.

use super::solve::Solution;
use nalgebra::{DMatrix, DMatrixView, DVector};

impl Solution {
    fn inverse_factor(&self) -> DMatrixView<'_, f64> {
        DMatrixView::from_slice(&self.inverse, self.terms(), self.terms())
    }

    fn product(&self, i: usize, j: usize) -> f64 {
        self.products[i.max(j) * (self.terms() + 1) + i.min(j)]
    }

    /// The cross-product of two terms around their means, given a constant term first.
    fn centered_product(&self, i: usize, j: usize) -> f64 {
        self.product(i, j) - self.product(0, i) * self.product(0, j) / self.product(0, 0)
    }

    /// The logarithm of the generalised variance inflation factor of a group of terms, none aliased:
    /// Fox and Monette (1992), "Generalized collinearity diagnostics".
    pub fn ln_inflation_of(&self, group: &[usize]) -> f64 {
        let rows = self.inverse_factor().select_rows(group);
        if let [term] = *group {
            return (rows.norm_squared() * self.centered_product(term, term)).ln().max(0.0);
        }
        let own = DMatrix::from_fn(group.len(), group.len(), |i, j| self.centered_product(group[i], group[j]));
        let ln_determinant =
            |matrix: DMatrix<f64>| matrix.cholesky().map_or(f64::INFINITY, |root| root.ln_determinant());
        (ln_determinant(own) + ln_determinant(&rows * rows.transpose())).max(0.0)
    }

    /// The earlier terms of which an aliased one is a combination.
    pub fn sources_of(&self, aliased: usize) -> Vec<usize> {
        let inverse = self.inverse_factor();
        let products = DVector::from_fn(self.terms(), |term, _| self.product(term, aliased));
        let coefficients = inverse * inverse.tr_mul(&products);
        let size = |term: usize| self.centered_product(term, term).max(0.0).sqrt();
        let is_constant = size(aliased) <= 1e-7 * self.product(aliased, aliased).sqrt();
        (1..aliased)
            .filter(|&term| !is_constant && coefficients[term].abs() * size(term) > 1e-6 * size(aliased))
            .collect()
    }

    /// The ratio of the largest to the smallest singular value of the centred, scaled terms after the
    /// constant. Each is the root of a largest eigenvalue, as a smallest one would be inaccurate.
    pub fn condition_number(&self) -> f64 {
        let width = self.terms() - 1;
        let size = |term: usize| self.centered_product(term + 1, term + 1).sqrt();
        let correlations =
            DMatrix::from_fn(width, width, |i, j| self.centered_product(i + 1, j + 1) / (size(i) * size(j)));
        let root = DMatrix::from_fn(width, width, |i, j| self.inverse_factor()[(i + 1, j + 1)] * size(i));
        (correlations.symmetric_eigenvalues().max() * (&root * root.transpose()).symmetric_eigenvalues().max()).sqrt()
    }
}
