//! Statistics of one sample.

use crate::error::{Error, Result, all_finite, enough_rows, fraction, representable};
use crate::numeric::{moments::Moments, order};

/// The moments of at least `needed` finite values.
pub(crate) fn checked_moments(what: &'static str, name: &str, values: &[f64], needed: usize) -> Result<Moments> {
    enough_rows(what, values.len(), needed)?;
    let moments = Moments::of(values);
    if !moments.is_finite() {
        all_finite(name, values)?;
        return Err(Error::overflow(what));
    }
    Ok(moments)
}

/// [`checked_moments`] of values that are not all the same.
pub(crate) fn varying_moments(what: &'static str, name: &str, values: &[f64], needed: usize) -> Result<Moments> {
    let moments = checked_moments(what, name, values, needed)?;
    if moments.is_constant() { Err(Error::undefined(what, format!("`{name}` is constant"))) } else { Ok(moments) }
}

/// The arithmetic mean.
///
/// # Errors
/// If there are no values.
pub fn mean(values: &[f64]) -> Result<f64> {
    Ok(checked_moments("the mean", "values", values, 1)?.mean())
}

/// The sample variance, with divisor n − 1 as in R and pandas. NumPy's default divides by n.
///
/// # Errors
/// If there are fewer than two values.
pub fn variance(values: &[f64]) -> Result<f64> {
    let spread = checked_moments("the variance", "values", values, 2)?.sample_spread(values.len());
    representable("the variance", spread * spread)
}

/// The square root of [`variance`].
///
/// # Errors
/// If there are fewer than two values.
pub fn std_dev(values: &[f64]) -> Result<f64> {
    Ok(checked_moments("the standard deviation", "values", values, 2)?.sample_spread(values.len()))
}

/// The middle value, or the mean of the two middle ones.
///
/// # Errors
/// If there are no values.
pub fn median(values: &[f64]) -> Result<f64> {
    quantile(values, 0.5)
}

/// The value at position `probability × (n − 1)` of the sorted sample, interpolated linearly.
/// This is the default rule of NumPy, pandas and R.
///
/// # Errors
/// If there are no values, or `probability` is outside 0 to 1.
pub fn quantile(values: &[f64], probability: f64) -> Result<f64> {
    Ok(quantiles(values, &[probability])?[0])
}

/// The [`quantile`] at each of `probabilities`, faster than one at a time.
///
/// # Errors
/// As for [`quantile`].
pub fn quantiles(values: &[f64], probabilities: &[f64]) -> Result<Vec<f64>> {
    enough_rows("a quantile", values.len(), 1)?;
    all_finite("values", values)?;
    for &probability in probabilities {
        fraction("probability", probability)?;
    }
    Ok(order::quantiles(values, probabilities))
}

/// The skewness m₃ / m₂^1.5, as in SciPy. pandas adds a small-sample correction.
///
/// # Errors
/// If the values are constant.
pub fn skewness(values: &[f64]) -> Result<f64> {
    Ok(varying_moments("skewness", "values", values, 2)?.shape(values).0)
}

/// The excess kurtosis m₄ / m₂² − 3, as in SciPy; 0 for a normal distribution.
///
/// # Errors
/// If the values are constant.
pub fn kurtosis(values: &[f64]) -> Result<f64> {
    Ok(varying_moments("kurtosis", "values", values, 2)?.shape(values).1)
}
