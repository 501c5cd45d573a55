//! Scoring a regressor on rows that it was not fitted to.

use super::folds::{Fold, Folds, Plan};
use crate::data::Dataset;
use crate::diagnostics::{Diagnostics, Evidence, ResidualSource};
use crate::error::{Result, all_finite, same_length};
use crate::metrics::Metric;
use crate::numeric::distributions::t_two_sided;
use crate::numeric::gather;
use crate::numeric::moments::Moments;
use crate::regressor::{Model, Regressor};
use crate::text;
use rayon::prelude::*;
use std::fmt;

/// With fewer folds than this, the tested rows are cut into this many parts to judge a score's uncertainty.
const PARTS: usize = 10;

/// A measured value with its uncertainty.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Estimate {
    /// The value.
    pub value: f64,
    /// Its standard error, if there were enough rows to tell.
    pub std_error: Option<f64>,
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::number(self.value))?;
        self.std_error.map_or(Ok(()), |error| write!(f, " ± {}", text::significant(error, 2)))
    }
}

/// One fold's scores. One is `None` where the metric is undefined, as R² is for a single row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FoldScore {
    /// On the rows that were fitted.
    pub train: Option<f64>,
    /// On the others.
    pub test: Option<f64>,
    /// The number of rows that were fitted.
    pub train_rows: usize,
    /// The number that were tested.
    pub test_rows: usize,
}

/// The result of [`cross_validate`].
#[derive(Clone, Debug)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct CrossValidation {
    /// What the scores measure.
    pub metric: Metric,
    /// The score of all the out-of-fold predictions together, averaged over any repeats.
    pub score: Estimate,
    /// The mean score on the training rows.
    pub train_score: Option<f64>,
    /// Each fold's scores.
    pub folds: Vec<FoldScore>,
    /// Each row's out-of-fold prediction in the first round, if it was tested.
    pub predictions: Vec<Option<f64>>,
    #[cfg_attr(feature = "serde", serde(skip))]
    data: Dataset,
    #[cfg_attr(feature = "serde", serde(skip))]
    aims_at_mean: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) pooled: Pooled,
}

/// Fits `regressor` afresh to each fold's training rows, in parallel, and scores it on the others.
///
/// ```
/// use residua::prelude::*;
///
/// let data = residua::datasets::linear(5000, 1.0, &[2.0], 0.5, 1)?;
/// let result = residua::selection::cross_validate(&LinearRegression::new(), &data, &Folds::k_fold(5), Metric::Rmse)?;
/// assert!((result.score.value - 0.5).abs() < 0.02);
/// # Ok::<(), residua::Error>(())
/// ```
///
/// # Errors
/// If the folds cannot be made, a fit or prediction fails, or the metric is undefined.
pub fn cross_validate(
    regressor: &impl Regressor,
    data: &Dataset,
    folds: &Folds,
    metric: Metric,
) -> Result<CrossValidation> {
    run(data, &folds.plan(data)?, metric, true, |_, train| regressor.fit(train))
}

/// [`cross_validate`] without the training scores, which can take longer than the fits.
pub(super) fn held_out(
    regressor: &impl Regressor,
    data: &Dataset,
    plan: &Plan,
    metric: Metric,
) -> Result<CrossValidation> {
    run(data, plan, metric, false, |_, train| regressor.fit(train))
}

