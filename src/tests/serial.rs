//! Tests for correlation between nearby rows, at several lags.

use super::TestResult;
use super::auxiliary::{in_own_units, lagrange, on_features};
use crate::data::Table;
use crate::error::{Error, Result};
use crate::numeric::gather;
use crate::numeric::reduce::sums;
use crate::stats::varying_moments;

pub(super) const UNCORRELATED: &str = "nearby errors are uncorrelated";
const MOST_LAGS: usize = 2_000;

fn check_lags(lags: usize, rows: usize) -> Result<()> {
    let most = rows.saturating_sub(1).min(MOST_LAGS);
    if (1..=most).contains(&lags) {
        Ok(())
    } else {
        Err(Error::parameter("lags", lags as f64, format!("from 1 to {most}")))
    }
}

/// The Ljung-Box test that the residuals, in the order given, have no autocorrelation up to `lags`.
///
/// `lags` must be below the number of rows, and at most 2,000.
pub fn ljung_box(residuals: &[f64], lags: usize) -> Result<TestResult> {
    const NAME: &str = "Ljung-Box";
    let moments = varying_moments(NAME, "residuals", residuals, 2)?;
    check_lags(lags, residuals.len())?;
    let (n, scores): (f64, Vec<f64>) =
        (residuals.len() as f64, residuals.iter().map(|&value| moments.score(value)).collect());
    let term = |lag: usize| (sums(&scores[lag..], &scores, None, |a, b| [a * b])[0] / n).powi(2) / (n - lag as f64);
    Ok(TestResult::chi_squared(NAME, UNCORRELATED, n * (n + 2.0) * (1..=lags).map(term).sum::<f64>(), lags))
}

/// The Breusch-Godfrey test that least-squares residuals have no autocorrelation up to `lags`.
///
/// It stays valid when a feature is an earlier value of the target. The rows are taken in the
/// source order of `features`, with 0 for residuals before the first.
pub fn breusch_godfrey(residuals: &[f64], features: &Table, lags: usize) -> Result<TestResult> {
    const NAME: &str = "Breusch-Godfrey";
    if let Some(order) = features.source_order().filter(|order| order.len() == residuals.len()) {
        return breusch_godfrey(&gather(residuals, &order), &features.gather(&order), lags);
    }
    on_features(residuals, features, |terms| {
        let scaled = in_own_units(NAME, residuals, 3)?;
        check_lags(lags, scaled.len())?;
        let (first, padded) = (terms.width(), [vec![0.0; lags], scaled].concat());
        lagrange(NAME, UNCORRELATED, &terms.and(padded.windows(residuals.len())), first)
    })
}
