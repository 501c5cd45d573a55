//! Fits a model to a CSV file, says whether to trust it, and tries the remedies.

mod arguments;

use arguments::{Arguments, Kind};
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use residua::models::Progress;
use residua::prelude::*;
use residua::report::Report;
use residua::selection::{cross_validate, log_spaced, try_remedies};
use residua::{Error, Result};
use std::io::Write;
use std::ops::ControlFlow;
use std::time::Duration;

/// Leaves out what the model cannot use, and says what that was.
fn prepare(table: &Table, target: &str, kind: Kind, remarks: &mut Vec<String>) -> Result<Dataset> {
    let takes_gaps = matches!(kind, Kind::Forest | Kind::Boosting | Kind::Auto);
    let is_sparse = |column: &Column| !takes_gaps && 2 * column.missing().len() > table.n_rows();
    let sparse =
        Vec::from_iter(table.iter().filter(|&(name, column)| name != target && is_sparse(column)).map(|own| own.0));
    if !sparse.is_empty() {
        remarks.push(format!("Left out the columns that are mostly missing: {}.", sparse.join(", ")));
    }
    let table = table.drop(sparse)?;
    let needed = if takes_gaps { table.select([target])? } else { table.clone() };
    let complete = needed.drop_incomplete().source_rows();
    if complete.len() < table.n_rows() {
        let gaps = needed.iter().map(|(name, column)| (name, column.missing().len())).filter(|own| own.1 > 0);
        let (gaps, all) =
            (Vec::from_iter(gaps.map(|(name, count)| format!("{name} ({count})"))).join(", "), table.n_rows());
        remarks.push(format!("Left out {} of {all} rows for missing cells in: {gaps}.", all - complete.len()));
    }
    let data = table.take(&complete)?.with_target(target)?;
    let levels = |(name, column): (&str, &Column)| match column.as_categorical()?.levels().len() {
        1 => Some(format!("{name} (1 level)")),
        count => Some(format!("{name} ({count} levels)")),
    };
    let text = Vec::from_iter(data.features().iter().filter_map(levels));
    if !text.is_empty() {
        let more = if text.len() > 8 { format!(" and {} more", text.len() - 8) } else { String::new() };
        remarks.push(format!("Read as categories: {}{more}.", text[..text.len().min(8)].join(", ")));
    }
    Ok(data)
}

fn regressor(arguments: &Arguments, rows: usize, bar: &ProgressBar) -> (&'static str, AnyRegressor) {
    let bar = bar.clone();
    let show = move |progress: Progress| {
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
        ControlFlow::Continue(())
    };
    // No level is merged, but a level that a fold has not seen has somewhere to go.
    let plain = |regressor: AnyRegressor| Pipeline::new(regressor).step(RareLevels::below(1));
    let scaled = |regressor: AnyRegressor| plain(regressor).step(StandardScaler::new());
    match arguments.model {
        Kind::Linear => ("Least squares", plain(LinearRegression::new().boxed()).boxed()),
        Kind::Ridge => {
            ("Ridge regression", scaled(RidgeCv::new(Vec::from_iter(log_spaced(1e-3, 1e5, 25))).boxed()).boxed())
        }
        Kind::Lasso => ("Lasso", scaled(LassoCv::new().shuffle(0).boxed()).boxed()),
        Kind::Huber => ("Huber regression", plain(HuberRegression::new().boxed()).boxed()),
        Kind::Knn => {
            ("Nearest neighbours", scaled(Knn::new(rows.div_ceil(2).min(5)).boxed()).step(OneHot::new()).boxed())
        }
        Kind::Forest => ("Random forest", RandomForest::new().progress(show).boxed()),
        Kind::Boosting => ("Gradient boosting", GradientBoosting::new().progress(show).boxed()),
        Kind::Auto => ("AutoML", AutoMl::new().time_budget(arguments.seconds).progress(show).boxed()),
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let (target, mut remarks) = (arguments.target.as_deref().unwrap_or("weight"), Vec::new());
    let data = prepare(&arguments.table()?, target, arguments.model, &mut remarks)?;
    let style = ProgressStyle::with_template("{spinner} {msg} {wide_bar} {elapsed}").map_err(Error::other)?;
    let bar = ProgressBar::no_length()
        .with_style(style)
        .with_message("Fitting")
        .with_finish(indicatif::ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    let say = |text: String| bar.suspend(|| writeln!(std::io::stdout(), "{text}").map_err(Error::other));

    let (name, regressor) = regressor(&arguments, data.n_rows(), &bar);
    let title = format!("{name} for {target}");
    say(format!("{title} on {} rows, numbered from 0.", data.n_rows()))?;
    remarks.iter().try_for_each(|remark| say(textwrap::fill(remark, 96)))?;
    let model = regressor.fit(&data)?;
    let (automl, folds) = (model.find::<AutoMlModel>(), Folds::k_fold(data.n_rows().clamp(2, 5)));
    let regressor = automl.map_or(regressor, AutoMlModel::regressor);

    // These models follow their training rows too closely to be judged on them.
    bar.set_message("Diagnosing");
    let diagnostics = match arguments.model {
        Kind::Boosting | Kind::Auto => cross_validate(&regressor, &data, &folds, Metric::Rmse)?.diagnostics()?,
        _ => model.diagnostics(&data)?,
    };
    let mut report = remarks.iter().fold(Report::new(&diagnostics).title(title), Report::remark);
    if let Some(automl) = automl {
        say(format!("\n{automl}"))?;
        report = report.automl(automl);
    }
    say(format!("\n{diagnostics}"))?;
    if let Some(linear) = model.find::<LinearModel>().filter(|_| automl.is_none()) {
        say(format!("Coefficients\n{}", linear.summary()))?;
        report = report.coefficients(&linear.summary());
    }
    if let Ok(curve) = residua::plot::fitted_curve(&model, &data) {
        report = report.plot(curve);
    }

    bar.set_message("Trying remedies");
    match try_remedies(regressor, &data, &folds, Metric::Rmse) {
        Ok(tried) => {
            say(format!("Measured remedies\n{tried}"))?;
            report = report.remedies(&tried);
        }
        Err(error) => say(format!("The remedies could not be measured: {error}\n"))?,
    }
    report.save_html(&arguments.html)?;
    say(format!("The report is in {}", arguments.html.display()))
}
