//! Finding a file's delimiter and header.

use super::CsvOptions;
use super::chunks::Chunk;
use super::numbers::looks_numeric;
use crate::error::{Error, Result};
use csv::{Reader, ReaderBuilder, StringRecord};

const SAMPLED_RECORDS: usize = 64;

pub(super) struct Layout {
    pub delimiter: u8,
    /// The byte at which the header starts, or the data if there is no header.
    pub start: usize,
    /// The record there.
    pub first: StringRecord,
}

pub(super) fn reader(bytes: &[u8], delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(bytes)
}

/// The byte at which `record` starts, past the blank lines that the parser counts as its own.
pub(super) fn start_of(record: &StringRecord, text: &str) -> usize {
    let start = record.position().map_or(0, |position| position.byte() as usize);
    start + text.as_bytes()[start..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count()
}

/// The byte after each line end, which is `\n`, `\r\n` or `\r`.
pub(super) fn line_starts(bytes: &[u8]) -> impl Iterator<Item = usize> {
    (1..=bytes.len()).filter(|&i| bytes[i - 1] == b'\n' || (bytes[i - 1] == b'\r' && bytes.get(i) != Some(&b'\n')))
}

/// The number of line ends.
pub(super) fn line_count(bytes: &[u8]) -> u64 {
    let count = |run: &[u8], next: &[u8]| {
        run.iter()
            .zip(next)
            .map(|(&own, &next)| u8::from((own == b'\n') | ((own == b'\r') & (next != b'\n'))))
            .sum::<u8>()
    };
    let Some(last) = bytes.last() else { return 0 };
    // Sums of a byte's width vectorise.
    bytes.chunks(224).zip(bytes[1..].chunks(224)).map(|(run, next)| u64::from(count(run, next))).sum::<u64>()
        + u64::from(matches!(last, b'\n' | b'\r'))
}

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.trim().is_empty()).count()
}

fn sample(text: &str, delimiter: u8) -> Vec<StringRecord> {
    reader(text.as_bytes(), delimiter)
        .into_records()
        .flatten()
        .filter(|record| filled(record) > 0)
        .take(SAMPLED_RECORDS)
        .collect()
}

/// The most common number of fields, after how many records have it.
fn usual_width(records: &[StringRecord]) -> (usize, usize) {
    let votes = |width: usize| (records.iter().filter(|record| record.len() == width).count(), width);
    records.iter().map(|record| votes(record.len())).max().unwrap_or((0, 0))
}

pub(super) fn detect(chunk: &Chunk, options: &CsvOptions) -> Result<Layout> {
    let text = &chunk.text;
    if let Some(byte @ (b'\n' | b'\r' | b'"' | 128..)) = options.delimiter {
        return Err(Error::parameter("delimiter", byte.into(), "an ASCII character other than a quote or a line end"));
    }
    let skipped = match options.header_line {
        Some(0) => return Err(Error::parameter("header_line", 0.0, "1 or more, as lines count from 1")),
        Some(line @ 2..) => line_starts(text.as_bytes()).nth(line - 2).unwrap_or(text.len()),
        _ => 0,
    };
    let body = &text[skipped..];
    // The comma comes first, and so loses ties, because it also occurs inside numbers and names.
    let fit = |&delimiter: &u8| Some(usual_width(&sample(body, delimiter))).filter(|fit| fit.1 > 1).map(|fit| fit.0);
    let delimiter = options.delimiter.or_else(|| {
        let occurring = b",|;\t".iter().filter(|delimiter| body.as_bytes().contains(delimiter));
        occurring.filter_map(|delimiter| Some((*delimiter, fit(delimiter)?))).max_by_key(|own| own.1).map(|own| own.0)
    });
    let delimiter = delimiter.unwrap_or(b',');

    let records = sample(body, delimiter);
    let guessing = options.header_line.is_none() && !options.headerless;
    let titles = if guessing { title_rows(&records) } else { 0 };
    let Some(first) = records.get(titles) else {
        return Err(chunk.error_at(skipped, "the file is empty; it needs a row of column names"));
    };
    let start = skipped + start_of(first, body);
    if first.as_slice().contains('\0') {
        let problem = "this is not plain text; save it as CSV, or name its encoding with `CsvOptions::encoding`";
        return Err(chunk.error_at(start, problem));
    }
    if guessing && holds_data(first, &records[titles + 1..]) {
        let problem = "these look like values, not column names; use `CsvOptions::header(false)` if the file has no \
                       names, or `CsvOptions::header_line` to say where they are";
        return Err(chunk.error_at(start, problem));
    }
    Ok(Layout { delimiter, start, first: first.clone() })
}

/// How many records are a title: sparse ones, followed by a full one with no numbers in it.
fn title_rows(records: &[StringRecord]) -> usize {
    let fullest = records.iter().map(filled).max().unwrap_or(0);
    let unnamed_index = |record: &StringRecord| usize::from(record[0].trim().is_empty());
    let sparse = |record: &&StringRecord| 2 * (filled(record) + unnamed_index(record)) <= fullest;
    let titles = records.iter().take_while(sparse).count();
    let has_numbers = |record: &StringRecord| record.iter().any(|cell| looks_numeric(cell.trim()));
    if records.get(titles).is_some_and(|next| !has_numbers(next)) { titles } else { 0 }
}

/// Whether `header` has a number above every number of the next record, and so is like the data.
fn holds_data(header: &StringRecord, below: &[StringRecord]) -> bool {
    // pandas names the columns of a bare matrix 0, 1, 2 and so on.
    let counts_up = header.iter().filter(|cell| !cell.is_empty()).zip(0..).all(|(cell, n)| cell.parse() == Ok(n));
    let Some(next) = below.first().filter(|_| !counts_up) else { return false };
    let mut above_numbers = header.iter().zip(next).filter(|(_, cell)| looks_numeric(cell.trim())).peekable();
    above_numbers.peek().is_some() && above_numbers.all(|(name, _)| looks_numeric(name.trim()))
}
