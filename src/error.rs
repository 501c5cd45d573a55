//! The one error type, and the argument checks that raise it.

use crate::numeric::reduce::first_rejected;
use std::path::PathBuf;

/// A result whose error is residua's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where, and what to do about it.
///
/// Rows count from 0. For a table they are its [source rows](crate::Table::source_row).
#[derive(thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum Error {
    /// A setting or argument is outside its range.
    #[error("`{name}` is {got}, but it must be {want}")]
    Parameter { name: &'static str, got: f64, want: String },

    /// A column was asked for that the table lacks.
    #[error("the table has no column `{column}`; {hint}")]
    MissingColumn { column: String, hint: String },

    /// Two columns have the same name.
    #[error("two columns are named `{column}`; rename one")]
    DuplicateColumn { column: String },

    /// A column is numeric where labels are needed, or the reverse.
    #[error("column `{column}` is {got}, but {want}")]
    ColumnKind { column: String, got: &'static str, want: &'static str },

    /// A value is missing where one is needed.
    #[error("row {row} of `{column}` is missing; fill it in with `Imputer`, or drop such rows with `drop_incomplete`")]
    MissingValue { row: usize, column: String },

    /// A column has no value to learn from.
    #[error("column `{column}` has no values to learn from; drop it, or fill it with `Imputer::constant`")]
    EmptyColumn { column: String },

    /// An iterative fit did not settle. No model is returned for such a fit.
    #[error("{what} did not converge in {iterations} iterations; {advice}")]
    NotConverged { what: &'static str, iterations: usize, advice: &'static str },

    /// A progress callback asked for the fit to stop.
    #[error("the fit was cancelled")]
    Cancelled,

    /// A value is infinite.
    #[error("row {row} of `{column}` is infinite; correct or drop that row")]
    NotFinite { row: usize, column: String },

    /// A value is outside the domain of the computation.
    #[error("row {row} of `{column}` is {value}, but {want}")]
    OutOfDomain { row: usize, column: String, value: f64, want: &'static str },

    /// A label was not in the training data.
    #[error(
        "row {row} of `{column}` has the level `{level}`, which was not in the training data; \
         put `RareLevels` before the model in a `Pipeline`"
    )]
    UnseenLevel { row: usize, column: String, level: String },

    /// Two things that must have the same size do not.
    #[error("{what} is {got}, but it must be {want}")]
    Shape { what: String, got: usize, want: usize },

    /// There is too little data.
    #[error("{what} needs at least {needed} {unit}, but got {got}")]
    TooFew { what: String, unit: &'static str, needed: usize, got: usize },

    /// The input is past one of the stated limits.
    #[error("{what} is {got}, above the limit of {limit}; {advice}")]
    TooLarge { what: String, got: usize, limit: usize, advice: &'static str },

    /// The statistic does not exist for this input.
    #[error("{what} is undefined: {why}")]
    Undefined { what: &'static str, why: String },

    /// The computation needs the rows that the model was fitted to, and got others.
    #[error("{what} needs the rows, target and weights that the model was fitted to; pass the training data")]
    NotTrainingData { what: &'static str },

    /// A CSV file is malformed or ambiguous. Lines count from 1, as in an editor.
    #[error("line {line}: {problem}")]
    Csv { line: u64, problem: String },

    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: std::io::Error },

    /// A part of a model is a closure, or comes from another crate.
    #[error("the model cannot be saved with {part} in it; use a built-in part there, or save the model inside it")]
    NotSaveable { part: String },

    /// A file or its bytes do not hold a model that this release can load.
    #[error("the model cannot be loaded: {problem}")]
    NotLoadable { problem: String },

    /// An error from outside residua, such as a downstream model's.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

/// Shows the message, because that is what `fn main() -> Result<()>` and `unwrap` print.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl Error {
    /// Wraps a downstream error or message.
    pub fn other(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(error.into())
    }

    pub(crate) fn undefined(what: &'static str, why: impl Into<String>) -> Self {
        Self::Undefined { what, why: why.into() }
    }

    #[cfg(any(feature = "csv", feature = "report", feature = "serde"))]
    pub(crate) fn io(path: &std::path::Path) -> impl Fn(std::io::Error) -> Self {
        |source| Self::Io { path: path.to_owned(), source }
    }

    pub(crate) fn overflow(what: &'static str) -> Self {
        Self::undefined(what, "it overflows `f64`; rescale the data")
    }

    pub(crate) fn parameter(name: &'static str, got: f64, want: impl Into<String>) -> Self {
        Self::Parameter { name, got, want: want.into() }
    }

    pub(crate) fn was_numeric(column: &str) -> Self {
        Self::ColumnKind {
            column: column.to_owned(),
            got: "categorical",
            want: "it was numeric in training; correct its text cells",
        }
    }

    pub(crate) fn was_categorical(column: &str) -> Self {
        let want = "it was categorical in training; read it with `CsvOptions::categorical`";
        Self::ColumnKind { column: column.to_owned(), got: "numeric", want }
    }

    /// The error for a NaN, which means missing, or an infinity.
    pub(crate) fn unusable(value: f64, row: usize, column: &str) -> Self {
        let column = column.to_owned();
        if value.is_nan() { Self::MissingValue { row, column } } else { Self::NotFinite { row, column } }
    }

    /// Rewrites the row that the error names, from a position to a source row.
    pub(crate) fn map_row(mut self, source_row: impl FnOnce(usize) -> usize) -> Self {
        if let Self::MissingValue { row, .. }
        | Self::NotFinite { row, .. }
        | Self::OutOfDomain { row, .. }
        | Self::UnseenLevel { row, .. } = &mut self
        {
            *row = source_row(*row);
        }
        self
    }
}

pub(crate) fn all_finite(column: &str, values: &[f64]) -> Result<()> {
    first_rejected(values, f64::is_finite).map_or(Ok(()), |row| Err(Error::unusable(values[row], row, column)))
}

pub(crate) fn all_within(column: &str, values: &[f64], accept: impl Fn(f64) -> bool, want: &'static str) -> Result<()> {
    first_rejected(values, accept)
        .map_or(Ok(()), |row| Err(Error::OutOfDomain { row, column: column.to_owned(), value: values[row], want }))
}

pub(crate) fn same_length(name: &str, got: usize, want: usize) -> Result<()> {
    if got == want { Ok(()) } else { Err(Error::Shape { what: format!("the length of `{name}`"), got, want }) }
}

pub(crate) fn enough_rows(what: &str, got: usize, needed: usize) -> Result<()> {
    let unit = if needed == 1 { "row" } else { "rows" };
    if got >= needed { Ok(()) } else { Err(Error::TooFew { what: what.to_owned(), unit, needed, got }) }
}

/// Checks that `value` is strictly between 0 and 1.
pub(crate) fn proper_fraction(name: &'static str, value: f64) -> Result<f64> {
    if value > 0.0 && value < 1.0 { Ok(value) } else { Err(Error::parameter(name, value, "above 0 and below 1")) }
}

/// Checks that `value` is between 0 and 1, ends included.
pub(crate) fn fraction(name: &'static str, value: f64) -> Result<f64> {
    if (0.0..=1.0).contains(&value) { Ok(value) } else { Err(Error::parameter(name, value, "from 0 to 1")) }
}

pub(crate) fn non_negative(name: &'static str, value: f64) -> Result<f64> {
    if value >= 0.0 && value.is_finite() {
        Ok(value)
    } else {
        Err(Error::parameter(name, value, "finite and 0 or more"))
    }
}

/// Checks one weight for each of `rows` rows, and returns how many are above zero.
pub(crate) fn valid_weights(weights: &[f64], rows: usize) -> Result<usize> {
    same_length("weights", weights.len(), rows)?;
    all_within("weights", weights, |w| (0.0..f64::INFINITY).contains(&w), "a weight must be finite and 0 or more")?;
    match weights.iter().filter(|&&w| w > 0.0).count() {
        0 if rows > 0 => Err(Error::undefined("weighting", "every weight is 0; give some row a positive weight")),
        positive => Ok(positive),
    }
}

pub(crate) fn representable(what: &'static str, value: f64) -> Result<f64> {
    if value.is_finite() { Ok(value) } else { Err(Error::overflow(what)) }
}

/// Checks that `value` is above 0 and at most 1.
pub(crate) fn share(name: &'static str, value: f64) -> Result<f64> {
    if value > 0.0 && value <= 1.0 { Ok(value) } else { Err(Error::parameter(name, value, "above 0 and at most 1")) }
}

pub(crate) fn at_least(name: &'static str, value: usize, fewest: usize) -> Result<()> {
    if value >= fewest { Ok(()) } else { Err(Error::parameter(name, value as f64, format!("{fewest} or more"))) }
}

/// Checks that there is a row, and few enough for 32 bits to number them and their tree nodes.
pub(crate) fn indexable_rows(rows: usize) -> Result<()> {
    const LIMIT: usize = 200_000_000;
    if rows > LIMIT {
        return Err(Error::TooLarge {
            what: "the number of rows".to_owned(),
            got: rows,
            limit: LIMIT,
            advice: "fit a sample",
        });
    }
    enough_rows("a fit", rows, 1)
}

pub(crate) fn no_infinity(name: &str, values: &[f64]) -> Result<()> {
    first_rejected(values, |value| !value.is_infinite())
        .map_or(Ok(()), |row| Err(Error::unusable(values[row], row, name)))
}