/// Cross-validates `fit`, which gets the positions of the training rows and those rows.
pub(super) fn run<M: Model>(
    data: &Dataset,
    plan: &Plan,
    metric: Metric,
    scores_training: bool,
    fit: impl Fn(&[usize], &Dataset) -> Result<M> + Sync,
) -> Result<CrossValidation> {
    let one = |index: usize| {
        let Fold { train, test } = plan.fold(index);
        let (own, other) = (data.gather(&train), data.gather(&test));
        let model = fit(&train, &own)?;
        let predicted = predict(&model, &other)?;
        let fitted = scores_training.then(|| predict(&model, &own)).transpose()?;
        let score = FoldScore {
            train: fitted.and_then(|fitted| metric.score(&own, &fitted).ok()),
            test: metric.score(&other, &predicted).ok(),
            train_rows: train.len(),
            test_rows: test.len(),
        };
        let is_median_like =
            index == 0 && model.evidence(&data.gather(&test[..1])).is_ok_and(|own| !own.aims_at_mean());
        Ok(((score, is_median_like), (test, predicted)))
    };
    // Collecting first makes the error that of the first failed fold, whichever ends first.
    let results: Vec<Result<_>> = (0..plan.len()).into_par_iter().map(one).collect();
    let (folds, tested): (Vec<_>, Vec<_>) = results.into_iter().collect::<Result<_>>()?;
    let (aims_at_mean, folds): (bool, Vec<FoldScore>) = (!folds[0].1, folds.into_iter().map(|fold| fold.0).collect());

    let mut predictions = vec![None; data.n_rows()];
    for (rows, predicted) in &tested[..plan.per_round()] {
        rows.iter().zip(predicted).for_each(|(&row, &value)| predictions[row] = Some(value));
    }
    let pooled = Pooled::new(data, metric, tested.chunks(plan.per_round()), folds[0].train_rows, plan.is_shuffled)?;
    let train_score = folds.iter().map(|fold| Some(fold.train? / folds.len() as f64)).sum();
    Ok(CrossValidation {
        metric,
        score: pooled.estimate(),
        train_score,
        folds,
        predictions,
        data: data.clone(),
        aims_at_mean,
        pooled,
    })
}

/// A model's predictions, checked, since it may be anyone's.
pub(super) fn predict(model: &(impl Model + ?Sized), data: &Dataset) -> Result<Vec<f64>> {
    let predicted = model.predict(data.features())?;
    same_length("predicted", predicted.len(), data.n_rows())?;
    all_finite("predicted", &predicted).map_err(|error| data.features().locate(error))?;
    Ok(predicted)
}

impl CrossValidation {
    /// Whether this is worth choosing over `other` on the same folds: its errors are 1% smaller and that
    /// is fairly steady across the folds, or they are a fifth smaller.
    pub(super) fn beats(&self, other: &Self) -> bool {
        let left = 1.0 - self.metric.gain(other.score.value, self.score.value);
        let left = if matches!(self.metric, Metric::Mse | Metric::R2) { left.sqrt() } else { left };
        let gap = self.pooled.minus(&other.pooled);
        // One wild fold inflates the standard error, so a lead in every fold also counts, unless the folds are tiny.
        let is_unanimous = self.data.n_rows() >= 100
            && gap
                .parts
                .as_ref()
                .is_some_and(|parts| parts.len() >= 5 && parts.iter().all(|part| part * gap.score > 0.0));
        left <= 0.8 || (left <= 0.99 && (is_unanimous || gap.p_value().is_some_and(|p| p < 0.2)))
    }

    /// The diagnosis of the out-of-fold predictions, in the target's own units.
    ///
    /// # Errors
    /// If the errors are so large that their squares overflow.
    pub fn diagnostics(&self) -> Result<Diagnostics> {
        let rows = self.predictions.iter().enumerate();
        let (rows, predicted): (Vec<usize>, Vec<f64>) = rows.filter_map(|(row, value)| Some((row, (*value)?))).unzip();
        let evidence = Evidence::new(&self.data.gather(&rows), predicted, ResidualSource::OutOfFold)?;
        Diagnostics::from_evidence(if self.aims_at_mean { evidence } else { evidence.not_aimed_at_the_mean() })
    }
}

impl fmt::Display for CrossValidation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (folds, train) = (text::count(self.folds.len(), "fold"), text::optional(self.train_score));
        writeln!(f, "{} {} out of fold and {train} on the training rows, over {folds}", self.metric, self.score)?;
        let row = |(number, fold): (usize, &FoldScore)| {
            [number, fold.train_rows, fold.test_rows]
                .map(|n| n.to_string())
                .into_iter()
                .chain([fold.train, fold.test].map(text::optional))
        };
        match self.folds.len() {
            ..=20 => text::table(
                f,
                ["fold", "rows fitted", "rows tested", "training", "test"],
                (1..).zip(&self.folds).map(row),
            ),
            _ => Ok(()),
        }
    }
}

