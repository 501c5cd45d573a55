//! How training and test scores move with a setting, or with the number of rows.

use super::cross_validation::{Estimate, cross_validate, predict, run};
use super::folds::Folds;
use crate::data::Dataset;
use crate::error::{Result, at_least};
use crate::metrics::Metric;
use crate::numeric::random::some_rows;
use crate::regressor::Regressor;
use crate::text;
use std::fmt;
use std::sync::Mutex;

/// The scores at one value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CurvePoint {
    /// The setting's value, or the mean number of training rows.
    pub at: f64,
    /// The mean score on the training rows, if it is defined.
    pub train: Option<f64>,
    /// The out-of-fold score.
    pub test: Estimate,
}

/// A validation or learning curve.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Curve {
    /// What varies.
    pub varied: String,
    /// What the scores measure.
    pub metric: Metric,
    /// At least one point.
    pub points: Vec<CurvePoint>,
}

/// Cross-validates the regressor that `make` gives for each value of the setting called `name`.
///
/// # Errors
/// As for [`cross_validate`], and if there is no value.
pub fn validation_curve<R: Regressor>(
    name: impl Into<String>,
    values: impl IntoIterator<Item = impl Into<f64>>,
    make: impl Fn(f64) -> R,
    data: &Dataset,
    folds: &Folds,
    metric: Metric,
) -> Result<Curve> {
    let point = |at: f64| {
        cross_validate(&make(at), data, folds, metric).map(|own| CurvePoint {
            at,
            train: own.train_score,
            test: own.score,
        })
    };
    let points: Vec<CurvePoint> = values.into_iter().map(|at| point(at.into())).collect::<Result<_>>()?;
    at_least("values.len()", points.len(), 1)?;
    Ok(Curve { varied: name.into(), metric, points })
}

/// Cross-validates `regressor` on random samples of each fold's training rows, from a tenth to all.
/// The curve starts at the smallest sample from which every larger one could be fitted.
///
/// # Errors
/// As for [`cross_validate`].
pub fn learning_curve(regressor: &impl Regressor, data: &Dataset, folds: &Folds, metric: Metric) -> Result<Curve> {
    let plan = folds.plan(data)?;
    let point = |share: f64| {
        let scores = Mutex::new(Vec::new());
        let test = run(data, &plan, metric, false, |_, train| {
            let sample = train.gather(&some_rows(train.n_rows(), (share * train.n_rows() as f64).ceil() as usize));
            let model = regressor.fit(&sample)?;
            let score = metric.score(&sample, &predict(&model, &sample)?).ok();
            scores.lock().iter_mut().for_each(|scores| scores.push((sample.n_rows(), score)));
            Ok(model)
        })?;
        let mut scores = scores.into_inner().unwrap_or_default();
        // The folds end in any order, and a sum should not depend on that.
        scores.sort_by(|a, b| a.1.partial_cmp(&b.1).unwrap_or(std::cmp::Ordering::Equal));
        let at = scores.iter().map(|own| own.0).sum::<usize>() as f64 / scores.len() as f64;
        Ok(CurvePoint {
            at,
            train: scores.iter().map(|own| Some(own.1? / scores.len() as f64)).sum(),
            test: test.score,
        })
    };
    let mut points = vec![point(1.0)?];
    points.extend([0.75, 0.5, 0.3, 0.2, 0.1].into_iter().map_while(|share| point(share).ok()));
    points.reverse();
    points.dedup_by_key(|point| point.at);
    Ok(Curve { varied: "training rows".to_owned(), metric, points })
}

impl fmt::Display for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows =
            self.points.iter().map(|own| [text::number(own.at), text::optional(own.train), own.test.to_string()]);
        text::table(
            f,
            [self.varied.clone(), format!("training {}", self.metric), format!("test {}", self.metric)],
            rows,
        )
    }
}
