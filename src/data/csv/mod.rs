//! Reading a table from delimited text.

mod batches;
mod cells;
mod chunks;
mod layout;
mod numbers;
mod records;
mod whole;

pub use batches::CsvBatches;

use super::Table;
use crate::error::{Error, Result};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// What errors call a reader.
const UNNAMED: &str = "CSV input";

/// The character between the whole and the fractional part of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
        let file = File::open(path).map_err(Error::io(path))?;
        whole::read(&file, file.metadata().is_ok_and(|own| own.is_file()).then_some(&file), path, self)
    }

    /// Reads everything from `reader`.
    ///
    /// # Errors
    /// As for [`read_path`](Self::read_path).
    pub fn read(&self, reader: impl Read) -> Result<Table> {
        whole::read(reader, None, Path::new(UNNAMED), self)
    }

    /// Reads tables from about `bytes` of text at a time, for a file that is larger than memory. A few
    /// megabytes suit the [accumulators](crate::stream).
    ///
    /// # Errors
    /// If the start of the file cannot be read or understood. Later faults come from the iterator.
    pub fn read_batches<R: Read>(&self, reader: R, bytes: usize) -> Result<CsvBatches<R>> {
        CsvBatches::open(reader, Path::new(UNNAMED), self, bytes)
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
