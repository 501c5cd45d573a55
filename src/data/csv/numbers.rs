//! Deciding whether a column holds numbers, and in which notation.

use super::DecimalMark;
use super::cells::{Cells, labels};
use crate::data::{Column, Numeric};
use crate::numeric::buffer::{Buffer, Zeroed};
use crate::numeric::reduce::first_rejected;

/// None is over four bytes long.
const MISSING: [&str; 14] =
    ["", "NA", "N/A", "N.A.", "#N/A", "<NA>", "NaN", "null", "None", "\\N", "-", "--", "?", "."];
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

fn is_missing(cell: &str) -> bool {
    cell.len() <= 4 && MISSING.iter().any(|marker| marker.eq_ignore_ascii_case(cell))
}

/// Parses a number whose whole part may be in groups of three.
#[inline(always)]
fn parse(cell: &str, mark: DecimalMark) -> Option<f64> {
    let plain = (mark == DecimalMark::Point || !cell.contains('.')).then(|| fast_float2::parse(cell).ok());
    plain.flatten().or_else(|| parse_grouped(cell, mark))
}

fn parse_grouped(cell: &str, mark: DecimalMark) -> Option<f64> {
    let (decimal, grouping) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (sign, unsigned) =
        cell.strip_prefix(['-', '−']).map_or((1.0, cell.strip_prefix('+').unwrap_or(cell)), |rest| (-1.0, rest));
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((unsigned, ""));
    let (mut plain, mut is_first) = (String::with_capacity(cell.len()), true);
    for group in whole.split(|c| c == grouping || GROUP_MARKS.contains(&c)) {
        let is_fit = if is_first {
            group.len() == whole.len() || ((1..=3).contains(&group.len()) && !group.starts_with('0'))
        } else {
            group.len() == 3
        };
        plain.push_str(is_fit.then_some(group)?);
        is_first = false;
    }
    plain.extend([if fraction.is_empty() { "" } else { "." }, fraction]);
    plain.parse().ok().map(|number: f64| sign * number)
}

/// Whether a person would read `cell` as a number, with a currency or percent sign or without.
pub(super) fn looks_numeric(cell: &str) -> bool {
    if cell.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return false;
    }
    let bare = cell.trim_matches(['$', '€', '£', '¥', '₩', '%', '(', ')', ' ', '\u{a0}', '-']);
    [DecimalMark::Point, DecimalMark::Comma].iter().any(|&mark| parse(bare, mark).is_some_and(f64::is_finite))
}

/// The column's values, or the first row that is neither a number nor missing.
fn parse_all(cells: &Cells<'_>, mark: DecimalMark) -> Result<Vec<f64>, usize> {
    let mut values = Vec::with_capacity(cells.len());
    for (row, cell) in cells.iter().enumerate() {
        values.push(parse(cell, mark).or_else(|| is_missing(cell).then_some(f64::NAN)).ok_or(row)?);
    }
    Ok(values)
}

/// What a column's own cells say about it.
pub(super) enum Reading {
    Labels,
    /// Numbers, with the mark that they prove, if they prove one.
    Numbers(Numeric, Option<DecimalMark>),
    /// Numbers that differ with the mark, first in `row`.
    Ambiguous {
        point: Vec<f64>,
        comma: Vec<f64>,
        row: usize,
    },
    /// A row whose cell a numeric column cannot have, and why.
    Faulty(usize, &'static str),
}

const NOT_A_NUMBER: &str = "is not a plain number, in a column that looks numeric; correct the cell, declare it with \
                            `CsvOptions::missing`, or read the column as labels with `CsvOptions::categorical`";
const INFINITE: &str = "is infinite; correct the cell, or declare it with `CsvOptions::missing`";

impl Reading {
    pub fn of(cells: &Cells<'_>, given: Option<DecimalMark>) -> Self {
        let lead = || {
            cells
                .iter()
                .filter(|cell| !is_missing(cell))
                .map(|cell| if looks_numeric(cell) { 1 } else { -1 })
                .sum::<i64>()
        };
        match Self::of_numbers(cells, given) {
            Self::Faulty(_, NOT_A_NUMBER) if lead() < 0 => Self::Labels,
            reading => reading,
        }
    }

