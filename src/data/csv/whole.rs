//! Reading a whole file, its chunks in parallel.

use super::CsvOptions;
use super::cells::{Cells, Grid, Header};
use super::chunks::{Chunk, Chunks};
use super::numbers::{Reading, shared_mark};
use crate::data::{Categorical, Column, Table};
use crate::error::Result;
use rayon::prelude::*;
use std::io::Read;
use std::path::Path;

const CHUNK: usize = 1 << 19;

/// What one chunk holds of one column.
enum Piece {
    Labels(Categorical),
    Other(Reading),
}

impl Piece {
    fn of(cells: &Cells, name: &String, options: &CsvOptions) -> Self {
        match if options.categorical.contains(name) {
            Reading::Labels
        } else {
            Reading::of(cells, options.decimal_mark)
        } {
            Reading::Labels => Self::Labels(cells.labels()),
            other => Self::Other(other),
        }
    }

    /// The whole column, unless its chunks disagree.
    fn joined(pieces: Vec<Self>) -> Option<Self> {
        let (mut labels, mut readings) = (Vec::new(), Vec::new());
        for piece in pieces {
            match piece {
                Self::Labels(own) => labels.push(own),
                Self::Other(own) => readings.push(own),
            }
        }
        match (&labels[..], &readings[..]) {
            ([], _) => Reading::joined(readings).map(Self::Other),
            (_, []) => Some(Self::Labels(Categorical::joined(&labels))),
            _ => None,
        }
    }
}

pub(super) fn read(reader: impl Read, path: &Path, options: &CsvOptions) -> Result<Table> {
    let (mut source, layout) = Chunks::open(reader, path, options, CHUNK)?;
    let header = Header::new(layout, options)?;
    let parse = |chunk: &Chunk| {
        let grid = Grid::read(chunk, &header, options)?;
        let pieces = header
            .names
            .iter()
            .zip(&grid.columns)
            .map(|(name, cells)| (Piece::of(cells, name, options), cells.is_blank()));
        Ok((Vec::from_iter(pieces), grid.row_starts.len()))
    };
    // The reader stays on this thread, while the others parse what it has read.
    let (mut chunks, mut columns) = (Vec::new(), Vec::from_iter(header.names.iter().map(|_| (Vec::new(), true))));
    let mut take = |count: usize| source.by_ref().take(count).collect::<Result<Vec<Chunk>>>();
    let mut round = take(2 * rayon::current_num_threads());
    while let Some(current) = Some(round?).filter(|current| !current.is_empty()) {
        let mut parsed = Vec::new();
        round = rayon::in_place_scope(|scope| {
            scope.spawn(|_| current.par_iter().map(parse).collect_into_vec(&mut parsed));
            take(8 * rayon::current_num_threads())
        });
        for (pieces, _) in parsed.into_iter().collect::<Result<Vec<_>>>()?.into_iter().filter(|(_, rows)| *rows > 0) {
            for ((all, is_blank), (piece, is_own_blank)) in columns.iter_mut().zip(pieces) {
                all.push(piece);
                *is_blank &= is_own_blank;
            }
        }
        chunks.extend(current);
    }

    let is_kept = header.kept(&Grid::read(&chunks[0], &header, options)?, |position| columns[position].1);
    let (pieces, kept): (Vec<_>, Vec<usize>) =
        columns.into_iter().map(|own| own.0).zip(0..).filter(|own| is_kept[own.1]).unzip();
    let mut pieces = Vec::from_iter(pieces.into_par_iter().map(Piece::joined).collect::<Vec<_>>());
    // Columns whose chunks disagree, or that are in doubt, are read again as one.
    let doubtful = Vec::from_iter(
        (0..kept.len())
            .filter(|&place| !matches!(&pieces[place], Some(Piece::Labels(_) | Piece::Other(Reading::Numbers(..))))),
    );
    let again = |chunk: &Chunk| {
        Grid::read(chunk, &header, options).map(|mut grid| {
            Vec::from_iter(doubtful.iter().map(|&place| std::mem::take(&mut grid.columns[kept[place]])))
        })
    };
    let parts: Vec<Vec<Cells>> =
        chunks.par_iter().filter(|_| !doubtful.is_empty()).map(again).collect::<Result<_>>()?;
    let mut cells = vec![Cells::default(); kept.len()];
    for (turn, &place) in doubtful.iter().enumerate() {
        parts.iter().for_each(|part| part[turn].iter().for_each(|cell| cells[place].push(cell)));
    }
    let undecided = pieces.par_iter_mut().zip(&cells).zip(&kept).filter(|own| own.0.0.is_none());
    undecided.for_each(|((piece, cells), &position)| *piece = Some(Piece::of(cells, &header.names[position], options)));

    let mark = shared_mark(
        pieces.iter().filter_map(|piece| if let Some(Piece::Other(reading)) = piece { Some(reading) } else { None }),
    );
    let settle = |((piece, cells), &position): ((Piece, &Cells), &usize)| {
        let column = match piece {
            Piece::Labels(labels) => Ok(Column::from(labels)),
            Piece::Other(reading) => reading.settle(cells, mark, header.delimiter).map(|own| own.0),
        };
        let name = &header.names[position];
        column.map(|column| (name, column)).map_err(|(mut row, problem)| {
            for chunk in &chunks {
                match Grid::read(chunk, &header, options) {
                    Ok(grid) if row < grid.row_starts.len() => {
                        return grid.blame(chunk, name, position, (row, problem));
                    }
                    Ok(grid) => row -= grid.row_starts.len(),
                    Err(error) => return error,
                }
            }
            chunks[0].error_at(0, problem)
        })
    };
    Table::from_columns(pieces.into_iter().flatten().zip(&cells).zip(&kept).map(settle).collect::<Result<Vec<_>>>()?)
}
