//! Deciding whether a column holds numbers, and in which notation.

use super::DecimalMark;
use super::cells::Cells;

const MISSING: [&str; 14] =
    ["", "NA", "N/A", "N.A.", "#N/A", "<NA>", "NaN", "null", "None", "\\N", "-", "--", "?", "."];
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|marker| marker.eq_ignore_ascii_case(cell))
}

/// Parses a number whose whole part may be in groups of three.
fn parse(cell: &str, mark: DecimalMark) -> Option<f64> {
    let (decimal, grouping) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    if (decimal == '.' || !cell.contains('.'))
        && let Ok(number) = cell.parse()
    {
        return Some(number);
    }
    let (sign, unsigned) =
        cell.strip_prefix(['-', '−']).map_or((1.0, cell.strip_prefix('+').unwrap_or(cell)), |rest| (-1.0, rest));
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((unsigned, ""));
    let groups: Vec<&str> = whole.split(|c| c == grouping || GROUP_MARKS.contains(&c)).collect();
    let grouped =
        (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0') && groups[1..].iter().all(|g| g.len() == 3);
    if groups.len() > 1 && !grouped {
        return None;
    }
    let point = if fraction.is_empty() { "" } else { "." };
    format!("{}{point}{fraction}", groups.concat()).parse().ok().map(|number: f64| sign * number)
}

/// Whether a person would read `cell` as a number, with a currency or percent sign or without.
pub(super) fn looks_numeric(cell: &str) -> bool {
    let bare = cell.trim_matches(['$', '€', '£', '¥', '₩', '%', '(', ')', ' ', '\u{a0}', '-']);
    [DecimalMark::Point, DecimalMark::Comma].iter().any(|&mark| parse(bare, mark).is_some_and(f64::is_finite))
}

/// The column's values, or the first row that is neither a number nor missing.
fn parse_all(cells: &Cells, mark: DecimalMark) -> Result<Vec<f64>, usize> {
    let mut values = Vec::with_capacity(cells.iter().len());
    for (row, cell) in cells.iter().enumerate() {
        values.push(parse(cell, mark).or_else(|| is_missing(cell).then_some(f64::NAN)).ok_or(row)?);
    }
    Ok(values)
}

/// What a column's own cells say about it.
pub(super) enum Reading {
    Labels,
    /// Numbers, with the mark that they prove, if they prove one.
    Numbers(Vec<f64>, Option<DecimalMark>),
    /// Numbers that differ with the mark, first in `row`.
    Ambiguous {
        point: Vec<f64>,
        comma: Vec<f64>,
        row: usize,
    },
    /// Mostly numbers, but not in this row.
    Mixed(usize),
}

impl Reading {
    pub fn of(cells: &Cells, given: Option<DecimalMark>) -> Self {
        let first = parse_all(cells, given.unwrap_or(DecimalMark::Point));
        let has_marks = || cells.iter().any(|cell| cell.contains(['.', ',']) && !is_missing(cell));
        let second = (given.is_none() && has_marks()).then(|| parse_all(cells, DecimalMark::Comma));
        match (first, second) {
            (Ok(values), None) => Self::Numbers(values, None),
            (Ok(values), Some(Err(_))) => Self::Numbers(values, Some(DecimalMark::Point)),
            (Err(_), Some(Ok(values))) => Self::Numbers(values, Some(DecimalMark::Comma)),
            (Ok(point), Some(Ok(comma))) => match point.iter().zip(&comma).position(|(a, b)| a != b && !a.is_nan()) {
                Some(row) => Self::Ambiguous { point, comma, row },
                None => Self::Numbers(point, None),
            },
            (Err(row), other) => {
                let present = cells.iter().filter(|cell| !is_missing(cell));
                let lead: i64 = present.map(|cell| if looks_numeric(cell) { 1 } else { -1 }).sum();
                if lead >= 0 {
                    Self::Mixed(other.and_then(Result::err).map_or(row, |later| later.max(row)))
                } else {
                    Self::Labels
                }
            }
        }
    }

    /// The values, `None` for labels, or a row and what is wrong with its cell.
    pub fn settle(
        self,
        cells: &Cells,
        mark: Option<DecimalMark>,
        delimiter: u8,
    ) -> Result<Option<Vec<f64>>, (usize, String)> {
        let values = match self {
            Self::Labels => return Ok(None),
            Self::Numbers(values, _) => values,
            Self::Ambiguous { point, comma, row } => match mark {
                Some(DecimalMark::Point) => point,
                Some(DecimalMark::Comma) => comma,
                // 1.250 is a plain number, except in the semicolon files of decimal-comma countries.
                None if delimiter != b';' && !cells.iter().any(|cell| cell.contains(',')) => point,
                None => {
                    return Err((
                        row,
                        format!("may be {} or {}; set `CsvOptions::decimal_mark`", point[row], comma[row]),
                    ));
                }
            },
            Self::Mixed(row) => {
                let problem = "is not a plain number, in a column that looks numeric; correct the cell, declare it with \
                               `CsvOptions::missing`, or read the column as labels with `CsvOptions::categorical`";
                return Err((row, problem.to_owned()));
            }
        };
        match values.iter().position(|value| value.is_infinite()) {
            Some(row) => {
                Err((row, "is infinite; correct the cell, or declare it with `CsvOptions::missing`".to_owned()))
            }
            None => Ok(Some(values)),
        }
    }
}

/// The decimal mark, if some column proves one and none proves the other.
pub(super) fn shared_mark(readings: &[Reading]) -> Option<DecimalMark> {
    let mut proven =
        readings.iter().filter_map(|reading| if let Reading::Numbers(_, mark) = reading { *mark } else { None });
    proven.next().filter(|&first| proven.all(|mark| mark == first))
}
