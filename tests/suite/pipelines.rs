//! Pipelines and transformed targets.

use crate::support::*;
use residua::diagnostics::{FindingKind::*, ResidualSource};
use residua::prelude::*;
use residua::transform::{FittedPower, FittedScaler};

fn positive(features: &[&str]) -> Dataset {
    json_table(&fixture("robust_r.json")["data"]).with_target("positive").unwrap().select(features).unwrap()
}

#[test]
fn a_box_cox_target_agrees_with_mass() {
    let model =
        TransformedTarget::new(LinearRegression::new(), BoxCox::new()).fit(&positive(&["a", "b", "group"])).unwrap();
    close(
        model.transform::<FittedPower>().unwrap().lambda("positive"),
        number(&fixture("robust_r.json")["ordinary"]["box_cox"]),
        1e-4,
    );
}

#[test]
fn smearing_agrees_with_duans_formula() {
    let (data, want) = (positive(&["a"]), numbers(&fixture("robust_r.json")["smeared"]));
    let repeated = data.take(&(0..800).map(|row| row % 80).collect::<Vec<_>>()).unwrap();
    for (training, tolerance) in [(&data, 1e-12), (&repeated, 1e-7)] {
        let model = TransformedTarget::new(LinearRegression::new(), Log).smearing(true).fit(training).unwrap();
        all_close(&model.predict(data.features()).unwrap(), &want, tolerance);
        close(model.predict_row(&data.features().numeric("a").unwrap()[..1]).unwrap(), want[0], tolerance);
    }
}

#[test]
fn the_remedies_clear_the_findings_on_perch() {
    let data = residua::datasets::perch().with_target("weight").unwrap();
    let log_log = Pipeline::new(TransformedTarget::new(LinearRegression::new(), Log)).step(Log);
    for regressor in [log_log.boxed(), TransformedTarget::new(LinearRegression::new(), BoxCox::new()).boxed()] {
        let model = regressor.fit(&data).unwrap();
        let diagnostics = model.diagnostics(&data).unwrap();
        assert!(
            diagnostics.finding(NonLinearity).is_none() && diagnostics.finding(Heteroscedasticity).is_none(),
            "{diagnostics}"
        );
        assert_eq!((diagnostics.source, diagnostics.influence.is_some()), (ResidualSource::Training, true));
        close(diagnostics.metrics.r2, model.score(&data).unwrap(), 1e-14);
        close(
            diagnostics.transformed_residuals.unwrap().summary().std_dev,
            model.find::<LinearModel>().unwrap().summary().residual_std_error.unwrap() * (54f64 / 55.0).sqrt(),
            1e-12,
        );
    }
}

#[test]
fn steps_learn_from_the_training_rows_alone() {
    let model = Pipeline::new(Ridge::new(1.0))
        .step(Imputer::median())
        .step(StandardScaler::new())
        .fit(&dataset(&[I], Y))
        .unwrap();
    assert_eq!(model.step::<FittedScaler>(1).unwrap().center("a"), Some(3.5));
    let predicted = model.predict(&table(&[[f64::NAN, 1e6], [f64::INFINITY; 2]])).unwrap();
    all_close(&[predicted[0], model.predict_row(&[f64::NAN]).unwrap()], &[8.375; 2], 1e-15);
}

#[test]
fn errors_name_the_source_row_through_wrappers() {
    let data = dataset(&[I], Y.map(|y| y - 4.0)).take(&[1, 2, 3, 4]).unwrap();
    fails(
        Pipeline::new(TransformedTarget::new(LinearRegression::new(), Log)).step(Sqrt).fit(&data),
        &["row 2", "`target`", "Log1p"],
    );
}

#[test]
fn columns_made_by_a_transform_are_not_called_collinear() {
    let data = positive(&["a", "group"]);
    let steps = |pipeline: Pipeline| {
        [pipeline.clone().step(Splines::b_spline(8, 3)), pipeline.step(PolynomialFeatures::new(3))]
    };
    for pipeline in steps(Pipeline::new(LinearRegression::new())) {
        let diagnostics =
            pipeline.step(OneHot::new()).step(StandardScaler::new()).fit(&data).unwrap().diagnostics(&data).unwrap();
        assert_eq!(diagnostics.finding(Collinearity), None);
    }
}

#[cfg(feature = "csv")]
#[test]
#[ignore = "needs the reference data"]
fn raw_ames_goes_from_file_to_held_out_predictions() -> residua::Result<()> {
    let data = Table::from_csv(reference_file("ames.csv"))?.drop(["Id"])?.with_target("SalePrice")?;
    for seed in 0..3 {
        let (train, test) = data.split(0.2, seed)?;
        let model = Pipeline::new(TransformedTarget::new(LassoCv::new(), Log1p))
            .step(Imputer::median())
            .step(RareLevels::below(10))
            .step(YeoJohnson::new())
            .fit(&train)?;
        let error = residua::metrics::rmsle(test.target(), &model.predict(test.features())?)?;
        println!("RMSLE {error:.4}\n{}", model.diagnostics(&test)?.to_string().split("\nErrors on").next().unwrap());
        // Predicting the mean gives 0.40.
        assert!(error < 0.16);
    }
    Ok(())
}
