//! Coefficients with all that is needed to predict from them, however they were fitted.

use super::design::{Design, Term};
use super::expansion::Expansion;
use super::frame::{Axis, Frame};
use crate::data::Table;
use crate::error::{Error, Result};
use crate::numeric::double::Double;
use crate::numeric::reduce::{fill_rows, first_rejected};
use crate::numeric::simd::vectorized;
use std::ops::Range;

/// A linear predictor. It predicts in its frame, where a large offset costs no digits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub(crate) struct Equation {
    pub expansion: Expansion,
    frame: Frame,
    framed: Vec<f64>,
    /// One for each term in the user's units, the intercept first; 0 where aliased.
    pub estimates: Vec<f64>,
}

impl Equation {
    pub(super) fn new(expansion: Expansion, frame: Frame, mut exact: Vec<Double>) -> Result<Self> {
        let target = frame.target();
        let mut equation =
            Self { expansion, frame, framed: exact.iter().map(|b| b.high).collect(), estimates: Vec::new() };
        exact[0] = exact[0] + target.shift.into();
        equation.estimates = equation.unframe(exact).into_iter().map(|b| b.high / target.scale).collect();
        if equation.estimates.iter().all(|b| b.is_finite()) {
            Ok(equation)
        } else {
            Err(Error::overflow("a coefficient"))
        }
    }

    /// The equation with these estimates in the user's units.
    pub fn known(expansion: Expansion, estimates: &[f64]) -> Result<Self> {
        let frame = Frame { axes: vec![Axis::IDENTITY; estimates.len() + 1], weight_scale: 1.0 };
        Self::new(expansion, frame, estimates.iter().map(|&estimate| estimate.into()).collect())
    }

    /// Rewrites coefficients of the framed terms as coefficients of the terms that the user knows.
    pub(super) fn unframe(&self, mut coefficients: Vec<Double>) -> Vec<Double> {
        if let Some(basis) = &self.expansion.polynomial {
            return basis.to_powers(&coefficients);
        }
        let mut offset = Double::default();
        vectorized(
            #[inline(always)]
            || {
                for (b, axis) in coefficients.iter_mut().zip(&self.frame.axes) {
                    offset = offset + *b * axis.shift;
                    *b = *b * axis.scale;
                }
            },
        );
        coefficients[0] = coefficients[0] - offset;
        coefficients
    }

    /// A finite value for each row of `table`, or an error that names the cell to blame.
    pub(super) fn per_row(
        &self,
        table: &Table,
        what: &'static str,
        compute: impl FnOnce(&Design<'_>) -> Vec<f64>,
    ) -> Result<Vec<f64>> {
        let values = compute(&self.expansion.design(table)?);
        if first_rejected(&values, f64::is_finite).is_none() {
            Ok(values)
        } else {
            Err(self.expansion.blame(table, what))
        }
    }

    pub fn predict(&self, table: &Table) -> Result<Vec<f64>> {
        self.per_row(table, "a prediction", |terms| predict(&self.frame, &self.framed, terms))
    }

    /// The prediction for one row, given the value of each of its columns by position.
    #[inline]
    pub fn predict_values(&self, value: impl Fn(usize) -> f64) -> Result<f64> {
        let first = usize::from(self.expansion.intercept);
        let framed = match &self.expansion.polynomial {
            Some(basis) => basis.evaluate(&self.framed, value(0)),
            None => {
                let terms = self.framed[first..].iter().zip(&self.frame.axes[first..]).enumerate();
                terms.fold(self.framed[0] * first as f64, |sum, (j, (b, axis))| sum + b * axis.apply(value(j)))
            }
        };
        crate::error::representable("the prediction", self.frame.target().undo(framed))
    }

    pub fn predict_row(&self, row: &[f64]) -> Result<f64> {
        self.expansion.schema.check_finite_row(row)?;
        self.predict_values(|column| row[column])
    }
}

/// The fitted value of each row of `terms`, in the user's units.
pub(super) fn predict(frame: &Frame, coefficients: &[f64], terms: &Design<'_>) -> Vec<f64> {
    fill_rows(terms.rows, 1 << 14, |rows, fitted| {
        vectorized(
            #[inline(always)]
            || {
                add_terms(frame, coefficients, terms, rows, fitted);
                let target = frame.target();
                fitted.iter_mut().for_each(|value| *value = target.undo(*value));
            },
        );
    })
}

/// Reads each column where it lies: a copy into a block would take longer than the arithmetic.
#[inline(always)]
fn add_terms(frame: &Frame, coefficients: &[f64], terms: &Design<'_>, rows: Range<usize>, sums: &mut [f64]) {
    let mut remaining = terms.columns.iter().zip(&frame.axes).zip(coefficients).enumerate();
    while let Some((j, ((term, &axis), &b))) = remaining.next() {
        // Four columns in one pass save most of the traffic in `sums`.
        if let [Term::Values(first), Term::Values(second), Term::Values(third), Term::Values(fourth), ..] =
            terms.columns[j..coefficients.len().min(terms.width())]
        {
            let columns = [first, second, third, fourth].map(|values| &values[rows.start..][..sums.len()]);
            let (axes, slopes) = ([0, 1, 2, 3].map(|k| frame.axes[j + k]), [0, 1, 2, 3].map(|k| coefficients[j + k]));
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum = (0..4).fold(*sum, |sum, k| sum + slopes[k] * axes[k].apply(columns[k][row]));
            }
            remaining.nth(2);
            continue;
        }
        match *term {
            Term::Constant => sums.iter_mut().for_each(|sum| *sum += b),
            Term::Values(values) => {
                sums.iter_mut().zip(&values[rows.clone()]).for_each(|(sum, &x)| *sum += b * axis.apply(x));
            }
            Term::Level { codes, code } => {
                sums.iter_mut()
                    .zip(&codes[rows.clone()])
                    .for_each(|(sum, &other)| *sum += if other == code { b } else { 0.0 });
            }
            // The term of the highest order evaluates them all, the constant included.
            Term::Polynomial { x, basis, order } if order + 1 == basis.terms() => {
                sums.iter_mut()
                    .zip(&x[rows.clone()])
                    .for_each(|(sum, &x)| *sum = basis.evaluate(&coefficients[..=j], x));
            }
            Term::Polynomial { .. } => {}
        }
    }
}

#[cfg(feature = "serde")]
crate::checked::checked!(Equation, |Equation { expansion, frame, framed, estimates }| {
    let is_sound = |basis: &super::chebyshev::Chebyshev| {
        let is_even = basis.degree <= super::expansion::MOST_DEGREE
            && basis.terms() == basis.degree + usize::from(expansion.intercept);
        is_even && expansion.schema.names().len() == 1 && expansion.schema.is_numeric()
    };
    let terms = framed.len();
    expansion.polynomial.as_ref().is_none_or(is_sound)
        && terms > 0
        && [expansion.term_columns().len() + 1, estimates.len() + 1, frame.axes.len()] == [terms + 1; 3]
});
