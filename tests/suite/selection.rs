//! Folds, cross-validation, comparison, search, intervals and inspection.

use crate::support::*;
use proptest::prelude::*;
use residua::datasets::{friedman, linear};
use residua::diagnostics::ResidualSource;
use residua::prelude::*;
use residua::selection::*;

fn split(folds: Folds, rows: usize) -> residua::Result<Vec<Fold>> {
    Ok(folds.split(&linear(rows, 0.0, &[1.0], 1.0, 1)?)?.collect())
}

#[test]
fn scores_match_scikit_learn() {
    let data = dataset(&[I], Y);
    let alone = cross_validate(&LinearRegression::new(), &data, &Folds::leave_one_out(), Metric::Rmse).unwrap();
    let exact = ols(&data).influence(&data).unwrap().leave_one_out();
    all_close(
        &Vec::from_iter(alone.predictions.iter().zip(Y).map(|(own, y)| y - own.unwrap())),
        &Vec::from_iter(exact.into_iter().flatten()),
        1e-12,
    );
    close(alone.score.value, 1.3945131616136344, 1e-13);

    let ordered = cross_validate(&LinearRegression::new(), &data, &Folds::time_ordered(2), Metric::Mae).unwrap();
    all_close(
        &Vec::from_iter(ordered.folds.iter().flat_map(|fold| [fold.test.unwrap(), fold.train.unwrap()])),
        &[1.3, 0.85, 1.12857142857143, 0.8031746031746],
        1e-13,
    );
    assert_eq!(ordered.predictions[..4], [None; 4]);
    let diagnostics = ordered.diagnostics().unwrap();
    assert_eq!(
        (diagnostics.source, diagnostics.residuals.source_rows()),
        (ResidualSource::OutOfFold, vec![4, 5, 6, 7])
    );

    // `TimeSeriesSplit(3, gap=1)` on 11 rows.
    let folds = split(Folds::time_ordered(3).gap(1), 11).unwrap();
    assert_eq!(
        Vec::from_iter(folds.iter().map(|fold| (fold.train.len(), fold.test.clone()))),
        [(4, vec![5, 6]), (6, vec![7, 8]), (8, vec![9, 10])]
    );
}

#[test]
fn bad_folds_are_refused() {
    fails(split(Folds::k_fold(1), 9), &["`folds` is 1"]);
    fails(split(Folds::k_fold(10), 9), &["at least 10 rows", "9"]);
    fails(split(Folds::k_fold(usize::MAX).repeats(2), 9), &["limit"]);
    fails(split(Folds::leave_one_out(), 10_001), &["limit of 10000", "k_fold"]);
    fails(split(Folds::time_ordered(2).gap(3), 9), &["`gap` is 3"]);
    fails(split(Folds::time_ordered(2).repeats(2), 9), &["`repeats`"]);
    fails(split(Folds::grouped(3, [1.0, 1.0, 2.0, 2.0]), 4), &["at least 3 groups"]);
    fails(split(Folds::grouped(2, [1.0, f64::NAN, 2.0, 2.0]), 4), &["row 1", "`groups`"]);
    fails(split(Folds::grouped(2, [1.0, 2.0]), 4), &["`groups`", "4"]);
}

#[test]
fn weightless_rows_and_own_metrics() {
    let worst = Metric::Custom("worst", |data, predicted| residua::metrics::max_error(data.target(), predicted));
    let weighted = dataset(&[I], Y).with_weights([1.0, 1.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0]).unwrap();
    let score =
        |data: &Dataset| cross_validate(&LinearRegression::new(), data, &Folds::leave_one_out(), worst).unwrap();
    close(
        score(&weighted).score.value,
        score(&dataset(&[I], Y).take(&[0, 1, 3, 4, 5, 6, 7]).unwrap()).score.value,
        1e-12,
    );
    assert_eq!(score(&weighted).predictions[2], None);
}

#[test]
fn steps_are_refitted_in_each_fold() {
    /// Adds the training target, looked up by source row: a leak, unless test rows are unknown to it.
    #[derive(Debug)]
    struct Memorize(Vec<(usize, f64)>);
    impl Transformer for Memorize {
        type Fitted = Self;
        fn fit(&self, _: &Table) -> residua::Result<Self> {
            Err(residua::Error::other("it needs the target"))
        }
        fn fit_dataset(&self, data: &Dataset) -> residua::Result<Self> {
            Ok(Self(data.features().source_rows().into_iter().zip(data.target().iter().copied()).collect()))
        }
    }
    impl FittedTransformer for Memorize {
        fn transform(&self, table: &Table) -> residua::Result<Table> {
            let known = |row: usize| self.0.iter().find(|own| own.0 == row).map_or(0.0, |own| own.1);
            table.with_column("known", Vec::from_iter(table.source_rows().into_iter().map(known)))
        }
    }
    let pipeline = Pipeline::new(LinearRegression::new()).step(Memorize(Vec::new()));
    let result =
        cross_validate(&pipeline, &linear(200, 0.0, &[0.0], 1.0, 1).unwrap(), &Folds::default(), Metric::R2).unwrap();
    assert!(result.train_score.unwrap() > 0.999 && result.score.value <= 0.0, "{result}");
}

