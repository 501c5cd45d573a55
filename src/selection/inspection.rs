//! What any model makes of each column.

use super::cross_validation::{Estimate, predict};
use crate::data::{Categorical, Column, Dataset, Table};
use crate::error::{Error, Result, enough_rows, no_infinity};
use crate::metrics::Metric;
use crate::numeric::moments::Moments;
use crate::numeric::order::{sorted, spread_sample};
use crate::numeric::random::{permutation, some_rows};
use crate::numeric::reduce::without_gaps;
use crate::regressor::Model;
use rayon::prelude::*;

const SHUFFLES: u64 = 5;
/// Partial dependence averages over at most this many rows, at this many values.
const ROWS: usize = 2_000;
const GRID: usize = 40;
/// The grid is placed by at most this many values.
const GRID_ROWS: usize = 20_000;

/// How much a model leans on one column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Importance {
    /// The column.
    pub column: String,
    /// How much worse the score is with the column shuffled, and how that varies between shuffles.
    pub harm: Estimate,
}

/// Shuffles each column five times and scores the model again (Breiman, 2001). The largest harm comes first.
///
/// Use rows that the model has not seen, or noise that it has learned will look important. Columns
/// that repeat each other share their importance.
///
/// # Errors
/// As for `predict`, and if the metric is undefined.
pub fn permutation_importance(
    model: &(impl Model + ?Sized),
    data: &Dataset,
    metric: Metric,
    seed: u64,
) -> Result<Vec<Importance>> {
    let data = data.without_weightless();
    let loss = |data: &Dataset| Ok(metric.loss(metric.score(data, &predict(model, data)?)?));
    let (features, intact) = (data.features(), loss(&data)?);
    let orders = Vec::from_iter(
        (0..SHUFFLES).map(|turn| permutation(data.n_rows(), seed.wrapping_mul(SHUFFLES).wrapping_add(turn))),
    );
    let importance = |position: usize| {
        let shuffled = |order: &Vec<usize>| features.with_column_at(position, features.columns()[position].take(order));
        let harms = orders.iter().map(|order| Ok(loss(&data.with_features(shuffled(order))?)? - intact));
        let moments = Moments::of(&harms.collect::<Result<Vec<f64>>>()?);
        let std_error = Some(moments.sample_spread(orders.len()) / (orders.len() as f64).sqrt());
        Ok(Importance {
            column: features.names()[position].clone(),
            harm: Estimate { value: moments.mean(), std_error },
        })
    };
    let all: Vec<Result<Importance>> = (0..features.n_columns()).into_par_iter().map(importance).collect();
    let mut all = all.into_iter().collect::<Result<Vec<_>>>()?;
    all.sort_by(|a, b| b.harm.value.total_cmp(&a.harm.value));
    Ok(all)
}

/// The mean prediction as one column is set to each of some values.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PartialDependence {
    /// The column.
    pub column: String,
    /// Up to 40 of its values: numbers at even steps of rank, or its commonest levels.
    pub values: Column,
    /// The mean prediction at each.
    pub means: Vec<f64>,
}

/// The model's mean prediction over up to 2,000 rows, with `column` set to each of some values (Friedman, 2001).
///
/// # Errors
/// As for `predict`, and if the column is absent or has no values.
pub fn partial_dependence(model: &(impl Model + ?Sized), features: &Table, column: &str) -> Result<PartialDependence> {
    enough_rows("partial dependence", features.n_rows(), 1)?;
    let position = features.schema().position(column)?;
    let values: Column = match &features.columns()[position] {
        Column::Numeric(values) => {
            no_infinity(column, values).map_err(|error| features.locate(error))?;
            let present = without_gaps(values);
            let all =
                if present.len() > GRID_ROWS { sorted(&spread_sample(&present, GRID_ROWS)) } else { sorted(&present) };
            let mut grid = all.clone();
            grid.dedup();
            if grid.len() > GRID {
                grid = (0..GRID).map(|step| all[(2 * step + 1) * all.len() / (2 * GRID)]).collect();
                grid.dedup();
            }
            grid.into()
        }
        Column::Categorical(labels) => {
            Categorical::from_codes(labels.shared_levels(), labels.commonest(GRID).into()).into()
        }
    };
    if values.is_empty() {
        return Err(Error::EmptyColumn { column: column.to_owned() });
    }
    let sample = features.gather(&some_rows(features.n_rows(), ROWS));
    let mean = |step: usize| {
        crate::stats::mean(&model.predict(&sample.with_column_at(position, values.take(&vec![step; sample.n_rows()])))?)
    };
    let means: Vec<Result<f64>> = (0..values.len()).into_par_iter().map(mean).collect();
    Ok(PartialDependence { column: column.to_owned(), means: means.into_iter().collect::<Result<_>>()?, values })
}

impl From<Importance> for (String, f64) {
    fn from(importance: Importance) -> Self {
        (importance.column, importance.harm.value)
    }
}
