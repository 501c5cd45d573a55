//! Inference against R and statsmodels.

use crate::support::*;
use residua::models::{Interval, linear::nested_f_test};
use residua::prelude::*;

const TOLERANCE: f64 = 1e-9;
const ROBUST: [(&str, StandardErrors); 5] = [
    ("HC0", StandardErrors::Hc0),
    ("HC1", StandardErrors::Hc1),
    ("HC2", StandardErrors::Hc2),
    ("HC3", StandardErrors::Hc3),
    ("NeweyWest", StandardErrors::NeweyWest { lags: 3 }),
];

fn datasets() -> (Dataset, Dataset) {
    plain_and_weighted(&fixture("linear_r.json")["data"])
}

fn agrees_with_r(case: &str, regressor: impl Regressor<Model = LinearModel>, data: &Dataset) {
    let fixture = fixture("linear_r.json");
    let (want, new) = (&fixture[case], json_table(&fixture["new"]));
    let model = regressor.fit(data).unwrap();
    let s = model.summary().with_confidence(0.9).unwrap();
    let terms = s.terms.iter().flat_map(|term| {
        let (lower, upper) = term.confidence_interval.unwrap();
        [term.estimate, term.std_error.unwrap(), term.t_value.unwrap(), term.p_value.unwrap(), lower, upper]
    });
    all_close(&terms.collect::<Vec<_>>(), &numbers(&want["terms"]), TOLERANCE);
    let f = s.f_test.unwrap();
    let counts = [f.statistic, s.model_df as f64, s.residual_df as f64, s.residual_sum_of_squares].map(Some);
    let statistics =
        [&[s.residual_std_error, s.r2, s.adjusted_r2][..], &counts, &[s.log_likelihood, s.aic, s.bic]].concat();
    all_close(&statistics.into_iter().flatten().collect::<Vec<_>>(), &numbers(&want["statistics"]), TOLERANCE);
    close(f.p_value, number(&want["f_p_value"]), TOLERANCE);
    close(s.explained_sum_of_squares, number(&want["explained"]), TOLERANCE);
    all_close(model.covariance().unwrap().values.as_slice(), &numbers(&want["covariance"]), TOLERANCE);

    for (name, errors) in ROBUST {
        all_close(
            model.covariance_with(data, errors).unwrap().values.as_slice(),
            &numbers(&want["robust"][name]),
            1e-7,
        );
        let robust = model.summary_with(data, errors).unwrap();
        close(robust.f_test.unwrap().statistic, number(&want["wald"][name]), 1e-7);
        all_close(&robust.residual_five_numbers.unwrap(), &numbers(&want["residuals"]), TOLERANCE);
    }

    let flat =
        |intervals: Vec<Interval>| intervals.iter().flat_map(|i| [i.estimate, i.lower, i.upper]).collect::<Vec<_>>();
    all_close(&flat(model.confidence_intervals(&new, 0.9).unwrap()), &numbers(&want["confidence"]), TOLERANCE);
    let predicted = match data.weights() {
        Some(_) => model.weighted_prediction_intervals(&new, new.numeric("w").unwrap(), 0.9),
        None => model.prediction_intervals(&new, 0.9),
    };
    all_close(&flat(predicted.unwrap()), &numbers(&want["prediction"]), TOLERANCE);
}

#[test]
fn columns_agree_with_r() {
    let (plain, weighted) = datasets();
    agrees_with_r("ordinary", LinearRegression::new(), &plain);
    agrees_with_r("weighted", LinearRegression::new(), &weighted);
    agrees_with_r("no_intercept", LinearRegression::new().intercept(false), &plain);
    assert_eq!(ols(&plain).coefficient_names(), ["a", "b", "group=north", "group=south"]);
}

#[test]
fn polynomials_and_bases_agree_with_r() {
    let (plain, weighted) = datasets();
    let (plain, weighted) = (plain.select(["b"]).unwrap(), weighted.select(["b"]).unwrap());
    agrees_with_r("cubic", PolynomialRegression::new(3), &weighted);
    agrees_with_r("through_origin", PolynomialRegression::new(2).intercept(false), &plain);
    agrees_with_r(
        "basis",
        BasisRegression::new().function("1", |_| 1.0).function("b", |b| b).function("sin b", f64::sin),
        &plain,
    );
}

