//! Binning, coding and imputing.

use crate::support::*;
use proptest::collection::vec;
use proptest::prelude::*;
use residua::data::Categorical;
use residua::prelude::*;
use residua::transform::{Bins, cut, qcut};

/// One categorical column with a row for each character; `?` is missing.
fn letters(rows: &str) -> Table {
    Table::from_columns([("c", Categorical::new(rows.chars().map(|c| (c != '?').then(|| c.to_string()))))]).unwrap()
}

fn text(table: &Table) -> String {
    table.categorical("c").unwrap().labels().map(|label| label.unwrap_or("?")).collect()
}

#[test]
fn bins_agree_with_pandas() {
    let (values, fixture) = (numbers(&fixture("robust_r.json")["data"]["y"]), fixture("transforms_python.json"));
    for (want, got) in [(&fixture["cut"], cut(&values, 5).unwrap()), (&fixture["qcut"], qcut(&values, 4).unwrap())] {
        all_close(&got.edges, &numbers(&want["edges"]), 1e-14);
        assert_eq!(got.bins.iter().map(|bin| bin.unwrap() as f64).collect::<Vec<_>>(), numbers(&want["bins"]));
        // pandas shows the rounding error of a subtraction in its first label.
        let ends = |label: &str| {
            label.trim_matches(['(', ']']).split(", ").map(|end| end.parse().unwrap()).collect::<Vec<f64>>()
        };
        for (got, want) in got.labels.iter().zip(want["labels"].as_array().unwrap()) {
            all_near(&ends(got), &ends(want.as_str().unwrap()), 1e-12);
        }
    }
}

#[test]
fn b1_and_b2_repeated_edges() {
    let tied = [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 3.0];
    fails(qcut(&tied, 4), &["edge 0", "MergedQuantiles"]);
    let merged = cut(&tied, Bins::MergedQuantiles(4)).unwrap();
    assert_eq!((merged.edges, merged.counts), (vec![0.0, 1.25, 3.0], vec![6, 2]));
    assert_eq!(cut(&[0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0], Bins::MergedQuantiles(2)).unwrap().counts, [7]);
    assert_eq!(cut(&[4.0; 3], Bins::MergedQuantiles(2)).unwrap().counts, [3]);
}

#[test]
fn b3_an_edge_is_never_one_ulp_off() {
    let binned = qcut(&(0..=18).map(f64::from).collect::<Vec<_>>(), 6).unwrap();
    assert_eq!((binned.edges, binned.counts), (vec![0.0, 3.0, 6.0, 9.0, 12.0, 15.0, 18.0], vec![4, 3, 3, 3, 3, 3]));
}

#[test]
fn b4_infinity() {
    fails(qcut(&[&[f64::NEG_INFINITY], &I[1..], &[f64::INFINITY; 2]].concat(), 3), &["row 0", "infinite"]);
    fails(cut(&I, usize::MAX), &["`bins`", "100000"]);
}

#[test]
fn b5_labels_contain_their_values() {
    let binned = cut(&[0.0, 0.33332, 1.0], 3).unwrap();
    assert_eq!((binned.bins[1], &binned.labels[0][..]), (Some(0), "(-0.001, 0.33333]"));
    assert_eq!(binned.edges[1], 1.0 / 3.0);
}

#[test]
fn b6_ends_of_cut() {
    assert_eq!(cut(&[0.0, 5.0, 10.0], [0.0, 5.0, 10.0]).unwrap().bins, [0, 0, 1].map(Some));
    fails(cut(&[0.0, 5.0, 10.0, 11.0], [0.0, 5.0, 10.0]), &["row 3", "11", "edges"]);
    fails(cut(&[1.0], [0.0, 5.0, 5.0]), &["above the one before"]);
}

#[test]
fn a_binner_has_a_bin_for_every_new_value_and_keeps_their_order() {
    let binner = Binner::quantiles(2).labels(["low", "high"]).fit(&table(&[I])).unwrap();
    let binned = binner.transform(&table(&[[99.0, -99.0, 3.5]])).unwrap();
    assert_eq!(binned.categorical("a").unwrap().labels().flatten().collect::<Vec<_>>(), ["high", "low", "low"]);
    assert_eq!(binned.categorical("a").unwrap().levels(), ["low", "high"]);
}

