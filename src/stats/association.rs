//! Covariance and correlation.

use super::univariate::{checked_moments, varying_moments};
use crate::data::Table;
use crate::error::{Error, Result, all_finite, enough_rows, representable, same_length};
use crate::numeric::moments::{Moments, mean_of};
use crate::numeric::reduce::map_each;
use crate::numeric::simd::vectorized;
use crate::numeric::{gram, order};
use crate::text;
use nalgebra::DMatrix;
use std::fmt;

const CORRELATION: &str = "the correlation";
const COVARIANCE: &str = "the covariance";

/// A square matrix whose rows and columns have names.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct LabeledMatrix {
    /// The name of each row and column.
    pub names: Vec<String>,
    /// The entries.
    pub values: DMatrix<f64>,
}

impl LabeledMatrix {
    /// The entry for two names, if both are present.
    pub fn get(&self, row: &str, column: &str) -> Option<f64> {
        let position = |name: &str| self.names.iter().position(|other| other == name);
        self.values.get((position(row)?, position(column)?)).copied()
    }
}

impl fmt::Display for LabeledMatrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |(i, name): (usize, &String)| {
            [name.clone()].into_iter().chain((0..self.names.len()).map(move |j| text::number(self.values[(i, j)])))
        };
        text::table(
            f,
            [""].into_iter().chain(self.names.iter().map(String::as_str)),
            self.names.iter().enumerate().map(row),
        )
    }
}

/// The sample covariance, with divisor n − 1.
///
/// # Errors
/// If the lengths differ or are below 2.
pub fn covariance(x: &[f64], y: &[f64]) -> Result<f64> {
    same_length("y", y.len(), x.len())?;
    let (first, second) = (checked_moments(COVARIANCE, "x", x, 2)?, checked_moments(COVARIANCE, "y", y, 2)?);
    let n = x.len() as f64;
    representable(COVARIANCE, mean_of(x, y, None, |x, y| first.deviation(x) * second.deviation(y)) * n / (n - 1.0))
}

/// Pearson's correlation.
///
/// # Errors
/// If the lengths differ or either side is constant.
pub fn pearson(x: &[f64], y: &[f64]) -> Result<f64> {
    same_length("y", y.len(), x.len())?;
    Ok(varying_moments(CORRELATION, "x", x, 2)?.correlation(x, &varying_moments(CORRELATION, "y", y, 2)?, y))
}

/// Spearman's correlation: Pearson's on the ranks, with ties sharing their mean rank.
///
/// # Errors
/// As for [`pearson`].
pub fn spearman(x: &[f64], y: &[f64]) -> Result<f64> {
    pearson(&ranks("x", x)?, &ranks("y", y)?)
}

fn ranks(name: &str, values: &[f64]) -> Result<Vec<f64>> {
    all_finite(name, values)?;
    Ok(order::by_rank(values, &order::ascending(values), |rank| rank as f64))
}

/// The [`covariance`] of each pair of numeric columns.
///
/// # Errors
/// If one of them has a missing value, or there are fewer than two rows.
pub fn covariance_matrix(table: &Table) -> Result<LabeledMatrix> {
    let (mut matrix, moments) = score_products(table, COVARIANCE, checked_moments)?;
    let spread = |j: usize| moments[j].sample_spread(table.n_rows());
    matrix.values = matrix.values.map_with_location(|i, j, r| r * (spread(i) * spread(j)));
    if matrix.values.iter().all(|value| value.is_finite()) { Ok(matrix) } else { Err(Error::overflow(COVARIANCE)) }
}

/// The [`pearson`] correlation of each pair of numeric columns.
///
/// # Errors
/// If one of them is constant or has a missing value.
pub fn pearson_matrix(table: &Table) -> Result<LabeledMatrix> {
    Ok(score_products(table, CORRELATION, varying_moments)?.0)
}

/// The [`spearman`] correlation of each pair of numeric columns.
///
/// # Errors
/// As for [`pearson_matrix`].
pub fn spearman_matrix(table: &Table) -> Result<LabeledMatrix> {
    let ranked = table.numeric_columns().map(|(name, values)| Ok((name, ranks(name, values)?)));
    pearson_matrix(&Table::from_columns(ranked.collect::<Result<Vec<_>>>().map_err(|error| table.locate(error))?)?)
}

/// The mean products of the columns' z-scores, which are their correlations.
fn score_products(
    table: &Table,
    what: &'static str,
    moments_of: fn(&'static str, &str, &[f64], usize) -> Result<Moments>,
) -> Result<(LabeledMatrix, Vec<Moments>)> {
    enough_rows(what, table.n_rows(), 2)?;
    let (names, columns): (Vec<&str>, Vec<&[f64]>) = table.numeric_columns().unzip();
    let moments =
        map_each(&Vec::from_iter(0..names.len()), table.n_rows(), |&j| moments_of(what, names[j], columns[j], 2));
    let moments = moments.into_iter().collect::<Result<Vec<_>>>().map_err(|error| table.locate(error))?;
    let width = columns.len();
    let sums = gram::products(table.n_rows(), width, |rows, block| {
        vectorized(
            #[inline(always)]
            || {
                for (j, &moments) in moments.iter().enumerate() {
                    let unit = if moments.spread > 0.0 { 1.0 / moments.spread } else { 0.0 };
                    block
                        .column_mut(j)
                        .iter_mut()
                        .zip(&columns[j][rows.clone()])
                        .for_each(|(z, &x)| *z = moments.deviation(x) * unit);
                }
            },
        );
    });
    let entry =
        |i: usize, j: usize, sum: f64| if i == j { 1.0 } else { (sum / table.n_rows() as f64).clamp(-1.0, 1.0) };
    let names = names.into_iter().map(str::to_owned).collect();
    Ok((LabeledMatrix { names, values: gram::symmetric(&sums, width).map_with_location(entry) }, moments))
}
