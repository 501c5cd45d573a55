//! Pictures of fitted models and of their selection.

use super::columns::{gaps, numbers};
use super::figure::{Layer, Plot, Role, Scale};
use crate::data::{Column, Dataset, Table};
use crate::error::{Error, Result};
use crate::models::linear::{LassoPath, LinearModel};
use crate::models::{Interval, PipelineModel};
use crate::numeric::reduce::extremes;
use crate::regressor::{AnyModel, Model};
use crate::selection::{AutoMlModel, ConformalModel, Curve, PartialDependence};
use std::any::Any;

const LEVEL: f64 = 0.95;
const NAMED_PATHS: usize = 6;
const MOST_PATHS: usize = 40;

/// The 95% intervals that a model can give, and what they are for.
fn intervals(model: &dyn Any, features: &Table) -> Option<(Vec<Interval>, &'static str)> {
    if let Some(linear) = model.downcast_ref::<LinearModel>() {
        return Some((
            linear.confidence_intervals(features, LEVEL).ok()?,
            "The band holds the mean with 95% confidence.",
        ));
    }
    if let Some(conformal) = model.downcast_ref::<ConformalModel>() {
        return Some((conformal.prediction_intervals(features, LEVEL).ok()?, "The band holds 95% of new rows."));
    }
    match model.downcast_ref::<PipelineModel>() {
        Some(pipeline) => intervals(pipeline.inner(), &pipeline.transform(features).ok()?),
        None => intervals(model.downcast_ref::<AnyModel>()?.as_any(), features),
    }
}

/// Data with one feature, and the model's curve through it. A least-squares model adds its confidence
/// band, and a conformal one its prediction band.
///
/// # Errors
/// As for `predict`, and unless there is one feature, which is numeric and has a value.
pub fn fitted_curve(model: &impl Model, data: &Dataset) -> Result<Plot> {
    let data = data.counted();
    let name = data.features().only_column("a fitted curve (`partial_dependence` takes several)")?.0;
    let x = numbers(data.features(), name)?;
    let (low, high) = Some(extremes(x))
        .filter(|(low, high)| low <= high)
        .ok_or_else(|| Error::EmptyColumn { column: name.to_owned() })?;
    let grid =
        Vec::from_iter((0..=200).map(|step| f64::from(step) / 200.0).map(|share| (1.0 - share) * low + share * high));
    let features = Table::from_matrix(nalgebra::DMatrix::from_column_slice(grid.len(), 1, &grid));
    let (band, meaning) = intervals(model, &features).unzip();
    let band = band.map(|band| Layer::Band(grid.iter().zip(band).map(|(&x, own)| (x, own.lower, own.upper)).collect()));
    let plot = Plot::new(
        "Data and fitted curve",
        "Good: points scattered evenly on both sides of the curve.",
        name,
        data.target_name(),
    );
    let plot = plot.with(band).points(x, data.target()).line(
        "",
        Role::Main,
        grid.iter().copied().zip(model.predict(&features)?),
    );
    Ok(Plot { remark: gaps(x).or(meaning.map(str::to_owned)), ..plot })
}

fn curve(title: &str, guide: &'static str, curve: &Curve) -> Plot {
    let mut points = curve.points.clone();
    points.sort_by(|a, b| a.at.total_cmp(&b.at));
    let band = points
        .iter()
        .filter_map(|own| own.test.std_error.map(|error| (own.at, own.test.value - error, own.test.value + error)));
    let (at, test): (Vec<f64>, Vec<f64>) = points.iter().map(|own| (own.at, own.test.value)).unzip();
    let mut plot = Plot::new(title, guide, &curve.varied, curve.metric.to_string())
        .with([Layer::Band(band.collect())])
        .line("training", Role::Second, points.iter().filter_map(|own| Some((own.at, own.train?))))
        .line("test", Role::Main, at.iter().copied().zip(test.iter().copied()));
    let (low, high) = extremes(&at);
    plot.x.scale = if low > 0.0 && high > 30.0 * low { Scale::Logarithmic } else { Scale::Linear };
    // Where the lines meet there is room for only one name.
    plot.remark = Some("Solid: test, ± one standard error. Dashed: training.".to_owned());
    plot.points(at, test)
}

