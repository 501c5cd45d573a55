//! Fits a CSV file by least squares, and says whether to trust the fit.

use clap::Parser;
use residua::data::{Categorical, CsvOptions, DecimalMark};
use residua::prelude::*;
use residua::{Error, Result};
use std::io::Write;
use std::path::PathBuf;

/// Fits a CSV file by least squares, and says whether to trust the fit.
#[derive(Parser)]
struct Arguments {
    /// The file; without one, the weights of 56 perch are fitted to their lengths
    #[arg(requires = "target")]
    file: Option<PathBuf>,
    /// The column to predict
    #[arg(long)]
    target: Option<String>,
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
    fn table(&self) -> Result<Table> {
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

/// Drops the columns that are mostly missing and then the incomplete rows, and says so and what happens to text.
fn prepare(table: &Table, target: &str, steps: &mut Vec<String>) -> Result<Table> {
    let sparse = table.iter().filter(|&(name, column)| name != target && 2 * column.missing().len() > table.n_rows());
    let sparse: Vec<&str> = sparse.map(|(name, _)| name).collect();
    if !sparse.is_empty() {
        steps.push(format!("Left out the columns that are mostly missing: {}.", sparse.join(", ")));
    }
    let table = table.drop(sparse)?;
    let complete = table.drop_incomplete();
    if complete.n_rows() < table.n_rows() {
        let missing = table.iter().map(|(name, column)| (name, column.missing().len())).filter(|&(_, count)| count > 0);
        let missing: Vec<String> = missing.map(|(name, count)| format!("{name} ({count})")).collect();
        let dropped = table.n_rows() - complete.n_rows();
        steps.push(format!(
            "Left out {dropped} of {} rows for missing cells in: {}.",
            table.n_rows(),
            missing.join(", ")
        ));
    }
    let levels = |(name, labels): (&str, &Categorical)| format!("{name} ({} levels)", labels.levels().len());
    let text: Vec<String> =
        complete.iter().filter_map(|(name, column)| Some((name, column.as_categorical()?))).map(levels).collect();
    if !text.is_empty() {
        steps.push(format!("Gave each level but the first its own coefficient in: {}.", text.join(", ")));
    }
    Ok(complete)
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let target = arguments.target.as_deref().unwrap_or("weight");
    let mut steps = Vec::new();
    let table = prepare(&arguments.table()?, target, &mut steps)?;
    let mut output = std::io::stdout().lock();
    writeln!(output, "Least squares for `{target}` on {} rows, numbered from 0.", table.n_rows())
        .map_err(Error::other)?;
    steps.iter().try_for_each(|step| writeln!(output, "{}", textwrap::fill(step, 96))).map_err(Error::other)?;

    let data = table.with_target(target)?;
    let model = LinearRegression::new().fit(&data)?;
    write!(output, "\n{}\nCoefficients\n{}", model.diagnostics(&data)?, model.summary()).map_err(Error::other)
}
