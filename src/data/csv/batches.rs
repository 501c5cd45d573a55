//! Reading a file a part at a time.

use super::cells::{Grid, Header, is_blank, is_index};
use super::chunks::{Chunk, Chunks};
use super::numbers::{Reading, shared_mark};
use super::{CsvOptions, DecimalMark};
use crate::data::Table;
use crate::error::{Error, Result};
use rayon::prelude::*;
use std::io::Read;
use std::path::Path;

/// What the batches so far have settled of a column.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Open,
    Dropped { was_blank: bool },
    Labels,
    Numbers(Option<DecimalMark>),
}

/// The tables of a CSV file, from [`CsvOptions::read_batches`]. It ends after an error.
///
/// The first batch decides which columns hold numbers. Rows keep their numbers in the whole file.
pub struct CsvBatches<R> {
    chunks: Option<Chunks<R>>,
    header: Header,
    options: CsvOptions,
    kinds: Vec<Kind>,
    rows: usize,
}

impl<R> std::fmt::Debug for CsvBatches<R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CsvBatches")
            .field("names", &self.header.names)
            .field("rows", &self.rows)
            .finish_non_exhaustive()
    }
}

impl<R: Read> CsvBatches<R> {
    pub(super) fn open(reader: R, path: &Path, options: &CsvOptions, bytes: usize) -> Result<Self> {
        let (chunks, layout) = Chunks::open(reader, path, options, bytes)?;
        let header = Header::new(layout, options)?;
        let kinds = header
            .names
            .iter()
            .map(|name| if options.categorical.contains(name) { Kind::Labels } else { Kind::Open })
            .collect();
        Ok(Self { chunks: Some(chunks), header, options: options.clone(), kinds, rows: 0 })
    }

    /// `None` for a chunk with no rows.
    fn table(&mut self, chunk: &Chunk) -> Result<Option<Table>> {
        let Self { header, options, kinds, .. } = self;
        let grid = Grid::read(chunk, header, options)?;
        if grid.n_rows() == 0 {
            return Ok(None);
        }
        let cells: Vec<Vec<&str>> = (0..kinds.len()).into_par_iter().map(|position| grid.column(position)).collect();
        if self.rows == 0 {
            let is_kept = header.kept(is_index(&header.unnamed_first(&grid)), |position| is_blank(&cells[position]));
            (0..kinds.len())
                .filter(|&position| !is_kept[position])
                .for_each(|position| kinds[position] = Kind::Dropped { was_blank: is_blank(&cells[position]) });
        }
        let read = |(kind, cells): (&Kind, &Vec<&str>)| match *kind {
            Kind::Labels | Kind::Dropped { .. } => Reading::Labels,
            Kind::Open => Reading::of(cells, options.decimal_mark),
            Kind::Numbers(mark) => Reading::of_numbers(cells, mark.or(options.decimal_mark)),
        };
        let readings: Vec<Reading> = kinds.par_iter().zip(&cells).map(read).collect();
        let known = Vec::from_iter(
            kinds
                .iter()
                .map(|kind| Reading::Numbers([].into(), if let Kind::Numbers(mark) = *kind { mark } else { None })),
        );
        let (mark, mut columns) = (shared_mark(readings.iter().chain(&known)), Vec::new());
        for (position, reading) in readings.into_iter().enumerate() {
            let (name, cells) = (&header.names[position], &cells[position]);
            let blame = |fault| grid.blame(chunk, name, position, fault);
            if let Kind::Dropped { was_blank } = kinds[position] {
                match cells.iter().position(|cell| !cell.is_empty()).filter(|_| was_blank) {
                    Some(row) => {
                        return Err(blame((
                            row,
                            "follows a batch in which that column was empty; name it in the header".to_owned(),
                        )));
                    }
                    None => continue,
                }
            }
            let (column, used) = reading.settle(cells, mark, header.delimiter).map_err(blame)?;
            kinds[position] = match kinds[position] {
                _ if column.as_categorical().is_some() => Kind::Labels,
                Kind::Numbers(Some(mark)) => Kind::Numbers(Some(mark)),
                _ => Kind::Numbers(used),
            };
            columns.push((name, column));
        }
        let (first, count) = (self.rows, grid.n_rows());
        self.rows += count;
        let table = Table::from_columns(columns)?;
        Ok(Some(Table::from_parts(table.schema().clone(), table.columns().to_vec(), (first..first + count).collect())))
    }
}

impl<R: Read> Iterator for CsvBatches<R> {
    type Item = Result<Table, Error>;

    fn next(&mut self) -> Option<Result<Table>> {
        loop {
            if let Some(table) = self.chunks.as_mut()?.next()?.and_then(|chunk| self.table(&chunk)).transpose() {
                self.chunks.take_if(|_| table.is_err());
                return Some(table);
            }
        }
    }
}
