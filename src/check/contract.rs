//! The rules that every regressor and transformer keeps.

use super::strategies::{Flavor, problems, tables};
use crate::data::{Column, Dataset, Table};
use crate::error::Result;
use crate::numeric::reduce::{extremes, map_values};
use crate::regressor::{Model, Regressor};
use crate::transform::{FittedTransformer, Transformer};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

const CASES: u32 = 40;

/// A broken rule, with the smallest data found that breaks it.
#[derive(Clone, thiserror::Error)]
#[error("{rule}{}", data.as_ref().map_or(String::new(), |data| format!("\nThe features were:\n{}", data.features())))]
#[non_exhaustive]
pub struct Violation {
    /// The rule, and how it was broken.
    pub rule: String,
    /// What was fitted.
    pub data: Option<Box<Dataset>>,
}

impl std::fmt::Debug for Violation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

type Checked<T = ()> = std::result::Result<T, String>;

/// Runs a call that may fail but must not panic.
fn calmly<T>(doing: &str, call: impl FnOnce() -> Result<T>) -> Checked<Result<T>> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("it must return an error and never panic, but it panicked on {doing}: {}", message.unwrap_or_default())
    })
}

/// Runs a call that must succeed.
fn surely<T>(doing: &str, call: impl FnOnce() -> Result<T>) -> Checked<T> {
    calmly(doing, call)?.map_err(|error| format!("it must succeed on {doing}, but: {error}"))
}

