//! The contract, on every built-in and on models that break it, and the strategies.

use crate::builtin::{each_transformer, regressors};
use crate::support::*;
use proptest::prelude::*;
use rayon::prelude::*;
use residua::check::{self, Flavor};
use residua::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering};

#[test]
fn every_regressor_keeps_the_contract() {
    let mut all = regressors();
    all.push(("basis", BasisRegression::new().function("sine", f64::sin).boxed()));
    let broken =
        |(name, regressor): &(&str, AnyRegressor)| Some(format!("{name}: {}", check::regressor(regressor).err()?));
    assert_eq!(all.par_iter().filter_map(broken).collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn every_transformer_keeps_the_contract() {
    let mut broken = Vec::new();
    macro_rules! check {
        ($name:expr, $transformer:expr) => {
            broken.extend(check::transformer(&$transformer).err().map(|violation| format!("{}: {violation}", $name)))
        };
    }
    each_transformer!(check);
    assert_eq!(broken.join("\n"), "");
}

/// Predicts or transforms by a function of the first column, and learns nothing.
#[derive(Clone, Copy, Debug)]
struct Broken(fn(&Table) -> residua::Result<Vec<f64>>);

impl Regressor for Broken {
    type Model = Self;

    fn fit(&self, data: &Dataset) -> residua::Result<Self> {
        LinearRegression::new().fit(&data.select(["x0"])?)?;
        data.features().numeric("x0").map(|_| *self)
    }
}

impl Model for Broken {
    fn predict(&self, features: &Table) -> residua::Result<Vec<f64>> {
        self.0(features)
    }
}

impl Transformer for Broken {
    type Fitted = Self;

    fn fit(&self, _: &Table) -> residua::Result<Self> {
        Ok(*self)
    }
}

impl FittedTransformer for Broken {
    fn transform(&self, table: &Table) -> residua::Result<Table> {
        Table::from_columns([("out", self.0(table)?)])
    }
}

fn first(table: &Table) -> residua::Result<Vec<f64>> {
    Ok(table.numeric("x0")?.iter().map(|value| if value.abs() < 1e10 { *value } else { 0.0 }).collect())
}

#[test]
fn broken_models_are_told_what_they_break() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let cases = [
        (Broken(|table| Ok(first(table)?.into_iter().skip(1).collect())), "one result for each row"),
        (Broken(|table| Ok(vec![first(table)?.iter().sum(); table.n_rows()])), "must not depend on the other rows"),
        (
            Broken(|table| Ok(vec![CALLS.fetch_add(1, Ordering::Relaxed).into(); table.n_rows()])),
            "the same results every time",
        ),
        (Broken(|table| Ok(first(table).unwrap())), "panicked on"),
        (Broken(|table| first(&table.select(table.names().first())?.with_names(["x0"])?)), "or refused"),
        (Broken(|_| Err(residua::Error::other("not today"))), "not today"),
    ];
    for (broken, phrase) in cases {
        for violation in [check::regressor(&broken), check::transformer(&broken)].map(Result::unwrap_err) {
            assert!(violation.to_string().contains(phrase), "`{phrase}` is not in: {violation}");
        }
    }
    let careless = check::regressor(&Broken(|table| Ok(table.numeric("x0")?.to_vec()))).unwrap_err();
    assert!(careless.rule.contains("must be finite") && careless.data.is_some_and(|data| data.n_rows() <= 30));
    check::regressor(&Broken(first)).unwrap();
}

fn faults() -> impl Strategy<Value = (FindingKind, check::Problem)> {
    use FindingKind::*;
    let kinds = vec![
        NonLinearity,
        Heteroscedasticity,
        Autocorrelation,
        NonNormality,
        Outliers,
        InfluentialPoints,
        Collinearity,
    ];
    proptest::sample::select(kinds).prop_flat_map(|kind| (Just(kind), check::problems(Flavor::Fault(kind))))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_planted_fault_is_found((kind, problem) in faults()) {
        let diagnostics = ols(&problem.data).diagnostics(&problem.data).unwrap();
        prop_assert!(diagnostics.finding(kind).is_some(), "{diagnostics}");
    }

    #[test]
    fn problems_hold_their_coefficients(problem in prop_oneof![check::problems(Flavor::WellPosed), check::problems(Flavor::Offset), check::problems(Flavor::Tied)]) {
        for (got, want) in ols(&problem.data).coefficients().iter().zip(&problem.coefficients) {
            prop_assert!((got - want).abs() < 6.0 * problem.noise / (problem.data.n_rows() as f64).sqrt());
        }
    }

    #[test]
    fn collinear_problems_have_one_aliased_term(problem in check::problems(Flavor::Collinear)) {
        prop_assert_eq!(ols(&problem.data).summary().aliased.len(), 1);
    }
}