/// Training and test scores against a setting, with a band of one standard error.
pub fn validation_curve(scores: &Curve) -> Plot {
    curve(
        "Validation curve",
        "Choose where the test line is best. Where the lines part, the model is learning noise.",
        scores,
    )
}

/// Training and test scores against the number of rows, with a band of one standard error.
pub fn learning_curve(scores: &Curve) -> Plot {
    curve("Learning curve", "If the test line is still improving at the right, more rows will help.", scores)
}

/// The coefficients against the penalty, for the 40 that grow largest. The first few are named.
pub fn lasso_path(path: &LassoPath) -> Plot {
    let mut order = Vec::from_iter(0..path.coefficients.nrows());
    order.sort_by(|&a, &b| path.coefficients.row(b).amax().total_cmp(&path.coefficients.row(a).amax()));
    let guide = "The features that leave 0 furthest to the right matter most.";
    let mut plot = order.iter().take(MOST_PATHS).enumerate().fold(
        Plot::new("Lasso path", guide, "alpha", "coefficient"),
        |plot, (rank, &term)| {
            let name = path.names.get(term).filter(|_| rank < NAMED_PATHS).map_or("", String::as_str);
            plot.line(name, Role::Series, path.alphas.iter().copied().zip(path.coefficients.row(term).iter().copied()))
        },
    );
    plot.x.scale = Scale::Logarithmic;
    Plot { remark: (order.len() > MOST_PATHS).then(|| format!("{MOST_PATHS} of {} are shown.", order.len())), ..plot }
}

/// The largest of some columns' importances, from a tree model or from
/// [`permutation_importance`](crate::selection::permutation_importance).
pub fn importance(importances: impl IntoIterator<Item = impl Into<(String, f64)>>) -> Plot {
    let mut entries = Vec::from_iter(importances.into_iter().map(Into::into));
    entries.sort_by(|a, b| b.1.total_cmp(&a.1));
    Plot::new(
        "Importance",
        "A long bar is a feature that the model leans on, which need not be a cause.",
        "importance",
        "",
    )
    .ranking(entries)
}

/// The mean prediction against one column.
pub fn partial_dependence(dependence: &PartialDependence) -> Plot {
    let (title, guide) = (
        "Partial dependence",
        "The mean prediction if every row had this value, the other features staying as they are.",
    );
    let (name, means) = (&dependence.column, dependence.means.iter().copied());
    match &dependence.values {
        Column::Numeric(x) => Plot::new(title, guide, name, "mean prediction")
            .line("", Role::Main, x.iter().copied().zip(means))
            .points(x.clone(), &dependence.means),
        Column::Categorical(labels) => {
            let mut entries = Vec::from_iter(labels.labels().flatten().map(str::to_owned).zip(means));
            entries.sort_by(|a, b| b.1.total_cmp(&a.1));
            Plot::new(title, guide, "mean prediction", name).ranking(entries)
        }
    }
}

/// The score of each trial against the time, and the best so far.
pub fn automl_progress(model: &AutoMlModel) -> Plot {
    let metric = model.leaderboard().metric;
    let scored =
        model.trials().iter().filter_map(|trial| Some((trial.elapsed.as_secs_f64(), *trial.score.as_ref().ok()?)));
    let (scored, mut best) = (Vec::from_iter(scored), Vec::<(f64, f64)>::new());
    // The mean and what is worse would squash the rest.
    let limit = scored
        .first()
        .filter(|first| scored.iter().any(|own| metric.loss(own.1) < metric.loss(first.1)))
        .map_or(f64::INFINITY, |first| metric.loss(first.1));
    let (x, y): (Vec<f64>, Vec<f64>) = scored.iter().copied().filter(|own| metric.loss(own.1) < limit).unzip();
    for (&time, &score) in x.iter().zip(&y) {
        let before = best.last().map_or(score, |last| last.1);
        best.extend([(time, before), (time, if metric.loss(score) < metric.loss(before) { score } else { before })]);
    }
    let plot = Plot::new(
        "AutoML's progress",
        "If the line is still improving at the right, a larger budget will help.",
        "seconds",
        metric.to_string(),
    );
    Plot {
        remark: limit.is_finite().then(|| "Trials that beat the mean are shown.".to_owned()),
        ..plot.points(x, y).line("best", Role::Main, best)
    }
}