#[test]
fn a_quantile_model_is_not_called_biased() {
    let data = linear(500, 0.0, &[1.0], 1.0, 1).unwrap();
    let result = cross_validate(&QuantileRegression::new(0.9), &data, &Folds::default(), Metric::Pinball(0.9)).unwrap();
    assert_eq!(result.diagnostics().unwrap().finding(FindingKind::Bias), None);
}

#[test]
fn the_leaderboard_tells_gaps_from_luck() {
    let entries = [
        ("far", Knn::new(1).boxed()),
        ("line", LinearRegression::new().boxed()),
        ("broken", Knn::new(0).boxed()),
        ("ridge", Ridge::new(0.5).boxed()),
    ];
    let (mut told, mut false_alarms, folds) = (0, 0, Folds::k_fold(10));
    for seed in 0..40 {
        let board =
            compare(entries.clone(), &linear(200, 0.0, &[1.0, 1.0], 1.0, seed).unwrap(), &folds, Metric::Rmse).unwrap();
        assert_eq!(board.standings[2].name, "far");
        told += usize::from(board.standings[2].p_value.unwrap() < 0.05);
        assert!(board.to_string().contains("broken failed: `k` is 0"));
        false_alarms += usize::from(board.standings[1].p_value.unwrap() < 0.05);
    }
    assert!(told >= 34 && false_alarms <= 4, "{told} {false_alarms}");
    fails(compare([("broken", Knn::new(0))], &dataset(&[I], Y), &Folds::default(), Metric::Mae), &["`k` is 0"]);
}

#[test]
fn curves_and_the_verdict_follow_flexibility() {
    let (data, folds) = (friedman(400, 5, 3.0, 1).unwrap(), Folds::default());
    let curve = validation_curve("k", [1, 10, 300], |k| Knn::new(k as usize), &data, &folds, Metric::R2).unwrap();
    let [one, ten, many] = [0, 1, 2].map(|step| curve.points[step]);
    assert!(one.train == Some(1.0) && ten.test.value > one.test.value.max(many.test.value), "{curve}");
    let learning = learning_curve(&Knn::new(40), &data, &folds, Metric::Rmse).unwrap();
    assert_eq!(Vec::from_iter(learning.points.iter().map(|point| point.at)), [64.0, 96.0, 160.0, 240.0, 320.0]);
    assert!(learning.points.is_sorted_by(|a, b| a.test.value > b.test.value), "{learning}");

    let verdict = |regressor: AnyRegressor| {
        let own = assess(regressor, &data, &folds).unwrap();
        (own.balance, own.advice.map(|advice| (advice.setting, advice.direction)))
    };
    let scaled = |k| Pipeline::new(Knn::new(k)).step(StandardScaler::new()).boxed();
    assert_eq!(verdict(scaled(1)), (Balance::Overfitting, Some(("k", Direction::Up))));
    assert_eq!(verdict(scaled(200)), (Balance::Underfitting, Some(("k", Direction::Down))));
    assert_eq!(
        verdict(DecisionTree::new().max_depth(1).boxed()),
        (Balance::Underfitting, Some(("max_depth", Direction::Up)))
    );
    assert_eq!(verdict(RandomForest::new().trees(50).boxed()), (Balance::Balanced, None));
    // The worked perch example: k = 5 and k = 3.
    assert_eq!(
        [(0.9699, 0.9928), (0.9805, 0.9746), (0.99, 0.6)].map(|(train, test)| Balance::from_scores(train, test)),
        [Balance::Underfitting, Balance::Balanced, Balance::Overfitting]
    );
}

#[test]
fn a_search_of_noise_expects_nothing() {
    let search = Search::new(
        DecisionTree::new()
            .max_depth(1)
            .min_samples_leaf(15)
            .max_features(residua::models::trees::MaxFeatures::Count(1)),
    )
    .vary("seed", 0..60, DecisionTree::seed)
    .metric(Metric::R2);
    let (mut flattered, mut fair) = (0.0, 0.0);
    for seed in 0..12 {
        let model = search.fit(&linear(60, 0.0, &[0.0; 60], 1.0, seed).unwrap()).unwrap();
        flattered += model.leaderboard().standings[0].score.value;
        fair += model.estimate().unwrap().value;
    }
    assert!(flattered > 0.0 && fair < 0.0, "{flattered} {fair}");
}

