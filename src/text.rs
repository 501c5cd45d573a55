//! Numbers, lists and tables as they are printed.

use comfy_table::{CellAlignment, presets};
use std::fmt::{self, Display};

/// What is printed in place of an undefined statistic.
pub(crate) const UNDEFINED: &str = "n/a";

/// `value` to `digits` significant digits, with an exponent only where plain digits get long.
pub(crate) fn significant(value: f64, digits: usize) -> String {
    if value == 0.0 || !value.is_finite() {
        return (value + 0.0).to_string();
    }
    let exponent = value.abs().log10().floor() as i32;
    if !(-4..9).contains(&exponent) {
        return format!("{value:.*e}", digits - 1);
    }
    let decimals = (digits as i32 - 1 - exponent).max(0) as usize;
    let plain = format!("{value:.decimals$}");
    if decimals == 0 { plain } else { plain.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

pub(crate) fn number(value: f64) -> String {
    significant(value, 4)
}

pub(crate) fn optional(value: Option<f64>) -> String {
    value.map_or_else(|| UNDEFINED.to_owned(), number)
}

pub(crate) fn p_value(p: f64) -> String {
    if p < 1e-300 { "<1e-300".to_owned() } else { significant(p, 2) }
}

pub(crate) fn percent(share: f64) -> String {
    format!("{}%", significant(100.0 * share, 2))
}

/// "1 row", "2 rows".
pub(crate) fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// "a, b and c", cut short after `most` items.
pub(crate) fn list<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    if let rest @ 1.. = items.count() {
        shown.push(format!("{rest} more"));
    }
    match shown.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}

/// A list of column names, each in backticks.
pub(crate) fn names<T: Display>(names: impl IntoIterator<Item = T>) -> String {
    list(names.into_iter().map(|name| format!("`{name}`")), 8)
}

/// "row 3", or "rows 3, 5 and 8".
pub(crate) fn rows(rows: &[usize]) -> String {
    format!("{} {}", if rows.len() == 1 { "row" } else { "rows" }, list(rows, 6))
}

/// Shows control characters as escapes, so that a label cannot break a table or steer a terminal.
pub(crate) fn inert(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// The cells of a table whose first column is aligned left and the others right.
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Grid {
    pub fn new<H: AsRef<str>, R: IntoIterator<Item = String>>(
        header: impl IntoIterator<Item = H>,
        rows: impl IntoIterator<Item = R>,
    ) -> Self {
        let header = header.into_iter().map(|name| name.as_ref().to_owned()).collect();
        Self { header, rows: rows.into_iter().map(Vec::from_iter).collect() }
    }
}

impl Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING);
        table.set_header(self.header.iter().map(|name| inert(name)));
        table.add_rows(self.rows.iter().map(|row| row.iter().map(|cell| inert(cell))));
        for (position, column) in table.column_iter_mut().enumerate() {
            column.set_padding((2, 0));
            if position > 0 {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        writeln!(f, "{}", table.trim_fmt())
    }
}

/// Writes a [`Grid`].
pub(crate) fn table<H: AsRef<str>, R: IntoIterator<Item = String>>(
    f: &mut fmt::Formatter<'_>,
    header: impl IntoIterator<Item = H>,
    rows: impl IntoIterator<Item = R>,
) -> fmt::Result {
    Grid::new(header, rows).fmt(f)
}

/// Writes `text` wrapped to a terminal's width, after `lead`, with later lines indented under it.
pub(crate) fn paragraph(f: &mut fmt::Formatter<'_>, lead: &str, text: &str) -> fmt::Result {
    let indent = " ".repeat(lead.chars().count());
    let options = textwrap::Options::new(96).initial_indent(lead).subsequent_indent(&indent).break_words(false);
    writeln!(f, "{}", textwrap::fill(&inert(text), options.word_splitter(textwrap::WordSplitter::NoHyphenation)))
}
