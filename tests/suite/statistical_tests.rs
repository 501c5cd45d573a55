//! The statistical tests against R and SciPy, their traps, and their size.

use crate::support::*;
use rayon::prelude::*;
use residua::prelude::*;
use residua::tests::{self, DegreesOfFreedom, PValueKind, TestResult};

fn residuals(data: &Dataset) -> Vec<f64> {
    data.target().iter().zip(ols(data).predict(data.features()).unwrap()).map(|(y, fitted)| y - fitted).collect()
}

fn logistic(centre: f64, scale: f64) -> impl Fn(f64) -> f64 {
    move |x| 1.0 / (1.0 + ((centre - x) / scale).exp())
}

fn run(name: &str, data: &Dataset) -> TestResult {
    let (e, features) = (residuals(data), data.features());
    match name {
        "shapiro_wilk" => tests::shapiro_wilk(&e),
        "lilliefors" => tests::lilliefors(&e),
        "anderson_darling" => tests::anderson_darling(&e),
        "jarque_bera" => tests::jarque_bera(&e),
        "dagostino_k2" => tests::dagostino_k2(&e),
        "kolmogorov_smirnov" => tests::kolmogorov_smirnov(&e, logistic(0.0, 0.63)),
        "kolmogorov_smirnov_far" => tests::kolmogorov_smirnov(&e, logistic(0.6, 1.0)),
        "breusch_pagan" => tests::breusch_pagan(&e, features),
        "white" => tests::white(&e, features),
        "goldfeld_quandt" => tests::goldfeld_quandt(data, features.columns()[0].as_numeric().unwrap(), 0.2),
        "variance_ratio" => tests::variance_ratio(&e, &ols(data).predict(features).unwrap()),
        "durbin_watson" => tests::durbin_watson_test(data),
        "ljung_box" => tests::ljung_box(&e, 3),
        "breusch_godfrey" => tests::breusch_godfrey(&e, features, 1),
        "breusch_godfrey_3" => tests::breusch_godfrey(&e, features, 3),
        "reset" => tests::reset(data),
        "bonferroni" => tests::bonferroni_outlier(data).map(|test| test.result),
        _ => unreachable!("no test is named {name}"),
    }
    .unwrap()
}

#[test]
fn agree_with_r_and_scipy_from_5_to_5000_rows() {
    let (r, python) = (fixture("tests_r.json"), fixture("tests_python.json"));
    for (case, more) in r["cases"].as_array().unwrap().iter().zip(python["cases"].as_array().unwrap()) {
        let data = json_table(&case["data"]).with_target("y").unwrap();
        for (name, want) in case["results"].as_object().unwrap().iter().chain(more.as_object().unwrap()) {
            println!("{name} on {} rows", data.n_rows());
            let got = run(name, &data);
            close(got.statistic, number(&want[0]), 1e-8);
            // Above 140 values SciPy's Kolmogorov-Smirnov p-value is itself an approximation.
            let tolerance = if name.starts_with("kolmogorov") && data.n_rows() > 140 { 1e-4 } else { 1e-6 };
            close(got.p_value, number(&want[1]), tolerance);
        }
    }
}

#[test]
fn each_rejects_about_five_percent_of_sound_fits() {
    const REPLICATES: u64 = 1500;
    let names = "shapiro_wilk lilliefors anderson_darling jarque_bera dagostino_k2 breusch_pagan white goldfeld_quandt \
                 variance_ratio durbin_watson ljung_box breusch_godfrey_3 reset bonferroni kolmogorov";
    for name in names.split(' ') {
        let rejects = |&seed: &u64| {
            let data = residua::datasets::linear(200, 1.0, &[1.0, -1.0], 1.0, seed).unwrap();
            let normal = |x: f64| 0.5 * libm::erfc(-x / 2f64.sqrt());
            let known = || tests::kolmogorov_smirnov(data.features().numeric("x0").unwrap(), normal).unwrap();
            (if name == "kolmogorov" { known() } else { run(name, &data) }).p_value < 0.05
        };
        let size = (0..REPLICATES).into_par_iter().filter(rejects).count() as f64 / REPLICATES as f64;
        println!("{name}: {size:.3}");
        // Three standard errors.
        assert!((size - 0.05).abs() < 0.017, "{name} rejects {size}");
    }
}

