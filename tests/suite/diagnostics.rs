//! Diagnoses at the edges: perfect fits, few rows, other people's predictions, degenerate tables.

use crate::support::*;
use proptest::collection::vec;
use proptest::prelude::*;
use residua::datasets;
use residua::diagnostics::{Remedy, ResidualSource, Verdict};
use residua::prelude::*;

fn kinds(diagnostics: &Diagnostics) -> Vec<FindingKind> {
    diagnostics.findings.iter().map(|finding| finding.kind).collect()
}

#[test]
fn d1_a_perfect_fit_is_not_tested() {
    let line = dataset(&[I], I.map(|i| 0.1 * i + 0.3));
    fails(residua::tests::reset(&line), &["perfect"]);
    let exact = (0..50).map(|seed| datasets::linear(200, 1e3, &[0.1, -7.3], 0.0, seed).unwrap());
    for data in exact.chain([line]) {
        let predicted = ols(&data).predict(data.features()).unwrap();
        for diagnostics in
            [ols(&data).diagnostics(&data).unwrap(), Diagnostics::from_predictions(&data, &predicted).unwrap()]
        {
            assert_eq!((diagnostics.verdict, diagnostics.durbin_watson), (Verdict::PerfectFit, None));
            assert!(
                diagnostics.tests.is_empty()
                    && diagnostics.findings.is_empty()
                    && diagnostics.to_string().contains("leaks")
            );
        }
    }
}

#[test]
fn an_exact_curve_is_only_a_curve() {
    let x: Vec<f64> = (0..300).map(|i| f64::from(i) / 50.0).collect();
    for curve in [f64::sin, f64::exp, f64::sqrt, |x| x * x] {
        let data = dataset(&[&x], x.iter().map(|&x| curve(x)).collect::<Vec<_>>());
        assert_eq!(kinds(&ols(&data).diagnostics(&data).unwrap()), [FindingKind::NonLinearity]);
    }
}

#[test]
fn few_rows_are_never_called_sound() {
    let verdict = |rows| {
        let data = datasets::linear(rows, 1.0, &[1.0], 1.0, 1).unwrap();
        ols(&data).diagnostics(&data).unwrap()
    };
    assert_eq!(verdict(30).verdict, Verdict::TooFewRows);
    assert!(verdict(30).to_string().starts_with("Verdict: Cannot tell"));
    assert_eq!(verdict(500).verdict, Verdict::NoProblemFound);
}

#[test]
fn only_the_training_rows_get_influence() {
    let (train, test) = datasets::linear(400, 1.0, &[1.0, 2.0], 1.0, 1).unwrap().split(0.5, 1).unwrap();
    let model = LinearRegression::new().boxed().fit(&train).unwrap();
    let (own, other) = (model.diagnostics(&train).unwrap(), model.diagnostics(&test).unwrap());
    assert_eq!((own.source, own.influence.is_some()), (ResidualSource::Training, true));
    assert_eq!((other.source, other.influence.is_some()), (ResidualSource::Supplied, false));
}

#[test]
fn bias_is_found_where_a_correction_pays() {
    let data = datasets::linear(1000, 5.0, &[2.0, 1.0], 1.0, 1).unwrap();
    let (a, b) = (data.features().numeric("x0").unwrap(), data.features().numeric("x1").unwrap());
    let diagnose = |model: fn(f64, f64) -> f64| {
        Diagnostics::from_predictions(&data, &a.iter().zip(b).map(|(&a, &b)| model(a, b)).collect::<Vec<_>>()).unwrap()
    };
    assert_eq!(kinds(&diagnose(|a, b| 5.0 + 2.0 * a + b)), []);
    assert_eq!(kinds(&diagnose(|a, b| 5.15 + 2.0 * a + b)), []);
    for biased in [
        diagnose(|a, b| 6.0 + 2.0 * a + b),
        diagnose(|a, b| 5.0 + 1.4 * a + 0.7 * b),
        diagnose(|a, _| 5.0 + 2.0 * a),
        diagnose(|_, _| 5.0),
    ] {
        assert_eq!(kinds(&biased), [FindingKind::Bias]);
    }
    let Remedy::ShiftPredictions { shift } = diagnose(|a, b| 6.0 + 2.0 * a + b).findings[0].remedies[0] else {
        panic!()
    };
    close(shift, -1.0, 0.1);
    let through_origin = LinearRegression::new().intercept(false).fit(&data).unwrap().diagnostics(&data).unwrap();
    assert_eq!(
        (kinds(&through_origin), &through_origin.findings[0].remedies[0]),
        (vec![FindingKind::Bias], &Remedy::AddIntercept)
    );
}

