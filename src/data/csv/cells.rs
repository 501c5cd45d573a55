//! Splitting text into named columns of trimmed cells.

use super::CsvOptions;
use super::chunks::Chunk;
use super::layout::{Layout, line_count};
use super::records::{Fields, Record};
use crate::data::Categorical;
use crate::data::schema::missing_column;
use crate::error::{Error, Result};
use crate::text::count;
use foldhash::HashSet;

const MOST_COLUMNS: usize = 1_000_000;

/// One column's cells.
pub(super) type Cells<'a> = [&'a str];

pub(super) fn is_blank(cells: &Cells<'_>) -> bool {
    cells.iter().all(|cell| cell.is_empty())
}

pub(super) fn labels(cells: &Cells<'_>) -> Categorical {
    Categorical::new(cells.iter().map(|cell| (!cell.is_empty()).then_some(cell)))
}

/// Whether these are the row labels that pandas and R write: distinct, and not fractions.
pub(super) fn is_index<'a>(cells: impl IntoIterator<Item = &'a String>) -> bool {
    let mut seen = HashSet::default();
    cells.into_iter().all(|cell| seen.insert(cell) && !cell.parse::<f64>().is_ok_and(|number| number.fract() != 0.0))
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

    /// The cells of the first column, if it has no name and so may be an index.
    pub fn unnamed_first(&self, rows: &Grid<'_>) -> Vec<String> {
        if self.is_named[0] { Vec::new() } else { rows.column(0).into_iter().map(str::to_owned).collect() }
    }

    /// Which columns stay: not the unnamed ones that are blank, or an index, unless there is nothing else.
    pub fn kept(&self, has_index: bool, is_blank: impl Fn(usize) -> bool) -> Vec<bool> {
        let is_idle = |position: usize| is_blank(position) || (position == 0 && has_index);
        let kept = Vec::from_iter((0..self.names.len()).map(|position| self.is_named[position] || !is_idle(position)));
        if kept.contains(&true) { kept } else { vec![true; kept.len()] }
    }
}

/// The cells of one chunk.
pub(super) struct Grid<'a> {
    fields: Fields<'a>,
    rows: Vec<Record>,
    missing: &'a [String],
}

impl<'a> Grid<'a> {
    pub fn read(chunk: &'a Chunk, header: &Header, options: &'a CsvOptions) -> Result<Self> {
        let ((fields, records), width) = (Fields::of(chunk, header.delimiter)?, header.names.len());
        let mut grid = Self { fields, rows: Vec::with_capacity(records.len()), missing: &options.missing };
        for record in records.into_iter().skip(usize::from(chunk.is_first && !options.headerless)) {
            if width == 1 {
                grid.push_blank_lines(&chunk.text.as_bytes()[..record.start]);
            } else if record.fields.clone().all(|place| grid.fields.get(place).trim().is_empty()) {
                continue;
            }
            if record.fields.len() != width {
                let problem = format!(
                    "this row has {} but the first has {width}; mend the row, quote cells that hold the delimiter, or set \
                     `CsvOptions::delimiter` or `CsvOptions::header_line`",
                    count(record.fields.len(), "field"),
                );
                return Err(chunk.error_at(record.start, problem));
            }
            grid.rows.push(record);
        }
        Ok(grid)
    }

    pub fn n_rows(&self) -> usize {
        self.rows.len()
    }

    /// The trimmed cells of a column, with those that the options call missing made empty.
    pub fn column(&self, position: usize) -> Vec<&str> {
        let mut cells = vec![""; self.rows.len()];
        for (cell, row) in cells.iter_mut().zip(&self.rows) {
            *cell = unpadded(self.fields.get(row.fields.start + position));
        }
        for marker in self.missing {
            cells.iter_mut().filter(|cell| *cell == marker).for_each(|cell| *cell = "");
        }
        cells
    }

    /// A copy that holds only the columns at `positions`.
    pub fn narrowed(&self, positions: &[usize]) -> Self {
        let mut fields = Fields::new();
        let narrow = |row: &Record| {
            let cells = positions.iter().map(|position| self.fields.get(row.fields.start + position));
            Record { fields: fields.push(&String::from_iter(cells.clone()), cells.map(str::len)), ..*row }
        };
        let rows = self.rows.iter().map(narrow).collect();
        Self { fields, rows, ..*self }
    }

    /// In a file of one column, each blank line at the end of `before` is a missing value.
    fn push_blank_lines(&mut self, before: &[u8]) {
        let gap = before.iter().rposition(|byte| !matches!(byte, b'\r' | b'\n')).map_or(0, |last| last + 1);
        for _ in 1..line_count(&before[gap..]) {
            self.rows.push(Record { start: before.len(), fields: self.fields.push_empty() });
        }
    }

    /// The error for a cell, given its row here and what is wrong with it.
    pub fn blame(&self, chunk: &Chunk, name: &str, position: usize, (row, problem): (usize, String)) -> Error {
        chunk.error_at(self.rows[row].start, format!("`{}` in column `{name}` {problem}", self.column(position)[row]))
    }
}

/// The parser leaves the quotes on a cell that has a space before them.
#[inline(always)]
fn unpadded(cell: &str) -> &str {
    if let (Some(first), Some(last)) = (cell.as_bytes().first(), cell.as_bytes().last())
        && first.is_ascii_graphic()
        && last.is_ascii_graphic()
    {
        return cell;
    }
    let trimmed = cell.trim();
    let inner = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|_| cell.starts_with(' ')).unwrap_or(trimmed)
}
