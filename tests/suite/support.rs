//! Shared data and assertions.

use proptest::test_runner::{Config, RngSeed};
use residua::prelude::*;
use serde_json::Value;
use std::fmt::Debug;
use std::path::Path;

pub const I: [f64; 8] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
pub const Y: [f64; 8] = [3.0, 5.0, 4.0, 8.0, 9.0, 12.0, 11.0, 15.0];
pub const Z: [f64; 8] = [2.0, 7.0, 1.0, 8.0, 2.0, 8.0, 1.0, 8.0];

/// A table whose columns are named `a`, `b`, `c` and so on.
pub fn table<C: AsRef<[f64]>>(columns: &[C]) -> Table {
    Table::from_columns(('a'..).zip(columns.iter().map(AsRef::as_ref))).unwrap()
}

pub fn dataset<C: AsRef<[f64]>>(columns: &[C], target: impl AsRef<[f64]>) -> Dataset {
    Dataset::new(table(columns), target.as_ref()).unwrap()
}

pub fn ols(data: &Dataset) -> LinearModel {
    LinearRegression::new().fit(data).unwrap()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Asserts a relative error of at most `tolerance`, with no absolute floor.
#[track_caller]
pub fn close(got: impl Into<Option<f64>>, want: f64, tolerance: f64) {
    let got = got.into().expect("the value is defined");
    assert!(got == want || (got - want).abs() <= tolerance * want.abs(), "got {got:e}, want {want:e}");
}

#[track_caller]
pub fn all_close(got: &[f64], want: &[f64], tolerance: f64) {
    assert_eq!(got.len(), want.len());
    for (&got, &want) in got.iter().zip(want) {
        close(got, want, tolerance);
    }
}

/// Asserts an error of at most `tolerance` times the largest wanted value, for values that may be 0.
#[track_caller]
pub fn all_near(got: &[f64], want: &[f64], tolerance: f64) {
    assert_eq!(got.len(), want.len());
    let size = want.iter().fold(0.0, |size: f64, value| size.max(value.abs()));
    for (i, (got, want)) in got.iter().zip(want).enumerate() {
        assert!((got - want).abs() <= tolerance * size, "at {i}: got {got:e}, want {want:e}");
    }
}

#[track_caller]
pub fn fails<T: Debug>(result: residua::Result<T>, phrases: &[&str]) {
    let message = result.expect_err("it should fail").to_string();
    for phrase in phrases {
        assert!(message.contains(phrase), "`{phrase}` is not in: {message}");
    }
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

pub fn fixture(name: &str) -> Value {
    read_json(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name))
}

/// A file of the public data sets that are not in the repository.
#[cfg(feature = "csv")]
pub fn reference_file(name: &str) -> std::path::PathBuf {
    Path::new(&std::env::var("RESIDUA_REFERENCE_DATA").expect("RESIDUA_REFERENCE_DATA names the folder")).join(name)
}

/// Every number in `value`, row after row; null is NaN.
pub fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::String(digits) => vec![digits.parse().unwrap()],
        other => vec![other.as_f64().unwrap_or(f64::NAN)],
    }
}

pub fn number(value: &Value) -> f64 {
    assert!(!value.is_null(), "the fixture lacks this value");
    numbers(value)[0]
}

/// A table from an object of columns, in the order of their names.
pub fn json_table(columns: &Value) -> Table {
    let column = |values: &Value| match values[0].is_string() {
        true => Column::categorical(values.as_array().unwrap().iter().map(|label| label.as_str().unwrap())),
        false => Column::numeric(numbers(values)),
    };
    Table::from_columns(columns.as_object().unwrap().iter().map(|(name, values)| (name, column(values)))).unwrap()
}

/// The target `y` of a fixture's table, without and with its weights `w`.
pub fn plain_and_weighted(columns: &Value) -> (Dataset, Dataset) {
    let table = json_table(columns);
    let plain = table.drop(["w"]).unwrap().with_target("y").unwrap();
    (plain.clone(), plain.with_weights(table.numeric("w").unwrap()).unwrap())
}

/// A table with outliers, without and with weights, under the names that its fixtures use.
pub fn robust_cases() -> [(&'static str, Dataset); 2] {
    let (plain, weighted) = plain_and_weighted(&fixture("robust_r.json")["data"]);
    [("ordinary", plain), ("weighted", weighted)].map(|(case, data)| (case, data.drop(["positive"]).unwrap()))
}
