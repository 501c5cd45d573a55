//! The definition of each metric, with optional weights.

use crate::error::{Error, Result, all_finite, all_within, enough_rows, fraction, same_length, valid_weights};
use crate::numeric::elementary::ln_1p;
use crate::numeric::moments::{Moments, mean_and_rms, mean_of};
use crate::numeric::order;

/// Actual and predicted values with optional weights, to be scored by any metric.
///
/// A weight of 2 counts as two rows, and a row of weight 0 is left out. Each method is described,
/// with its errors, at the [function of the same name](super).
#[derive(Clone, Copy, Debug)]
pub struct Scorer<'a> {
    actual: &'a [f64],
    predicted: &'a [f64],
    weights: Option<&'a [f64]>,
    /// The number of rows with a positive weight.
    pub(super) rows: usize,
}

impl<'a> Scorer<'a> {
    /// Scores every row equally.
    ///
    /// # Errors
    /// If the slices are empty or differ in length.
    pub fn new(actual: &'a [f64], predicted: &'a [f64]) -> Result<Self> {
        Self::with(actual, predicted, None)
    }

    /// Scores each row by its weight.
    ///
    /// # Errors
    /// Also if a weight is negative or not finite, or all are 0.
    pub fn weighted(actual: &'a [f64], predicted: &'a [f64], weights: &'a [f64]) -> Result<Self> {
        Self::with(actual, predicted, Some(weights))
    }

    pub(crate) fn with(actual: &'a [f64], predicted: &'a [f64], weights: Option<&'a [f64]>) -> Result<Self> {
        same_length("predicted", predicted.len(), actual.len())?;
        enough_rows("a metric", actual.len(), 1)?;
        let rows = weights.map_or(Ok(actual.len()), |weights| valid_weights(weights, actual.len()))?;
        Ok(Self { actual, predicted, weights, rows })
    }

    /// The mean absolute error.
    pub fn mae(&self) -> Result<f64> {
        self.checked("MAE", self.mean(|actual, predicted| (actual - predicted).abs()))
    }

    /// The mean squared error.
    pub fn mse(&self) -> Result<f64> {
        self.checked("MSE", self.mean(|actual, predicted| (actual - predicted) * (actual - predicted)))
    }

    /// The root mean squared error.
    pub fn rmse(&self) -> Result<f64> {
        self.checked("RMSE", mean_and_rms(self.actual, Some(self.predicted), 0.0, self.weights).1)
    }

    /// The mean squared logarithmic error.
    pub fn msle(&self) -> Result<f64> {
        let mean = self.mean(
            #[inline(always)]
            |actual, predicted| {
                // One logarithm of the ratio is faster than two, and does not cancel.
                let base = 1.0 + if actual < predicted { actual } else { predicted };
                let gap = ln_1p((actual - predicted).abs() / base);
                if base > 0.0 { gap * gap } else { f64::NAN }
            },
        );
        if mean.is_finite() {
            return Ok(mean);
        }
        let sides = [("actual", self.actual), ("predicted", self.predicted)];
        self.within_domain(
            &sides,
            |value| value > -1.0,
            "a logarithmic error needs values above -1; use RMSE or clip them",
            |rest| rest.msle(),
        )
    }

    /// The root mean squared logarithmic error.
    pub fn rmsle(&self) -> Result<f64> {
        self.msle().map(f64::sqrt)
    }

    /// The mean absolute percentage error, as a fraction.
    pub fn mape(&self) -> Result<f64> {
        let mean = self.mean(|actual, predicted| ((actual - predicted) / actual).abs());
        if mean.is_finite() {
            return Ok(mean);
        }
        self.within_domain(
            &[("actual", self.actual)],
            |value| value != 0.0,
            "MAPE divides by it; use MAE or drop that row",
            |rest| rest.mape(),
        )
    }

