//! The automatic search. Its time budget is measured in `benches/peers`, since a test must not depend on the clock.

use crate::support::*;
use residua::datasets::{friedman, linear, synthetic_housing};
use residua::prelude::*;
use std::ops::ControlFlow;
use std::time::Duration;

#[test]
fn t9_a_seed_and_a_trial_budget_repeat_exactly() {
    let (data, settings) =
        (friedman(300, 6, 1.0, 1).unwrap(), AutoMl::new().trial_budget(24).seed(7).metric(Metric::Mae));
    let [first, second] = [1, 3].map(|threads| with_threads(threads, || settings.fit(&data).unwrap()));
    let record = |model: &AutoMlModel| {
        Vec::from_iter(model.trials().iter().map(|trial| (trial.name.clone(), trial.score.clone())))
    };
    let predicted = first.predict(data.features()).unwrap();
    assert_eq!(
        (record(&first), first.estimate(), &predicted),
        (record(&second), second.estimate(), &second.predict(data.features()).unwrap())
    );
    assert_eq!(first.trials().len(), 25);

    assert_eq!(first.regressor().fit(&data).unwrap().predict(data.features()).unwrap(), predicted);
    close(
        settings.validate(&first.regressor(), &data).unwrap().value,
        first.leaderboard().standings[0].score.value,
        1e-12,
    );
    for trial in first.trials() {
        assert_eq!(
            settings.validate(&first.regressor_of(trial), &data).unwrap().value,
            trial.score.clone().unwrap(),
            "{}",
            trial.name
        );
    }
}

#[test]
fn raw_tables_work_under_every_metric() {
    let table = synthetic_housing(400, 1).unwrap();
    let table = table.with_column("id", Column::categorical((0..400).map(|row| format!("house {row}")))).unwrap();
    let (train, test) =
        table.with_column("empty", vec![f64::NAN; 400]).unwrap().with_target("price").unwrap().split(0.25, 1).unwrap();
    for metric in [Metric::Mse, Metric::Rmse, Metric::Mae, Metric::Rmsle, Metric::Mape, Metric::R2] {
        let model = AutoMl::new().trial_budget(14).metric(metric).fit(&train).unwrap();
        assert!(model.score(&test).unwrap() > 0.7 && model.leaderboard().failures.is_empty(), "{model}");
        assert!(model.notes()[0].contains("`id` and `empty`"));
        model.diagnostics(&train).unwrap();
    }
}

#[test]
fn noise_earns_no_score() {
    for seed in 0..6 {
        let data = linear([60, 200][seed as usize % 2], 5.0, &[0.0; 12], 1.0, seed).unwrap();
        let model = AutoMl::new().trial_budget(40).metric(Metric::R2).seed(seed).fit(&data).unwrap();
        assert!(model.estimate().unwrap().value <= 0.0 && model.notes()[0].contains("predicts the mean"), "{model}");
    }
}

#[test]
fn failed_trials_are_recorded_and_bad_input_is_refused() {
    // No term of a linear model may share a name with another, so only the trees can fit this.
    let data = friedman(200, 5, 1.0, 1).unwrap();
    let clash = data
        .features()
        .with_column("g", Column::categorical(["a", "b"].repeat(100)))
        .unwrap()
        .with_column("g=a", vec![0.0; 200])
        .unwrap();
    let model = AutoMl::new().trial_budget(12).fit(&data.with_features(clash).unwrap()).unwrap();
    assert!(
        model.trials().iter().any(|trial| trial.score.as_ref().is_err_and(|why| why.contains("`g=a`")))
            && model.estimate().unwrap().value < 3.5,
        "{model}"
    );

    let quick = AutoMl::new().trial_budget(3);
    let x = Vec::from_iter((0..20).map(f64::from));
    fails(quick.fit(&dataset(&[I], Y)), &["at least 10 rows"]);
    fails(quick.clone().metric(Metric::Mape).fit(&dataset(&[&x], &x)), &["row 0", "MAPE"]);
    fails(quick.fit(&dataset(&[Vec::from_iter(x.iter().map(|x| 1.0 / x))], &x)), &["row 0", "`a`", "infinite"]);
    fails(AutoMl::new().time_budget(Duration::ZERO).fit(&data), &["`time_budget`"]);
    fails(AutoMl::new().progress(|_| ControlFlow::Break(())).fit(&data), &["cancelled"]);
    close(quick.fit(&dataset(&[&x], [4.0; 20])).unwrap().predict_row(&[1.0]).unwrap(), 4.0, 1e-15);
    assert!(AutoMl::new().time_budget(Duration::from_nanos(1)).fit(&data).unwrap().notes()[0].contains("no time"));
}

#[test]
fn grouped_folds_stop_a_group_from_being_memorised() {
    // Each group has its own features and target, five times over.
    let groups = linear(300, 0.0, &[0.0; 3], 1.0, 1).unwrap();
    let rows = Vec::from_iter((0..1500).map(|row| row / 5));
    let (data, settings) = (groups.take(&rows).unwrap(), AutoMl::new().trial_budget(20).metric(Metric::R2));
    let folds = Folds::grouped(5, Vec::from_iter(rows.iter().map(|&row| row as f64)));
    let [shuffled, grouped] =
        [settings.clone(), settings.folds(folds)].map(|own| own.fit(&data).unwrap().estimate().unwrap().value);
    assert!(shuffled > 0.8 && grouped < 0.1, "{shuffled} {grouped}");
}