    /// The reading of a column that is known to be numeric.
    pub fn of_numbers(cells: &Cells<'_>, given: Option<DecimalMark>) -> Self {
        let first = parse_all(cells, given.unwrap_or(DecimalMark::Point));
        let has_marks = || cells.iter().any(|cell| cell.contains(['.', ',']) && !is_missing(cell));
        let second = (given.is_none() && has_marks()).then(|| parse_all(cells, DecimalMark::Comma));
        let parsed = first.as_ref().ok().or(second.as_ref().and_then(|own| own.as_ref().ok()));
        if let Some(row) = parsed.and_then(|values| first_rejected(values, |value| !value.is_infinite())) {
            return Self::Faulty(row, INFINITE);
        }
        match (first, second) {
            (Ok(values), None) => Self::Numbers(values.into(), None),
            (Ok(values), Some(Err(_))) => Self::Numbers(values.into(), Some(DecimalMark::Point)),
            (Err(_), Some(Ok(values))) => Self::Numbers(values.into(), Some(DecimalMark::Comma)),
            (Ok(point), Some(Ok(comma))) => match point.iter().zip(&comma).position(|(a, b)| a != b && !a.is_nan()) {
                Some(row) => Self::Ambiguous { point, comma, row },
                None => Self::Numbers(point.into(), None),
            },
            (Err(row), other) => {
                Self::Faulty(other.and_then(Result::err).map_or(row, |later| later.max(row)), NOT_A_NUMBER)
            }
        }
    }

    /// The reading of consecutive parts of a column as one, if they are numbers and do not leave the mark in doubt.
    pub fn joined(parts: Vec<Self>) -> Option<Self> {
        let mark = shared_mark(&parts);
        let values = parts.iter().map(|part| match (part, mark) {
            (Self::Numbers(values, own), _) if own.is_none() || *own == mark => Some(&values[..]),
            (Self::Ambiguous { point, .. }, Some(DecimalMark::Point)) => Some(&point[..]),
            (Self::Ambiguous { comma, .. }, Some(DecimalMark::Comma)) => Some(&comma[..]),
            _ => None,
        });
        let parts = values.collect::<Option<Vec<_>>>()?;
        let mut all = Buffer::zeroed(parts.iter().map(|part| part.len()).sum());
        let mut rest = all.as_mut();
        parts.iter().for_each(|part| rest.split_off_mut(..part.len()).unwrap_or_default().copy_from_slice(part));
        Some(Self::Numbers(Numeric::shared(all), mark))
    }

    /// The column and the mark that its values rest on, or a row and what is wrong with its cell.
    pub fn settle(
        self,
        cells: &Cells<'_>,
        mark: Option<DecimalMark>,
        delimiter: u8,
    ) -> Result<(Column, Option<DecimalMark>), (usize, String)> {
        // 1.250 is a plain number, except in the semicolon files of decimal-comma countries.
        let by_default =
            || (delimiter != b';' && !cells.iter().any(|cell| cell.contains(','))).then_some(DecimalMark::Point);
        match self {
            Self::Labels => Ok((labels(cells).into(), None)),
            Self::Numbers(values, own) => Ok((values.into(), own)),
            Self::Ambiguous { point, comma, row } => match mark.or_else(by_default) {
                Some(mark) => Ok((if mark == DecimalMark::Point { point } else { comma }.into(), Some(mark))),
                None => Err((row, format!("may be {} or {}; set `CsvOptions::decimal_mark`", point[row], comma[row]))),
            },
            Self::Faulty(row, problem) => Err((row, problem.to_owned())),
        }
    }
}

/// The decimal mark, if some column proves one and none proves the other.
pub(super) fn shared_mark<'a>(readings: impl IntoIterator<Item = &'a Reading>) -> Option<DecimalMark> {
    let mut proven =
        readings.into_iter().filter_map(|reading| if let Reading::Numbers(_, mark) = reading { *mark } else { None });
    proven.next().filter(|&first| proven.all(|mark| mark == first))
}
