//! Random tables and regression problems, which shrink towards small and plain ones.

use crate::data::{Categorical, Column, Dataset, Table};
use crate::diagnostics::FindingKind;
use crate::error::Result;
use crate::numeric::random::{below, generator, unit};
use proptest::collection::vec;
use proptest::prelude::*;
use std::ops::RangeInclusive;

/// Tables with columns `x0`, `x1` and so on: numbers of many sizes or labels, with ties and missing cells.
pub fn tables(rows: RangeInclusive<usize>, columns: RangeInclusive<usize>) -> impl Strategy<Value = Table> {
    let number = prop_oneof![4 => (-9..10).prop_map(f64::from), 4 => -1e3..1e3, 1 => -1e12..1e12, 1 => -1e-12..1e-12];
    let cell = proptest::option::weighted(0.9, number);
    let table = move |(is_text, cells): (Vec<bool>, Vec<Vec<Option<f64>>>)| {
        let column = |j: usize| match is_text[j] {
            true => Categorical::new(
                cells.iter().map(|row| row[j].map(|value| ["a", "b", "c", "d"][value.abs() as usize % 4])),
            )
            .into(),
            false => Column::Numeric(cells.iter().map(|row| row[j].unwrap_or(f64::NAN)).collect()),
        };
        Table::without_columns(cells.len())
            .with_same_rows((0..is_text.len()).map(|j| (format!("x{j}"), column(j))))
            .ok()
    };
    (vec(proptest::bool::weighted(0.25), columns.clone()), vec(vec(cell, *columns.end()), rows))
        .prop_filter_map("a table", table)
}

/// What is special about a [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flavor {
    /// Independent normal features and errors.
    WellPosed,
    /// The last feature is the sum of the others.
    Collinear,
    /// The features are small whole numbers.
    Tied,
    /// The features lie near 1.7e9, as timestamps do.
    Offset,
    /// A tenth of the feature cells are missing.
    Missing,
    /// A fault that is large enough for least squares to be diagnosed with it: a curve, uneven spread,
    /// autocorrelation, skew, outliers, an influential row or near collinearity. Other kinds lie in a model
    /// and not in data, and plant nothing.
    Fault(FindingKind),
}

/// Data from a known linear model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Problem {
    /// The features `x0`, `x1` and so on, and the target.
    pub data: Dataset,
    /// The effect of each feature.
    pub coefficients: Vec<f64>,
    /// The usual standard deviation of the errors.
    pub noise: f64,
}

/// Problems of 30 to 120 rows, or 400 to 600 with a fault, and up to five features.
pub fn problems(flavor: Flavor) -> impl Strategy<Value = Problem> {
    let rows = if matches!(flavor, Flavor::Fault(_)) { 400..=600usize } else { 30..=120 };
    let fewest = if matches!(flavor, Flavor::Collinear | Flavor::Fault(FindingKind::Collinearity)) { 2 } else { 1 };
    let slope =
        (1..=5i32, any::<bool>()).prop_map(|(size, is_negative)| f64::from(if is_negative { -size } else { size }));
    (rows, vec(slope, fewest..=5), (1..=10).prop_map(|tenths| f64::from(tenths) / 10.0), 0..1000u64)
        .prop_filter_map("a problem", move |(rows, coefficients, noise, seed)| {
            problem(flavor, rows, coefficients, noise, seed).ok()
        })
}

fn problem(flavor: Flavor, rows: usize, coefficients: Vec<f64>, noise: f64, seed: u64) -> Result<Problem> {
    let (last, mut random) = (coefficients.len() - 1, generator(seed));
    let normal = crate::datasets::linear(rows, 0.0, &vec![0.0; last + 1], 1.0, seed)?;
    let (mut x, mut errors) = (normal.features().to_matrix()?, normal.target().to_vec());
    for row in 0..rows {
        let (first, others, error) = (x[(row, 0)], x.row(row).columns(0, last).sum(), errors[row]);
        match flavor {
            Flavor::Collinear => x[(row, last)] = others,
            Flavor::Tied => x.row_mut(row).apply(|value| *value = value.round()),
            Flavor::Fault(FindingKind::Collinearity) => x[(row, last)] = first + 0.05 * x[(row, last)],
            Flavor::Fault(FindingKind::NonLinearity) => errors[row] += first * first - 1.0,
            Flavor::Fault(FindingKind::Heteroscedasticity) => errors[row] *= libm::exp(0.6 * first),
            Flavor::Fault(FindingKind::Autocorrelation) => errors[row] = 0.7 * (errors[row.saturating_sub(1)] + error),
            Flavor::Fault(FindingKind::NonNormality) => errors[row] = -libm::log(1.0 - unit(&mut random)) - 1.0,
            Flavor::Fault(FindingKind::Outliers) if row % 150 == 70 => errors[row] = 20f64.copysign(error),
            _ => {}
        }
    }
    let mean = &x * nalgebra::DVector::from_column_slice(&coefficients);
    let target = Vec::from_iter(mean.iter().zip(errors).map(|(mean, error)| 50.0 + mean + noise * error));
    match flavor {
        Flavor::Offset => x.add_scalar_mut(1.7e9),
        Flavor::Missing => x.iter_mut().filter(|_| below(&mut random, 10) == 0).for_each(|value| *value = f64::NAN),
        Flavor::Fault(FindingKind::InfluentialPoints) => x[(rows / 2, 0)] = 40.0,
        _ => {}
    }
    let features = Table::from_matrix(x).with_names((0..=last).map(|j| format!("x{j}")))?;
    Ok(Problem { data: Dataset::new(features, target)?, coefficients, noise })
}
