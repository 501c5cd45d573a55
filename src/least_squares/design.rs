//! The columns of a least-squares problem, borrowed from where they lie.

use super::chebyshev::Chebyshev;

/// One column of a design.
#[derive(Clone, Copy)]
pub(crate) enum Term<'a> {
    Constant,
    Values(&'a [f64]),
    /// 1 in the rows that have this code, and 0 elsewhere.
    Level {
        codes: &'a [u32],
        code: u32,
    },
    /// The polynomial of this order in `x`. Those of lower order come directly before it.
    Polynomial {
        x: &'a [f64],
        basis: &'a Chebyshev,
        order: usize,
    },
}

/// Terms, followed by the target when there is one to fit.
#[derive(Clone)]
pub(crate) struct Design<'a> {
    pub rows: usize,
    pub columns: Vec<Term<'a>>,
    pub weights: Option<&'a [f64]>,
}

impl<'a> Design<'a> {
    /// An intercept and nothing else.
    pub fn intercept(rows: usize) -> Self {
        Self { rows, columns: vec![Term::Constant], weights: None }
    }

    /// Adds columns of numbers at the end.
    pub fn and<C: AsRef<[f64]> + ?Sized + 'a>(mut self, columns: impl IntoIterator<Item = &'a C>) -> Self {
        self.columns.extend(columns.into_iter().map(|values| Term::Values(values.as_ref())));
        self
    }

    pub fn weighted(self, weights: Option<&'a [f64]>) -> Self {
        Self { weights, ..self }
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// Only an intercept can absorb a change of origin in the other columns.
    pub fn has_intercept(&self) -> bool {
        matches!(self.columns.first(), Some(Term::Constant))
    }

    pub fn is_polynomial(&self) -> bool {
        self.columns.iter().take(2).any(|term| matches!(term, Term::Polynomial { .. }))
    }
}