#[test]
fn held_out_rows_of_a_sound_fit_seldom_draw_a_finding() {
    let alarms = (0..200).filter(|&seed| {
        let (train, test) =
            datasets::linear(1000, 10.0, &[2.0, 1.0, 0.5], 1.0, seed).unwrap().split(0.3, seed).unwrap();
        !ols(&train).diagnostics(&test).unwrap().findings.is_empty()
    });
    assert!(alarms.count() <= 10);
}

#[test]
fn a_fit_to_noise_with_few_spare_rows_is_overfitting() {
    let data = datasets::linear(60, 0.0, &[0.0; 40], 1.0, 1).unwrap();
    assert!(kinds(&ols(&data).diagnostics(&data).unwrap()).contains(&FindingKind::Overfitting));
}

#[test]
fn origin_unit_threads_and_weightless_rows_change_no_finding() {
    let data = datasets::friedman(3000, 6, 1.0, 1).unwrap();
    let diagnose = |data: &Dataset| ols(data).diagnostics(data).unwrap();
    let want = with_threads(1, || diagnose(&data).findings);
    assert_eq!(with_threads(3, || diagnose(&data).findings), want);

    let features = Table::from_matrix(data.features().to_matrix().unwrap().map(|x| (x + 1e5) * 1e-30));
    let moved = Dataset::new(features, data.target().iter().map(|y| (y + 1e6) * 1e40).collect::<Vec<_>>()).unwrap();
    let padded = data.take(&(0..3000).chain(0..50).collect::<Vec<_>>()).unwrap();
    let padded = padded.with_weights((0..3050).map(|row| f64::from(row < 3000)).collect::<Vec<_>>()).unwrap();
    for got in [diagnose(&moved).findings, diagnose(&padded).findings] {
        assert_eq!((got[0].kind, &got[0].columns), (want[0].kind, &want[0].columns));
        close(got[0].gain, want[0].gain.unwrap(), 1e-4);
    }
}

fn awkward_column(rows: usize) -> impl Strategy<Value = Vec<f64>> {
    let value = prop_oneof![
        Just(Just(0.1).boxed()),
        Just((0..2).prop_map(f64::from).boxed()),
        Just((0..4).prop_map(f64::from).boxed()),
        Just((-1.0..1.0).boxed()),
        Just((-30.0..30.0).prop_map(f64::exp).boxed()),
        Just(prop_oneof![20 => Just(0.0), 1 => 0.0..1e9].boxed()),
    ];
    value.prop_flat_map(move |value| vec(value, rows))
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn no_table_breaks_a_diagnosis(
        mut columns in prop_oneof![1..14usize, 14..130usize].prop_flat_map(|rows| vec(awkward_column(rows), 2..7)),
        (intercept, labelled, weighted, supplied) in any::<(bool, bool, bool, bool)>(),
    ) {
        let (target, spare) = (columns.remove(0), columns.remove(0));
        let mut features = Dataset::from_xy(&spare, &target)?.select::<&str>([])?.features().clone();
        for (name, column) in ('a'..).zip(&columns) {
            let labels = Column::categorical(column.iter().map(|value| (*value as u8).to_string()));
            features = features.with_column(name, if labelled && name == 'a' { labels } else { column.into() })?;
        }
        let data = Dataset::new(features, target)?;
        let data = data.with_weights(spare.iter().map(|w| w.abs()).collect::<Vec<_>>()).ok().filter(|_| weighted).unwrap_or(data);
        let diagnostics = match supplied {
            true => Diagnostics::from_predictions(&data, &spare)?,
            false => LinearRegression::new().intercept(intercept || columns.is_empty()).fit(&data)?.diagnostics(&data)?,
        };
        prop_assert!(!format!("{diagnostics} {:?}", diagnostics.findings).contains("NaN"), "{diagnostics}");
    }
}
