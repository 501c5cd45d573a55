//! NIST's Statistical Reference Datasets. `--nocapture` prints the correct digits.

use crate::support::*;
use residua::prelude::*;
use residua::stats;
use serde_json::Value;

/// The fewest correct digits, capped at the 15 that NIST certifies; absolute where the value is 0.
fn digits(got: impl IntoIterator<Item = f64>, certified: &Value) -> f64 {
    let (got, want) = (Vec::from_iter(got), numbers(certified));
    assert_eq!(got.len(), want.len());
    assert!(got.iter().all(|value| value.is_finite()));
    let error = |(got, &want): (&f64, &f64)| (got - want).abs() / if want == 0.0 { 1.0 } else { want.abs() };
    -got.iter().zip(&want).map(error).fold(1e-15, f64::max).log10()
}

fn sets(kind: &str) -> Vec<(Value, Table)> {
    let certified = read_json(reference_file("nist/certified.json"));
    let load = |set: &Value| Table::from_csv(reference_file("nist").join(set["file"].as_str().unwrap())).unwrap();
    certified[kind].as_object().unwrap().values().map(|set| (set.clone(), load(set))).collect()
}

#[test]
#[ignore = "needs the reference data"]
fn regression_sets_are_right_at_their_own_size_and_at_100_000_rows() {
    let sets = sets("linear");
    assert_eq!(sets.len(), 11);
    for (set, table) in sets {
        let data = table.with_target("y").unwrap();
        let rows = data.n_rows();
        let repeated =
            data.take(&(0..100_000usize.next_multiple_of(rows)).map(|i| i % rows).collect::<Vec<_>>()).unwrap();
        let (intercept, degree) = (set["model"]["intercept"] == true, set["model"]["degree"].as_u64());
        let linear =
            degree.is_none_or(|degree| degree == 1).then(|| LinearRegression::new().intercept(intercept).boxed());
        let polynomial = degree.map(|degree| PolynomialRegression::new(degree as usize).intercept(intercept).boxed());
        for regressor in linear.into_iter().chain(polynomial) {
            let summarize = |data| regressor.fit(data).unwrap().downcast_ref::<LinearModel>().unwrap().summary();
            let (summary, large) = (summarize(&data), summarize(&repeated));
            let [own, many] =
                [&summary, &large].map(|s| digits(s.terms.iter().map(|t| t.estimate), &set["coefficients"]));
            let errors = digits(summary.terms.iter().map(|t| t.std_error.unwrap()), &set["coefficient_sd"]);
            println!("{} {regressor:?}: coefficients {own:.1}, repeated {many:.1}, errors {errors:.1}", set["name"]);
            assert!(own >= 13.0 && many >= 13.0 && errors >= 12.0);
            assert!(digits(summary.r2, &set["r_squared"]) >= 12.0);
            assert!(digits(summary.residual_std_error, &set["residual_sd"]) >= 12.0);
            assert_eq!(summary.perfect_fit, set["f_statistic"] == "Infinity");
            assert!(summary.f_test.is_none_or(|test| digits([test.statistic], &set["f_statistic"]) >= 12.0));
        }
    }
}

#[test]
#[ignore = "needs the reference data"]
fn univariate_sets_are_right_to_the_rounding_of_their_input() {
    for (set, table) in sets("univariate") {
        let values = table.numeric("y").unwrap();
        let (mean, sd) = (number(&set["mean"]), number(&set["sd"]));
        close(stats::mean(values).unwrap(), mean, 1e-15);
        close(stats::std_dev(values).unwrap(), sd, 1e-14 + f64::EPSILON * mean / sd);
    }
}
