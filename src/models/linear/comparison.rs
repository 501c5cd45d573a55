//! Comparing nested fits.

use super::LinearModel;
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::numeric::moments::mean_and_rms;
use crate::numeric::{ROUNDING, moments::total_weight};
use crate::regressor::Model;
use crate::tests::TestResult;

/// Tests whether `larger` fits better than `smaller` by more than its extra terms would by chance,
/// as R's `anova(smaller, larger)` does. `training` holds the columns of both.
///
/// ```
/// use residua::{models::linear::nested_f_test, prelude::*};
///
/// let data = residua::datasets::perch().with_target("weight")?;
/// let line = LinearRegression::new().fit(&data)?;
/// let curve = PolynomialRegression::new(2).fit(&data)?;
/// assert!(nested_f_test(&line, &curve, &data)?.p_value < 1e-9);
/// # Ok::<(), residua::Error>(())
/// ```
///
/// # Errors
/// If either was fitted to other rows, `larger` fits perfectly, or it cannot reproduce `smaller`.
pub fn nested_f_test(smaller: &LinearModel, larger: &LinearModel, training: &Dataset) -> Result<TestResult> {
    const WHAT: &str = "the F test";
    smaller.training_inputs(WHAT, training)?;
    larger.training_inputs(WHAT, training)?;
    let sigma = larger.fit.checked_sigma()?;
    if larger.fit.solution.is_perfect {
        return Err(Error::undefined(WHAT, "the larger model fits perfectly"));
    }
    let extra = larger.fit.solution.rank.saturating_sub(smaller.fit.solution.rank);
    if extra == 0 {
        return Err(Error::undefined(
            WHAT,
            "the second model has no more terms than the first; pass the smaller one first",
        ));
    }
    let (weights, df) = (training.weights(), larger.fit.residual_df());
    let (before, after) = (smaller.predict(training.features())?, larger.predict(training.features())?);
    let in_sigmas = |a: &[f64], b| mean_and_rms(a, b, 0.0, weights).1 / sigma * total_weight(weights, a.len()).sqrt();
    let moved = in_sigmas(&before, Some(&after));

    // Between nested fits, the residuals shrink by exactly the squares that the predictions move.
    let left = smaller.fit.checked_sigma()? / sigma * (smaller.fit.residual_df() as f64).sqrt();
    let slack = 1e-9 * left + 4.0 * ROUNDING * in_sigmas(&after, None);
    if (moved.hypot((df as f64).sqrt()) - left).abs() > slack {
        return Err(Error::undefined(
            WHAT,
            "the first model is not a special case of the second; compare their AIC instead",
        ));
    }
    Ok(TestResult::fisher("F", "the extra terms have no effect", moved * moved / extra as f64, (extra, df)))
}
