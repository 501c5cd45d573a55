//! Nearest neighbours against a plain scan and the worked perch example.

use crate::support::*;
use proptest::prelude::*;
use residua::diagnostics::ResidualSource;
use residua::models::neighbors::{Distance, NeighborWeights};
use residua::prelude::*;

#[test]
fn perch_matches_the_worked_example() {
    let (want, perch) =
        (&fixture("worked_examples.json")["perch_knn"], residua::datasets::perch().with_target("weight").unwrap());
    let part = |name: &str| {
        perch.take(&numbers(&want[format!("{name}_rows")]).iter().map(|&row| row as usize).collect::<Vec<_>>()).unwrap()
    };
    for (k, rule) in [5, 3].into_iter().flat_map(|k| [(k, "lowest_row"), (k, "shared_ties")]) {
        let (model, want) =
            (Knn::new(k).share_ties(rule == "shared_ties").fit(&part("train")).unwrap(), &want[format!("k{k}")][rule]);
        for name in ["train", "test"] {
            let predicted = model.predict(part(name).features()).unwrap();
            all_close(&predicted, &numbers(&want[format!("{name}_predictions")]), 1e-13);
            close(model.score(&part(name)).unwrap(), number(&want[format!("{name}_r2")]), 1e-13);
            close(
                residua::metrics::mae(part(name).target(), &predicted).unwrap(),
                number(&want[format!("{name}_mae")]),
                1e-12,
            );
        }
    }
}

/// Runs `check` with the tree, and with so many extra columns of zeros that the scan is used.
fn by_both_searches(knn: Knn, columns: &[Vec<f64>], y: &[f64], check: impl Fn(&dyn Fn(&[f64]) -> f64)) {
    for extra in [0, 20] {
        let model = knn.fit(&dataset(&[columns, &vec![vec![0.0; y.len()]; extra]].concat(), y)).unwrap();
        check(&|query| model.predict_row(&[query, &vec![0.0; extra]].concat()).unwrap());
    }
}

#[test]
fn k1_offset() {
    by_both_searches(Knn::new(1), &[I.map(|i| 1.7e9 + i).to_vec()], &Y, |predict| {
        assert_eq!(I.map(|i| predict(&[1.7e9 + i + 0.25])), Y)
    });
}

#[test]
fn k2_and_k5_ties_go_to_the_lowest_rows() {
    for rows in [100, 200_000] {
        let y: Vec<f64> = (0..rows).map(f64::from).collect();
        by_both_searches(Knn::new(3), &[y.iter().map(|j| j % 2.0).collect()], &y, |predict| {
            assert_eq!(predict(&[0.0]), 2.0)
        });
    }
    // This would take minutes if each query scanned the tied rows.
    let data = dataset(
        &[(0..200_000).map(|j| f64::from(j % 2)).collect::<Vec<_>>()],
        (0..200_000).map(f64::from).collect::<Vec<_>>(),
    );
    assert_eq!(Knn::new(3).fit(&data).unwrap().predict(data.features()).unwrap()[199_999], 3.0);
}

#[test]
fn k3_zero_distance() {
    let knn = Knn::new(3).weights(NeighborWeights::Distance);
    by_both_searches(knn, &[vec![1.0, 1.0, 2.0]], &[10.0, 20.0, 90.0], |predict| {
        all_close(&[predict(&[1.0]), predict(&[3.0])], &[15.0, 52.5], 1e-15)
    });
}

#[test]
fn k4_near_ties() {
    let columns = [vec![0.5, 0.1], vec![0.2, 0.2], vec![0.1, 0.5]];
    by_both_searches(Knn::new(1), &columns, &[1.0, 2.0], |predict| assert_eq!(predict(&[0.0; 3]), 2.0));
}

#[test]
fn k6_ends_of_k_and_bad_columns() {
    let data = dataset(&[&I[..7]], &I.map(|x| 10.0 * x)[..7]);
    assert_eq!([1, 4].map(|k| Knn::new(k).fit(&data).unwrap().predict_row(&[3.0]).unwrap()), [30.0, 25.0]);
    fails(Knn::new(0).fit(&data), &["`k` is 0", "7"]);
    fails(Knn::new(8).fit(&data), &["`k` is 8", "7"]);
    fails(Knn::new(1).fit(&robust_cases()[0].1), &["`group`", "OneHot"]);
    fails(Knn::new(1).fit(&data).unwrap().predict(&table(&[[1.0, f64::NAN]])), &["row 1", "`a`"]);
}

#[test]
fn training_rows_are_diagnosed_without_themselves() {
    let data = residua::datasets::linear(400, 0.0, &[1.0, 1.0], 1.0, 1).unwrap();
    let diagnostics =
        Knn::new(1).fit(&data).unwrap().diagnostics(&data.take(&Vec::from_iter((0..400).rev())).unwrap()).unwrap();
    let without_last =
        Knn::new(1).fit(&data.take(&Vec::from_iter(0..399)).unwrap()).unwrap().predict(data.features()).unwrap()[399];
    assert_eq!((diagnostics.source, diagnostics.residuals.predicted()[0]), (ResidualSource::LeaveOneOut, without_last));
    assert!(diagnostics.finding(FindingKind::Overfitting).is_some());
    assert_eq!(Knn::new(20).fit(&data).unwrap().diagnostics(&data).unwrap().finding(FindingKind::Overfitting), None);

    let lopsided = dataset(&[I.map(|i| 1000.0 * i), Z], Y);
    assert!(
        Knn::new(2).fit(&lopsided).unwrap().diagnostics(&lopsided).unwrap().to_string().contains("`a` makes up 100%")
    );
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn neighbours_match_a_plain_scan(
        (rows, width, k, seed) in (12..900usize, 1..16usize, 1..12usize, 0..1000u64),
        (grid, origin, manhattan) in (prop_oneof![Just(1.0), Just(1e6)], prop_oneof![Just(0.0), Just(1e8)], any::<bool>()),
    ) {
        let draws = residua::datasets::linear(rows + 200, 0.0, &vec![1.0; width], 1.0, seed)?.features().to_matrix()?;
        let points = draws.map(|x| origin + (x * grid).round() / 10.0);
        let data = Dataset::new(Table::from_matrix(points.rows(0, rows).into()), vec![0.0; rows])?;
        let model = Knn::new(k).distance(if manhattan { Distance::Manhattan } else { Distance::Euclidean }).fit(&data)?;
        for (query, found) in (rows..).zip(model.neighbors(&Table::from_matrix(points.rows(rows, 200).into()))?) {
            let gaps = |row: usize| (0..width).map(|j| points[(row, j)] - points[(query, j)]).map(|gap| if manhattan { gap.abs() } else { gap * gap }).sum();
            let mut want: Vec<(f64, usize)> = (0..rows).map(|row| (gaps(row), row)).collect();
            want.sort_by(|a, b| a.0.total_cmp(&b.0));
            prop_assert_eq!(found.iter().map(|neighbor| neighbor.row).collect::<Vec<_>>(), want[..k].iter().map(|near| near.1).collect::<Vec<_>>());
        }
    }
}
