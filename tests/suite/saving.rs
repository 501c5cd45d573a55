//! Saved models, and serde on settings and results.

use crate::builtin::{each_transformer, regressors};
use crate::support::*;
use residua::persist::{from_bytes, to_bytes};
use residua::prelude::*;
use std::path::{Path, PathBuf};

/// Positive features, a level and a target, by exact arithmetic so that they never change.
fn examples(rows: std::ops::Range<u32>) -> Dataset {
    let column = |step: u32, period: u32| Vec::from_iter(rows.clone().map(|i| f64::from(1 + i * step % period) / 8.0));
    let (x0, x1, noise) = (column(5, 13), column(7, 17), column(3, 11));
    let target = Vec::from_iter((0..x0.len()).map(|i| 2.0 + x0[i] * x0[i] + 3.0 * x1[i] + noise[i]));
    let group = Column::categorical(rows.clone().map(|i| ["a", "b", "b", "면"][i as usize % 4]));
    Dataset::new(Table::from_columns([("x0", x0.into()), ("x1", x1.into()), ("group", group)]).unwrap(), target)
        .unwrap()
}

/// Every regressor and transformer, fitted to as many columns as it takes.
fn models() -> Vec<(&'static str, AnyModel)> {
    let (mut all, data) = (regressors(), examples(0..40));
    macro_rules! add {
        ($name:expr, $transformer:expr) => {
            all.push(($name, Pipeline::new(Ridge::new(0.1)).step($transformer).boxed()))
        };
    }
    each_transformer!(add);
    let fit = |own: &AnyRegressor| own.fit(&data).or_else(|_| own.fit(&data.select(["x0"])?)).unwrap();
    let known = AnyModel::new(LinearEquation::new(1.5, [("x1", -2.0)]).unwrap());
    all.iter().map(|(name, own)| (*name, fit(own))).chain([("known", known)]).collect()
}

/// Predictions for new rows, and the error that the diagnosis finds on the training rows, which it must know again.
fn behaviour(model: &AnyModel) -> (Vec<f64>, String) {
    let diagnostics = model.diagnostics(&examples(0..40)).unwrap();
    let figures = [model.predict(examples(40..46).features()).unwrap(), vec![diagnostics.metrics.rmse]].concat();
    (figures, format!("{:?}", diagnostics.source))
}

#[test]
fn a_loaded_model_is_the_saved_one() {
    for (name, model) in models() {
        let bytes = to_bytes(&model).unwrap();
        let loaded: AnyModel = from_bytes(&bytes).unwrap();
        assert_eq!(behaviour(&loaded), behaviour(&model), "{name}");
        assert!(to_bytes(&loaded).unwrap() == bytes, "{name}");
    }
}

#[test]
fn large_trees_with_gaps_and_wide_neighbours_load_exactly() {
    let houses = residua::datasets::synthetic_housing(3000, 1).unwrap().with_target("price").unwrap();
    let wide = residua::datasets::friedman(1500, 40, 1.0, 1).unwrap();
    let cases = [
        (RandomForest::new().trees(5).boxed(), &houses),
        (GradientBoosting::new().boxed(), &houses),
        (Knn::new(4).boxed(), &wide),
    ];
    for (regressor, data) in cases {
        let (train, test) = data.split(0.2, 1).unwrap();
        let model = regressor.fit(&train).unwrap();
        let loaded: AnyModel = from_bytes(&to_bytes(&model).unwrap()).unwrap();
        assert_eq!(loaded.predict(test.features()).unwrap(), model.predict(test.features()).unwrap());
    }
}

fn saved(format: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/saved/format{format}"))
}

/// `tests/fixtures/README.md` says how a file is added. None is ever replaced.
#[test]
fn files_of_format_1_still_open() {
    for (name, model) in models() {
        let (file, record) = (saved(1).join(format!("{name}.residua")), saved(1).join(format!("{name}.json")));
        if !file.exists() && std::env::var_os("RESIDUA_ADD_SAVED").is_some() {
            residua::save(&model, &file).unwrap();
            std::fs::write(&record, serde_json::to_string(&behaviour(&model)).unwrap()).unwrap();
        }
        let ((figures, source), want) = (behaviour(&residua::load(&file).unwrap()), read_json(record));
        all_close(&figures, &numbers(&want[0]), 1e-10);
        assert_eq!(source, want[1], "{name}");
    }
}

