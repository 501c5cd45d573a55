//! Ridge, lasso and elastic net against scikit-learn and glmnet, and their optimality conditions.

use crate::support::*;
use proptest::prelude::*;
use residua::diagnostics::ResidualSource;
use residua::prelude::*;

fn estimates(model: &PenalizedModel) -> Vec<f64> {
    [&[model.intercept()], model.coefficients()].concat()
}

#[test]
fn agree_with_scikit_learn() {
    for (case, data) in robust_cases() {
        let want = &fixture("transforms_python.json")[case];
        let check = |name: &str, model: residua::Result<PenalizedModel>| {
            all_close(&estimates(model.as_ref().unwrap()), &numbers(&want[name]), 1e-8);
            model.unwrap().validation().to_vec()
        };
        check("ridge", Ridge::new(7.0).fit(&data));
        check("ridge_no_intercept", Ridge::new(7.0).intercept(false).fit(&data));
        check("lasso", Lasso::new(0.2).fit(&data));
        check("lasso_no_intercept", Lasso::new(0.2).intercept(false).fit(&data));
        check("elastic_net", ElasticNet::new(0.2, 0.3).fit(&data));
        let ridge = check("ridge_cv", RidgeCv::new([0.01, 1.0, 10.0, 100.0]).fit(&data));
        all_close(&ridge.iter().map(|score| score.mse).collect::<Vec<_>>(), &numbers(&want["ridge_cv_mse"]), 1e-9);
        let lasso = check("lasso_cv", LassoCv::new().fit(&data));
        all_close(
            &lasso.iter().flat_map(|score| [score.alpha, score.mse]).collect::<Vec<_>>(),
            &numbers(&want["lasso_cv_mse"]),
            1e-8,
        );
    }
}

#[test]
fn the_path_agrees_with_glmnet() {
    for (case, data) in robust_cases() {
        let path = Lasso::path_at(&data, &[1.0, 0.3, 0.01]).unwrap();
        let got: Vec<f64> = (0..3)
            .flat_map(|step| [&[path.intercepts[step]], path.coefficients.column(step).as_slice()].concat())
            .collect();
        all_close(&got, &numbers(&fixture("robust_r.json")[case]["lasso"]), 1e-7);
        let default = Lasso::path(&data).unwrap().coefficients;
        assert!(default.column(0).amax() == 0.0 && default.column(1).amax() > 0.0);
    }
}

#[test]
fn r1_the_intercept_is_not_penalised() {
    for (x, y) in [(0.0, 0.0), (0.0, 1000.0), (1.7e12, 1e9)] {
        let data = dataset(&[I.map(|i| i + x)], Y.map(|value| value + y));
        close(Ridge::new(10.0).fit(&data).unwrap().coefficients()[0], 139.0 / 104.0, 1e-14);
        close(ElasticNet::new(1.25, 0.0).fit(&data).unwrap().coefficients()[0], 139.0 / 104.0, 1e-14);
        close(Lasso::new(1.0).fit(&data).unwrap().coefficients()[0], 41.0 / 28.0, 1e-12);
    }
}

#[test]
fn r2_constant_column_in_a_lasso() {
    all_close(Lasso::new(1.0).fit(&dataset(&[I, [0.1; 8]], Y)).unwrap().coefficients(), &[41.0 / 28.0, 0.0], 1e-13);
    let constant = LassoCv::new().fit(&dataset(&[I], [0.1; 8])).unwrap();
    all_close(&estimates(&constant), &[0.1, 0.0], 1e-15);
}

#[test]
fn leave_one_out_matches_refitting_with_mixed_units_and_more_columns_than_rows() {
    for width in [3, 25] {
        let data = residua::datasets::linear(15, 3.0, &vec![1.0; width], 1.0, 2).unwrap();
        let stretched: Vec<f64> = data.features().numeric("x0").unwrap().iter().map(|x| 1e9 * x + 1e12).collect();
        let data = data.with_features(data.features().with_column("x0", stretched).unwrap()).unwrap();
        for score in RidgeCv::new([1e-3, 1.0, 1e3]).fit(&data).unwrap().validation() {
            let error = |row: usize| {
                let others = data.filter(|other| Ok(other.source_row() != row)).unwrap();
                Ridge::new(score.alpha).fit(&others).unwrap().predict(data.features()).unwrap()[row]
                    - data.target()[row]
            };
            close(score.mse, (0..15).map(|row| error(row).powi(2)).sum::<f64>() / 15.0, 1e-7);
        }
    }
}

