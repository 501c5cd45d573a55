//! Smooth curves as sets of columns.

use super::learned::{Learned, check_size, numbers};
use super::{ColumnKinds, FittedTransformer, Transformer};
use crate::data::{Numeric, Origin, Table};
use crate::error::{Error, Result, no_infinity};
use crate::numeric::order::quantiles;
use crate::numeric::splines::{b_splines, natural_cardinal};

const MOST_DF: usize = 100;

/// Replaces each numeric column by `df` columns, `column_spline1` and so on, which with an intercept
/// let a linear model follow a smooth curve.
///
/// The knots lie at quantiles, as in R's `ns` and `bs`. Ties may merge some, which leaves fewer
/// columns, and a column with under three distinct values stays as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Splines {
    df: usize,
    /// `None` for a natural spline.
    degree: Option<usize>,
}

impl Splines {
    /// A natural cubic spline, which goes on in a straight line beyond the training range.
    ///
    /// It gives the same fits as R's `ns`. Each coefficient is the curve's rise from the first knot to another.
    pub fn natural(df: usize) -> Self {
        Self { df, degree: None }
    }

    /// B-splines of this degree, 3 for cubic, as R's `bs` gives. Beyond the training range they stay level.
    pub fn b_spline(df: usize, degree: usize) -> Self {
        Self { df, degree: Some(degree) }
    }
}

impl Transformer for Splines {
    type Fitted = FittedSplines;
    const ACTS_ON: ColumnKinds = ColumnKinds::Numeric;

    fn fit(&self, table: &Table) -> Result<FittedSplines> {
        let fewest = self.degree.unwrap_or(1);
        if !(1..=10).contains(&fewest) {
            return Err(Error::parameter("degree", fewest as f64, "from 1 to 10"));
        }
        if !(fewest..=MOST_DF).contains(&self.df) {
            return Err(Error::parameter("df", self.df as f64, format!("from {fewest} to {MOST_DF}")));
        }
        check_size("splines", table.n_rows(), self.df * table.numeric_columns().count(), "choose columns with `on`")?;
        let pieces = self.df + 1 - fewest;
        let learn = |_: &str, values: &[f64]| {
            let mut knots = quantiles(values, &(0..=pieces).map(|k| k as f64 / pieces as f64).collect::<Vec<_>>());
            knots.dedup();
            let has_interior = values.iter().any(|&value| value > knots[0] && value < knots[knots.len() - 1]);
            Ok(if has_interior { knots } else { Vec::new() })
        };
        Ok(FittedSplines { knots: Learned::from_numbers(table, learn)?, degree: self.degree })
    }
}

/// What [`Splines`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedSplines {
    #[cfg_attr(feature = "serde", serde(deserialize_with = "sound_knots"))]
    knots: Learned<Vec<f64>>,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "sound_degree"))]
    degree: Option<usize>,
}

impl FittedSplines {
    /// A column's knots, its minimum and maximum among them; none if it was left as it is.
    pub fn knots(&self, column: &str) -> Option<&[f64]> {
        self.knots.get(column).map(Vec::as_slice)
    }
}

impl FittedTransformer for FittedSplines {
    fn transform(&self, table: &Table) -> Result<Table> {
        self.knots.replace(table, |name, knots, column| {
            let values = numbers(name, column)?;
            no_infinity(name, values)?;
            let basis = match self.degree {
                _ if knots.is_empty() => return Ok(vec![(name.to_owned(), column.clone())]),
                Some(degree) => b_splines(knots, degree, values),
                None => natural_cardinal(knots, values).ok_or_else(|| Error::overflow("the spline"))?,
            };
            let part = |(k, values): (usize, Vec<f64>)| {
                (format!("{name}_spline{k}"), Numeric::from(values).derived(Origin::part_of(name)).into())
            };
            Ok((1..).zip(basis).map(part).collect())
        })
    }
}

#[cfg(feature = "serde")]
crate::checked::checked!(fn sound_knots: Learned<Vec<f64>>, |own| own.iter().all(|(_, knots)| knots.len() != 1 && knots.len() <= MOST_DF + 1 && knots.is_sorted()));

#[cfg(feature = "serde")]
crate::checked::checked!(fn sound_degree: Option<usize>, |own| own.is_none_or(|degree| (1..=10).contains(&degree)));
