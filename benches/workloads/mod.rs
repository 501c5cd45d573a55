//! The timed calls and their inputs, shared by the criterion benchmarks and the peer comparison.

mod inputs;

use residua::models::trees::MaxFeatures;
use residua::prelude::*;
use residua::{Result, datasets, metrics, tests};
use std::hint::black_box;

/// A call to time. It returns a figure by which its result can be compared with the peers'.
pub type Call = Box<dyn Fn() -> Result<f64>>;

pub struct Workload {
    pub name: &'static str,
    pub input: fn() -> Result<Dataset>,
    /// Does what is not timed, and returns what is.
    pub prepare: fn(Dataset) -> Result<Call>,
}

fn timed(data: Dataset, call: fn(&Dataset) -> Result<f64>) -> Result<Call> {
    Ok(Box::new(move || call(black_box(&data))))
}

fn least_squares(data: Dataset) -> Result<Call> {
    timed(data, |data| Ok(LinearRegression::new().fit(data)?.coefficients()[0]))
}

fn diagnose(data: Dataset) -> Result<Call> {
    timed(data, |data| Ok(LinearRegression::new().fit(data)?.diagnostics(data)?.durbin_watson.unwrap_or_default()))
}

fn transform(transformer: impl Transformer + 'static, data: Dataset) -> Result<Call> {
    Ok(Box::new(move || {
        Ok(transformer.fit_transform(data.features())?.columns()[0].as_numeric().map_or(f64::NAN, |values| values[0]))
    }))
}

/// The first `rows` rows, and the features of the others.
fn divide(data: &Dataset, rows: usize) -> Result<(Dataset, Table)> {
    Ok((data.take(&Vec::from_iter(0..rows))?, data.features().take(&Vec::from_iter(rows..data.n_rows()))?))
}

fn neighbors(data: Dataset, rows: usize) -> Result<Call> {
    let (train, queries) = divide(&data, rows)?;
    Ok(Box::new(move || Ok(Knn::new(5).fit(&train)?.predict(&queries)?[0])))
}

fn fit(regressor: impl Regressor + 'static, data: Dataset) -> Result<Call> {
    let first = data.features().take(&[0])?;
    Ok(Box::new(move || Ok(regressor.fit(&data)?.predict(&first)?[0])))
}

fn predict(regressor: impl Regressor, data: Dataset) -> Result<Call> {
    let (train, rest) = divide(&data, 20_000)?;
    let model = regressor.fit(&train)?;
    Ok(Box::new(move || Ok(model.predict(&rest)?[0])))
}

fn predict_row(regressor: impl Regressor, data: Dataset) -> Result<Call> {
    let model = regressor.fit(&data)?;
    Ok(Box::new(move || model.predict_row(black_box(&[0.3; 20]))))
}

