//! Metrics against scikit-learn, and at the edges of their domains.

use crate::support::*;
use residua::metrics::{self, Metrics, Scorer};

fn scores(s: Scorer<'_>) -> Vec<f64> {
    let errors = [s.mae(), s.mse(), s.rmse(), s.msle(), s.rmsle(), s.mape(), s.median_error()];
    errors.into_iter().chain([s.r2(), s.explained_variance(), s.pinball_loss(0.3)]).map(Result::unwrap).collect()
}

#[test]
fn agree_with_scikit_learn() {
    let (data, want) = (&fixture("linear_r.json")["data"], fixture("linear_python.json"));
    let (actual, weights) = (numbers(&data["a"]), numbers(&data["w"]));
    let predicted: Vec<f64> = numbers(&data["b"]).iter().map(|b| 1.7 * b).collect();
    all_close(&scores(Scorer::new(&actual, &predicted).unwrap()), &numbers(&want["metrics"]), 1e-13);
    all_close(
        &scores(Scorer::weighted(&actual, &predicted, &weights).unwrap()),
        &numbers(&want["weighted_metrics"]),
        1e-13,
    );
}

#[test]
fn weights_count_rows_and_zero_leaves_one_out() {
    let weighted = Scorer::weighted(&[1.0, 0.0, 4.0, 9.0], &[2.0, -50.0, 7.0, 4.0], &[2.0, 0.0, 1.0, 1.0]).unwrap();
    all_close(&scores(weighted), &scores(Scorer::new(&[1.0, 1.0, 4.0, 9.0], &[2.0, 2.0, 7.0, 4.0]).unwrap()), 1e-14);
    assert_eq!(weighted.max_error().unwrap(), 5.0);
}

#[test]
fn m1_constant_truth() {
    fails(metrics::r2(&[0.1; 3], &[0.1, 0.1, 0.2]), &["constant"]);
    assert_eq!(Metrics::new(&[2.0; 3], &[2.0, 2.0, 3.0]).unwrap().r2, None);
}

#[test]
fn m2_argument_order_offset_and_unit() {
    for (origin, unit) in [(0.0, 1.0), (1e9, 1.0), (0.0, 1e-200), (0.0, 1e200)] {
        let [actual, predicted] =
            [[1.0, 2.0, 3.0], [1.0, 2.0, 4.0]].map(|side| side.map(|value| origin + unit * value));
        close(metrics::r2(&actual, &predicted).unwrap(), 0.5, 1e-14);
        close(metrics::r2(&predicted, &actual).unwrap(), 11.0 / 14.0, 1e-14);
        close(metrics::adjusted_r2(&predicted, &actual, 1).unwrap(), 4.0 / 7.0, 1e-14);
    }
}

#[test]
fn m3_mape() {
    fails(metrics::mape(&[0.0, 2.0, 4.0], &[1.0, 2.0, 4.0]), &["row 0", "actual"]);
    close(metrics::mape(&[1e-20, 2e-20], &[2e-20, 2e-20]).unwrap(), 0.5, 1e-15);
}

#[test]
fn m4_rmsle_domain() {
    close(metrics::rmsle(&[1.0, 3.0], &[-0.5, 3.0]).unwrap(), 0.980258143469, 1e-11);
    fails(metrics::rmsle(&[1.0, 3.0], &[-2.0, 3.0]), &["row 0", "`predicted`"]);
    fails(metrics::rmsle(&[1.0, -1.0], &[2.0, 3.0]), &["row 1", "`actual`"]);
}

#[test]
fn every_metric_refuses_bad_input() {
    use metrics::*;
    for metric in [mae, mse, rmse, msle, rmsle, mape, median_error, max_error, r2, explained_variance] {
        fails(metric(&[1.0, 2.0], &[1.0, f64::NAN]), &["row 1", "`predicted`", "missing"]);
        fails(metric(&[f64::INFINITY, 2.0], &[1.0, 2.0]), &["row 0", "`actual`", "infinite"]);
        fails(metric(&[1.0, 2.0], &[1.0]), &["is 1", "must be 2"]);
        fails(metric(&[], &[]), &["at least 1 row"]);
    }
}
