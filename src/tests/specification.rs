//! Tests that a least-squares fit has the right form, and suits every row.

use super::auxiliary::solve;
use super::{DegreesOfFreedom, TestResult};
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::numeric::distributions::t_two_sided;
use crate::numeric::moments::standardized;
use crate::residuals::{Influence, LinearResiduals};
use std::fmt;

const RESET: &str = "RESET";
const BONFERRONI: &str = "Bonferroni outlier";

/// Ramsey's (1969) RESET: an F test that the square and cube of the fitted values add nothing to the fit.
pub fn reset(data: &Dataset) -> Result<TestResult> {
    reset_of(&LinearResiduals::for_test(RESET, data)?)
}

pub(crate) fn reset_of(linear: &LinearResiduals) -> Result<TestResult> {
    // Raw powers of fitted values with a large offset would be lost in rounding.
    let mut square =
        standardized(&linear.predicted).ok_or_else(|| Error::undefined(RESET, "the fitted values are constant"))?;
    let cube: Vec<f64> = square.iter().map(|z| z * z * z).collect();
    square.iter_mut().for_each(|z| *z *= *z);
    let terms = linear.terms()?;
    let first = terms.width();
    let solution =
        solve(RESET, &terms.and([&square[..], &cube, linear.data.target()]).weighted(linear.data.weights()), first)?;
    let df = (solution.rank_from(first), linear.fit.rows - solution.rank);
    let statistic = (solution.explained_from(first) / df.0 as f64) / (solution.residual_squares / df.1 as f64);
    Ok(TestResult::fisher(RESET, "no curve is missing", statistic, df))
}

/// The row that fits worst, and whether chance explains it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct OutlierTest {
    /// Its [source row](crate::Table::source_row).
    pub row: usize,
    /// Its externally studentised residual, with a p-value multiplied by the number of rows.
    pub result: TestResult,
}

impl fmt::Display for OutlierTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (row {})", self.result, self.row)
    }
}

/// The Bonferroni test of the largest externally studentised residual: R's `car::outlierTest`.
pub fn bonferroni_outlier(data: &Dataset) -> Result<OutlierTest> {
    bonferroni_outlier_of(&Influence::from_fit(&LinearResiduals::for_test(BONFERRONI, data)?)?)
}

pub(crate) fn bonferroni_outlier_of(influence: &Influence) -> Result<OutlierTest> {
    let (linear, leverage) = (&influence.linear, &influence.leverage);
    let size = |(position, (residual, h)): (usize, (&f64, &f64))| (position, residual.abs() / (1.0 - h).sqrt());
    let sizes = linear.residuals.iter().zip(leverage).enumerate().filter(|(_, (_, h))| **h < 1.0).map(size);
    let worst = sizes.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(position, _)| position);
    let Some((position, t)) =
        worst.and_then(|position| Some((position, influence.externally_studentized_at(position)?)))
    else {
        return Err(Error::undefined(BONFERRONI, "it needs two residual degrees of freedom"));
    };
    let (df, tested) = (linear.fit.residual_df() - 1, linear.fit.rows - leverage.iter().filter(|&&h| h == 1.0).count());
    let result = TestResult::new(BONFERRONI, "no row is an outlier", t, tested as f64 * t_two_sided(t, df as f64));
    Ok(OutlierTest {
        row: linear.data.features().source_row(position),
        result: TestResult { df: DegreesOfFreedom::One(df), ..result },
    })
}
