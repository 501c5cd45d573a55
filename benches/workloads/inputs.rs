//! Seeded inputs for the benchmarks.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use residua::nalgebra::{DMatrix, DVector};
use residua::{Dataset, Error, Result, Table};

struct Random(Xoshiro256PlusPlus);

impl Random {
    fn new() -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(1))
    }

    fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    fn offset(&mut self) -> f64 {
        self.0.random_range(-3.0..3.0)
    }
}

/// Features that share a per-row factor and have offsets; every second one has an effect.
pub fn linear(rows: usize, width: usize) -> Result<Dataset> {
    correlated(rows, width, 0.5)
}

/// The same with variance inflation factors near a million.
pub fn collinear(rows: usize, width: usize) -> Result<Dataset> {
    correlated(rows, width, 1000.0)
}

/// The same with a copy of the last column.
pub fn aliased(rows: usize, width: usize) -> Result<Dataset> {
    let data = linear(rows, width - 1)?;
    data.with_features(data.features().with_column("copy", data.features().columns()[width - 2].clone())?)
}

fn correlated(rows: usize, width: usize, sharing: f64) -> Result<Dataset> {
    let mut random = Random::new();
    let shared = DVector::from_fn(rows, |_, _| sharing * random.normal());
    let offsets = DVector::from_fn(width, |_, _| random.offset());
    let features = DMatrix::from_fn(rows, width, |i, j| random.normal() + shared[i] + offsets[j]);
    let coefficients = DVector::from_fn(width, |j, _| if j % 2 == 0 { random.normal() } else { 0.0 });
    let target = (&features * coefficients).map(|mean| mean + random.normal());
    Dataset::new(Table::from_matrix(features), target)
}

/// A noisy sine.
pub fn curve(rows: usize) -> Result<Dataset> {
    let mut random = Random::new();
    let x = DVector::from_fn(rows, |_, _| random.offset());
    let y = x.map(|x| x.sin() + 0.1 * random.normal());
    Dataset::from_xy(x, y)
}

/// A log-normal target, with a noisy prediction of it as the feature.
pub fn positive_pairs(rows: usize) -> Result<Dataset> {
    let mut random = Random::new();
    let actual = DVector::from_fn(rows, |_, _| random.normal().exp());
    Dataset::from_xy(actual.map(|y| y * (0.2 * random.normal()).exp()), actual)
}

/// Friedman's problem with each feature rounded to one of five values.
pub fn tied(rows: usize, width: usize) -> Result<Dataset> {
    let data = residua::datasets::friedman(rows, width, 1.0, 1)?;
    data.with_features(Table::from_matrix(data.features().to_matrix()?.map(|x| (4.0 * x).round())))
}

pub const REFERENCE_DATA: &str = "RESIDUA_REFERENCE_DATA";

/// Four fifths of the California housing table. It is parsed here so that the benchmarks need no feature.
pub fn california() -> Result<Dataset> {
    let path = std::path::Path::new(&std::env::var(REFERENCE_DATA).map_err(Error::other)?).join("california.csv");
    let row = |line: &str| line.split(',').map(str::parse).collect::<Result<Vec<f64>, _>>().map_err(Error::other);
    let rows =
        std::fs::read_to_string(path).map_err(Error::other)?.lines().skip(1).map(row).collect::<Result<Vec<_>>>()?;
    Ok(Table::from_rows(rows)?.with_target("x8")?.split(0.2, 1)?.0)
}