#[track_caller]
fn gives(test: residua::Result<TestResult>, statistic: f64, df: DegreesOfFreedom, p_value: f64) {
    let test = test.unwrap();
    all_close(&[test.statistic, test.p_value], &[statistic, p_value], 1e-8);
    assert_eq!(test.df, df);
}

#[test]
fn d5_white_with_a_dummy() {
    let data = dataset(&[I, I.map(|i| i % 2.0)], Y);
    gives(tests::white(&residuals(&data), data.features()), 6.81674833522, DegreesOfFreedom::One(4), 0.145894982272);
}

#[test]
fn d6_white_with_an_offset() {
    let data = dataset(&[I.map(|i| i + 1e6)], Y);
    gives(tests::white(&residuals(&data), data.features()), 0.33048341163, DegreesOfFreedom::One(2), 0.847688788015);
    let wide = residua::datasets::friedman(100, 80, 1.0, 0).unwrap();
    fails(tests::white(wide.target(), wide.features()), &["limit", "breusch_pagan"]);
}

#[test]
fn d7_breusch_pagan_is_koenkers() {
    let e = residuals(&dataset(&[I], Y));
    for features in [table(&[I]), table(&[I, I.map(|i| 2.0 * i)])] {
        gives(tests::breusch_pagan(&e, &features), 0.11792940642, DegreesOfFreedom::One(1), 0.731291156477);
        assert!(tests::breusch_pagan(&e, &features).unwrap().name.contains("Koenker"));
    }
    fails(tests::breusch_pagan(&I.map(|i| 0.1 - 0.2 * (i % 2.0)), &table(&[I])), &["same size"]);
}

#[test]
fn d8_reset_ignores_origin_and_unit() {
    for y in [Y, Y.map(|y| y + 1e6), Y.map(|y| y * 1e6)] {
        gives(tests::reset(&dataset(&[I], y)), 0.13912816497, DegreesOfFreedom::Two(2, 4), 0.874150840499);
    }
}

#[test]
fn d9_reset_with_two_fitted_values() {
    fails(tests::reset(&dataset(&[I.map(|i| i % 2.0)], Y)), &["undefined"]);
}

#[test]
fn d10_durbin_watson_follows_the_source_order() {
    let data = dataset(&[I], Y);
    close(tests::durbin_watson(&residuals(&data)).unwrap(), 3.09541387025, 1e-11);
    let shuffled = data.take(&[5, 2, 7, 0, 3, 6, 1, 4]).unwrap();
    close(tests::durbin_watson_test(&shuffled).unwrap().statistic, 3.09541387025, 1e-11);
    close(ols(&data).diagnostics(&shuffled).unwrap().durbin_watson, 3.09541387025, 1e-11);
}

#[test]
fn n1_shapiro_wilk_ignores_origin_and_unit() {
    for sample in [Y, Y.map(|y| y + 1e12), Y.map(|y| y * 1e-25)] {
        gives(tests::shapiro_wilk(&sample), 0.9588120176, DegreesOfFreedom::None, 0.79870991);
    }
}

#[test]
fn n2_shapiro_wilk_on_three_values() {
    for (sample, want) in [([4.0, 4.0, 9.0], [0.75, 0.0]), ([1.0, 2.0, 3.0], [1.0, 1.0])] {
        let test = tests::shapiro_wilk(&sample).unwrap();
        all_near(&[test.statistic, test.p_value], &want, 1e-14);
        assert!((0.0..=1.0).contains(&test.p_value));
    }
    fails(tests::shapiro_wilk(&[1.0, 2.0]), &["at least 3"]);
}

