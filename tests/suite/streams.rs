//! Accumulators, which must give what a fit in memory gives.

use crate::support::*;
use approx::{assert_relative_eq, assert_relative_ne};
use proptest::prelude::*;
use residua::prelude::*;
use residua::stream::{LeastSquaresSums, MetricSums, ScalerSums};

fn batches(data: &Dataset, size: usize) -> Vec<Dataset> {
    Vec::from_iter(0..data.n_rows()).chunks(size).map(|rows| data.take(rows).unwrap()).collect()
}

fn sums(batches: &[Dataset]) -> LeastSquaresSums {
    let mut sums = LeastSquaresSums::new();
    batches.iter().for_each(|batch| sums.add(batch).unwrap());
    sums
}

/// Houses whose years lie at `offset`, with rare districts that first appear late.
fn houses(rows: usize, offset: f64, is_weighted: bool, seed: u64) -> Dataset {
    let table = residua::datasets::synthetic_housing(rows, seed).unwrap().drop(["lot"]).unwrap();
    let years = Vec::from_iter(table.numeric("year").unwrap().iter().map(|year| year + offset));
    let data = table.with_column("year", years).unwrap().with_target("price").unwrap();
    if is_weighted { data.with_weights(Vec::from_iter((0..rows).map(|row| (row % 5) as f64))).unwrap() } else { data }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn batches_and_shards_give_the_fit_in_memory(size in 1..90usize, offset in prop_oneof![Just(0.0), Just(1.7e9), Just(1e14)], is_weighted: bool, seed in 0..100u64) {
        let data = houses(200, offset, is_weighted, seed);
        let parts = batches(&data, size);
        let mut merged = sums(&parts[2..]);
        merged.merge(&sums(&parts[..2])).unwrap();
        for sums in [sums(&parts), merged] {
            assert_relative_eq!(sums.fit(&LinearRegression::new()).unwrap().summary().terms[..], ols(&data).summary().terms[..], max_relative = 1e-8);
            let (got, want) = (sums.fit(&LinearRegression::new()).unwrap(), ols(&data));
            close(got.summary().aic, want.summary().aic.unwrap(), 1e-12);
            assert_relative_eq!(got.confidence_intervals(data.features(), 0.9).unwrap()[..], want.confidence_intervals(data.features(), 0.9).unwrap()[..], max_relative = 1e-9, epsilon = 1e-5);
            all_near(sums.fit_ridge(&Ridge::new(3.0)).unwrap().coefficients(), Ridge::new(3.0).fit(&data).unwrap().coefficients(), 1e-10);
        }
    }

    #[test]
    fn scalers_and_metrics_give_the_result_in_memory(size in 1..90usize, offset in prop_oneof![Just(0.0), Just(1e14)], is_weighted: bool) {
        let data = houses(200, offset, is_weighted, 1);
        let (model, mut scaler, mut metrics) = (ols(&houses(2000, offset, false, 1)), ScalerSums::new(), MetricSums::new());
        for batch in batches(&data, size) {
            scaler.add(batch.features()).unwrap();
            metrics.add(&batch, &model.predict(batch.features()).unwrap()).unwrap();
        }
        let [got, want] = [scaler.fit(), StandardScaler::new().fit(data.features())].map(|own| own.unwrap().transform(data.features()).unwrap());
        all_near(got.numeric("year").unwrap(), want.numeric("year").unwrap(), 1e-12);
        let mut want = model.diagnostics(&data).unwrap().metrics;
        want.median_error = None;
        assert_relative_eq!(metrics.metrics().unwrap(), want, max_relative = 1e-12);
    }
}

/// R's `lm` on Longley's data, whose normal equations are hopeless.
#[test]
fn longley_one_row_at_a_time() {
    let data = json_table(&fixture("classic_data.json")["longley"]).with_target("Employed").unwrap();
    let model = sums(&batches(&data, 1)).fit(&LinearRegression::new()).unwrap();
    close(model.intercept(), -3482.25863459582, 1e-10);
    close(model.summary().terms[0].std_error, 890.420383607373, 1e-10);
    assert_relative_ne!(
        model.summary(),
        ols(&data.take(&Vec::from_iter(1..16)).unwrap()).summary(),
        max_relative = 1e-3
    );
}

#[test]
fn no_intercept_and_aliased_columns() {
    let data = dataset(&[I, Z, I.map(|x| 2.0 * x), [5.0; 8]], Y);
    for settings in [LinearRegression::new(), LinearRegression::new().intercept(false)] {
        let (got, want) =
            (sums(&batches(&data, 3)).fit(&settings).unwrap().summary(), settings.fit(&data).unwrap().summary());
        assert_eq!((&got.aliased, got.residual_df), (&want.aliased, want.residual_df));
        assert_relative_eq!(got.terms[..], want.terms[..], max_relative = 1e-10);
        close(got.r2, want.r2.unwrap(), 1e-12);
    }
}

#[test]
fn a_bad_batch_is_refused_and_changes_nothing() {
    let mut own = sums(&[dataset(&[I, Z], Y)]);
    fails(own.add(&dataset(&[I], Y)), &["no column `b`"]);
    fails(own.add(&dataset(&[[1.0, 2.0], [3.0, f64::NAN]], [1.0, 2.0])), &["row 1 of `b`"]);
    fails(own.merge(&sums(&[dataset(&[I, Z, Y], Y)])), &["`c`"]);
    all_close(
        own.fit(&LinearRegression::new()).unwrap().coefficients(),
        ols(&dataset(&[I, Z], Y)).coefficients(),
        1e-13,
    );
    fails(LeastSquaresSums::new().fit(&LinearRegression::new()), &["at least 1 row"]);
}

#[cfg(feature = "serde")]
#[test]
fn sums_and_their_models_serialise() {
    let parts = batches(&houses(100, 1.7e9, true, 1), 50);
    let mut again: LeastSquaresSums =
        serde_json::from_str(&serde_json::to_string(&sums(&parts[..1])).unwrap()).unwrap();
    again.add(&parts[1]).unwrap();
    let bytes = residua::persist::to_bytes(&again.fit(&LinearRegression::new()).unwrap()).unwrap();
    let model: LinearModel = residua::persist::from_bytes(&bytes).unwrap();
    assert_eq!(model.summary(), sums(&parts).fit(&LinearRegression::new()).unwrap().summary());
}
