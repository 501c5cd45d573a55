//! The cases that the examples print.

use crate::support::*;
use residua::metrics;
use residua::prelude::*;
use serde_json::Value;

fn case(name: &str) -> (Value, Dataset) {
    let case = fixture("worked_examples.json")[name].take();
    let data = Dataset::from_xy(numbers(&case["x"]), numbers(&case["y"])).unwrap();
    (case, data)
}

#[test]
fn straight_line() {
    let (want, data) = case("straight_line");
    let model = ols(&data);
    all_close(
        &[model.intercept(), model.coefficients()[0], model.score(&data).unwrap()],
        &[0.3, 1.5, 75.0 / 76.0],
        1e-14,
    );
    all_close(&model.predict(data.features()).unwrap(), &numbers(&want["fitted"]), 1e-14);
}

#[test]
fn sine_plus_line() {
    let (want, data) = case("sine_plus_line");
    for degree in [1, 6, 8] {
        let (model, want) = (PolynomialRegression::new(degree).fit(&data).unwrap(), &want[format!("degree_{degree}")]);
        all_near(&[&[model.intercept()], model.coefficients()].concat(), &numbers(&want["coefficients"]), 1e-12);
        close(
            metrics::mse(data.target(), &model.predict(data.features()).unwrap()).unwrap(),
            number(&want["mse"]),
            1e-11,
        );
    }
    let quadratic = BasisRegression::new().function("1", |_| 1.0).function("x", |x| x).function("x^2", |x| x * x);
    let bases = [
        ("basis_cubic", quadratic.clone().function("x^3", |x| x.powi(3))),
        ("basis_sine", quadratic.function("sin(x)", f64::sin)),
    ];
    for (name, basis) in bases {
        all_near(basis.fit(&data).unwrap().coefficients(), &numbers(&want[name]["coefficients"]), 1e-12);
    }
}
