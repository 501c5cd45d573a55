//! Scalers, powers and expansions against scikit-learn, SciPy and R.

use crate::support::*;
use proptest::collection::vec;
use proptest::prelude::*;
use residua::prelude::*;
use residua::transform;

fn sample(names: &[&str]) -> Table {
    json_table(&fixture("robust_r.json")["data"]).select(names).unwrap()
}

fn values(transformer: impl Transformer, table: &Table) -> Vec<f64> {
    transformer.fit_transform(table).unwrap().to_matrix().unwrap().as_slice().to_vec()
}

#[test]
fn agree_with_scikit_learn_and_scipy() {
    let (want, numeric, positive) =
        (fixture("transforms_python.json"), sample(&["a", "b", "y"]), sample(&["positive"]));
    let check = |name: &str, got: Vec<f64>, tolerance| all_near(&got, &numbers(&want[name]), tolerance);
    check("standard", values(StandardScaler::new(), &numeric), 1e-14);
    check("min_max", values(MinMaxScaler::new().range(-2.0, 3.0), &numeric), 1e-14);
    check("robust", values(RobustScaler::new().quantiles(0.1, 0.8), &numeric), 1e-14);
    check("yeo_johnson", values(YeoJohnson::new(), &numeric), 1e-6);
    check("yeo_johnson_given", transform::yeo_johnson(numeric.numeric("y").unwrap(), 0.4).unwrap(), 1e-14);
    check("box_cox", values(BoxCox::new().standardize(false), &positive), 1e-6);
    close(BoxCox::new().fit(&positive).unwrap().lambda("positive"), number(&want["box_cox_lambda"]), 1e-6);

    let cubic = PolynomialFeatures::new(3).fit_transform(&numeric.take(&[0, 1, 2]).unwrap()).unwrap();
    all_close(cubic.to_matrix().unwrap().as_slice(), &numbers(&want["polynomial"]), 1e-14);
    let names =
        want["polynomial_names"].as_array().unwrap().iter().map(|name| name.as_str().unwrap().replace(' ', "*"));
    assert_eq!(cubic.names(), names.collect::<Vec<_>>());
    assert_eq!(
        PolynomialFeatures::new(9).interactions_only(true).fit_transform(&numeric).unwrap().names()[3..],
        ["a*b", "a*y", "b*y", "a*b*y"]
    );
    fails(PolynomialFeatures::new(100).fit(&numeric), &["limit", "lower the degree"]);
}

#[test]
fn splines_agree_with_r() {
    let want = fixture("robust_r.json");
    all_near(&values(Splines::b_spline(6, 3), &sample(&["a"])), &numbers(&want["b_spline"]), 1e-13);
    let model = Pipeline::new(LinearRegression::new())
        .step(Splines::natural(4))
        .fit(&sample(&["a", "y"]).with_target("y").unwrap())
        .unwrap();
    all_close(&model.predict(&table(&[[2.0, 9.5, 30.0]])).unwrap(), &numbers(&want["natural"]), 1e-10);
}

#[test]
fn s1_constant_column_with_an_inexact_mean() {
    for column in [[0.1; 3], [0.3, 0.1 + 0.2, 0.3]] {
        let train = table(&[column]);
        for scaler in
            [StandardScaler::new().fit(&train), MinMaxScaler::new().fit(&train), RobustScaler::new().fit(&train)]
                .map(Result::unwrap)
        {
            all_near(
                scaler.transform(&table(&[[column[1], column[0] + 0.2]])).unwrap().numeric("a").unwrap(),
                &[0.0, 0.2],
                1e-15,
            );
            assert_eq!((scaler.scale("a"), scaler.unscaled()), (Some(1.0), vec!["a"]));
        }
    }
}

#[test]
fn s2_small_is_not_constant() {
    for column in [[1e-18, 2e-18, 3e-18], [1.0, 2.0, 3.0].map(|i| 1.7e9 + i)] {
        all_near(&values(StandardScaler::new(), &table(&[column])), &[-1.22474487139, 0.0, 1.22474487139], 1e-11);
        all_near(&values(MinMaxScaler::new(), &table(&[column])), &[0.0, 0.5, 1.0], 1e-15);
        all_near(&values(RobustScaler::new(), &table(&[column])), &[-1.0, 0.0, 1.0], 1e-15);
    }
}

