//! From a raw table of houses to a scored forest.

mod common;

use residua::prelude::*;
use residua::selection::{partial_dependence, permutation_importance};
use residua::{plot, stats};

fn main() -> residua::Result<()> {
    let (table, target) = common::housing()?;
    println!("{}", stats::describe(&table)?);
    let (train, test) = table.with_target(&target)?.split(0.25, 1)?;

    let [lower, upper] = [stats::quantile(train.target(), 0.25)?, stats::quantile(train.target(), 0.75)?];
    let fences = lower - 1.5 * (upper - lower)..=upper + 1.5 * (upper - lower);
    let outliers = train.target().iter().filter(|price| !fences.contains(price)).count();
    println!(
        "{outliers} of {} training prices lie outside the box plot's whiskers; the logarithm tames them.\n",
        train.n_rows()
    );

    let quartiles = Binner::quantiles(4).fit_transform(&table.select([&target])?)?;
    println!("Price in four bins of equal size\n{}", stats::value_counts(quartiles.column(&target)?));

    // Every step learns from the training rows alone.
    let model = Pipeline::new(TransformedTarget::new(RandomForest::new(), Log1p))
        .step(RareLevels::below(15))
        .step(Clipper::box_plot(3.0))
        .step(RobustScaler::new())
        .fit(&train)?;
    let scores = Metrics::new(test.target(), &model.predict(test.features())?)?;
    println!("A forest on log1p of the price, on {} test rows", scores.rows);
    println!(
        "  MAE {:.0}, MSE {:.4e}, RMSE {:.0}, RMSLE {:.4}\n",
        scores.mae,
        scores.mse,
        scores.rmse,
        scores.rmsle.unwrap_or(f64::NAN)
    );

    let importances = permutation_importance(&model, &test, Metric::Rmsle, 1)?;
    let mut plots = vec![
        plot::histogram(&table, &target)?,
        plot::box_plot(&table, &target, None)?,
        plot::importance(importances.clone()),
    ];
    if let Some(first) = importances.first() {
        plots.push(plot::partial_dependence(&partial_dependence(&model, train.features(), &first.column)?));
    }
    common::save("house_prices", plot::Figure(plots).to_svg())
}
