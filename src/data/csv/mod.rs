//! Reading a table from delimited text.

mod cells;
mod layout;
mod numbers;

use super::schema::missing_column;
use super::{Categorical, Column, Table};
use crate::error::{Error, Result};
use cells::{Cells, Grid};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use numbers::Reading;
use rayon::prelude::*;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use unicode_normalization::UnicodeNormalization;

/// The character between the whole and the fractional part of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// Settles what a CSV file leaves ambiguous. With no option set, this is [`Table::from_csv`].
///
/// ```
/// use residua::data::CsvOptions;
///
/// let file = "zip;price\n02100;1,5\n00530;NA\n";
/// let table = CsvOptions::new().categorical(["zip"]).read(file.as_bytes())?;
/// assert_eq!(table.categorical("zip")?.levels(), ["00530", "02100"]);
/// assert_eq!(table.numeric("price")?[0], 1.5);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CsvOptions {
    delimiter: Option<u8>,
    decimal_mark: Option<DecimalMark>,
    encoding: Option<String>,
    header_line: Option<usize>,
    headerless: bool,
    categorical: Vec<String>,
    missing: Vec<String>,
}

impl CsvOptions {
    /// Options that take everything from the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// The byte between fields. By default, whichever of tab, `;`, `|` and `,` fits the first rows.
    pub fn delimiter(self, delimiter: u8) -> Self {
        Self { delimiter: Some(delimiter), ..self }
    }

    /// The decimal mark, for numbers such as `1,250` that can be read both ways.
    pub fn decimal_mark(self, mark: DecimalMark) -> Self {
        Self { decimal_mark: Some(mark), ..self }
    }

    /// A legacy encoding by its WHATWG label, such as `windows-1252`, or `euc-kr` for CP949.
    /// By default the file is UTF-8, or what its byte-order mark says.
    pub fn encoding(self, label: impl Into<String>) -> Self {
        Self { encoding: Some(label.into()), ..self }
    }

    /// The line of the column names, counting from 1. By default a title above them is skipped.
    pub fn header_line(self, line: usize) -> Self {
        Self { header_line: Some(line), ..self }
    }

    /// Whether the file names its columns, as it does by default. If not, they are `x0`, `x1` and so on.
    pub fn header(self, present: bool) -> Self {
        Self { headerless: !present, ..self }
    }

    /// Columns to read as labels even if they hold numbers.
    pub fn categorical<N: Into<String>>(self, names: impl IntoIterator<Item = N>) -> Self {
        Self { categorical: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// More cells that mean missing, in any column, such as `-999`.
    ///
    /// An empty cell always does. `NA`, `null` and the like do in numeric columns only, because in a
    /// text column they may be real labels.
    pub fn missing<M: Into<String>>(self, markers: impl IntoIterator<Item = M>) -> Self {
        Self { missing: markers.into_iter().map(Into::into).collect(), ..self }
    }

    /// Reads the file at `path`.
    ///
    /// # Errors
    /// If it cannot be read, or is malformed or ambiguous.
    pub fn read_path(&self, path: impl AsRef<Path>) -> Result<Table> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|source| Error::Io { path: path.to_owned(), source })?;
        self.parse(&self.decode(file, path)?)
    }

    /// Reads everything from `reader`.
    ///
    /// # Errors
    /// As for [`read_path`](Self::read_path).
    pub fn read(&self, reader: impl Read) -> Result<Table> {
        self.parse(&self.decode(reader, Path::new("CSV input"))?)
    }

    fn decode(&self, reader: impl Read, path: &Path) -> Result<String> {
        let unknown =
            |label: &str| Error::other(format!("`{label}` is no encoding label; try `windows-1252` or `euc-kr`"));
        let label = self.encoding.as_deref();
        let encoding =
            label.map(|label| Encoding::for_label(label.as_bytes()).ok_or_else(|| unknown(label))).transpose()?;
        let mut decoder = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(reader);
        let mut bytes = Vec::new();
        decoder.read_to_end(&mut bytes).map_err(|source| Error::Io { path: path.to_owned(), source })?;
        String::from_utf8(bytes).map_err(|error| {
            let problem =
                "this is not UTF-8 text; save the file as UTF-8, or name its encoding with `CsvOptions::encoding`";
            layout::error_at(error.as_bytes(), error.utf8_error().valid_up_to(), problem)
        })
    }

    fn parse(&self, text: &str) -> Result<Table> {
        // macOS writes an accent as a letter and a mark, which would make a second level of the same label.
        let composed = (!text.is_ascii()).then(|| text.nfc().collect::<String>());
        let text = composed.as_deref().unwrap_or(text);
        let layout = layout::detect(text, self)?;
        let grid = Grid::read(text, &layout, &self.missing)?;
        if let Some(absent) = self.categorical.iter().find(|name| !grid.names.contains(name)) {
            return Err(missing_column(absent, &grid.names));
        }
        let read = |(name, cells): (&String, &Cells)| match self.categorical.contains(name) {
            true => Reading::Labels,
            false => Reading::of(cells, self.decimal_mark),
        };
        let readings: Vec<Reading> = grid.names.par_iter().zip(&grid.columns).map(read).collect();
        let mark = numbers::shared_mark(&readings);
        let settle = |((name, cells), reading): ((&String, &Cells), Reading)| match reading.settle(
            cells,
            mark,
            layout.delimiter,
        ) {
            Ok(Some(values)) => Ok(Column::numeric(values)),
            Ok(None) => Ok(Categorical::new(cells.iter().map(|cell| (!cell.is_empty()).then_some(cell))).into()),
            Err((row, problem)) => {
                let problem = format!("`{}` in column `{name}` {problem}", cells.get(row));
                Err(layout::error_at(text.as_bytes(), grid.row_starts[row], &problem))
            }
        };
        let columns: Vec<Result<Column>> = grid.names.par_iter().zip(&grid.columns).zip(readings).map(settle).collect();
        Table::from_columns(grid.names.iter().zip(columns.into_iter().collect::<Result<Vec<_>>>()?))
    }
}

impl Table {
    /// Reads a CSV file whose first row names the columns.
    ///
    /// Columns of numbers are numeric and the others categorical. [`CsvOptions`] reads from any
    /// reader and settles ambiguous files.
    ///
    /// # Errors
    /// If the file cannot be read, or is malformed or ambiguous. The message names the line.
    pub fn from_csv(path: impl AsRef<Path>) -> Result<Self> {
        CsvOptions::new().read_path(path)
    }
}
