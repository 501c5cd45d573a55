//! Trees, forests and boosting.

use crate::support::*;
use proptest::collection::vec;
use proptest::prelude::*;
use residua::datasets;
use residua::diagnostics::{ResidualSource, Verdict};
use residua::models::trees::{Loss, MaxFeatures, Monotone};
use residua::prelude::*;
use std::ops::ControlFlow;

const STEP: [f64; 8] = [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0];

/// One of each kind of tree, set to fit its training rows exactly.
fn exact_fitters() -> [AnyRegressor; 3] {
    [
        DecisionTree::new().boxed(),
        ExtraTrees::new().trees(4).boxed(),
        GradientBoosting::new().learning_rate(1.0).min_samples_leaf(1).trees(4).boxed(),
    ]
}

fn fitted(regressor: impl Regressor, data: &Dataset) -> Vec<f64> {
    regressor.fit(data).unwrap().predict(data.features()).unwrap()
}

#[test]
fn t1_t2_and_t3_origin_unit_and_neighbouring_floats() {
    let ulps = I.map(|i| 1.0 + (i - 2.0) * f64::EPSILON);
    let cases = [
        (I.map(|i| 1.7e9 + i), STEP),
        (I.map(|i| 1e-9 * i), STEP),
        (I, STEP.map(|y| 1e9 + y)),
        (I, STEP.map(|y| 1e-9 * y)),
        (ulps, STEP),
    ];
    for (x, y) in cases {
        exact_fitters().into_iter().for_each(|regressor| all_near(&fitted(regressor, &dataset(&[x], y)), &y, 1e-15));
        assert_eq!(DecisionTree::new().fit(&dataset(&[x], y)).unwrap().depth(), 1);
    }
    let tree = DecisionTree::new().fit(&dataset(&[I], STEP)).unwrap();
    assert_eq!(tree.predict(&table(&[[3.5, 3.5f64.next_up()]])).unwrap(), [0.0, 1.0]);
}

#[test]
fn t4_deep_trees() {
    let data =
        dataset(&[Vec::from_iter((0..4000).map(f64::from))], Vec::from_iter((0..4000).map(|x| f64::from(x % 2))));
    let tree = DecisionTree::new().fit(&data).unwrap();
    assert_eq!((tree.depth(), &tree.predict(data.features()).unwrap()[..]), (3999, data.target()));
}

#[test]
fn t5_rows_never_out_of_bag() {
    let data = dataset(&[I], Y.map(|y| y + 100.0));
    let forest = RandomForest::new().trees(2).fit(&data).unwrap();
    let pairs =
        data.target().iter().zip(forest.out_of_bag(&data).unwrap()).filter_map(|(&y, predicted)| Some((y, predicted?)));
    let (actual, predicted): (Vec<f64>, Vec<f64>) = pairs.unzip();
    assert!((2..8).contains(&actual.len()));
    close(forest.out_of_bag_score(&data).unwrap(), residua::metrics::r2(&actual, &predicted).unwrap(), 1e-12);
    let logged = TransformedTarget::new(RandomForest::new().trees(2), Log).fit(&data).unwrap();
    assert_eq!(logged.diagnostics(&data).unwrap().metrics.rows, actual.len());
}

#[test]
fn t6_small_data_in_boosting() {
    let data = dataset(&[Vec::from_iter((0..30).map(f64::from))], Vec::from_iter((0..30).map(|x| f64::from(2 * x))));
    assert!(GradientBoosting::new().fit(&data).unwrap().score(&data).unwrap() > 0.98);
    fails(GradientBoosting::new().min_samples_leaf(20).fit(&data), &["`min_samples_leaf` is 20", "30 rows"]);
    all_close(&fitted(GradientBoosting::new(), &dataset(&[[1.0; 8]], Y)), &[8.375; 8], 1e-14);
}

