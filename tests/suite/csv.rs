//! CSV files as people save them.

use crate::support::*;
use residua::data::{CsvOptions, DecimalMark};
use residua::prelude::*;

fn read(file: impl AsRef<[u8]>) -> residua::Result<Table> {
    CsvOptions::new().read(file.as_ref())
}

#[test]
fn saved_forms_give_the_same_table() {
    let want = Table::from_columns([
        ("size", Column::numeric([1234.5, f64::NAN, -0.25])),
        ("town", Column::categorical(["Åbo", "NA", "None"])),
    ])
    .unwrap();
    let clean = "size,town\n1234.5,Åbo\n,NA\n-0.25,None\n";
    let forms = [
        clean.to_owned(),
        clean.replace('Å', "A\u{30a}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(',', "\t"),
        clean.replace(',', " | "),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', ";").replace("1234.5", "1.234,5").replace("-0.25", "−0,25"),
        clean.replace("1234.5", "\"1,234.5\"").replace(",NA", "#N/A,NA"),
        clean.replace(",Åbo", ", \"Åbo\""),
        clean.replace('\n', ",,\n"),
        clean.replace('\n', "\n\n,\n"),
        format!("\u{feff}{}", clean.trim_end()),
        format!("Houses sold\n\n{clean}"),
        format!("Houses sold,\n,\n{clean}"),
        ",size,town\n0,1234.5,Åbo\n1,nan,NA\n2,-0.25,None\n".to_owned(),
    ];
    for form in forms {
        assert_eq!(read(&form).unwrap(), want, "{form}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16).unwrap(), want);
    let latin: Vec<u8> = clean.chars().map(|c| c as u8).collect();
    fails(read(&latin), &["line 2", "CsvOptions::encoding"]);
    assert_eq!(CsvOptions::new().encoding("windows-1252").read(&latin[..]).unwrap(), want);
}

#[test]
fn c1_ragged_rows() {
    fails(read("x,y\n1,10,\n2,20,\n"), &["line 2", "3 fields", "has 2"]);
    fails(read("x,y\r\n1,10\r\n\r\n2"), &["line 4", "1 field", "has 2"]);
    fails(read("x,y\n1,\"a\n2,b\n"), &["line 2", "quote"]);
}

#[test]
fn c2_markers_apply_to_text_only_on_request() {
    let file = "region,x\nNA,1\nEU,-999\nNone,3\n";
    assert_eq!(read(file).unwrap().categorical("region").unwrap().levels(), ["EU", "NA", "None"]);
    let table = CsvOptions::new().missing(["NA", "-999"]).read(file.as_bytes()).unwrap();
    assert_eq!(table.drop_incomplete().source_rows(), [2]);
}

#[test]
fn c3_what_the_float_parser_accepts() {
    assert_eq!(read("x\n 1.5\nnan\n").unwrap(), Table::from_columns([("x", [1.5, f64::NAN])]).unwrap());
    for cell in ["inf", "-Infinity", "1e999"] {
        fails(read(format!("x,y\n1,2\n3,{cell}\n")), &["line 3", "`y`", "infinite"]);
    }
}

#[test]
fn c4_one_bad_cell() {
    let file = "x\n900\n\"1,250\"\n";
    fails(read(file), &["line 3", "`1,250`", "decimal_mark"]);
    let table = CsvOptions::new().decimal_mark(DecimalMark::Point).read(file.as_bytes()).unwrap();
    assert_eq!(table.numeric("x").unwrap(), [900.0, 1250.0]);
    fails(read("x\n1\n2O\n3\n"), &["line 3", "`2O`", "CsvOptions::categorical"]);
    fails(read("x\n$5\n$7\n"), &["line 2", "`$5`"]);
    fails(read("x;y\n1.250;3\n"), &["line 2", "1.25 or 1250"]);
}

#[test]
fn c5_repeated_header_and_blank_line_in_one_column() {
    fails(read("x,x\n1,2\n"), &["two columns", "`x`"]);
    for file in ["x\n1\n\n3\n", "x\r\n1\r\n\r\n3\r\n\r\n"] {
        assert_eq!(read(file).unwrap(), Table::from_columns([("x", [1.0, f64::NAN, 3.0])]).unwrap());
    }
}

#[test]
fn a_missing_header_costs_no_row() {
    fails(read("1.5,a\n2.5,b\n"), &["line 1", "header(false)"]);
    assert_eq!(
        CsvOptions::new().header(false).read(&b"1.5,a\n2.5,b\n"[..]).unwrap().numeric("x0").unwrap(),
        [1.5, 2.5]
    );
    assert_eq!(CsvOptions::new().header_line(2).read(&b"a,b\n2019,2020\n1,2\n"[..]).unwrap().names(), ["2019", "2020"]);
    assert_eq!(read(" \"\"\n3\n4\n").unwrap().numeric("column_0").unwrap(), [3.0, 4.0]);
    fails(read(""), &["empty"]);
    fails(CsvOptions::new().delimiter(b'\n').read(&b"a\n1\n"[..]), &["`delimiter`", "line end"]);
    fails(Table::from_csv("no/such.csv"), &["no/such.csv"]);
}

/// Over a megabyte, so that it is read in several chunks, with line ends inside quotes.
fn long_file(last_row: &str) -> String {
    let row = |i: usize| format!("{i};{},25;\"town\n{}\";\r\n", i % 100, i % 7);
    format!("id;size;town;late\r\n{}{last_row}", String::from_iter((0..60_000).map(row)))
}

#[test]
fn a_long_file_is_judged_as_a_whole() {
    let table = read(long_file("60000;1.234,5;x;word")).unwrap();
    assert_eq!(table.numeric("id").unwrap(), Vec::from_iter((0..=60_000).map(f64::from)));
    assert_eq!(table.numeric("size").unwrap()[59_999..], [99.25, 1234.5]);
    assert_eq!(table.categorical("town").unwrap().label(59_999), Some("town\n2"));
    assert_eq!(table.categorical("late").unwrap().levels(), ["word"]);
    fails(read(long_file("60000;oops;x;")), &["line 120002", "`size`", "`oops`"]);
    fails(read(long_file("60000;1")), &["line 120002", "2 fields"]);
}

#[test]
fn a_file_on_disk_is_read_again_where_a_late_cell_changes_a_column() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("late.csv");
    let file = format!("code,n\n{}{}", "007,1\n".repeat(60_000), "b,2\n".repeat(70_000));
    std::fs::write(&path, &file).unwrap();
    assert_eq!(Table::from_csv(&path).unwrap().categorical("code").unwrap().levels(), ["007", "b"]);
    std::fs::write(&path, file + "b,two\n").unwrap();
    fails(Table::from_csv(&path), &["line 130002", "`two`"]);
}

#[test]
fn an_index_is_told_from_data_by_all_its_rows() {
    let (names, cells) = (String::from_iter((0..20_000).map(|j| format!(",gene{j}"))), ",0.125000".repeat(20_000));
    let width = |first: [&str; 3]| read(format!("{names}\n{}", first.map(|own| format!("{own}{cells}\n")).concat()));
    assert_eq!(width(["0", "1", "2"]).unwrap().n_columns(), 20_000);
    for data in [["0", "1", "2.5"], ["a", "b", "a"]] {
        assert_eq!(width(data).unwrap().n_columns(), 20_001);
    }
}

#[test]
fn batches_hold_the_rows_of_the_whole() {
    let file = long_file("60000;7;x;1");
    let (whole, mut seen) = (read(&file).unwrap(), 0);
    for batch in CsvOptions::new().read_batches(file.as_bytes(), 100_000).unwrap().map(Result::unwrap) {
        let rows = Vec::from_iter(seen..seen + batch.n_rows());
        assert!(batch.n_rows() < 10_000 && batch.source_rows() == rows);
        let want = whole.take(&rows).unwrap();
        assert_eq!(batch.numeric("size").unwrap(), want.numeric("size").unwrap());
        assert!(batch.categorical("town").unwrap().labels().eq(want.categorical("town").unwrap().labels()));
        seen += rows.len();
    }
    assert_eq!(seen, 60_001);
    let spoiled = long_file("60000;oops;x;");
    let last = CsvOptions::new().read_batches(spoiled.as_bytes(), 100_000).unwrap().last().unwrap();
    fails(last, &["line 120002", "`oops`"]);
}

#[test]
fn korean_windows_text_and_a_mistyped_name() {
    let file = b"\xb8\xe9\xc0\xfb,price\n1,2\n";
    let table = CsvOptions::new().encoding("euc-kr").read(&file[..]).unwrap();
    assert_eq!(table.names(), ["면적", "price"]);
    fails(table.with_target("prise"), &["`prise`", "`price`"]);
}

proptest::proptest! {
    #![proptest_config(seeded(2000))]

    /// Text with no quote is split without the parser.
    #[test]
    fn a_quote_in_the_header_changes_nothing(rows in "[a1.,\n\r é]{0,24}", header in "(,y)?") {
        let read = |name: &str| CsvOptions::new().delimiter(b',').read(format!("{name}{header}\n{rows}").as_bytes());
        assert_eq!(read("x").map_err(|error| error.to_string()), read("\"x\"").map_err(|error| error.to_string()));
    }

    #[test]
    fn any_text_gives_a_table_or_a_line(file in "[a1.,;\"\n\r é\u{feff}-]{0,24}") {
        match read(&file) {
            Ok(table) => assert!(table.n_rows() < file.len()),
            Err(error) => assert!(matches!(error, residua::Error::Csv { .. } | residua::Error::DuplicateColumn { .. })),
        }
    }
}
