//! Huber and quantile regression against MASS and quantreg.

use crate::support::*;
use proptest::collection::vec;
use proptest::prelude::*;
use residua::metrics::Scorer;
use residua::prelude::*;

#[test]
fn huber_agrees_with_mass() {
    for (case, data) in robust_cases() {
        let (want, model) = (&fixture("robust_r.json")[case], HuberRegression::new().fit(&data).unwrap());
        let terms =
            model.summary().terms.into_iter().flat_map(|term| [Some(term.estimate), term.std_error, term.t_value]);
        all_close(&terms.flatten().collect::<Vec<_>>(), &numbers(&want["huber"]), 1e-7);
        close(model.summary().scale, number(&want["scale"]), 1e-8);
        all_close(model.row_weights(), &numbers(&want["row_weights"]), 1e-8);
    }
}

#[test]
fn quantiles_agree_with_quantreg() {
    for (case, data) in robust_cases() {
        let estimates = [0.13, 0.51, 0.93].map(|quantile| {
            let model = QuantileRegression::new(quantile).fit(&data).unwrap();
            [&[model.intercept()], model.coefficients()].concat()
        });
        all_close(&estimates.concat(), &numbers(&fixture("robust_r.json")[case]["quantile"]), 1e-10);
    }
}

#[test]
fn r3_timestamps() {
    let data = dataset(&[I.map(|i| 1.7e12 + 1000.0 * i)], I.map(|i| 2.0 * i + 1.0));
    close(HuberRegression::new().fit(&data).unwrap().coefficients()[0], 0.002, 1e-13);
    close(QuantileRegression::new(0.5).fit(&data).unwrap().coefficients()[0], 0.002, 1e-13);
}

#[test]
fn r4_the_scale_reaches_zero() {
    let line = I.map(|i| 2.0 * i + 1.0);
    for (y, want) in
        [(line, [1.0, 2.0]), (line.map(|y| if y == 7.0 { 100.0 } else { y }), [1.0, 2.0]), ([4.0; 8], [4.0, 0.0])]
    {
        let model = HuberRegression::new().fit(&dataset(&[I], y)).unwrap();
        all_near(&[model.intercept(), model.coefficients()[0]], &want, 1e-12);
        assert_eq!((model.summary().scale, model.summary().terms[0].std_error), (0.0, None));
        assert_eq!(model.row_weights(), y.map(|y| f64::from(y != 100.0)));
    }
}

#[test]
fn a_huge_outlier_moves_a_robust_fit_no_more_than_a_large_one() {
    for regressor in [HuberRegression::new().boxed(), QuantileRegression::new(0.45).boxed()] {
        let fitted = |outlier| {
            regressor
                .fit(&dataset(&[I], Y.map(|y| if y == 8.0 { outlier } else { y })))
                .unwrap()
                .predict(&table(&[I]))
                .unwrap()
        };
        all_near(&fitted(1e12), &fitted(1e3), 1e-7);
    }
}

#[test]
fn a_fit_that_did_not_converge_is_an_error() {
    fails(HuberRegression::new().max_iterations(2).fit(&robust_cases()[0].1), &["did not converge in 2"]);
}

#[test]
fn a_high_quantile_is_not_called_biased() {
    let data = residua::datasets::linear(1000, 0.0, &[1.0], 1.0, 1).unwrap();
    let diagnostics = QuantileRegression::new(0.9).fit(&data).unwrap().diagnostics(&data).unwrap();
    assert!(diagnostics.findings.is_empty() && diagnostics.notes[0].text.contains("above 90% of these"));
}

/// Rows of x, y and weight, on grids so coarse that ties and repeated rows are common.
fn points() -> impl Strategy<Value = Dataset> {
    (1..40i32, 1..200i32).prop_flat_map(|(x, y)| vec((0..=x, -y..y, 1..4), 3..30)).prop_map(|rows| {
        let column =
            |pick: fn(&(i32, i32, i32)) -> i32| rows.iter().map(|row| f64::from(pick(row))).collect::<Vec<_>>();
        Dataset::from_xy(column(|row| row.0), column(|row| row.1)).unwrap().with_weights(column(|row| row.2)).unwrap()
    })
}

proptest! {
    #![proptest_config(seeded(500))]

    /// Some optimal line passes through two rows, so trying every pair finds the lowest loss.
    #[test]
    fn no_line_has_a_lower_pinball_loss(data in points(), quantile in prop_oneof![Just(0.5), 0.001..0.999]) {
        let (x, y) = (data.features().numeric("x")?, data.target());
        let loss = |fitted: Vec<f64>| Scorer::weighted(y, &fitted, data.weights().unwrap()).unwrap().pinball_loss(quantile).unwrap();
        let got = loss(QuantileRegression::new(quantile).fit(&data)?.predict(data.features())?);
        for (i, j) in (0..x.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let slope = if x[i] == x[j] { 0.0 } else { (y[i] - y[j]) / (x[i] - x[j]) };
            prop_assert!(got <= loss(x.iter().map(|at| y[i] + slope * (at - x[i])).collect()) + 1e-8);
        }
    }

    #[test]
    fn huber_converges_to_a_weighted_least_squares_fit_of_its_own_weights(data in points()) {
        let model = HuberRegression::new().fit(&data)?;
        prop_assume!(model.summary().scale > 0.0);
        let weights: Vec<f64> = model.row_weights().iter().zip(data.weights().unwrap()).map(|(a, b)| a * b).collect();
        let (got, want) = (model.predict(data.features())?, ols(&data.with_weights(weights)?).predict(data.features())?);
        prop_assert!(got.iter().zip(want).all(|(got, want)| (got - want).abs() < 1e-6));
    }
}
