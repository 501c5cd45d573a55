//! Predicts a perch's weight from those of the nearest lengths.

mod common;

use residua::metrics::mae;
use residua::plot;
use residua::prelude::*;

fn main() -> residua::Result<()> {
    let (train, test) = residua::datasets::perch().with_target("weight")?.split(0.25, 42)?;
    for k in [5, 3] {
        let model = Knn::new(k).fit(&train)?;
        let error = mae(test.target(), &model.predict(test.features())?)?;
        println!(
            "k = {k}: R² {:.4} in training and {:.4} in testing; test MAE {error:.1} g",
            model.score(&train)?,
            model.score(&test)?
        );
    }
    let scores = residua::selection::validation_curve(
        "k",
        1..=15,
        |k| Knn::new(k as usize),
        &train,
        &Folds::default(),
        Metric::Mae,
    )?;
    let plots = vec![plot::fitted_curve(&Knn::new(3).fit(&train)?, &train)?, plot::validation_curve(&scores)];
    common::save("perch_knn", plot::Figure(plots).to_svg())
}
