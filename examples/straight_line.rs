//! Fits a straight line to five points.

mod common;

use residua::plot;
use residua::prelude::*;

fn main() -> residua::Result<()> {
    let data = Dataset::from_xy([1.0, 2.0, 3.0, 4.0, 5.0], [2.0, 3.0, 5.0, 6.0, 8.0])?;
    let model = LinearRegression::new().fit(&data)?;
    println!("y = {:.4} + {:.4} x, R² = {:.4}\n", model.intercept(), model.coefficients()[0], model.score(&data)?);

    let fitted = model.predict(data.features())?;
    let residuals: Vec<f64> = data.target().iter().zip(&fitted).map(|(y, fitted)| y - fitted).collect();
    let table = data.features().with_column("y", data.target())?.with_column("fitted", fitted)?;
    println!("{}\n", table.with_column("residual", residuals)?);
    print!("{}", model.summary_with(&data, StandardErrors::Classical)?);
    common::save("straight_line", plot::fitted_curve(&model, &data)?.to_svg())
}
