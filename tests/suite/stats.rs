//! Descriptive statistics against SciPy and pandas.

use crate::support::*;
use residua::prelude::*;
use residua::stats::{self, LabeledMatrix};

#[test]
fn moments_and_quantiles_agree_with_scipy() {
    let (values, want) = (numbers(&fixture("linear_r.json")["data"]["b"]), fixture("linear_python.json"));
    let statistics = [stats::mean, stats::variance, stats::median, stats::skewness, stats::kurtosis];
    all_close(&statistics.map(|statistic| statistic(&values).unwrap()), &numbers(&want["moments"]), 1e-12);
    all_close(&stats::quantiles(&values, &[0.0, 0.07, 0.5, 0.99, 1.0]).unwrap(), &numbers(&want["quantiles"]), 1e-15);
    for statistic in statistics {
        fails(statistic(&[1.0, f64::NAN, 3.0]), &["row 1", "missing"]);
        assert!(statistic(&[]).is_err());
    }
    fails(stats::quantile(&values, 50.0), &["from 0 to 1"]);
}

#[test]
fn associations_agree_with_pandas_on_tied_values() {
    let want = fixture("linear_python.json");
    let table = json_table(&want["rounded"]);
    let (a, b) = (table.numeric("a").unwrap(), table.numeric("b").unwrap());
    let check = |name: &str, matrix: LabeledMatrix, pair: f64| {
        all_close(matrix.values.as_slice(), &numbers(&want[name]), 1e-12);
        close(pair, number(&want[name][0][1]), 1e-13);
        close(matrix.get("b", "a"), pair, 1e-13);
    };
    check("covariance", stats::covariance_matrix(&table).unwrap(), stats::covariance(a, b).unwrap());
    check("pearson", stats::pearson_matrix(&table).unwrap(), stats::pearson(a, b).unwrap());
    check("spearman", stats::spearman_matrix(&table).unwrap(), stats::spearman(a, b).unwrap());
    fails(stats::pearson_matrix(&crate::support::table(&[I, [0.1; 8]])), &["`b` is constant"]);
}

#[test]
fn origin_and_unit_change_no_shape() {
    for values in [Y.map(|y| y + 1e12), Y.map(|y| y * 1e-200), Y.map(|y| y * 1e300)] {
        close(stats::skewness(&values).unwrap(), stats::skewness(&Y).unwrap(), 1e-12);
        close(stats::pearson(&I, &values).unwrap(), 0.928403248282f64.sqrt(), 1e-11);
    }
    let ulps = [3.0, 1.0, 2.0, 0.0].map(|step| 1.0 + step * f64::EPSILON);
    close(stats::spearman(&ulps, &[3.0, 1.0, 2.0, 0.0]).unwrap(), 1.0, 1e-15);
}

#[test]
fn describe_agrees_with_pandas_and_counts_the_missing() {
    let want = fixture("linear_python.json");
    let values = [numbers(&want["rounded"]["a"]), vec![f64::NAN]].concat();
    let description = stats::describe(&table(&[values, vec![f64::NAN; 61]])).unwrap();
    let a = &description.numeric[0];
    let got = [&[a.count as f64, a.mean.unwrap(), a.std_dev.unwrap()][..], &a.five_numbers.unwrap()].concat();
    all_close(&got, &numbers(&want["describe"]), 1e-14);
    assert_eq!((a.missing, description.numeric[1].mean), (1, None));
}

#[test]
fn value_counts_put_the_most_frequent_first() {
    let counts = stats::value_counts(&Column::numeric([10.0, 2.0, 7.5, f64::NAN, 7.5]));
    assert_eq!(counts.counts, [("7.5".to_owned(), 2), ("2".to_owned(), 1), ("10".to_owned(), 1)]);
    assert_eq!(counts.missing, 1);
    assert_eq!(stats::value_counts(&Column::categorical(["a", "b", "b"])).counts[0], ("b".to_owned(), 2));
}