#[test]
fn weighted_fit_agrees_with_statsmodels() {
    let (want, data) = (fixture("linear_python.json"), datasets().1);
    let model = ols(&data);
    let s = model.summary();
    let terms = s.terms.iter().flat_map(|t| [Some(t.estimate), t.std_error, t.t_value, t.p_value]).flatten();
    all_close(&terms.collect::<Vec<_>>(), &numbers(&want["terms"]), TOLERANCE);
    let f = s.f_test.map(|test| test.statistic);
    let statistics = [s.r2, s.adjusted_r2, f, s.residual_mean_square, Some(s.total_sum_of_squares), s.log_likelihood];
    all_close(&statistics.map(Option::unwrap), &numbers(&want["statistics"]), TOLERANCE);
    for (name, errors) in ROBUST {
        let terms = model.summary_with(&data, errors).unwrap().terms;
        all_close(
            &terms.iter().flat_map(|t| t.std_error).collect::<Vec<_>>(),
            &numbers(&want["robust"][name]),
            TOLERANCE,
        );
    }
}

#[test]
fn nested_f_test_agrees_with_r_and_refuses_other_pairs() {
    let data = datasets().1;
    let on = |names: &[&str]| ols(&data.select(names).unwrap());
    let test = nested_f_test(&on(&["a"]), &ols(&data), &data).unwrap();
    all_close(&[test.statistic, test.p_value], &numbers(&fixture("linear_r.json")["nested"]), TOLERANCE);
    fails(nested_f_test(&on(&["a"]), &on(&["b", "group"]), &data), &["not a special case"]);
    fails(nested_f_test(&ols(&data), &on(&["a"]), &data), &["smaller one first"]);
    fails(nested_f_test(&on(&["a"]), &ols(&datasets().0), &data), &["training data"]);
}

#[test]
fn robust_errors_need_the_training_rows_in_any_order() {
    let data = datasets().0;
    let (model, errors) = (ols(&data), StandardErrors::NeweyWest { lags: 3 });
    let shuffled = data.take(&(0..60).map(|i| i * 7 % 60).collect::<Vec<_>>()).unwrap();
    let want = numbers(&fixture("linear_r.json")["ordinary"]["robust"]["NeweyWest"]);
    all_close(model.covariance_with(&shuffled, errors).unwrap().values.as_slice(), &want, TOLERANCE);
    let reversed: Vec<f64> = data.target().iter().rev().copied().collect();
    fails(model.covariance_with(&Dataset::new(data.features().clone(), reversed).unwrap(), errors), &["training data"]);
    fails(model.covariance_with(&data, StandardErrors::NeweyWest { lags: usize::MAX }), &["lags"]);
}

#[test]
fn newey_west_across_blocks_matches_its_definition() {
    let data = residua::datasets::linear(1500, 0.0, &[2.0], 1.0, 3).unwrap();
    let model = LinearRegression::new().intercept(false).fit(&data).unwrap();
    let (x, slope) = (data.features().numeric("x0").unwrap(), model.coefficients()[0]);
    let scores: Vec<f64> = x.iter().zip(data.target()).map(|(x, y)| x * (y - slope * x)).collect();
    for lags in [0, 5, 700] {
        let at = |lag: usize| scores.iter().zip(&scores[lag..]).map(|(a, b)| a * b).sum::<f64>();
        let meat = at(0) + (1..=lags).map(|lag| 2.0 * (1.0 - lag as f64 / (lags + 1) as f64) * at(lag)).sum::<f64>();
        let got = model.covariance_with(&data, StandardErrors::NeweyWest { lags }).unwrap().values[0];
        close(got, meat / x.iter().map(|x| x * x).sum::<f64>().powi(2), 1e-11);
    }
}

#[test]
fn a_weighted_fit_needs_weights_for_prediction_intervals() {
    let data = datasets().1;
    fails(ols(&data).prediction_intervals(data.features(), 0.95), &["weighted_prediction_intervals"]);
    fails(ols(&data).confidence_intervals(data.features(), 95.0), &["`level` is 95"]);
}

#[test]
fn n9_far_tail_of_a_slope() {
    let k: Vec<f64> = (0..30).map(f64::from).collect();
    let y: Vec<f64> = k.iter().map(|k| k + 0.125 * (-1f64).powf(*k)).collect();
    let slope = &ols(&dataset(&[k], y)).summary().terms[1];
    close(slope.t_value, 366.709026909, 1e-11);
    close(slope.p_value, 4.29010779631e-53, 1e-10);
}