    /// The median absolute error. Where half the weight falls between two errors, it is their mean.
    pub fn median_error(&self) -> Result<f64> {
        self.checked("the median error", order::weighted_quantile(&self.absolute_errors()?, self.weights, 0.5))
    }

    /// The largest absolute error.
    pub fn max_error(&self) -> Result<f64> {
        self.check_finite()?;
        let errors = self.counted().map(|row| (self.actual[row] - self.predicted[row]).abs());
        self.checked(
            "the largest error",
            errors.fold(0.0, |largest, error| if error > largest { error } else { largest }),
        )
    }

    /// R², around the weighted mean.
    pub fn r2(&self) -> Result<f64> {
        self.explained("R²", self.rmse()?)
    }

    /// Adjusted R², where n counts the rows of positive weight.
    pub fn adjusted_r2(&self, features: usize) -> Result<f64> {
        enough_rows("adjusted R²", self.rows, features.saturating_add(2))?;
        Ok(1.0 - (1.0 - self.r2()?) * (self.rows - 1) as f64 / (self.rows - features - 1) as f64)
    }

    /// The explained variance.
    pub fn explained_variance(&self) -> Result<f64> {
        let bias = self.checked("explained variance", self.mean(|actual, predicted| actual - predicted))?;
        self.explained("explained variance", mean_and_rms(self.actual, Some(self.predicted), bias, self.weights).1)
    }

    /// The pinball loss.
    pub fn pinball_loss(&self, quantile: f64) -> Result<f64> {
        fraction("quantile", quantile)?;
        let loss = |actual: f64, predicted: f64| {
            (actual - predicted) * if actual < predicted { quantile - 1.0 } else { quantile }
        };
        self.checked("the pinball loss", self.mean(loss))
    }

    #[inline(always)]
    fn mean(&self, term: impl Fn(f64, f64) -> f64 + Sync) -> f64 {
        mean_of(self.actual, self.predicted, self.weights, term)
    }

    fn explained(&self, what: &'static str, error: f64) -> Result<f64> {
        let why = "the actual values are constant, so there is nothing to explain; use RMSE";
        self.checked(
            what,
            Moments::weighted(self.actual, self.weights).explained(error).ok_or_else(|| Error::undefined(what, why))?,
        )
    }

    fn counted(&self) -> impl Iterator<Item = usize> {
        (0..self.actual.len()).filter(|&row| self.weights.is_none_or(|weights| weights[row] > 0.0))
    }

    fn absolute_errors(&self) -> Result<Vec<f64>> {
        self.check_finite()?;
        Ok(self.actual.iter().zip(self.predicted).map(|(actual, predicted)| (actual - predicted).abs()).collect())
    }

    fn check_finite(&self) -> Result<()> {
        all_finite("actual", self.actual)?;
        all_finite("predicted", self.predicted)
    }

    /// Bad input always spoils the result, so it is looked for only then.
    fn checked(&self, what: &'static str, value: f64) -> Result<f64> {
        if value.is_finite() { Ok(value) } else { self.check_finite().and(Err(Error::overflow(what))) }
    }

    /// Names the row that is outside a metric's domain, or scores without it if its weight is 0.
    fn within_domain(
        &self,
        sides: &[(&str, &[f64])],
        accept: fn(f64) -> bool,
        want: &'static str,
        metric: fn(&Scorer<'_>) -> Result<f64>,
    ) -> Result<f64> {
        self.check_finite()?;
        let counted: Vec<usize> = self.counted().collect();
        let gather = |values: &[f64]| counted.iter().map(|&row| values[row]).collect::<Vec<f64>>();
        for (name, values) in sides {
            all_within(name, &gather(values), accept, want)
                .map_err(|error| error.map_row(|position| counted[position]))?;
        }
        match self.weights {
            Some(weights) if self.rows < weights.len() => {
                metric(&Scorer::weighted(&gather(self.actual), &gather(self.predicted), &gather(weights))?)
            }
            _ => Err(Error::overflow("the metric")),
        }
    }
}