#[test]
fn t7_and_t8_bad_values_and_column_order() {
    fails(Dataset::from_xy([1.0, 2.0, 3.0], [6.0, f64::NAN, 6.0]), &["row 1"]);
    let data = dataset(&[I, Z], Y);
    for regressor in exact_fitters().into_iter().chain([Knn::new(2).boxed(), RandomForest::new().boxed()]) {
        let model = regressor.fit(&data).unwrap();
        let want = model.predict(data.features()).unwrap();
        assert_eq!(model.predict(&Table::from_columns([("b", Z), ("a", I)]).unwrap()).unwrap(), want);
        assert_eq!(model.predict_row(&[1.0, 7.0]).unwrap(), want[1]);
        fails(regressor.fit(&dataset(&[I, Z.map(|z| if z == 7.0 { f64::INFINITY } else { z })], Y)), &["row 1", "`b`"]);
        assert!(
            regressor.fit(&data.take(&[]).unwrap()).is_err()
                && model.predict(&data.features().take(&[]).unwrap()).unwrap().is_empty()
        );
    }
}

#[test]
fn gaps_and_levels_are_learned_and_an_unseen_level_counts_as_missing() {
    let labels = |rows: &str| residua::data::Categorical::new(rows.chars().map(|c| (c != '?').then(|| c.to_string())));
    let features =
        |x: &[f64], rows: &str| Table::from_columns([("x", Column::numeric(x)), ("c", labels(rows).into())]).unwrap();
    let x = [1.0, 1.0, 1.0, 1.0, f64::NAN, f64::NAN, f64::NAN, f64::NAN];
    let data = Dataset::new(features(&x, "abc?abc?"), [0.0, 4.0, 0.0, 9.0, 20.0, 24.0, 20.0, 29.0]).unwrap();
    for regressor in
        [DecisionTree::new().boxed(), ExtraTrees::new().boxed(), GradientBoosting::new().trees(400).boxed()]
    {
        let model = regressor.fit(&data).unwrap();
        all_near(&model.predict(data.features()).unwrap(), data.target(), 1e-6);
        all_near(&model.predict(&features(&[f64::NAN, 1.0], "zb")).unwrap(), &[29.0, 4.0], 1e-6);
    }
}

#[test]
fn threads_change_no_bit() {
    let data = datasets::friedman(13_000, 5, 1.0, 1).unwrap();
    let boosting = GradientBoosting::new().trees(5);
    let sampled = boosting.clone().loss(Loss::Huber(0.9)).row_share(0.7).column_share(0.7).early_stopping(3);
    for regressor in [
        RandomForest::new().trees(4).boxed(),
        ExtraTrees::new().trees(4).boxed(),
        Knn::new(3).boxed(),
        boosting.boxed(),
        sampled.boxed(),
    ] {
        assert_eq!(with_threads(1, || fitted(&regressor, &data)), with_threads(3, || fitted(&regressor, &data)));
    }
}

#[test]
fn each_loss_predicts_its_own_statistic_under_weights() {
    let (x, y) = ([0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0], [1.0, 2.0, 3.0, 10.0, 20.0, 21.0, 22.0, 90.0]);
    let data = dataset(&[x], y).with_weights([1.0, 1.0, 1.0, 2.0, 2.0, 1.0, 1.0, 1.0]).unwrap();
    for (loss, want) in [
        (Loss::Squared, [5.2, 34.6]),
        (Loss::Poisson, [5.2, 34.6]),
        (Loss::Absolute, [3.0, 21.0]),
        (Loss::Quantile(0.9), [10.0, 90.0]),
    ] {
        all_close(&fitted(GradientBoosting::new().loss(loss).learning_rate(0.5), &data)[3..5], &want, 1e-9);
    }
    let huber = fitted(GradientBoosting::new().loss(Loss::Huber(0.7)).learning_rate(0.5), &data)[4];
    assert!(huber > 21.0 && huber < 25.0);
    // One step from the mean of 19.9, with the left leaf's weight of 5 and as much penalty.
    close(fitted(GradientBoosting::new().trees(1).learning_rate(1.0).l2(5.0), &data)[0], 19.9 - 14.7 / 2.0, 1e-12);
    fails(GradientBoosting::new().loss(Loss::Poisson).fit(&dataset(&[I], Y.map(|y| y - 4.0))), &["row 0", "Poisson"]);
}

#[test]
fn monotone_constraints_hold_everywhere() {
    let data = datasets::friedman(1000, 5, 3.0, 1).unwrap();
    for loss in [Loss::Squared, Loss::Quantile(0.8)] {
        let model = GradientBoosting::new().loss(loss).monotone("x2", Monotone::Increasing).fit(&data).unwrap();
        for other in [0.1, 0.5, 0.9] {
            let along =
                Table::from_rows((0..100).map(|step| [other, other, f64::from(step) / 100.0, other, other])).unwrap();
            assert!(model.predict(&along).unwrap().is_sorted());
        }
    }
}