/// A score of held-out predictions, with what each part of the rows says of it.
///
/// The parts' values are Tukey's jackknife pseudo-values, so any metric has them, even for single rows.
#[derive(Clone, Debug)]
pub(super) struct Pooled {
    pub score: f64,
    parts: Option<Vec<f64>>,
    /// The variance of the score over that of the parts. Folds share their training rows, which
    /// adds the ratio of test to training rows: Nadeau and Bengio (2003).
    variance_ratio: f64,
}

impl Pooled {
    /// Each round holds its folds' test positions and predictions.
    pub fn new<'a>(
        data: &Dataset,
        metric: Metric,
        rounds: impl Iterator<Item = &'a [(Vec<usize>, Vec<f64>)]>,
        train_rows: usize,
        is_shuffled: bool,
    ) -> Result<Self> {
        // Only a metric of the user's own can read the features.
        let data = if matches!(metric, Metric::Custom(..)) { data.clone() } else { data.select::<&str>([])? };
        let (mut scores, mut parts, mut overlap) = (Vec::new(), Vec::new(), 0.0);
        for folds in rounds {
            let rows: Vec<usize> = folds.iter().flat_map(|fold| &fold.0).copied().collect();
            let (tested, predicted): (_, Vec<f64>) =
                (data.gather(&rows), folds.iter().flat_map(|fold| &fold.1).copied().collect());
            let score = metric.score(&tested, &predicted)?;
            // Parts are the folds if there are a suitable number. Otherwise they are dealt in turn, or cut as
            // runs where neighbouring rows depend on each other.
            let count = if (3..=100).contains(&folds.len()) { folds.len() } else { PARTS.min(rows.len()) };
            let part_of: Vec<usize> = match count == folds.len() {
                true => folds.iter().zip(0..).flat_map(|(fold, part)| vec![part; fold.0.len()]).collect(),
                false => (0..rows.len())
                    .map(|row| if is_shuffled { row % count } else { row * count / rows.len() })
                    .collect(),
            };
            for part in 0..count {
                let rest: Vec<usize> = (0..rows.len()).filter(|&row| part_of[row] != part).collect();
                let without = metric.score(&tested.gather(&rest), &gather(&predicted, &rest)).ok();
                parts.push(without.map(|without| score + (count - 1) as f64 * (score - without)));
            }
            scores.push(score);
            overlap = if folds.len() > 1 { folds[0].0.len() as f64 / train_rows as f64 } else { 0.0 };
        }
        let variance_ratio = 1.0 / parts.len() as f64 + overlap;
        Ok(Self { score: Moments::of(&scores).mean(), parts: parts.into_iter().collect(), variance_ratio })
    }

    pub fn estimate(&self) -> Estimate {
        let parts = self.parts.as_ref().filter(|parts| parts.len() > 1);
        let std_error = parts.map(|parts| Moments::of(parts).sample_spread(parts.len()) * self.variance_ratio.sqrt());
        Estimate { value: self.score, std_error: std_error.filter(|error| error.is_finite()) }
    }

    /// This score less that of `other` on the same rows.
    pub fn minus(&self, other: &Self) -> Self {
        let parts = self.parts.as_ref().zip(other.parts.as_ref());
        let parts = parts.map(|(own, other)| own.iter().zip(other).map(|(own, other)| own - other).collect());
        Self { score: self.score - other.score, parts, ..*self }
    }

    /// The two-sided p-value against a true value of 0.
    pub fn p_value(&self) -> Option<f64> {
        let t = if self.score == 0.0 { 0.0 } else { self.score / self.estimate().std_error? };
        Some(t_two_sided(t, (self.parts.as_ref()?.len() - 1).max(1) as f64))
    }
}