fn require(holds: bool, rule: &str) -> Checked {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

/// Whether the columns of `want` are in `got`, to within rounding.
fn agree(got: &Table, want: &Table) -> bool {
    let same = |(name, want): (&str, &Column)| match (got.column(name), want) {
        (Ok(Column::Numeric(got)), Column::Numeric(want)) => {
            let (low, high) = extremes(want);
            got.iter()
                .zip(want.iter())
                .all(|(a, b)| a == b || (a - b).abs() <= 1e-9 * high.max(-low) || (a.is_nan() && b.is_nan()))
        }
        (Ok(Column::Categorical(got)), Column::Categorical(want)) => got.labels().eq(want.labels()),
        _ => false,
    };
    got.n_rows() == want.n_rows() && want.iter().all(same)
}

/// Problems of every flavour, some with one feature, positive features, text or weights, and arbitrary tables.
fn datasets() -> impl Strategy<Value = Dataset> {
    let plain = prop_oneof![
        4 => problems(Flavor::WellPosed),
        1 => problems(Flavor::Collinear),
        1 => problems(Flavor::Tied),
        1 => problems(Flavor::Offset),
        1 => problems(Flavor::Missing),
    ];
    let varied = |(data, variant): (Dataset, u8)| {
        let (features, rows) = (data.features(), 0..data.n_rows());
        let shifted = features.numeric_columns().map(|(name, values)| (name, map_values(values, |value| value + 20.0)));
        match variant {
            1 => data.select(["x0"]),
            2 => data.with_features(Table::from_columns(shifted)?),
            3 => data.with_features(
                features.with_column("group", Column::categorical(rows.map(|row| ["a", "b", "c"][row % 3])))?,
            ),
            4 => data.with_weights(Vec::from_iter(rows.map(|row| (row % 4) as f64))),
            _ => Ok(data.clone()),
        }
    };
    let arbitrary = |table: Table| {
        Dataset::new(table.clone(), Vec::from_iter((0..table.n_rows()).map(|row| (1 + row * row % 5) as f64))).ok()
    };
    prop_oneof![
        3 => (plain.prop_map(|problem| problem.data), 0..5u8).prop_filter_map("a variant", move |own| varied(own).ok()),
        1 => tables(0..=8, 0..=3).prop_filter_map("a dataset", arbitrary),
    ]
}

/// Runs `check`, which says whether the data could be fitted, and shrinks a failure.
fn run(check: impl Fn(&Dataset) -> Checked<Result<()>>) -> Result<(), Violation> {
    let config = Config {
        cases: CASES,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    let (was_fitted, refusal) = (Cell::new(false), Cell::new(None));
    let outcome = TestRunner::new(config).run(&datasets(), |data| {
        match check(&data).map_err(TestCaseError::fail)? {
            Ok(()) => was_fitted.set(true),
            Err(error) => refusal.set(refusal.take().or(Some(error))),
        }
        Ok(())
    });
    match (outcome, refusal.take()) {
        (Err(TestError::Fail(rule, data)), _) => Err(Violation { rule: rule.to_string(), data: Some(Box::new(data)) }),
        (Err(TestError::Abort(rule)), _) => Err(Violation { rule: rule.to_string(), data: None }),
        (Ok(()), Some(error)) if !was_fitted.get() => Err(Violation {
            rule: format!("it must fit some table with columns x0, x1 and so on, but refused them all: {error}"),
            data: None,
        }),
        _ => Ok(()),
    }
}

/// The rules for a function that maps each row of `table` by itself. `want` is its result on all of it.
fn check_rows(table: &Table, want: &Table, apply: impl Fn(&Table) -> Result<Table>) -> Checked {
    let rows = table.n_rows();
    require(
        want.n_rows() == rows,
        &format!("it must give one result for each row, but gave {} for {rows}", want.n_rows()),
    )?;
    require(
        agree(&surely("the same rows again", || apply(table))?, want),
        "the same rows must give the same results every time",
    )?;
    for part in [Vec::from_iter((0..rows).rev()), Vec::from_iter(0..rows.min(1)), Vec::from_iter(rows / 2..rows)]
        .iter()
        .filter(|part| !part.is_empty())
    {
        let got = surely("some of the same rows", || apply(&table.gather(part)))?;
        require(
            agree(&got, &want.gather(part)),
            "a row's result must not depend on the other rows, or on their order",
        )?;
    }
    let none = calmly("a table with no rows", || apply(&table.gather(&[])))?;
    require(none.is_err() || none.is_ok_and(|none| none.n_rows() == 0), "no rows must give no results, or an error")?;

    let reversed = calmly("columns in another order", || apply(&table.select(table.names().iter().rev())?))?;
    require(
        reversed.is_err() || reversed.is_ok_and(|got| agree(&got, want)),
        "columns in another order must be matched by name, or refused",
    )?;
    let Some((name, values)) = table.numeric_columns().next().filter(|_| rows > 0) else { return Ok(()) };
    _ = calmly("a table that lacks a column", || apply(&table.drop([name])?))?;
    _ = calmly("text in a numeric column", || {
        apply(&table.with_column(name, Column::categorical(vec!["text"; rows]))?)
    })?;
    for bad in [f64::NAN, f64::INFINITY, -f64::MAX] {
        let spoiled = [&[bad], &values[1..]].concat();
        _ = calmly(&format!("the value {bad:e}"), || apply(&table.with_column(name, spoiled)?))?;
    }
    Ok(())
}

/// Checks a regressor against the contract, on 40 seeded problems, as scikit-learn's `check_estimator` does.
///
/// It may refuse any problem with an error, but must fit one. Nothing may panic. Predictions must be
/// finite, one for each row, and the same alone, in any batch, by `predict_row`, after fitting again, and
/// after saving and loading where that is possible. Columns must be matched by name or refused, no rows must
/// be refused, and `diagnostics` must work.
///
/// # Errors
/// The first rule that is broken.
pub fn regressor(regressor: &impl Regressor) -> Result<(), Violation> {
    run(|data| {
        let model = match calmly("fitting", || regressor.fit(data))? {
            Ok(model) => model,
            Err(error) => return Ok(Err(error)),
        };
        require(data.n_rows() > 0, "fitting no rows must be an error")?;
        let (features, is_finite) = (data.features(), Cell::new(true));
        let predict = |model: &dyn Model, table: &Table| {
            let predicted = model.predict(table)?;
            is_finite.set(is_finite.get() && predicted.iter().all(|value| value.is_finite()));
            Table::from_columns([("prediction", predicted)])
        };
        let want = surely("its training rows", || predict(&model, features))?;
        let rows = check_rows(features, &want, |table| predict(&model, table));
        require(
            is_finite.get(),
            "a prediction must be finite, and a missing or infinite value that it cannot use must be an error",
        )?;
        rows?;
        let wider = calmly("an extra column", || {
            predict(
                &model,
                &Table::from_columns([("extra", vec![7.0; data.n_rows()])])?
                    .with_more(features.iter().map(|(name, own)| (name.to_owned(), own.clone())))?,
            )
        })?;
        require(
            wider.is_err() || wider.is_ok_and(|got| agree(&got, &want)),
            "an extra column must be ignored, or refused",
        )?;
        require(
            agree(&surely("fitting again", || predict(&regressor.fit(data)?, features))?, &want),
            "the same settings and data must give the same model; use a seed",
        )?;

        if features.schema().is_numeric() && features.n_columns() > 0 {
            let row = Vec::from_iter(features.numeric_columns().map(|(_, values)| values[0]));
            // A model that finds its columns by name cannot read a bare row, and may say so.
            let alone = calmly("`predict_row`", || Table::from_columns([("prediction", [model.predict_row(&row)?])]))?;
            require(
                alone.is_err() || alone.is_ok_and(|got| agree(&got, &want.gather(&[0]))),
                "`predict_row` must agree with `predict`",
            )?;
            _ = calmly("too short a row", || model.predict_row(&row[1..]))?;
        }
        let diagnostics = calmly("`diagnostics`", || model.diagnostics(data))?;
        require(diagnostics.is_ok() || data.n_rows() < 10, "`diagnostics` must work on the training rows")?;
        #[cfg(feature = "serde")]
        if let Ok(bytes) = calmly("saving", || crate::persist::to_bytes(&model))? {
            let loaded =
                surely("loading", || predict(&crate::persist::from_bytes::<crate::AnyModel>(&bytes)?, features))?;
            require(loaded == want, "a loaded model must predict the same bits")?;
        }
        Ok(Ok(()))
    })
}

/// Checks a transformer against the contract, on 40 seeded problems.
///
/// It may refuse any table with an error, but must transform one. Nothing may panic. It must keep the
/// rows and their order, treat each row alike in any batch, learn the same when fitted again, and match
/// columns by name or refuse them.
///
/// # Errors
/// The first rule that is broken.
pub fn transformer(transformer: &impl Transformer) -> Result<(), Violation> {
    run(|data| {
        let features = data.features();
        let (fitted, want) = match calmly("fitting and transforming", || {
            transformer.fit_dataset(data).and_then(|own| own.transform(features).map(|want| (own, want)))
        })? {
            Ok(both) => both,
            Err(error) => return Ok(Err(error)),
        };
        check_rows(features, &want, |table| fitted.transform(table))?;
        let again = surely("fitting again", || transformer.fit_dataset(data)?.transform(features))?;
        require(agree(&again, &want), "the same settings and data must give the same transform; use a seed")?;
        _ = calmly("`inverse_transform`", || fitted.inverse_transform(&want))?;
        Ok(Ok(()))
    })
}