#[test]
fn every_cut_and_every_changed_bit_is_refused() {
    let bytes = to_bytes(&ols(&examples(0..40))).unwrap();
    for length in 1..bytes.len() {
        fails(from_bytes::<AnyModel>(&bytes[..length]), &["cut short"]);
    }
    for bit in 0..8 * bytes.len() {
        let mut changed = bytes.clone();
        changed[bit / 8] ^= 1 << (bit % 8);
        fails(from_bytes::<AnyModel>(&changed), &["cannot be loaded"]);
    }
    fails(from_bytes::<AnyModel>(&[&bytes[..], &[0]].concat()), &["altered"]);
    fails(from_bytes::<AnyModel>(&[&bytes[..8], &[2], &bytes[9..]].concat()), &["format 2", "update residua"]);
    fails(from_bytes::<AnyModel>(b"x,y\n1,2\n"), &["not a residua model"]);
    fails(from_bytes::<ForestModel>(&bytes), &["LinearModel", "ForestModel"]);
}

#[test]
fn what_cannot_be_saved_is_named_and_leaves_the_old_file() {
    #[derive(Debug)]
    struct Mine;
    impl Model for Mine {
        fn predict(&self, features: &Table) -> residua::Result<Vec<f64>> {
            Ok(vec![0.0; features.n_rows()])
        }
    }
    let (data, path) =
        (examples(0..40).select(["x0"]).unwrap(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("kept.residua"));
    residua::save(&ols(&data), &path).unwrap();
    let basis = Pipeline::new(BasisRegression::new().function("sine", f64::sin)).fit(&data).unwrap();
    fails(residua::save(&basis, &path), &["cannot be saved", "`sine`"]);
    fails(residua::save(&Mine, &path), &["cannot be saved", "Mine"]);
    assert_eq!(residua::load::<LinearModel>(&path).unwrap().summary(), ols(&data).summary());
    fails(residua::save(&ols(&data), "no/such/folder/model"), &["no/such/folder"]);
}

#[test]
fn a_nest_of_wrappers_that_saves_also_loads() {
    let data = examples(0..40);
    for depth in [1, 30, 60, 90, 120] {
        let nest =
            (0..depth).fold(LinearRegression::new().boxed(), |inner, _| Average::new().member(inner, 1.0).boxed());
        match to_bytes(&nest.fit(&data).unwrap()) {
            Ok(bytes) => drop(from_bytes::<AnyModel>(&bytes).unwrap()),
            Err(error) => assert!(depth > 30 && error.to_string().contains("wrappers"), "{error}"),
        }
    }
}

#[test]
fn settings_pass_through_json() {
    let data = examples(0..40).select(["x0"]).unwrap();
    for (name, regressor) in regressors().into_iter().filter(|(name, _)| *name != "search") {
        let again: AnyRegressor = serde_json::from_str(&serde_json::to_string(&regressor).unwrap()).unwrap();
        assert_eq!(behaviour(&again.fit(&data).unwrap()), behaviour(&regressor.fit(&data).unwrap()), "{name}");
    }
}

#[test]
fn results_pass_through_json_with_null_for_the_undefined() {
    let data = examples(0..40);
    let summary = ols(&data).summary();
    assert_eq!(
        serde_json::from_str::<residua::models::linear::Summary>(&serde_json::to_string(&summary).unwrap()).unwrap(),
        summary
    );

    let constant = dataset(&[I], [0.0; 8]);
    let json: serde_json::Value =
        serde_json::from_str(&ols(&constant).diagnostics(&constant).unwrap().to_json()).unwrap();
    assert!(
        json["metrics"]["r2"].is_null() && json["durbin_watson"].is_null() && json["metrics"]["rmse"] == 0.0,
        "{json}"
    );
    let perch = residua::datasets::perch().with_target("weight").unwrap();
    let json: serde_json::Value = serde_json::from_str(&ols(&perch).diagnostics(&perch).unwrap().to_json()).unwrap();
    assert_eq!(json["findings"][0]["kind"], "NonLinearity");
    assert_eq!(json["influence"]["leverage"].as_array().unwrap().len(), 56);
}
