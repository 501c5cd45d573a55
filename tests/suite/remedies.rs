//! Remedies that are tried and measured, and the transforms that carry them out.

use crate::support::*;
use residua::datasets::linear;
use residua::prelude::*;
use residua::selection::{Improvement, Recalibrated, try_remedies};

fn tried(regressor: impl Regressor + 'static, data: &Dataset) -> Improvement {
    try_remedies(regressor, data, &Folds::default(), Metric::Rmse).unwrap()
}

fn kept(improvement: &Improvement) -> String {
    improvement.attempts.iter().filter(|own| own.is_kept).map(|own| own.change.as_str()).collect()
}

#[test]
fn perch_is_mended_with_any_folds() {
    let data = residua::datasets::perch().with_target("weight").unwrap();
    for folds in (0..6).map(|seed| Folds::k_fold(5).seed(seed)).chain([Folds::leave_one_out()]) {
        let result = try_remedies(LinearRegression::new(), &data, &folds, Metric::Rmse).unwrap();
        assert!(result.gain() >= 0.25 && result.cleared().contains(&FindingKind::NonLinearity), "{result}");
    }
}

#[test]
fn healthy_data_and_noise_are_left_alone() {
    for (seed, slope) in (0..60).zip([1.0, 0.0].into_iter().cycle()) {
        let data = linear([40, 200, 1000][seed as usize % 3], 10.0, &[slope; 4], 1.0, seed).unwrap();
        let result = try_remedies(LinearRegression::new(), &data, &Folds::default(), Metric::R2).unwrap();
        assert!(kept(&result).is_empty() && result.after == result.before, "{seed}: {result}");
        assert!(result.regressor.downcast_ref::<LinearRegression>().is_some());
    }
    for seed in 0..4 {
        let noise = linear(200, 10.0, &[0.0; 4], 1.0, seed).unwrap();
        let result = try_remedies(DecisionTree::new(), &noise, &Folds::default(), Metric::R2).unwrap();
        assert!(result.after.value < 0.01, "{result}");
    }
}

#[test]
fn remedies_stack_down_to_the_noise() {
    let data = linear(600, 0.0, &[1.0; 3], 0.3, 1).unwrap();
    let [a, b, c] = ["x0", "x1", "x2"].map(|name| data.features().numeric(name).unwrap());
    let target = (0..600).map(|row| data.target()[row] + a[row] * b[row] + c[row] * c[row]);
    let result =
        tried(LinearRegression::new(), &Dataset::new(data.features().clone(), Vec::from_iter(target)).unwrap());
    assert!(
        kept(&result).contains("`x0` and `x1`") && kept(&result).contains("`x2`") && result.findings_after.is_empty(),
        "{result}"
    );
    close(result.after.value, 0.3, 0.1);

    assert!(
        kept(&tried(LinearRegression::new().intercept(false), &linear(200, 5.0, &[1.0], 1.0, 1).unwrap()))
            .contains("intercept")
    );
    // One neighbour has √2 times the least possible error.
    close(tried(Knn::new(1), &linear(400, 0.0, &[1.0], 1.0, 1).unwrap()).after.value, 1.0, 0.1);
}

#[test]
fn recalibration_restores_a_shrunken_slope() {
    let data = linear(300, 1.0, &[2.0], 0.01, 1).unwrap();
    close(Recalibrated::new(Ridge::new(300.0)).fit(&data).unwrap().predict_row(&[2.0]).unwrap(), 5.0, 0.01);
}

#[test]
fn added_terms_are_exact() {
    let table =
        table(&[[1.0, 2.0, 6.0, f64::NAN]]).with_column("g", Column::categorical(["u", "v", "v", "w"])).unwrap();
    let added = |term: AddTerm| term.fit_transform(&table).unwrap().drop(["a", "g"]).unwrap();
    let want = |name: &str, values: [f64; 3]| (name.to_owned(), [&values[..], &[f64::NAN]].concat());
    assert_eq!(added(AddTerm::square("a")), Table::from_columns([want("a*a", [4.0, 1.0, 9.0])]).unwrap());
    assert_eq!(added(AddTerm::step("a", 2.0)), Table::from_columns([want("a>2", [0.0, 0.0, 1.0])]).unwrap());
    assert_eq!(
        added(AddTerm::product(["a", "g"])),
        Table::from_columns([want("a*g=v", [0.0, -1.0, 3.0]), want("a*g=w", [0.0; 3])]).unwrap()
    );
    close(added(AddTerm::logarithm("a")).numeric("ln(a)").unwrap()[1], std::f64::consts::LN_2, 1e-15);
    fails(AddTerm::logarithm("a").fit_transform(&crate::support::table(&[I])), &["row 0", "`a`"]);
    fails(AddTerm::logarithm("g").fit(&table), &["`g` is categorical"]);
    fails(DropColumns::new(["h"]).fit(&table), &["no column `h`"]);
}
