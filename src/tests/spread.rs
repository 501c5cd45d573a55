//! Tests that the errors have constant spread.

use super::TestResult;
use super::auxiliary::{in_own_units, lagrange, on_features};
use crate::data::{Dataset, Table};
use crate::error::{Error, Result, all_finite, enough_rows, same_length};
use crate::least_squares::{Design, Fit, Term};
use crate::numeric::distributions::f_tail;
use crate::numeric::moments::standardized;
use crate::numeric::{gather, order};
use crate::stats::varying_moments;

const CONSTANT: &str = "the spread is constant";
const MOST_WHITE_TERMS: usize = 2_000;
const MOST_WHITE_VALUES: usize = 500_000_000;

/// The Breusch-Pagan test that squared residuals do not rise or fall with the features.
///
/// This is Koenker's (1981) form, n R², which does not assume normal errors and is the default in R
/// and statsmodels. An intercept is added, and columns that repeat others add no degrees of freedom.
pub fn breusch_pagan(residuals: &[f64], features: &Table) -> Result<TestResult> {
    on_features(residuals, features, |terms| breusch_pagan_on(residuals, terms))
}

/// The test on `terms`, of which the first is constant.
pub(crate) fn breusch_pagan_on(residuals: &[f64], terms: Design<'_>) -> Result<TestResult> {
    squares_on("Breusch-Pagan (Koenker)", residuals, terms)
}

fn squares_on(name: &'static str, residuals: &[f64], terms: Design<'_>) -> Result<TestResult> {
    let mut squares = in_own_units(name, residuals, 3)?;
    squares.iter_mut().for_each(|residual| *residual *= *residual);
    lagrange(name, CONSTANT, &terms.and([&squares]), 1)
}

/// White's (1980) test: [`breusch_pagan`] on the features, their squares and their products.
///
/// It takes up to 2,000 such terms, which is 61 numeric features, and 500 million values of them.
pub fn white(residuals: &[f64], features: &Table) -> Result<TestResult> {
    on_features(residuals, features, |terms| {
        let count = terms.width() * (terms.width() + 1) / 2;
        for (what, got, limit) in
            [("terms", count, MOST_WHITE_TERMS), ("values", count * terms.rows, MOST_WHITE_VALUES)]
        {
            if got > limit {
                let what = format!("the number of {what} in White's test");
                return Err(Error::TooLarge {
                    what,
                    got,
                    limit,
                    advice: "select fewer columns, or use `breusch_pagan`",
                });
            }
        }
        // Centring first keeps the square of a column with a large offset from repeating the column.
        let centered = |term: &Term<'_>| match *term {
            Term::Values(values) => standardized(values),
            Term::Level { codes, code } => Some(codes.iter().map(|&other| f64::from(other == code)).collect()),
            _ => None,
        };
        let mut columns: Vec<Vec<f64>> = terms.columns.iter().filter_map(centered).collect();
        for j in 0..columns.len() {
            for i in 0..=j {
                columns.push(columns[i].iter().zip(&columns[j]).map(|(a, b)| a * b).collect());
            }
        }
        squares_on("White", residuals, Design::intercept(terms.rows).and(&columns))
    })
}

/// The Goldfeld-Quandt test that the spread does not grow with `order_by`, which has a value for each row.
///
/// The rows are sorted by it and the middle share `omit` is left out. Least squares is fitted to each
/// end, and the statistic is the upper error variance over the lower. To test for a falling spread,
/// negate `order_by`.
pub fn goldfeld_quandt(data: &Dataset, order_by: &[f64], omit: f64) -> Result<TestResult> {
    const NAME: &str = "Goldfeld-Quandt";
    same_length("order_by", order_by.len(), data.n_rows())?;
    data.features().check_finite("order_by", order_by)?;
    if !(0.0..1.0).contains(&omit) {
        return Err(Error::parameter("omit", omit, "0 or more, and below 1"));
    }
    let (ascending, n) = (order::ascending(order_by), data.n_rows() as f64);
    let [below, above] = [1.0 - omit, 1.0 + omit].map(|share| order::snapped(0.5 * share * n) as usize);
    let spread = |rows: &[usize]| {
        let fit = Fit::of_columns(&data.gather(rows), true)?;
        enough_rows("each end of a Goldfeld-Quandt test", fit.rows, fit.solution.rank + 1)?;
        if fit.solution.is_perfect {
            return Err(Error::undefined(NAME, "the fit to one end is perfect"));
        }
        Ok((fit.checked_sigma()?, fit.residual_df()))
    };
    let (lower, upper) = (spread(&ascending[..below])?, spread(&ascending[above..])?);
    Ok(TestResult::fisher(NAME, "the spread does not grow", (upper.0 / lower.0).powi(2), (upper.1, lower.1)))
}

/// The variance of the residuals at the higher half of the predictions over that at the lower half,
/// with a two-sided F test, which assumes normal errors. Predictions at the median count as lower.
pub fn variance_ratio(residuals: &[f64], predicted: &[f64]) -> Result<TestResult> {
    const NAME: &str = "Variance ratio";
    same_length("predicted", predicted.len(), residuals.len())?;
    enough_rows(NAME, residuals.len(), 4)?;
    all_finite("residuals", residuals)?;
    all_finite("predicted", predicted)?;
    let median = order::median(predicted);
    let (lower, upper): (Vec<usize>, Vec<usize>) = (0..predicted.len()).partition(|&row| predicted[row] <= median);
    if upper.len() < 2 {
        return Err(Error::undefined(NAME, "fewer than two predictions lie above their median"));
    }
    let spread = |rows: &[usize]| {
        Ok::<_, Error>(varying_moments(NAME, "residuals", &gather(residuals, rows), 2)?.sample_spread(rows.len()))
    };
    let (ratio, df) = ((spread(&upper)? / spread(&lower)?).powi(2), (upper.len() - 1, lower.len() - 1));
    let one_sided = TestResult::fisher(NAME, CONSTANT, ratio, df);
    let other_side = f_tail(ratio.recip(), df.1 as f64, df.0 as f64);
    Ok(TestResult { p_value: (2.0 * one_sided.p_value.min(other_side)).min(1.0), ..one_sided })
}