#[test]
fn every_linear_model_refuses_bad_input_and_knows_its_training_rows() {
    let regressors = [
        Ridge::new(1.0).boxed(),
        RidgeCv::new([1.0]).boxed(),
        Lasso::new(0.1).boxed(),
        LassoCv::new().shuffle(1).boxed(),
        HuberRegression::new().boxed(),
        QuantileRegression::new(0.3).boxed(),
    ];
    let data = dataset(&[I, Z], Y);
    for regressor in regressors {
        fails(
            regressor.fit(&dataset(&[I, Z.map(|z| if z == 7.0 { f64::NAN } else { z })], Y)),
            &["row 1", "`b`", "Imputer"],
        );
        assert!(regressor.fit(&data.take(&[]).unwrap()).is_err());
        let model = regressor.fit(&data).unwrap();
        close(model.predict_row(&[1.0, 7.0]).unwrap(), model.predict(data.features()).unwrap()[1], 1e-15);
        let source = |rows: &[usize]| model.diagnostics(&data.take(rows).unwrap()).unwrap().source;
        assert_eq!(
            [source(&[7, 6, 5, 4, 3, 2, 1, 0]), source(&[0, 1, 2])],
            [ResidualSource::Training, ResidualSource::Supplied]
        );

        let padded = dataset(&[[&I[..], &[50.0]].concat(), [&Z[..], &[3.0]].concat()], [&Y[..], &[-99.0]].concat());
        let padded = regressor.fit(&padded.with_weights([&[1.0; 8][..], &[0.0]].concat()).unwrap()).unwrap();
        all_near(&padded.predict(data.features()).unwrap(), &model.predict(data.features()).unwrap(), 1e-8);
    }
    fails(Ridge::new(-1.0).fit(&data), &["`alpha`"]);
    fails(RidgeCv::new([]).fit(&data), &["alphas"]);
    fails(ElasticNet::new(1.0, 2.0).fit(&data), &["`l1_ratio`"]);
    fails(LassoCv::new().folds(9).fit(&data), &["at least 9"]);
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Up to more columns than rows, with a repeated column, a total and very different units.
    #[test]
    fn the_elastic_net_meets_its_optimality_conditions(
        (rows, width, seed) in (4..40usize, 2..30usize, 0..1000u64),
        power in -6.0..0.5f64,
        l1_ratio in prop_oneof![Just(1.0), 0.1..1.0],
    ) {
        let data = residua::datasets::linear(rows, 1.0, &vec![0.5; width], 1.0, seed)?;
        let mut columns: Vec<Vec<f64>> = data.features().columns().iter().map(|c| c.as_numeric().unwrap().to_vec()).collect();
        columns.push(columns[0].clone());
        columns.push((0..rows).map(|i| 100.0 * (columns[0][i] + columns[1][i])).collect());
        let (data, alpha) = (Dataset::new(Table::from_columns((0..).map(|j| format!("c{j}")).zip(&columns))?, data.target())?, 10f64.powf(power));
        let model = ElasticNet::new(alpha, l1_ratio).fit(&data)?;
        let fitted = model.predict(data.features())?;
        for (column, &b) in columns.iter().zip(model.coefficients()) {
            let pull = (0..rows).map(|i| column[i] * (data.target()[i] - fitted[i])).sum::<f64>() / rows as f64 - alpha * (1.0 - l1_ratio) * b;
            let violation = if b == 0.0 { pull.abs() - alpha * l1_ratio } else { (pull - (alpha * l1_ratio).copysign(b)).abs() };
            prop_assert!(violation < 1e-9 * residua::stats::std_dev(column)?, "{violation}");
        }
    }
}
