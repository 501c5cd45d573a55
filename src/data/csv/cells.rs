//! Splitting text into named columns of trimmed cells.

use super::CsvOptions;
use super::chunks::Chunk;
use super::layout::{Layout, filled, line_count, reader, start_of};
use crate::data::Categorical;
use crate::data::schema::missing_column;
use crate::error::{Error, Result};
use crate::text::count;
use csv::StringRecord;
use std::collections::HashSet;

const MOST_COLUMNS: usize = 1_000_000;

/// One column's cells, end to end.
#[derive(Clone, Default)]
pub(super) struct Cells {
    text: String,
    ends: Vec<usize>,
}

impl Cells {
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    pub fn get(&self, row: usize) -> &str {
        &self.text[row.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[row]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.get(row))
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    pub fn labels(&self) -> Categorical {
        Categorical::new(self.iter().map(|cell| (!cell.is_empty()).then_some(cell)))
    }

    /// Whether these are the row labels that pandas and R write: distinct, and not fractions.
    fn is_index(&self) -> bool {
        let mut seen = HashSet::new();
        self.iter().all(|cell| seen.insert(cell) && !cell.parse::<f64>().is_ok_and(|number| number.fract() != 0.0))
    }
}

pub(super) struct Header {
    /// A column with no name is named by its position.
    pub names: Vec<String>,
    is_named: Vec<bool>,
    pub delimiter: u8,
}

impl Header {
    pub fn new(layout: Layout, options: &CsvOptions) -> Result<Self> {
        if layout.first.len() > MOST_COLUMNS {
            let (what, advice) = ("the number of columns".to_owned(), "set `CsvOptions::delimiter`");
            return Err(Error::TooLarge { what, got: layout.first.len(), limit: MOST_COLUMNS, advice });
        }
        let name = |(j, cell): (usize, &str)| match unpadded(cell) {
            _ if options.headerless => (format!("x{j}"), true),
            "" => (format!("column_{j}"), false),
            name => (name.to_owned(), true),
        };
        let (names, is_named): (Vec<String>, _) = layout.first.iter().enumerate().map(name).unzip();
        match options.categorical.iter().find(|name| !names.contains(name)) {
            Some(absent) => Err(missing_column(absent, &names)),
            None => Ok(Self { names, is_named, delimiter: layout.delimiter }),
        }
    }

    /// Which columns stay: not the unnamed ones that are blank, or that are an index in the `first` rows.
    pub fn kept(&self, first: &Grid, is_blank: impl Fn(usize) -> bool) -> Vec<bool> {
        let is_idle = |position: usize| is_blank(position) || (position == 0 && first.columns[0].is_index());
        (0..self.names.len()).map(|position| self.is_named[position] || !is_idle(position)).collect()
    }
}

/// The cells of one chunk.
pub(super) struct Grid {
    pub columns: Vec<Cells>,
    /// The byte at which each row starts.
    pub row_starts: Vec<usize>,
}

impl Grid {
    /// Reads the records, emptying the cells that the options call missing.
    pub fn read(chunk: &Chunk, header: &Header, options: &CsvOptions) -> Result<Self> {
        let (text, width, mut record) = (&chunk.text, header.names.len(), StringRecord::new());
        let (mut grid, mut records) = (
            Self { columns: vec![Cells::default(); width], row_starts: Vec::new() },
            reader(text.as_bytes(), header.delimiter),
        );
        let mut is_header = chunk.is_first && !options.headerless;
        while records
            .read_record(&mut record)
            .map_err(|_| chunk.error_at(0, "a cell is not text; set `CsvOptions::delimiter` to an ASCII character"))?
        {
            let start = start_of(&record, text);
            if records.position().byte() as usize == text.len() && has_open_quote(&text.as_bytes()[start..], &record) {
                return Err(chunk.error_at(start, "a quote opens here and never closes; close or remove it"));
            }
            if std::mem::take(&mut is_header) {
                continue;
            }
            if width == 1 {
                grid.push_blank_lines(&text.as_bytes()[..start]);
            } else if record[0].trim().is_empty() && filled(&record) == 0 {
                continue;
            }
            if record.len() != width {
                let problem = format!(
                    "this row has {} but the first has {width}; mend the row, quote cells that hold the delimiter, or set \
                     `CsvOptions::delimiter` or `CsvOptions::header_line`",
                    count(record.len(), "field"),
                );
                return Err(chunk.error_at(start, problem));
            }
            for (column, cell) in grid.columns.iter_mut().zip(record.iter().map(unpadded)) {
                column.push(if options.missing.iter().any(|marker| marker == cell) { "" } else { cell });
            }
            grid.row_starts.push(start);
        }
        Ok(grid)
    }

    /// In a file of one column, each blank line at the end of `before` is a missing value.
    fn push_blank_lines(&mut self, before: &[u8]) {
        let gap = before.iter().rposition(|byte| !matches!(byte, b'\r' | b'\n')).map_or(0, |last| last + 1);
        for _ in 1..line_count(&before[gap..]) {
            self.columns[0].push("");
            self.row_starts.push(before.len());
        }
    }

    /// The error for a cell, given its row here and what is wrong with it.
    pub fn blame(&self, chunk: &Chunk, name: &str, position: usize, (row, problem): (usize, String)) -> Error {
        chunk.error_at(
            self.row_starts[row],
            format!("`{}` in column `{name}` {problem}", self.columns[position].get(row)),
        )
    }
}

/// The parser leaves the quotes on a cell that has a space before them.
#[inline]
fn unpadded(cell: &str) -> &str {
    if let [first, .., last] = cell.as_bytes()
        && first.is_ascii_graphic()
        && last.is_ascii_graphic()
    {
        return cell;
    }
    let trimmed = cell.trim();
    let inner = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|_| cell.starts_with(' ')).unwrap_or(trimmed)
}

/// The parser lets an unclosed quote swallow the rest of the file as one cell.
fn has_open_quote(raw: &[u8], record: &StringRecord) -> bool {
    raw.iter().filter(|&&byte| byte == b'"').count() % 2 == 1 && record.as_slice().contains(['\r', '\n'])
}