#[test]
fn early_stopping_cancelling_and_importances() {
    let noise = datasets::linear(500, 0.0, &[0.0; 3], 1.0, 1).unwrap();
    assert!(GradientBoosting::new().trees(1000).early_stopping(5).fit(&noise).unwrap().n_trees() < 20);
    let stop = |progress: residua::models::Progress| {
        if progress.done >= 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    fails(GradientBoosting::new().progress(stop).fit(&noise), &["cancelled"]);
    fails(RandomForest::new().progress(stop).fit(&noise), &["cancelled"]);
    fails(RandomForest::new().trees(usize::MAX).fit(&noise), &["`trees`", "100000"]);

    // The variances are 9 and 1.
    let data = datasets::linear(3000, 0.0, &[0.0, 3.0, 1.0], 0.0, 1).unwrap();
    for shares in [
        RandomForest::new().trees(10).fit(&data).unwrap().importances(),
        GradientBoosting::new().fit(&data).unwrap().importances(),
    ] {
        assert_eq!(shares[0].0, "x1");
        close(shares[0].1, 0.9, 0.02);
    }
}

#[test]
fn diagnostics_are_honest_about_training_rows() {
    let (train, test) = datasets::friedman(2000, 5, 1.0, 1).unwrap().split(0.5, 1).unwrap();
    let forest = RandomForest::new().fit(&train).unwrap();
    let (own, other) = (forest.diagnostics(&train).unwrap(), forest.diagnostics(&test).unwrap());
    assert_eq!(
        (own.source, other.source, own.finding(FindingKind::Overfitting)),
        (ResidualSource::OutOfBag, ResidualSource::Supplied, None)
    );
    close(own.metrics.rmse, other.metrics.rmse, 0.1);

    let noise = datasets::linear(300, 0.0, &[0.0; 3], 1.0, 1).unwrap();
    for regressor in [RandomForest::new().boxed(), DecisionTree::new().boxed()] {
        let diagnostics = regressor.fit(&noise).unwrap().diagnostics(&noise).unwrap();
        assert!(
            diagnostics.verdict == Verdict::ProblemsFound && diagnostics.finding(FindingKind::Overfitting).is_some()
        );
    }
    assert!(
        GradientBoosting::new().fit(&train).unwrap().diagnostics(&train).unwrap().to_string().contains("understated")
    );
}

type Rows = [(Vec<f64>, f64, f64)];

fn squared_error(rows: &Rows, predicted: impl Fn(usize) -> f64) -> f64 {
    rows.iter().enumerate().map(|(row, (_, y, weight))| weight * (y - predicted(row)).powi(2)).sum()
}

/// The lowest error of any split: each threshold of `a` and `b` with gaps on either side, and each subset of `c`.
fn lowest_error(rows: &Rows) -> f64 {
    let error = |goes_left: &dyn Fn(&[f64]) -> bool| {
        let side = |left: bool| rows.iter().filter(move |row| goes_left(&row.0) == left);
        let means = [false, true]
            .map(|left| side(left).map(|row| row.1 * row.2).sum::<f64>() / side(left).map(|row| row.2).sum::<f64>());
        squared_error(rows, |row| means[usize::from(goes_left(&rows[row].0))])
    };
    let thresholds = (0..40)
        .map(|case| error(&|x| if x[case % 2].is_nan() { case % 4 < 2 } else { x[case % 2] <= (case / 4) as f64 }));
    thresholds
        .chain((0..16).map(|subset| error(&|x| subset >> (x[2] as u32 % 4) & 1 == 1)))
        .fold(f64::INFINITY, f64::min)
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Growing one level deeper must remove, from each leaf, as much error as any split could.
    #[test]
    fn every_split_is_the_best_of_an_exhaustive_search(
        mut rows in vec((vec((0..10).prop_map(f64::from), 3), -10.0..10.0f64, 0.1..3.0f64), 2..50),
        (depth, on_demand) in (1..5usize, any::<bool>()),
    ) {
        rows.iter_mut().filter(|row| row.0[0] == 9.0).for_each(|row| row.0[0] = f64::NAN);
        let column = |j: usize| rows.iter().map(|row| row.0[j]).collect::<Vec<_>>();
        let mut features = table(&[column(0), column(1)]).with_column("c", Column::categorical(column(2).iter().map(|x| (x % 4.0).to_string())))?;
        // Constant columns are never tried, but enough of them make the tree sort on demand.
        for j in 0..if on_demand { 40 } else { 0 } {
            features = features.with_column(j.to_string(), vec![0.0; rows.len()])?;
        }
        let data = Dataset::new(features, Vec::from_iter(rows.iter().map(|row| row.1)))?.with_weights(Vec::from_iter(rows.iter().map(|row| row.2)))?;
        let at_depth = |depth| fitted(DecisionTree::new().max_features(MaxFeatures::Count(3)).max_depth(depth), &data);
        let first = at_depth(1);
        prop_assert!((squared_error(&rows, |row| first[row]) - lowest_error(&rows)).abs() < 1e-9);

        let (shallow, deep) = (at_depth(depth), at_depth(depth + 1));
        let leaders = (0..rows.len()).filter(|&row| !shallow[..row].contains(&shallow[row]));
        let leaf = |leader: usize| Vec::from_iter((0..rows.len()).filter(|&row| shallow[row] == shallow[leader]).map(|row| rows[row].clone()));
        let want: f64 = leaders.map(|leader| lowest_error(&leaf(leader))).sum();
        prop_assert!((squared_error(&rows, |row| deep[row]) - want).abs() < 1e-9);
    }
}

#[cfg(feature = "csv")]
#[test]
#[ignore = "needs the reference data"]
fn test_error_is_within_one_percent_of_scikit_learn_and_lightgbm() {
    let read = |file: &str, target: &str, dropped: &[&str]| {
        Table::from_csv(reference_file(file)).unwrap().drop(dropped).unwrap().with_target(target).unwrap()
    };
    let ames = read("ames.csv", "SalePrice", &["Id"]);
    let california = read("california.csv", "MedHouseVal", &[]);
    let huge = california.target().iter().enumerate().map(|(row, y)| if row % 2003 == 0 { y * 1e4 } else { *y });
    // Additive recurrences, which the fixture's script can repeat exactly.
    let uniform = |j: usize| {
        Vec::from_iter(
            (1..=10_000)
                .map(|i| (f64::from(i * i % 9973 + i) * f64::from([2, 3, 5, 7, 11, 13, 17, 19][j]).sqrt()).fract()),
        )
    };
    let x = Vec::from_iter((0..8).map(uniform));
    let friedman = (0..10_000).map(|i| {
        10.0 * (std::f64::consts::PI * x[0][i] * x[1][i]).sin()
            + 20.0 * (x[2][i] - 0.5).powi(2)
            + 10.0 * x[3][i]
            + 5.0 * x[4][i]
            + 3.0 * x[7][i]
    });
    let sets = [
        ("ames", Dataset::new(ames.features().clone(), residua::transform::log1p(ames.target()).unwrap()).unwrap()),
        ("bike", read("bike_hour.csv", "cnt", &["instant", "dteday", "casual", "registered"])),
        ("friedman", dataset(&x[..7], Vec::from_iter(friedman))),
        ("huge", Dataset::new(california.features().clone(), Vec::from_iter(huge)).unwrap()),
        ("california", california),
    ];
    let mut worst: f64 = 0.0;
    for (name, data) in sets {
        for (kind, regressor) in
            [("forest", RandomForest::new().boxed()), ("boosting", GradientBoosting::new().boxed())]
        {
            let mse = |fold: usize| {
                let part = |test: bool| data.filter(|row| Ok((row.source_row() % 5 == fold) == test)).unwrap();
                residua::metrics::mse(
                    part(true).target(),
                    &regressor.fit(&part(false)).unwrap().predict(part(true).features()).unwrap(),
                )
                .unwrap()
            };
            let ratio = ((0..5).map(mse).sum::<f64>() / 5.0).sqrt() / number(&fixture("tree_errors.json")[name][kind]);
            println!("{name} {kind}: {ratio:.4} of the peer's RMSE");
            worst = worst.max(ratio);
        }
    }
    assert!(worst <= 1.01);
}
