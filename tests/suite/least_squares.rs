//! Offsets, units, rank and bad input.

use crate::support::*;
use residua::prelude::*;

const SLOPE: f64 = 1.65476190476;
const DIGITS: f64 = 1e-11;

#[test]
fn l1_timestamp_predictor() {
    for (origin, unit) in [(0.0, 1.0), (1.7e9, 1.0), (1.7e12, 1000.0), (1.7e15, 1.0)] {
        let data = dataset(&[I.map(|i| origin + unit * i)], Y);
        let model = ols(&data);
        let summary = model.summary();
        close(summary.terms[1].estimate, SLOPE / unit, DIGITS);
        close(summary.terms[1].std_error, 0.187602327834 / unit, DIGITS);
        close(summary.terms[1].p_value, 1.17909720017e-4, DIGITS);
        close(summary.r2, 0.928403248282, DIGITS);
        close(model.predict(data.features()).unwrap()[0], 31.0 / 12.0, 1e-14);
        close(model.predict_row(&[origin]).unwrap(), 31.0 / 12.0, 1e-14);
    }
}

#[test]
fn l2_mixed_units() {
    for (first, second) in [(1e7, 1.0), (1e9, 1e-9), (1e160, 1e-170)] {
        let model = ols(&dataset(&[I.map(|i| first * i), Z.map(|z| second * z)], Y));
        all_close(model.coefficients(), &[1.56205673759 / first, 0.28841607565 / second], DIGITS);
        close(model.summary().r2, 0.979126559842, DIGITS);
    }
}

#[test]
fn extreme_units_of_target_and_weights_change_no_test() {
    for unit in [1e-200, 1e200] {
        for data in [dataset(&[I], Y.map(|y| y * unit)), dataset(&[I], Y).with_weights([unit; 8]).unwrap()] {
            close(ols(&data).summary().terms[1].p_value, 1.17909720017e-4, DIGITS);
            close(ols(&data).score(&data).unwrap(), 0.928403248282, DIGITS);
        }
    }
}

#[test]
fn l3_total_column() {
    let summary = ols(&dataset(&[I, Z, std::array::from_fn(|i| I[i] + Z[i])], Y)).summary();
    let estimates: Vec<f64> = summary.terms.iter().map(|term| term.estimate).collect();
    all_close(&estimates, &[1.57387706856, 1.56205673759, 0.28841607565], DIGITS);
    assert_eq!((summary.residual_df, &summary.aliased[..]), (5, &["c".to_owned()][..]));
    assert!(summary.to_string().contains("left out: `c`"));
}

#[test]
fn l4_collinear_only_up_to_rounding() {
    let (celsius, kelvin) = (I.map(|i| i / 10.0), I.map(|i| i / 10.0 + 273.15));
    for columns in [[celsius, kelvin], [kelvin, celsius]] {
        let model = ols(&dataset(&columns, Y));
        assert_eq!(model.summary().aliased, ["b"]);
        all_close(model.coefficients(), &[16.5476190476, 0.0], DIGITS);
    }
}

#[test]
fn l5_every_dummy_and_an_intercept() {
    let data = dataset(&[I.map(|i| 1.0 - i % 2.0), I.map(|i| i % 2.0)], Y);
    let (model, summary) = (ols(&data), ols(&data).summary());
    assert_eq!((summary.terms.len(), summary.aliased.len(), summary.residual_df), (2, 1, 6));
    all_close(&model.predict(data.features()).unwrap()[..2], &[6.75, 10.0], 1e-14);
}

#[test]
fn l6_standardised_collinear_columns() {
    let columns = [[9.0, 8.0, 2.0, 1.0, 2.0], [2.0, 0.0, 5.0, 9.0, 3.0], [11.0, 8.0, 7.0, 10.0, 5.0]].map(|column| {
        let (mean, variance) = (residua::stats::mean(&column).unwrap(), residua::stats::variance(&column).unwrap());
        column.map(|value| (value - mean) / (0.8 * variance).sqrt())
    });
    let model = ols(&dataset(&columns, columns[0]));
    all_near(model.coefficients(), &[1.0, 0.0, 0.0], 1e-14);
    assert_eq!(model.summary().aliased, ["c"]);
    let eigenvalues = residua::stats::pearson_matrix(&table(&columns)).unwrap().values.symmetric_eigenvalues();
    close((5.0 * eigenvalues.max()).sqrt(), 3.03007259, 1e-8);
}

