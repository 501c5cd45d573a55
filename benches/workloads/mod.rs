//! The timed calls and their inputs, shared by the criterion benchmarks and the peer comparison.

mod inputs;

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

pub const WORKLOADS: &[Workload] = &[
    Workload { name: "ols-small", input: || inputs::linear(200, 5), prepare: least_squares },
    Workload { name: "ols-medium", input: || inputs::linear(10_000, 50), prepare: least_squares },
    Workload { name: "ols-tall", input: || inputs::linear(1_000_000, 20), prepare: least_squares },
    Workload { name: "ols-wide", input: || inputs::linear(50_000, 500), prepare: least_squares },
    Workload { name: "ols-collinear", input: || inputs::collinear(1_000_000, 20), prepare: least_squares },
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
];