#[test]
fn b7_unseen_level() {
    let (train, new) = (letters("aabbbc"), letters("z?ca"));
    fails(OneHot::new().drop_first(true).fit(&train).unwrap().transform(&new), &["row 0", "`c`", "`z`", "RareLevels"]);
    fails(Ordinal::new().fit(&train).unwrap().transform(&new), &["`z`"]);
    let merged = |rare: RareLevels| text(&rare.label("-").fit(&train).unwrap().transform(&new).unwrap());
    assert_eq!(
        [merged(RareLevels::below(2)), merged(RareLevels::below_share(0.5)), merged(RareLevels::below(1))],
        ["-?-a", "-?--", "b?ca"]
    );
}

#[test]
fn codings_keep_gaps_and_have_inverses() {
    let train = letters("ba?c");
    let ordinal = Ordinal::new().order(["c", "b", "a"]).fit(&train).unwrap();
    assert_eq!(ordinal.transform(&train).unwrap(), Table::from_columns([("c", [1.0, 2.0, f64::NAN, 0.0])]).unwrap());
    assert_eq!(text(&ordinal.inverse_transform(&ordinal.transform(&train).unwrap()).unwrap()), "ba?c");
    let one_hot = OneHot::new().fit(&train).unwrap();
    assert_eq!(one_hot.transform(&train).unwrap().column("c=b").unwrap(), &Column::numeric([1.0, 0.0, f64::NAN, 0.0]));
    assert_eq!(one_hot.inverse_transform(&one_hot.transform(&train).unwrap()).unwrap(), train);
    assert_eq!(
        AsCategorical.fit_transform(&table(&[[10.0, 2.0, -0.0]])).unwrap().categorical("a").unwrap().levels(),
        ["0", "2", "10"]
    );
}

#[test]
fn imputing_uses_the_training_values() {
    let train = table(&[[1.0, 1.0, 3.0, 4.0, 4.0, 11.0, f64::NAN]]);
    for (imputer, want) in
        [(Imputer::mean(), 4.0), (Imputer::median(), 3.5), (Imputer::mode(), 1.0), (Imputer::constant(-1.0), -1.0)]
    {
        let filled = imputer.indicator(true).fit(&train).unwrap().transform(&table(&[[f64::NAN, 9.0]])).unwrap();
        all_close(filled.to_matrix().unwrap().as_slice(), &[want, 9.0, 1.0, 0.0], 1e-15);
        assert_eq!(filled.names(), ["a", "a_missing"]);
    }
    assert_eq!(text(&Imputer::median().fit(&letters("abb")).unwrap().transform(&letters("a?")).unwrap()), "ab");
    assert_eq!(text(&Imputer::median().label("-").fit_transform(&letters("a?")).unwrap()), "a-");
}

#[test]
fn b8_imputing_an_empty_column() {
    let train = table(&[[1.0, 3.0], [f64::NAN; 2]]);
    fails(Imputer::mean().fit(&train), &["`b`", "Imputer::constant"]);
    assert_eq!(Imputer::constant(0.0).fit_transform(&train).unwrap(), table(&[[1.0, 3.0], [0.0; 2]]));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_value_lies_in_its_bin_and_its_label(values in vec(-1.0..1.0f64, 2..200), count in 1..12usize, origin in 0..10, unit in -6..6) {
        let values: Vec<f64> = values.iter().map(|value| (value + 10f64.powi(origin)) * 10f64.powi(unit)).collect();
        let equal_counts = qcut(&values, count)?;
        prop_assert!(equal_counts.counts.iter().max().unwrap() - equal_counts.counts.iter().min().unwrap() <= 1);
        for binned in [cut(&values, count)?, equal_counts] {
            prop_assert_eq!(binned.counts.iter().sum::<usize>(), values.len());
            for (&value, bin) in values.iter().zip(binned.bins.iter().flatten()) {
                let (low, high) = binned.labels[*bin].trim_matches(['(', ']']).split_once(", ").unwrap();
                prop_assert!(low.parse::<f64>()? < value && value <= high.parse()?);
                prop_assert!(binned.edges[*bin] <= value && value <= binned.edges[bin + 1]);
            }
        }
    }
}
