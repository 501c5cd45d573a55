//! A quick form of `benches/planted_faults.rs`.

mod cases;

use cases::{Case, FAULTS, HEALTHY, NEGLIGIBLE, OTHER_SHAPES};
use residua::prelude::*;

fn mean_exact(cases: &[Case], rows: usize, replicates: usize) -> f64 {
    cases.iter().map(|case| case.score(&case.reported(rows, replicates, 1)).exact).sum::<f64>() / cases.len() as f64
}

fn named(name: &str) -> &'static Case {
    FAULTS.iter().chain(OTHER_SHAPES).find(|case| case.name == name).unwrap()
}

#[test]
fn false_alarms_are_rare() {
    for (rows, replicates) in [(15, 200), (50, 300), (200, 100), (2000, 6)] {
        assert!(mean_exact(HEALTHY, rows, replicates) >= 0.95, "at {rows} rows");
    }
    assert_eq!(mean_exact(NEGLIGIBLE, 50_000, 1), 1.0);
}

#[test]
fn faults_are_named_exactly() {
    for (rows, replicates, target) in [(50, 150, 0.65), (200, 80, 0.95), (2000, 10, 0.99), (30_000, 1, 0.99)] {
        assert!(mean_exact(FAULTS, rows, replicates) >= target, "at {rows} rows");
    }
    assert!(mean_exact(OTHER_SHAPES, 200, 20) >= 0.9);
    assert!(named("season of 12").score(&named("season of 12").reported(200, 50, 1)).power >= 0.95);
}

#[test]
fn findings_name_their_columns_and_lags() {
    let finding = |name: &str| {
        let data = named(name).dataset(1000, 1);
        LinearRegression::new().fit(&data).unwrap().diagnostics(&data).unwrap().findings.remove(0)
    };
    assert_eq!(finding("curvature").columns, ["x2"]);
    assert_eq!(finding("interaction").columns, ["x1", "x2"]);
    assert_eq!(finding("variance by feature").columns, ["x3"]);
    assert_eq!(finding("leverage").columns, ["x1"]);
    assert!(finding("season of 12").remedies.contains(&residua::diagnostics::Remedy::AddLaggedTarget { lag: 12 }));
}

#[test]
fn a_season_is_found_in_a_random_part_of_the_rows() {
    let data = named("season of 12").dataset(2000, 1).split(0.5, 1).unwrap().0;
    let diagnostics = LinearRegression::new().fit(&data).unwrap().diagnostics(&data).unwrap();
    assert!(diagnostics.finding(FindingKind::Autocorrelation).unwrap().evidence.contains("12 rows"));
}

#[test]
fn the_suggested_weights_clear_the_finding() {
    let data = named("variance by fit").dataset(2000, 1);
    let diagnose = |data: &Dataset| LinearRegression::new().fit(data).unwrap().diagnostics(data).unwrap();
    let residua::diagnostics::Remedy::UseWeights { weights } = &diagnose(&data).findings[0].remedies[1] else {
        panic!()
    };
    assert_eq!(diagnose(&data.with_weights(weights).unwrap()).findings, []);
}