#[test]
fn s3_zero_interquartile_range() {
    let train = table(&[I.map(|i| if i == 7.0 { 50.0 } else { 0.0 })]);
    assert_eq!(RobustScaler::new().fit(&train).unwrap().unscaled(), ["a"]);
    assert_eq!(
        [RobustScaler::new().fit_transform(&train).unwrap(), Clipper::box_plot(1.5).fit_transform(&train).unwrap()],
        [train.clone(), train]
    );
}

#[test]
fn s4_and_s5_extreme_powers_neither_overflow_nor_collapse() {
    let years = table(&[[1990.0, 2012.0, 2016.0, 2018.0, 2019.0, 2020.0]]);
    close(BoxCox::new().fit(&years).unwrap().lambda("a"), 231.887, 1e-5);
    close(YeoJohnson::new().fit(&years).unwrap().lambda("a"), 232.003, 1e-5);
    all_near(&values(BoxCox::new(), &years), &[-1.810614, -0.689903, 0.021205, 0.519310, 0.814516, 1.145487], 1e-6);
    fails(BoxCox::new().standardize(false).fit_transform(&years), &["row 0", "1990", "overflows"]);
    let near = table(&[[1000.0, 1001.0, 1002.0, 1004.0, 1010.0, 1040.0]]);
    close(BoxCox::new().fit(&near).unwrap().lambda("a"), -93.6144, 1e-5);
    all_near(&values(BoxCox::new(), &near), &[-1.066134, -0.800662, -0.559134, -0.139385, 0.735018, 1.830297], 1e-6);
}

#[test]
fn an_extreme_power_does_not_explode_beyond_the_training_range() {
    let kitchens: Vec<f64> = (0..100).map(|row| if row < 95 { 1.0 } else { 3.0 }).collect();
    let fitted = YeoJohnson::new().fit(&table(&[&kitchens])).unwrap();
    // ln 1, ln 2 and ln 4 are evenly spaced, and the two training values have the z-scores of an indicator.
    let want = [-1.05, -0.05, 0.95].map(|deviation| deviation / 0.0475f64.sqrt());
    all_close(fitted.transform(&table(&[[0.0, 1.0, 3.0]])).unwrap().numeric("a").unwrap(), &want, 1e-9);
    round_trip(YeoJohnson::new(), &kitchens, &[0.0, 1.0, 9.0]);
}

#[test]
fn s6_lambda_near_zero_and_domains() {
    close(transform::box_cox(&[10.0], 1e-12).unwrap()[0], std::f64::consts::LN_10, 2e-12);
    assert_eq!(YeoJohnson::new().fit(&table(&[[0.1; 4]])).unwrap().lambda("a"), Some(1.0));
    fails(BoxCox::new().fit(&table(&[[2.0, 0.0]])), &["row 1", "`a`", "YeoJohnson"]);
    fails(transform::log1p(&[0.0, -1.0]), &["row 1", "above -1"]);
    fails(transform::expm1(&[1000.0]), &["row 0", "overflows"]);
}

#[test]
fn clipping_uses_the_training_limits() {
    let clipper = Clipper::box_plot(1.5).fit(&table(&[[1.0, 2.0, 3.0, 4.0, 50.0]])).unwrap();
    assert_eq!(clipper.transform(&table(&[[-9.0, 3.0, 50.0]])).unwrap(), table(&[[-1.0, 3.0, 7.0]]));
    assert_eq!(Clipper::quantiles(0.25, 1.0).fit(&table(&[I])).unwrap().limits("a"), Some((1.75, 7.0)));
}

#[test]
fn on_keeps_the_other_columns_in_place_and_uncopied() {
    let train = sample(&["a", "group", "b"]);
    let fitted = OneHot::new().drop_first(true).on(["group"]).fit(&train).unwrap();
    let coded = fitted.transform(&train).unwrap();
    assert_eq!(coded.names(), ["a", "group=north", "group=south", "b"]);
    assert_eq!(coded.numeric("b").unwrap().as_ptr(), train.numeric("b").unwrap().as_ptr());
    assert_eq!(fitted.inverse_transform(&coded).unwrap(), train);
    fails(StandardScaler::new().on(["group"]).fit(&train), &["`group` is categorical"]);
    fails(OneHot::new().on(["a"]).fit(&train), &["AsCategorical"]);
    fails(Log.on(["c"]).fit(&train), &["no column `c`"]);
}

