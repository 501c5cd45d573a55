//! Fits sin x + x/2 with polynomials, and then with a basis that has the right function in it.

mod common;

use residua::metrics::mse;
use residua::plot;
use residua::prelude::*;
use std::f64::consts::TAU;

fn main() -> residua::Result<()> {
    let x: Vec<f64> = (-12..=12).map(|step| f64::from(step) * TAU / 12.0).collect();
    let y: Vec<f64> = x.iter().map(|x| x.sin() + 0.5 * x).collect();
    let data = Dataset::from_xy(x, y)?;
    let error = |model: &LinearModel| mse(data.target(), &model.predict(data.features())?);

    for degree in [1, 6, 8] {
        println!("degree {degree}: MSE {:.6}", error(&PolynomialRegression::new(degree).fit(&data)?)?);
    }

    let quadratic = BasisRegression::new().function("1", |_| 1.0).function("x", |x| x).function("x²", |x| x * x);
    let mut plots = Vec::new();
    for basis in [quadratic.clone().function("x³", |x| x.powi(3)), quadratic.function("sin x", f64::sin)] {
        let model = basis.fit(&data)?;
        let mut curve = plot::fitted_curve(&model, &data)?;
        curve.title = format!("Basis {}", model.coefficient_names().join(", "));
        plots.push(curve);
        println!("\nbasis {}: MSE {:.6}", model.coefficient_names().join(", "), error(&model)?);
        for (name, coefficient) in model.coefficient_names().iter().zip(model.coefficients()) {
            println!("  {name:<6}{coefficient:>10.6}");
        }
    }
    common::save("basis_fit", plot::Figure(plots).to_svg())
}