#[test]
fn n3_shapiro_wilk_above_5000_values_uses_them_all() {
    use statrs::distribution::{ContinuousCDF, Normal};
    let mut scores: Vec<f64> =
        (0..20_000).map(|i| Normal::standard().inverse_cdf((f64::from(i) + 0.5) / 20_000.0)).collect();
    let test = tests::shapiro_wilk(&scores).unwrap();
    close(test.statistic, 0.999997, 1e-6);
    assert!(test.p_value_kind == PValueKind::Extrapolated && test.to_string().contains("beyond the range"));
    scores[19_999] = 100.0;
    assert!(tests::shapiro_wilk(&scores).unwrap().statistic < 0.9);
}

#[test]
fn n4_constant_sample() {
    for test in [tests::shapiro_wilk, tests::lilliefors, tests::anderson_darling, tests::jarque_bera] {
        fails(test(&[0.1; 7]), &["constant"]);
        fails(test(&[1.0, 2.0, 3.0, f64::NAN, 5.0]), &["row 3", "missing"]);
    }
    fails(tests::dagostino_k2(&[0.1; 9]), &["constant"]);
    fails(residua::stats::skewness(&[0.1; 7]), &["constant"]);
    fails(residua::stats::kurtosis(&[0.1; 7]), &["constant"]);
}

fn zeros_and_a_one(zeros: usize) -> Vec<f64> {
    [vec![0.0; zeros], vec![1.0]].concat()
}

#[test]
fn n5_anderson_darling_with_an_outlier() {
    close(tests::anderson_darling(&zeros_and_a_one(99)).unwrap().statistic, 38.2375118779, 1e-11);
    close(tests::anderson_darling(&zeros_and_a_one(1999)).unwrap().statistic, 772.304918928, 1e-11);
}

#[test]
fn n6_anderson_darling_p_value_is_capped() {
    let test = tests::anderson_darling(&[[-1.0; 1000], [1.0; 1000]].concat()).unwrap();
    close(test.statistic, 359.117437298, 1e-11);
    assert!(test.to_string().ends_with("p ≤ 3.7e-24"));
}

#[test]
fn n7_and_n8_lilliefors() {
    let cubes = tests::lilliefors(&(1..=30).map(|k| f64::from(k * k * k)).collect::<Vec<_>>()).unwrap();
    close(cubes.statistic, 0.189286190874, 1e-11);
    close(cubes.p_value, 0.0076, 0.01);
    let even = tests::lilliefors(&I[1..7]).unwrap();
    close(even.statistic, 0.121994296248, 1e-11);
    assert!((0.98..=1.0).contains(&even.p_value));
    let spike = tests::lilliefors(&zeros_and_a_one(19)).unwrap();
    close(spike.statistic, 0.538468363121, 1e-11);
    assert!(spike.p_value < 0.001 && spike.p_value_kind == PValueKind::Extrapolated);
}

#[test]
fn n9_far_tail_of_jarque_bera() {
    for origin in [0.0, 1e9] {
        let sample: Vec<f64> = zeros_and_a_one(19).iter().map(|value| value + origin).collect();
        gives(tests::jarque_bera(&sample), 245.660203139, DegreesOfFreedom::One(2), 4.52443836839e-54);
    }
}

#[test]
fn bad_arguments_are_refused() {
    fails(tests::ljung_box(&Y, 8), &["lags", "from 1 to 7"]);
    fails(tests::breusch_godfrey(&Y, &table(&[I]), 7), &["at least"]);
    fails(tests::breusch_pagan(&Y[..5], &table(&[I])), &["is 5", "must be 8"]);
    fails(tests::kolmogorov_smirnov(&Y, |x| x), &["`cdf`"]);
    fails(tests::goldfeld_quandt(&dataset(&[I], Y), &I, 0.6), &["at least"]);
    fails(tests::variance_ratio(&Y, &[1.0; 8]), &["median"]);
}