#[test]
fn random_search_draws_distinct_candidates() {
    let data = linear(80, 0.0, &[1.0; 10], 0.1, 1).unwrap();
    let search = Search::new(Ridge::new(1.0))
        .vary("alpha", log_spaced(1e-3, 1e3, 7), |_, alpha| Ridge::new(alpha))
        .vary("intercept", [true, false], Ridge::intercept);
    let groups = Folds::grouped(4, Vec::from_iter((0..80).map(|row| f64::from(row / 20))));
    let drawn = search.clone().random(9, 1).folds(groups);
    let model = drawn.fit(&data).unwrap();
    assert_eq!(
        std::collections::BTreeSet::from_iter(model.leaderboard().standings.iter().map(|own| &own.name)).len(),
        9
    );
    assert_eq!(
        drawn.winner(&model).unwrap().fit(&data).unwrap().predict(data.features()).unwrap(),
        model.predict(data.features()).unwrap()
    );
    let huge = (0..20).fold(search, |search, _| search.vary("intercept", [true, false], Ridge::intercept));
    fails(huge.fit(&data), &["combinations", "`random`"]);
}

#[test]
fn conformal_intervals_hold_their_coverage() {
    // With 19 calibration rows the exact coverage is 18/20, whatever the errors.
    let (mut covered, runs) = (0, 1500);
    for seed in 0..runs {
        let data = linear(96, 0.0, &[1.0], 1.0, seed).unwrap();
        let skewed =
            Dataset::new(data.features().clone(), Vec::from_iter(data.target().iter().map(|y| y.exp()))).unwrap();
        let (train, test) = skewed.split(20.0 / 96.0, seed).unwrap();
        let intervals = Conformal::new(Knn::new(1))
            .seed(seed)
            .fit(&train)
            .unwrap()
            .prediction_intervals(test.features(), 0.9)
            .unwrap();
        covered += intervals.iter().zip(test.target()).filter(|(own, y)| (own.lower..=own.upper).contains(y)).count();
    }
    close(covered as f64 / (20 * runs) as f64, 0.9, 0.01);

    let data = dataset(&[I], Y);
    fails(
        Conformal::new(Knn::new(1)).fit(&data).unwrap().prediction_intervals(data.features(), 0.95),
        &["at least 19 rows", "got 2"],
    );
    fails(ConformalModel::calibrate(ols(&data), &data), &["training rows"]);
}

#[test]
fn inspection_recovers_a_linear_model() {
    let data = linear(4000, 1.0, &[2.0, 0.0, -1.0], 0.0, 1).unwrap();
    // Shuffling a standard normal column adds 2b² to the squared error.
    let importances = permutation_importance(&ols(&data), &data, Metric::Mse, 1).unwrap();
    assert_eq!(Vec::from_iter(importances.iter().map(|own| own.column.as_str())), ["x0", "x2", "x1"]);
    all_near(&Vec::from_iter(importances.iter().map(|own| own.harm.value)), &[8.0, 2.0, 0.0], 0.05);

    let features = table(&[I]).with_column("odd", Column::categorical(["no", "yes"].repeat(4))).unwrap();
    let model = ols(&Dataset::new(features.clone(), I.map(|i| 3.0 * i + 10.0 * (i % 2.0))).unwrap());
    all_close(&partial_dependence(&model, &features, "a").unwrap().means, &I.map(|i| 3.0 * i + 5.0), 1e-13);
    all_close(&partial_dependence(&model, &features, "odd").unwrap().means, &[10.5, 20.5], 1e-13);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn folds_test_each_row_once_and_keep_groups_whole(rows in 20..80usize, count in 2..6usize, size in 1..4usize, seed in 0..99u64) {
        let groups = Vec::from_iter((0..rows).map(|row| (row / size) as f64));
        for (folds, size) in [(Folds::k_fold(count), 1), (Folds::grouped(count, groups), size)] {
            let all = split(folds.repeats(2).seed(seed), rows)?;
            prop_assert_ne!(&all[..count], &all[count..]);
            for round in all.chunks(count) {
                let mut tested = Vec::from_iter(round.iter().flat_map(|fold| fold.test.clone()));
                tested.sort_unstable();
                prop_assert_eq!(tested, Vec::from_iter(0..rows));
                for fold in round {
                    prop_assert!(fold.train.len() + fold.test.len() == rows && fold.test.len().abs_diff(rows / count) <= size);
                    prop_assert!(fold.test.iter().all(|a| fold.train.iter().all(|b| a / size != b / size)));
                }
            }
        }
    }
}