#[test]
fn every_numeric_transform_passes_gaps_and_names_infinities() {
    fn check(transformer: impl Transformer) {
        let with = |value| table(&[Y.map(|y| if y == 4.0 { value } else { y })]).take(&[1, 2, 3, 4, 5]).unwrap();
        let fitted = transformer.fit(&with(f64::NAN)).unwrap();
        let changed = fitted.transform(&with(f64::NAN)).unwrap();
        assert!(changed.columns().iter().all(|column| column.missing() == [1]), "{transformer:?}");
        assert_eq!(
            changed.drop_incomplete().n_rows(),
            transformer.fit_transform(&with(f64::NAN).drop_incomplete()).unwrap().n_rows()
        );
        fails(fitted.transform(&with(f64::INFINITY)), &["row 2", "`a`", "infinite"]);
        fails(fitted.transform(&with(1.0).with_names(["z"]).unwrap()), &["no column `a`"]);
        assert_eq!(
            fitted.transform(&Table::from_rows([[9.0]]).unwrap()).unwrap(),
            fitted.transform(&table(&[[9.0]])).unwrap()
        );
    }
    check(Log1p);
    check(Sqrt.on(["a"]));
    check(StandardScaler::new());
    check(BoxCox::new());
    check(YeoJohnson::new());
    check(Clipper::box_plot(1.5));
    check(Binner::new(3));
    check(AsCategorical);
    check(PolynomialFeatures::new(2));
    check(Splines::natural(2));
    check(Splines::b_spline(4, 3));
}

#[test]
fn quantiles_of_long_columns_match_a_sort() {
    let data = residua::datasets::linear(100_001, 0.0, &[1.0], 0.0, 1).unwrap();
    let patterns: [fn(usize, f64) -> f64; 4] = [|_, x| x, |_, x| x.round(), |i, _| (i % 24) as f64, |i, _| -(i as f64)];
    for pattern in patterns {
        let mut values: Vec<f64> = data.target().iter().enumerate().map(|(i, &x)| pattern(i, x)).collect();
        let got = residua::stats::quantiles(&values, &[0.0, 0.25, 0.5, 0.999]).unwrap();
        values.sort_by(f64::total_cmp);
        assert_eq!(got, [0, 25_000, 50_000, 99_900].map(|rank| values[rank]));
    }
}

fn round_trip(transformer: impl Transformer, train: &[f64], new: &[f64]) {
    let fitted = transformer.fit(&table(&[train])).unwrap();
    let back = fitted.inverse_transform(&fitted.transform(&table(&[new])).unwrap()).unwrap();
    all_near(back.numeric("a").unwrap(), new, 1e-9);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn inverses_undo(signed in vec(-20.0..20.0f64, 12..60), lambda in -2.0..3.0f64) {
        let positive: Vec<f64> = signed.iter().map(|x| x.abs() + 0.5).collect();
        round_trip(StandardScaler::new(), &signed, &positive);
        round_trip(MinMaxScaler::new().range(-3.0, 8.0), &signed, &positive);
        round_trip(RobustScaler::new(), &signed, &positive);
        round_trip(YeoJohnson::new(), &signed, &signed);
        round_trip(YeoJohnson::new().lambda(lambda), &positive, &signed);
        round_trip(YeoJohnson::new().lambda(lambda), &positive.iter().map(|x| -x).collect::<Vec<_>>(), &signed);
        round_trip(BoxCox::new(), &positive, &positive);
        round_trip(BoxCox::new().lambda(lambda).standardize(false), &positive, &positive);
        round_trip(Log, &positive, &positive);
        round_trip(Log1p, &positive, &positive);
        round_trip(Expm1, &positive, &positive);
        round_trip(Sqrt, &positive, &positive);
        round_trip(AsCategorical, &signed, &signed);
    }
}
