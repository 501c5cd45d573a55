//! Input past a stated limit is refused before any work.

use crate::support::*;
use residua::prelude::*;

#[test]
fn absurd_settings() {
    let data = dataset(&[I], Y);
    fails(RandomForest::new().trees(usize::MAX).fit(&data), &["trees", "100000"]);
    fails(GradientBoosting::new().trees(usize::MAX).fit(&data), &["trees", "100000"]);
    fails(GradientBoosting::new().max_leaves(usize::MAX).fit(&data), &["max_leaves", "4096"]);
    fails(PolynomialRegression::new(usize::MAX).fit(&data), &["degree", "100"]);
    fails(Binner::new(usize::MAX).fit(data.features()), &["100000"]);
    fails(residua::transform::qcut(&I, usize::MAX), &["100000"]);
    fails(Splines::natural(usize::MAX).fit(data.features()), &["df", "100"]);
}

#[test]
fn wide_expansions() {
    let wide = residua::datasets::linear(50, 0.0, &[1.0; 300], 1.0, 1).unwrap();
    for degree in [2, 30, usize::MAX] {
        assert!(PolynomialFeatures::new(degree).fit(wide.features()).is_err());
    }
    fails(PolynomialFeatures::new(3).fit(wide.features()), &["limit of 10000"]);
    fails(residua::tests::white(wide.target(), wide.features()), &["limit of 2000", "breusch_pagan"]);
}

#[test]
fn an_identifier_taken_as_categorical() {
    let ids = Table::from_columns([("id", Column::categorical((0..20_000).map(|row| format!("A{row}"))))]).unwrap();
    let data = Dataset::new(ids, Vec::from_iter((0..20_000).map(f64::from))).unwrap();
    for regressor in [
        LinearRegression::new().boxed(),
        Lasso::new(1.0).boxed(),
        RandomForest::new().boxed(),
        GradientBoosting::new().boxed(),
    ] {
        fails(regressor.fit(&data), &["`id`", "20000", "identifier"]);
    }
    fails(OneHot::new().fit_transform(data.features()), &["20000", "limit of 10000"]);
}
