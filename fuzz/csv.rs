//! Any bytes give a table or an error, and batches hold the rows of the whole.
#![no_main]

use residua::data::{CsvOptions, DecimalMark};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [file @ .., choice, batch] = input else { return };
    let options = match choice % 16 {
        1 => CsvOptions::new().delimiter(*batch),
        2 => CsvOptions::new().decimal_mark(DecimalMark::Comma),
        3 => CsvOptions::new().encoding("euc-kr"),
        4 => CsvOptions::new().header(false),
        5 => CsvOptions::new().header_line((*batch).into()),
        6 => CsvOptions::new().categorical(["a"]).missing(["0"]),
        _ => CsvOptions::new(),
    };
    let whole = options.read(file);
    let batches = options.read_batches(file, (*batch).into()).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    if let (Ok(whole), Ok(batches)) = (whole, batches) {
        assert_eq!(batches.iter().map(|table| table.n_rows()).sum::<usize>(), whole.n_rows());
    }
});