#[test]
fn l7_polynomial_in_years() {
    let model = PolynomialRegression::new(5).fit(&dataset(&[I.map(|i| 2015.0 + i)], Y)).unwrap();
    close(model.summary().residual_sum_of_squares, 3.12529137529, DIGITS);
    close(model.predict(&table(&[[2023.0]])).unwrap()[0], 38.75, 1e-13);
    close(model.predict_row(&[2023.0]).unwrap(), 38.75, 1e-13);
}

#[test]
fn l8_too_few_distinct_values() {
    let fit = |degree, x: &[f64], y: &[f64]| PolynomialRegression::new(degree).fit(&dataset(&[x], y));
    fails(fit(2, &[1.0, 1.0, 2.0, 2.0], &Y[..4]), &["degree 2", "3 distinct values", "got 2"]);
    fails(fit(1, &[0.0; 3], &Y[..3]), &["degree 1", "got 1"]);
    fails(fit(usize::MAX, &I, &Y), &["degree", "100"]);
    close(fit(0, &[5.0; 3], &[1.0, 2.0, 6.0]).unwrap().intercept(), 3.0, 1e-15);
}

#[test]
fn l9_no_intercept() {
    let data = dataset(&[I], Y.map(|y| y + 100.0));
    let model = LinearRegression::new().intercept(false).fit(&data).unwrap();
    close(model.coefficients()[0], 22.1714285714, DIGITS);
    close(model.summary().r2, 0.731467442055, DIGITS);
    assert!(!model.summary().centered && model.summary().to_string().contains("uncentred"));
    close(model.score(&data).unwrap(), -202.954677815, DIGITS);
}

#[test]
fn l10_zero_weights() {
    let data = dataset(&[I], Y);
    let summary = ols(&data.with_weights([1.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0]).unwrap()).summary();
    close(summary.terms[1].estimate, 23.0 / 15.0, 1e-14);
    close(summary.terms[1].std_error, 0.1490711985, 1e-10);
    assert_eq!(summary.residual_df, 4);
    close(summary.aic, ols(&data.take(&[0, 1, 3, 4, 6, 7]).unwrap()).summary().aic.unwrap(), 1e-13);
}

#[test]
fn a_huge_value_of_weight_zero_costs_no_digits() {
    let wild = |values: [f64; 8]| [&[1e15][..], &values].concat();
    let data = dataset(&[wild(I)], wild(Y)).with_weights([&[0.0][..], &[1.0; 8]].concat()).unwrap();
    close(ols(&data).predict_row(&[0.0]).unwrap(), 31.0 / 12.0, 1e-14);
}

#[test]
fn l11_meaning_of_a_weight() {
    let data = dataset(&[I], Y).with_weights(I.map(|i| i + 1.0)).unwrap();
    let basis = BasisRegression::new().function("x", |x| x).function("1", |_| 1.0);
    for model in [ols(&data), PolynomialRegression::new(1).fit(&data).unwrap(), basis.fit(&data).unwrap()] {
        close(model.coefficients()[0], 1.71904761905, DIGITS);
    }
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        fails(data.with_weights(I.map(|i| if i == 3.0 { bad } else { 1.0 })), &["row 3", "weights"]);
    }
    fails(data.with_weights([0.0; 8]), &["every weight is 0"]);
}

#[test]
fn bad_values_are_named_by_column_and_source_row() {
    let line = BasisRegression::new().function("x", |x| x);
    for regressor in [LinearRegression::new().boxed(), PolynomialRegression::new(2).boxed(), line.boxed()] {
        let model = regressor.fit(&dataset(&[I], Y)).unwrap();
        for (bad, phrase) in [(f64::NAN, "missing"), (f64::NEG_INFINITY, "infinite")] {
            let data = dataset(&[I.map(|i| if i == 5.0 { bad } else { i })], Y).take(&[1, 2, 3, 5, 7]).unwrap();
            fails(regressor.fit(&data), &["row 5", "`a`", phrase]);
            fails(model.predict(data.features()), &["row 5", "`a`", phrase]);
            fails(model.predict_row(&[bad]), &["`a`", phrase]);
        }
        assert!(regressor.fit(&dataset(&[I], Y).take(&[]).unwrap()).is_err());
        assert!(model.predict(&table(&[[0.0; 0]])).unwrap().is_empty());
        fails(model.predict_row(&[1.0, 2.0]), &["is 2", "must be 1"]);
    }
    fails(BasisRegression::new().function("ln x", f64::ln).fit(&dataset(&[I], Y)), &["row 0", "`ln x`"]);
}

