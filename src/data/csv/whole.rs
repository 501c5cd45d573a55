//! Reading a whole file, its chunks in parallel.

use super::CsvOptions;
use super::cells::{Cells, Grid, Header, is_blank, is_index, labels};
use super::chunks::{Chunk, Chunks};
use super::numbers::{Reading, shared_mark};
use crate::data::{Categorical, Column, Table};
use crate::error::{Error, Result};
use rayon::prelude::*;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

const CHUNK: usize = 1 << 17;

/// What one chunk holds of one column.
enum Piece {
    Labels(Categorical),
    Other(Reading),
}

impl Piece {
    fn of(cells: &Cells<'_>, name: &String, options: &CsvOptions) -> Self {
        match if options.categorical.contains(name) {
            Reading::Labels
        } else {
            Reading::of(cells, options.decimal_mark)
        } {
            Reading::Labels => Self::Labels(labels(cells)),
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

/// What one chunk holds of each column, with whether it is blank there.
struct Parsed {
    pieces: Vec<(Piece, bool)>,
    unnamed_first: Vec<String>,
}

struct Text<'a> {
    /// Needed if a late cell changes the reading of its column. They are kept unless they can be read again.
    chunks: Vec<Chunk>,
    header: Header,
    options: &'a CsvOptions,
}

impl Text<'_> {
    fn grid<'a>(&'a self, chunk: &'a Chunk) -> Result<Grid<'a>> {
        Grid::read(chunk, &self.header, self.options)
    }

    /// `None` for a chunk with no rows.
    fn parse(&self, chunk: &Chunk) -> Result<Option<Parsed>> {
        let grid = self.grid(chunk)?;
        let piece = |(position, name)| {
            let cells = grid.column(position);
            (Piece::of(&cells, name, self.options), is_blank(&cells))
        };
        let pieces = self.header.names.iter().enumerate().map(piece).collect();
        let unnamed_first = self.header.unnamed_first(&grid);
        Ok((grid.n_rows() > 0).then_some(Parsed { pieces, unnamed_first }))
    }

    /// The reader stays on this thread, while the others parse what it has read.
    fn parse_all(&mut self, mut source: Chunks<impl Read>, keeps: bool) -> Result<Vec<Parsed>> {
        let mut take = |count: usize| source.by_ref().take(count).collect::<Result<Vec<Chunk>>>();
        let (mut round, mut all) = (take(4 * rayon::current_num_threads()), Vec::new());
        while let Some(current) = Some(round?).filter(|current| !current.is_empty()) {
            let mut parsed = Vec::new();
            round = rayon::in_place_scope(|scope| {
                match &current[..] {
                    [only] => parsed.push(self.parse(only)),
                    _ => scope.spawn(|_| current.par_iter().map(|own| self.parse(own)).collect_into_vec(&mut parsed)),
                }
                take(16 * rayon::current_num_threads())
            });
            all.extend(parsed.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten());
            self.chunks.extend(current.into_iter().filter(|_| keeps));
        }
        Ok(all)
    }

    /// The error for a cell, given its row in the file and what is wrong with it.
    fn blame(&self, position: usize, (mut row, problem): (usize, String)) -> Error {
        for chunk in &self.chunks {
            match self.grid(chunk) {
                Ok(grid) if row < grid.n_rows() => {
                    return grid.blame(chunk, &self.header.names[position], position, (row, problem));
                }
                Ok(grid) => row -= grid.n_rows(),
                Err(error) => return error,
            }
        }
        Error::Csv { line: 1, problem }
    }
}

/// `rewindable` is the same source as `reader`, if that is a regular file.
pub(super) fn read(reader: impl Read, rewindable: Option<&File>, path: &Path, options: &CsvOptions) -> Result<Table> {
    let (source, layout) = Chunks::open(reader, path, options, CHUNK)?;
    let mut file = Text { chunks: Vec::new(), header: Header::new(layout, options)?, options };
    let (parsed, names) = (file.parse_all(source, rewindable.is_none())?, &file.header.names);
    let has_index = is_index(parsed.iter().flat_map(|own| &own.unnamed_first));
    let together = if parsed.len() > 4 { 1 } else { usize::MAX };
    let is_kept = file.header.kept(has_index, |position| parsed.iter().all(|own| own.pieces[position].1));
    let mut columns = Vec::from_iter(names.iter().map(|_| Vec::new()));
    parsed.into_iter().for_each(|own| columns.iter_mut().zip(own.pieces).for_each(|(all, own)| all.push(own.0)));
    let (columns, kept): (Vec<_>, Vec<usize>) = columns.into_iter().zip(0..).filter(|own| is_kept[own.1]).unzip();

    let mut pieces: Vec<_> = columns.into_par_iter().with_min_len(together).map(Piece::joined).collect();

    // Columns whose chunks disagree, or that are in doubt, are read again as one.
    let is_clear = |place: usize| matches!(&pieces[place], Some(Piece::Labels(_) | Piece::Other(Reading::Numbers(..))));
    let (places, doubtful): (Vec<usize>, Vec<usize>) = kept.iter().enumerate().filter(|own| !is_clear(own.0)).unzip();
    if let Some(mut source) = rewindable.filter(|_| !doubtful.is_empty()) {
        source.rewind().map_err(Error::io(path))?;
        file.chunks = Chunks::open(source, path, options, CHUNK)?.0.collect::<Result<_>>()?;
    }
    let again = if doubtful.is_empty() { &[][..] } else { &file.chunks };
    let grids: Vec<Grid<'_>> =
        again.par_iter().map(|own| Ok(file.grid(own)?.narrowed(&doubtful))).collect::<Result<_>>()?;
    let mut cells = vec![Vec::new(); kept.len()];
    for (turn, &place) in places.iter().enumerate() {
        cells[place].extend(grids.iter().flat_map(|grid| grid.column(turn)));
        pieces[place].get_or_insert_with(|| Piece::of(&cells[place], &names[kept[place]], options));
    }

    let mark = shared_mark(
        pieces.iter().filter_map(|piece| if let Some(Piece::Other(reading)) = piece { Some(reading) } else { None }),
    );
    let settle = |((piece, cells), &position): ((Piece, &Vec<&str>), &usize)| {
        let column = match piece {
            Piece::Labels(labels) => Ok(Column::from(labels)),
            Piece::Other(reading) => reading.settle(cells, mark, file.header.delimiter).map(|own| own.0),
        };
        column.map(|column| (&names[position], column)).map_err(|fault| file.blame(position, fault))
    };
    Table::from_columns(pieces.into_iter().flatten().zip(&cells).zip(&kept).map(settle).collect::<Result<Vec<_>>>()?)
}
