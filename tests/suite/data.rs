//! Tables, datasets and the sample data.

use crate::support::*;
use residua::data::Categorical;
use residua::nalgebra::DMatrix;
use residua::prelude::*;
use residua::{datasets, stats};

fn houses() -> Table {
    Table::from_columns([
        ("area", Column::numeric([52.0, f64::NAN, 80.0, 61.5])),
        ("town", Categorical::new([Some("Pori"), Some("Oulu"), None, Some("Kemi")]).into()),
        ("price", Column::numeric([1.0, 2.0, 3.0, 4.0])),
    ])
    .unwrap()
}

#[test]
fn a_matrix_and_its_columns_are_never_copied() {
    let matrix = DMatrix::from_element(4, 3, 1.0);
    let second_column = matrix.as_slice()[4..].as_ptr();
    let data = Table::from_matrix(matrix).with_names(["a", "b", "c"]).unwrap().with_target("c").unwrap();
    assert_eq!(data.drop(["a"]).unwrap().features().numeric("b").unwrap().as_ptr(), second_column);
}

#[test]
fn rows_keep_their_source_numbers_and_lose_unused_levels() {
    let complete = houses().drop_incomplete();
    assert_eq!(complete.source_rows(), [0, 3]);
    assert_eq!(complete.categorical("town").unwrap().levels(), ["Kemi", "Pori"]);
    let data = houses().with_target("price").unwrap();
    let kept = data.filter(|row| Ok(row.number("price")? > 1.0 && row.label("town")?.is_some())).unwrap();
    assert_eq!(kept.take(&[1, 0]).unwrap().features().source_rows(), [3, 1]);
    assert_eq!(data.drop_incomplete().target(), [1.0, 4.0]);
}

#[test]
fn mistakes_are_named() {
    fails(houses().with_target("Prise"), &["did you mean `price`"]);
    fails(houses().with_target("area"), &["row 1", "`area`", "drop_incomplete"]);
    fails(houses().with_target("town"), &["`town` is categorical"]);
    fails(houses().select(["area", "area"]), &["two columns", "`area`"]);
    fails(houses().with_column("rooms", [1.0]), &["`rooms` is 1", "must be 4"]);
    fails(houses().take(&[4]), &["is 4", "below the row count"]);
    fails(Table::from_rows([vec![1.0, 2.0], vec![3.0]]), &["row 1"]);
}

#[test]
fn tables_print_their_rows() {
    let want = "  row       area       town  price\n  0           52       Pori      1\n  1    (missing)       Oulu      2\n  \
                2           80  (missing)      3\n  3         61.5       Kemi      4\n4 rows, 3 columns";
    assert_eq!(houses().to_string(), want);
    let long = datasets::friedman(1000, 50, 1.0, 0).unwrap().to_string();
    assert!(long.lines().count() == 13 && long.ends_with("1000 rows, 50 features, target `target`"));
}

#[test]
fn a_split_is_an_ordered_partition_of_the_right_size() {
    let data = datasets::linear(100, 0.0, &[1.0], 1.0, 0).unwrap();
    let (train, test) = data.split(0.07, 1).unwrap();
    let (mut train, test) = (train.features().source_rows(), test.features().source_rows());
    assert!(test.len() == 7 && train.is_sorted() && test.is_sorted());
    train.extend(test);
    train.sort_unstable();
    assert_eq!(train, Vec::from_iter(0..100));
    fails(data.split(0.999, 1), &["test_share"]);
    fails(data.split(f64::NAN, 1), &["test_share"]);
}

/// The rows come from xoshiro256++ and selection sampling, carried out in Python's integers.
#[test]
fn a_seed_always_gives_the_same_split() {
    let test = datasets::perch().with_target("weight").unwrap().split(0.1, 42).unwrap().1;
    assert_eq!(test.features().source_rows(), [13, 17, 30, 41, 44, 55]);
}

#[test]
fn generators_follow_their_formulas() {
    let model = ols(&datasets::linear(20_000, 1.0, &[2.0, -3.0], 0.5, 1).unwrap());
    all_close(
        &[model.intercept(), model.coefficients()[1], model.summary().residual_std_error.unwrap()],
        &[1.0, -3.0, 0.5],
        0.02,
    );
    // 10 Cin(π)/π + 20/12 + 7.5, where Cin is the entire cosine integral.
    close(stats::mean(datasets::friedman(50_000, 6, 1.0, 1).unwrap().target()).unwrap(), 14.4133, 0.005);
    fails(datasets::friedman(10, 4, 1.0, 1), &["5 or more"]);
    fails(datasets::friedman(usize::MAX, 5, 1.0, 1), &["limit"]);
}