#[test]
fn columns_match_by_name_and_bare_matrices_by_position() {
    let data = dataset(&[I, Z], Y);
    let (model, want) = (ols(&data), ols(&data).predict(data.features()).unwrap());
    assert_eq!(model.predict(&Table::from_columns([("b", Z), ("extra", Y), ("a", I)]).unwrap()).unwrap(), want);
    assert_eq!(model.predict(&Table::from_matrix(data.features().to_matrix().unwrap())).unwrap(), want);
    fails(model.predict(&table(&[I])), &["no column `b`"]);
    fails(model.predict(&Table::from_rows([[1.0, 2.0, 3.0]]).unwrap()), &["is 3", "must be 2"]);
}

#[test]
fn levels_match_by_label() {
    let towns = |labels: &[&str]| Table::from_columns([("town", Column::categorical(labels))]).unwrap();
    let model = ols(&Dataset::new(towns(&["b", "a", "c", "a"]), [5.0, 1.0, 9.0, 3.0]).unwrap());
    all_close(&model.predict(&towns(&["c", "b"])).unwrap(), &[9.0, 5.0], 1e-14);
    fails(model.predict(&towns(&["a", "z"])), &["row 1", "`town`", "`z`"]);
    fails(model.predict_row(&[1.0]), &["`town` is categorical"]);
    assert_eq!(ols(&Dataset::new(towns(&["a", "a"]), [1.0, 2.0]).unwrap()).summary().aliased, ["town"]);
    let identifiers = Table::from_columns([("id", Column::categorical((0..3000).map(|i| i.to_string())))]).unwrap();
    fails(
        LinearRegression::new().fit(&Dataset::new(identifiers, vec![0.0; 3000]).unwrap()),
        &["`id`", "3000", "identifier"],
    );
}

#[test]
fn degenerate_fits_leave_their_statistics_undefined() {
    let saturated = ols(&dataset(&[[1.0, 2.0], [5.0, 3.0], [0.0, 7.0]], [3.0, 5.0]));
    assert_eq!(saturated.summary().aliased, ["b", "c"]);
    assert_eq!(saturated.summary().terms[1].std_error, None);
    fails(saturated.covariance(), &["as many terms as rows"]);

    let perfect = ols(&dataset(&[I], I.map(|i| 0.1 * i + 0.3))).summary();
    assert!(perfect.perfect_fit && perfect.terms[1].p_value.is_none() && perfect.aic.is_none());
    assert_eq!(ols(&dataset(&[I], [0.1; 8])).summary().r2, None);
    assert!(!ols(&dataset(&[[1.0]], [2.0])).summary().to_string().contains("NaN"));
}

/// Integer columns and residuals that are exactly orthogonal to them, so the answer is known.
#[test]
fn wide_and_ill_conditioned_problems_are_exact() {
    for (width, shared) in [(3, 0.0), (3, 1e8), (30, 30.0), (90, 0.0), (90, 1e6)] {
        let random = residua::datasets::linear(3000, 0.0, &vec![1.0; width + 1], 0.0, 5).unwrap();
        let draws = random.features().to_matrix().unwrap().map(|value| (10.0 * value).round());
        let x =
            residua::nalgebra::DMatrix::from_fn(6000, width, |i, j| draws[(i / 2, j)] + shared * draws[(i / 2, width)]);
        let want: Vec<f64> = (1..=width).map(|j| j as f64).collect();
        let y =
            (0..6000).map(|i| x.row(i).iter().zip(&want).map(|(x, b)| x * b).sum::<f64>() + [1007.0, -993.0][i % 2]);
        let model = ols(&Dataset::new(Table::from_matrix(x.clone()), y.collect::<Vec<_>>()).unwrap());
        all_close(model.coefficients(), &want, 1e-11);
        close(model.summary().residual_sum_of_squares, 6e9, 1e-12);
    }
}

#[test]
fn threads_change_no_bit() {
    for (noise, width) in [(1.0, 5), (1e-9, 5), (1.0, 70)] {
        let data = residua::datasets::linear(70_000, 1.0, &vec![0.5; width], noise, 1).unwrap();
        let run = || {
            (ols(&data).summary(), Metrics::new(data.target(), &ols(&data).predict(data.features()).unwrap()).unwrap())
        };
        assert_eq!(with_threads(1, run), with_threads(3, run));
    }
}
