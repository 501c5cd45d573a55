//! What holds for every least-squares fit.

use crate::support::*;
use proptest::collection::vec;
use proptest::prelude::*;
use residua::prelude::*;

/// Columns and a target on a grid of 1/64, so that shifting them rounds nothing.
fn problems() -> impl Strategy<Value = (Vec<Vec<f64>>, Vec<f64>)> {
    let column = |rows| vec((-640..640).prop_map(|step| f64::from(step) / 64.0), rows);
    (12..600usize, 1..7usize).prop_flat_map(move |(rows, width)| (vec(column(rows), width), column(rows)))
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn residuals_are_orthogonal_to_the_columns((columns, y) in problems(), intercept: bool) {
        let data = dataset(&columns, &y);
        let fitted = LinearRegression::new().intercept(intercept).fit(&data)?.predict(data.features())?;
        for column in columns.iter().chain(intercept.then_some(&vec![1.0; y.len()])) {
            let product: f64 = (0..y.len()).map(|i| column[i] * (y[i] - fitted[i])).sum();
            prop_assert!(product.abs() < 1e-12 * y.len() as f64);
        }
    }

    #[test]
    fn origin_and_unit_change_nothing((mut columns, y) in problems(), origin in -1e12..1e12f64, power in -150..150) {
        let before = ols(&dataset(&columns, &y)).summary();
        let unit = 2f64.powi(3 * power);
        columns[0].iter_mut().for_each(|x| *x = (*x + origin.round()) * unit);
        let after = ols(&dataset(&columns, y.iter().map(|y| y - origin.round()).collect::<Vec<_>>())).summary();
        close(after.terms[1].estimate * unit, before.terms[1].estimate, 1e-10);
        close(after.terms[1].p_value, before.terms[1].p_value.unwrap(), 1e-10);
        close(after.residual_sum_of_squares, before.residual_sum_of_squares, 1e-13);
    }

    #[test]
    fn weight_two_is_a_doubled_row((columns, y) in problems(), row in 0..12usize) {
        let data = dataset(&columns, &y);
        let weighted = ols(&data.with_weights((0..y.len()).map(|i| if i == row { 2.0 } else { 1.0 }).collect::<Vec<_>>())?);
        let doubled = ols(&data.take(&(0..y.len()).chain([row]).collect::<Vec<_>>())?);
        all_near(weighted.coefficients(), doubled.coefficients(), 1e-11);
        close(weighted.summary().residual_sum_of_squares, doubled.summary().residual_sum_of_squares, 1e-13);
    }

    #[test]
    fn an_aliased_column_changes_no_prediction((mut columns, y) in problems(), factor in 0.1..10.0f64) {
        let want = ols(&dataset(&columns, &y)).predict(&table(&columns))?;
        columns.push((0..y.len()).map(|i| 32.0 + factor * columns.iter().map(|column| column[i]).sum::<f64>()).collect());
        let model = ols(&dataset(&columns, &y));
        prop_assert_eq!(model.summary().aliased.len(), 1);
        all_near(&model.predict(&table(&columns))?, &want, 1e-11);
    }

    #[test]
    fn one_row_is_predicted_as_in_a_batch((columns, y) in problems(), degree in 1..6usize, intercept: bool) {
        let data = dataset(&columns[..1], &y);
        for regressor in [LinearRegression::new().intercept(intercept).boxed(), PolynomialRegression::new(degree).intercept(intercept).boxed()] {
            let model = regressor.fit(&data)?;
            let alone = columns[0].iter().map(|&x| model.predict_row(&[x])).collect::<Result<Vec<_>, _>>()?;
            all_near(&alone, &model.predict(data.features())?, 1e-12);
        }
    }
}
