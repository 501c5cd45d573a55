//! Splitting text into named columns of trimmed cells.

use super::layout::{Layout, error_at, filled, line_starts, reader, start_of};
use crate::error::{Error, Result};
use crate::text::count;
use csv::StringRecord;
use std::collections::HashSet;

/// One column's cells, end to end.
#[derive(Clone, Default)]
pub(super) struct Cells {
    text: String,
    ends: Vec<usize>,
}

impl Cells {
    fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    pub fn get(&self, row: usize) -> &str {
        &self.text[row.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[row]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.get(row))
    }

    /// Whether these are the row labels that pandas and R write: distinct, and not fractions.
    fn is_index(&self) -> bool {
        let mut seen = HashSet::new();
        self.iter().all(|cell| seen.insert(cell) && !cell.parse::<f64>().is_ok_and(|number| number.fract() != 0.0))
    }
}

pub(super) struct Grid {
    pub names: Vec<String>,
    pub columns: Vec<Cells>,
    /// The byte at which each row starts.
    pub row_starts: Vec<usize>,
}

impl Grid {
    /// Reads the records, emptying the cells that are among `missing`.
    pub fn read(text: &str, layout: &Layout, missing: &[String]) -> Result<Self> {
        let body = &text[layout.start..];
        let mut record = StringRecord::new();
        reader(body, layout.delimiter).read_record(&mut record).map_err(Error::other)?;
        let name =
            |(j, cell): (usize, &str)| if layout.has_header { unpadded(cell).to_owned() } else { format!("x{j}") };
        let names: Vec<String> = record.iter().enumerate().map(name).collect();
        let mut grid = Self { columns: vec![Cells::default(); names.len()], names, row_starts: Vec::new() };

        let mut records = reader(body, layout.delimiter);
        if layout.has_header {
            records.read_record(&mut record).map_err(Error::other)?;
        }
        while records.read_record(&mut record).map_err(Error::other)? {
            let start = layout.start + start_of(&record, body);
            let end = layout.start + records.position().byte() as usize;
            if end == text.len() && has_open_quote(&text[start..], &record) {
                return Err(error_at(
                    text.as_bytes(),
                    start,
                    "a quote opens here and never closes; close or remove it",
                ));
            }
            if grid.names.len() == 1 {
                grid.push_blank_lines(&text[..start]);
            } else if record[0].trim().is_empty() && filled(&record) == 0 {
                continue;
            }
            if record.len() != grid.names.len() {
                let problem = format!(
                    "this row has {} but the first has {}; mend the row, quote cells that hold the delimiter, or set \
                     `CsvOptions::delimiter` or `CsvOptions::header_line`",
                    count(record.len(), "field"),
                    grid.names.len(),
                );
                return Err(error_at(text.as_bytes(), start, &problem));
            }
            for (column, cell) in grid.columns.iter_mut().zip(record.iter().map(unpadded)) {
                column.push(if missing.iter().any(|marker| marker == cell) { "" } else { cell });
            }
            grid.row_starts.push(start);
        }
        grid.resolve_unnamed();
        Ok(grid)
    }

    /// In a file of one column, each blank line at the end of `before` is a missing value.
    fn push_blank_lines(&mut self, before: &str) {
        let gap = before.trim_end_matches(['\r', '\n']).len();
        for _ in line_starts(&before.as_bytes()[gap..]).skip(1).filter(|_| gap > 0) {
            self.columns[0].push("");
            self.row_starts.push(before.len());
        }
    }

    /// Drops unnamed columns that are empty or an index, and names the others by position.
    fn resolve_unnamed(&mut self) {
        for position in (0..self.names.len()).rev() {
            let cells = &self.columns[position];
            if !self.names[position].is_empty() {
                continue;
            }
            if cells.text.is_empty() || (position == 0 && cells.is_index()) {
                self.names.remove(position);
                self.columns.remove(position);
            } else {
                self.names[position] = format!("column_{position}");
            }
        }
    }
}

/// The parser leaves the quotes on a cell that has a space before them.
fn unpadded(cell: &str) -> &str {
    let trimmed = cell.trim();
    let inner = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|_| cell.starts_with(' ')).unwrap_or(trimmed)
}

/// The parser lets an unclosed quote swallow the rest of the file as one cell.
fn has_open_quote(raw: &str, record: &StringRecord) -> bool {
    raw.matches('"').count() % 2 == 1 && record.as_slice().contains(['\r', '\n'])
}