const WORKLOADS: &[Workload] = &[
    Workload { name: "ols-small", input: || inputs::linear(200, 5), prepare: least_squares },
    Workload { name: "ols-medium", input: || inputs::linear(10_000, 50), prepare: least_squares },
    Workload { name: "ols-tall", input: || inputs::linear(1_000_000, 20), prepare: least_squares },
    Workload { name: "ols-wide", input: || inputs::linear(50_000, 500), prepare: least_squares },
    Workload { name: "ols-collinear", input: || inputs::collinear(1_000_000, 20), prepare: least_squares },
    Workload { name: "ols-aliased", input: || inputs::aliased(1_500, 250), prepare: least_squares },
    Workload {
        name: "ols-weighted",
        input: || inputs::linear(1_000_000, 20),
        prepare: |data| {
            least_squares(data.with_weights(data.target().iter().map(|y| 1.0 + y.abs()).collect::<Vec<_>>())?)
        },
    },
    Workload {
        name: "ols-predict",
        input: || inputs::linear(1_000_000, 20),
        prepare: |data| {
            let model = LinearRegression::new().fit(&data)?;
            Ok(Box::new(move || Ok(model.predict(data.features())?[0])))
        },
    },
    Workload {
        name: "ols-hc3",
        input: || inputs::linear(200_000, 20),
        prepare: |data| {
            timed(data, |data| {
                Ok(LinearRegression::new().fit(data)?.covariance_with(data, StandardErrors::Hc3)?.values[(1, 1)])
            })
        },
    },
    Workload {
        name: "polyfit",
        input: || inputs::curve(1_000_000),
        prepare: |data| timed(data, |data| Ok(PolynomialRegression::new(8).fit(data)?.coefficients()[0])),
    },
    Workload {
        name: "metrics",
        input: || inputs::positive_pairs(10_000_000),
        prepare: |data| {
            timed(data, |data| {
                let (actual, predicted) = (data.target(), data.features().numeric("x")?);
                Ok(metrics::mae(actual, predicted)?
                    + metrics::r2(actual, predicted)?
                    + metrics::rmsle(actual, predicted)?)
            })
        },
    },
    Workload { name: "diagnose-small", input: || inputs::linear(200, 5), prepare: diagnose },
    Workload { name: "diagnose-medium", input: || datasets::friedman(10_000, 10, 1.0, 1), prepare: diagnose },
    Workload { name: "diagnose-tall", input: || inputs::linear(1_000_000, 20), prepare: diagnose },
    Workload {
        name: "shapiro",
        input: || inputs::linear(5_000, 1),
        prepare: |data| timed(data, |data| Ok(tests::shapiro_wilk(data.target())?.statistic)),
    },
    Workload {
        name: "lasso-path",
        input: || inputs::linear(100_000, 200),
        prepare: |data| timed(data, |data| Ok(Lasso::path(data)?.coefficients.column(99).abs().sum())),
    },
    Workload {
        name: "lasso-cv",
        input: || inputs::linear(5_000, 100),
        prepare: |data| timed(data, |data| Ok(LassoCv::new().fit(data)?.alpha())),
    },
    Workload {
        name: "ridge-cv",
        input: || inputs::linear(100_000, 200),
        prepare: |data| {
            timed(data, |data| {
                Ok(RidgeCv::new((0..20).map(|k| 2f64.powi(k - 6)).collect::<Vec<_>>()).fit(data)?.coefficients()[0])
            })
        },
    },
    Workload {
        name: "huber",
        input: || inputs::linear(200_000, 20),
        prepare: |data| timed(data, |data| Ok(HuberRegression::new().fit(data)?.coefficients()[0])),
    },
    Workload {
        name: "quantile",
        input: || inputs::linear(50_000, 10),
        prepare: |data| timed(data, |data| Ok(QuantileRegression::new(0.9).fit(data)?.coefficients()[0])),
    },
    Workload {
        name: "robust-scale",
        input: || inputs::linear(1_000_000, 20),
        prepare: |data| transform(RobustScaler::new(), data),
    },
    Workload {
        name: "standard-scale",
        input: || inputs::linear(1_000_000, 20),
        prepare: |data| transform(StandardScaler::new(), data),
    },
    Workload {
        name: "box-cox",
        input: || inputs::positive_pairs(1_000_000),
        prepare: |data| transform(BoxCox::new().standardize(false), data),
    },
    Workload {
        name: "knn-3d",
        input: || datasets::friedman(1_200_000, 5, 1.0, 1)?.select(["x0", "x1", "x2"]),
        prepare: |data| neighbors(data, 1_000_000),
    },
    Workload {
        name: "knn-8d",
        input: || datasets::friedman(250_000, 8, 1.0, 1),
        prepare: |data| neighbors(data, 200_000),
    },
    Workload {
        name: "knn-64d",
        input: || datasets::friedman(60_000, 64, 1.0, 1),
        prepare: |data| neighbors(data, 50_000),
    },
    Workload { name: "forest-california", input: inputs::california, prepare: |data| fit(RandomForest::new(), data) },
    Workload {
        name: "forest-large",
        input: || datasets::friedman(100_000, 10, 1.0, 1),
        prepare: |data| fit(RandomForest::new(), data),
    },
    Workload {
        name: "forest-wide",
        input: || datasets::friedman(2_000, 2_000, 1.0, 1),
        prepare: |data| fit(RandomForest::new().max_features(MaxFeatures::Sqrt), data),
    },
    Workload {
        name: "forest-tied",
        input: || inputs::tied(20_000, 10),
        prepare: |data| fit(RandomForest::new(), data),
    },
    Workload {
        name: "forest-predict",
        input: || datasets::friedman(220_000, 10, 1.0, 1),
        prepare: |data| predict(RandomForest::new(), data),
    },
    Workload {
        name: "boosting-california",
        input: inputs::california,
        prepare: |data| fit(GradientBoosting::new(), data),
    },
    Workload {
        name: "boosting-large",
        input: || datasets::friedman(1_000_000, 20, 1.0, 1),
        prepare: |data| fit(GradientBoosting::new(), data),
    },
    Workload {
        name: "boosting-wide",
        input: || datasets::friedman(2_000, 300, 1.0, 1),
        prepare: |data| fit(GradientBoosting::new(), data),
    },
    Workload {
        name: "boosting-tied",
        input: || inputs::tied(100_000, 10),
        prepare: |data| fit(GradientBoosting::new(), data),
    },
    Workload {
        name: "boosting-predict",
        input: || datasets::friedman(1_020_000, 20, 1.0, 1),
        prepare: |data| predict(GradientBoosting::new(), data),
    },
    Workload {
        name: "boosting-row",
        input: || datasets::friedman(20_000, 20, 1.0, 1),
        prepare: |data| predict_row(GradientBoosting::new(), data),
    },
    Workload {
        name: "forest-row",
        input: || datasets::friedman(20_000, 20, 1.0, 1),
        prepare: |data| predict_row(RandomForest::new(), data),
    },
    Workload {
        name: "knn-row",
        input: || datasets::friedman(20_000, 20, 1.0, 1),
        prepare: |data| predict_row(Knn::new(5), data),
    },
];

/// The workloads that can run: two need the folder of reference data.
pub fn available() -> impl Iterator<Item = &'static Workload> {
    WORKLOADS
        .iter()
        .filter(|workload| !workload.name.ends_with("california") || std::env::var_os(inputs::REFERENCE_DATA).is_some())
}
