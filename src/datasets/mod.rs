//! Sample and synthetic data.

mod housing;

pub use housing::synthetic_housing;

use crate::data::{Dataset, Table};
use crate::error::{Error, Result, non_negative};
use crate::numeric::random::generator;
use nalgebra::DMatrix;
use rand::RngExt;
use rand_distr::StandardNormal;
use std::f64::consts::PI;

/// The most values that a generator makes: 16 GB of them.
const MOST_VALUES: usize = 2_000_000_000;

/// The `length` (cm) and `weight` (g) of 56 perch.
///
/// A common teaching example, usually attributed to P. Brofeldt (1917) through J. Puranen's Fish
/// Catch data. Weight grows with about the cube of length, so a straight line fits it badly.
pub fn perch() -> Table {
    let cells = include_str!("perch.csv").lines().skip(1).flat_map(|line| line.split(','));
    let values: Vec<f64> = cells.filter_map(|cell| cell.parse().ok()).collect();
    Table::from_matrix(DMatrix::from_row_slice(values.len() / 2, 2, &values))
        .with_names(["length", "weight"])
        .expect("two distinct names suit two columns")
}

/// `intercept + Σ coefficients[j]·xj + noise·ε`, where each `xj` and ε is standard normal.
///
/// ```
/// use residua::prelude::*;
///
/// let data = residua::datasets::linear(100, 1.0, &[2.0, -3.0], 0.0, 7)?;
/// let model = LinearRegression::new().fit(&data)?;
/// assert!((model.coefficients()[1] + 3.0).abs() < 1e-14);
/// # Ok::<(), residua::Error>(())
/// ```
///
/// # Errors
/// If `noise` is negative, or a value is not finite.
pub fn linear(rows: usize, intercept: f64, coefficients: &[f64], noise: f64, seed: u64) -> Result<Dataset> {
    let mean = |x: &[f64]| intercept + x.iter().zip(coefficients).map(|(x, b)| x * b).sum::<f64>();
    generate(rows, coefficients.len(), StandardNormal, mean, noise, seed)
}

/// Friedman's first problem: `10 sin(π x0 x1) + 20 (x2 − ½)² + 10 x3 + 5 x4 + noise·ε`.
///
/// The features are uniform from 0 to 1, and those after the fifth have no effect. From Friedman
/// (1991), "Multivariate adaptive regression splines".
///
/// # Errors
/// If there are fewer than five features, or `noise` is negative.
pub fn friedman(rows: usize, features: usize, noise: f64, seed: u64) -> Result<Dataset> {
    if features < 5 {
        return Err(Error::parameter("features", features as f64, "5 or more"));
    }
    let mean = |x: &[f64]| 10.0 * libm::sin(PI * x[0] * x[1]) + 20.0 * (x[2] - 0.5).powi(2) + 10.0 * x[3] + 5.0 * x[4];
    generate(rows, features, rand_distr::StandardUniform, mean, noise, seed)
}

fn generate(
    rows: usize,
    width: usize,
    feature: impl rand_distr::Distribution<f64>,
    mean: impl Fn(&[f64]) -> f64,
    noise: f64,
    seed: u64,
) -> Result<Dataset> {
    non_negative("noise", noise)?;
    check_size(rows, width)?;
    let mut random = generator(seed);
    let mut features = DMatrix::zeros(rows, width);
    let mut row = vec![0.0; width];
    let draw = |i: usize| {
        row.fill_with(|| random.sample(&feature));
        row.iter().enumerate().for_each(|(j, &value)| features[(i, j)] = value);
        mean(&row) + noise * random.sample::<f64, _>(StandardNormal)
    };
    let target: Vec<f64> = (0..rows).map(draw).collect();
    Dataset::new(Table::from_matrix(features), target)
}

fn check_size(rows: usize, width: usize) -> Result<()> {
    let got = rows.max(1).saturating_mul(width.saturating_add(1));
    if got > MOST_VALUES {
        return Err(Error::TooLarge {
            what: "the number of values".to_owned(),
            got,
            limit: MOST_VALUES,
            advice: "ask for fewer rows",
        });
    }
    Ok(())
}
