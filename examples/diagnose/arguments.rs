//! The command line.

use clap::{Parser, ValueEnum};
use residua::data::{CsvOptions, DecimalMark};
use residua::{Result, Table};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Kind {
    Linear,
    Ridge,
    Lasso,
    Huber,
    Knn,
    Forest,
    Boosting,
    Auto,
}

fn seconds(text: &str) -> Result<Duration, Box<dyn std::error::Error + Send + Sync>> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

/// Fits a model to a CSV file, says whether to trust it, and tries the remedies.
#[derive(Parser)]
pub struct Arguments {
    /// The file; without one, the weights of 56 perch are fitted to their lengths
    #[arg(requires = "target")]
    file: Option<PathBuf>,
    /// The column to predict
    #[arg(long)]
    pub target: Option<String>,
    /// The kind of model
    #[arg(long, value_enum, default_value = "linear")]
    pub model: Kind,
    /// The time that `--model auto` may search for
    #[arg(long, default_value = "10", value_parser = seconds)]
    pub seconds: Duration,
    /// Where to write the report
    #[arg(long, default_value = "report.html")]
    pub html: PathBuf,
    /// Columns to leave out, such as identifiers
    #[arg(long, value_delimiter = ',')]
    drop: Vec<String>,
    /// Columns to read as labels even if they hold numbers
    #[arg(long, value_delimiter = ',')]
    categorical: Vec<String>,
    /// Further cells that mean missing, such as -999
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The decimal mark, where the file leaves it ambiguous
    #[arg(long, value_parser = [".", ","])]
    decimal_mark: Option<String>,
    /// The file's encoding if it is not UTF-8, such as windows-1252
    #[arg(long)]
    encoding: Option<String>,
}

impl Arguments {
    pub fn table(&self) -> Result<Table> {
        let Some(file) = &self.file else { return residua::datasets::perch().drop(&self.drop) };
        let mut options =
            CsvOptions::new().categorical(self.categorical.iter().chain(&self.drop)).missing(&self.missing);
        if let Some(mark) = &self.decimal_mark {
            options = options.decimal_mark(if mark == "," { DecimalMark::Comma } else { DecimalMark::Point });
        }
        if let Some(encoding) = &self.encoding {
            options = options.encoding(encoding);
        }
        options.read_path(file)?.drop(&self.drop)
    }
}
