//! Sorting values into intervals, with pandas' conventions.

use super::learned::present;
use crate::data::{Categorical, Column};
use crate::error::{Error, Result, no_infinity};
use crate::numeric::order::quantiles;
use crate::numeric::reduce::extremes;

const MOST_BINS: usize = 100_000;

/// Where the edges of the bins lie. A count converts to `EqualWidth`, and numbers to `Edges`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Bins {
    /// This many of equal width. The first is widened by 0.1% of the range, to hold the minimum.
    EqualWidth(usize),
    /// This many with equal counts. It is an error if ties make two edges equal.
    Quantiles(usize),
    /// The same, but equal edges are merged, which leaves fewer bins.
    MergedQuantiles(usize),
    /// These ascending edges. The outer ones may be infinite.
    Edges(Vec<f64>),
}

impl From<usize> for Bins {
    fn from(count: usize) -> Self {
        Self::EqualWidth(count)
    }
}

impl From<Vec<f64>> for Bins {
    fn from(edges: Vec<f64>) -> Self {
        Self::Edges(edges)
    }
}

impl From<&[f64]> for Bins {
    fn from(edges: &[f64]) -> Self {
        Self::Edges(edges.to_vec())
    }
}

impl<const N: usize> From<[f64; N]> for Bins {
    fn from(edges: [f64; N]) -> Self {
        Self::Edges(edges.to_vec())
    }
}

impl Bins {
    /// The edges for `values`, of which none is missing.
    pub(super) fn edges(&self, name: &str, values: &[f64]) -> Result<Vec<f64>> {
        let count = match self {
            Self::EqualWidth(count) | Self::Quantiles(count) | Self::MergedQuantiles(count) => *count,
            Self::Edges(edges) => edges.len().saturating_sub(1),
        };
        if !(1..=MOST_BINS).contains(&count) {
            return Err(Error::parameter("bins", count as f64, format!("from 1 to {MOST_BINS}")));
        }
        let mut edges = match self {
            Self::Edges(edges) => edges.clone(),
            Self::EqualWidth(_) => equal_widths(extremes(values), count),
            _ => quantiles(values, &(0..=count).map(|k| k as f64 / count as f64).collect::<Vec<_>>()),
        };
        if let Self::MergedQuantiles(_) = self {
            edges.dedup();
            edges.resize(edges.len().max(2), edges[0]);
            return Ok(edges);
        }
        match (edges.windows(2).find(|pair| pair[0].partial_cmp(&pair[1]).is_none_or(|order| order.is_ge())), self) {
            (None, _) => Ok(edges),
            (Some(pair), Self::Edges(_)) => {
                Err(Error::parameter("edge", pair[1], format!("above the one before, {}", pair[0])))
            }
            (Some(pair), _) => {
                let why = format!(
                    "the edge {} of `{name}` repeats; ask for fewer bins, or use `Bins::MergedQuantiles`",
                    pair[0]
                );
                Err(Error::undefined("binning", why))
            }
        }
    }
}

fn equal_widths((min, max): (f64, f64), count: usize) -> Vec<f64> {
    let pad = if min < max {
        0.0
    } else if min == 0.0 {
        0.001
    } else {
        0.001 * min.abs()
    };
    let (low, high) = (min - pad, max + pad);
    let mut edges: Vec<f64> = (0..=count).map(|k| low + k as f64 * ((high - low) / count as f64)).collect();
    (edges[0], edges[count]) = (low - 0.001 * (max - min), high);
    edges
}

/// The bin of each value, or [`Categorical::MISSING`].
pub(super) fn assign(name: &str, values: &[f64], edges: &[f64]) -> Result<Vec<u32>> {
    no_infinity(name, values)?;
    let (low, inner, high) = (edges[0], &edges[1..edges.len() - 1], edges[edges.len() - 1]);
    let want = "it must lie between the outer edges; widen them, to infinity if need be";
    crate::error::all_within(name, values, |value| !(value < low || value > high), want)?;
    let bin = |&value: &f64| {
        if value.is_nan() { Categorical::MISSING } else { inner.partition_point(|&edge| edge < value) as u32 }
    };
    Ok(values.iter().map(bin).collect())
}

/// `(a, b]` for each bin, with as few decimals, from three up, as keep every value inside its label.
pub(super) fn interval_labels(edges: &[f64], values: &[f64], codes: &[u32], holds_lowest: bool) -> Vec<String> {
    let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); edges.len() - 1];
    for (&value, &code) in values.iter().zip(codes) {
        if let Some((min, max)) = ranges.get_mut(code as usize) {
            (*min, *max) = (min.min(value), max.max(value));
        }
    }
    let at_precision = |precision: i32| {
        let mut shown: Vec<f64> = edges.iter().map(|&edge| rounded(edge, precision)).collect();
        if holds_lowest {
            shown[0] = rounded(shown[0] - 10f64.powi(-precision), precision);
        }
        let holds = |(pair, &(min, max)): (&[f64], &(f64, f64))| pair[0] < pair[1] && pair[0] < min && max <= pair[1];
        shown.windows(2).zip(&ranges).all(holds).then_some(shown)
    };
    let exact = || [edges[0].next_down()].into_iter().chain(edges[1..].iter().copied()).collect();
    (3..18)
        .find_map(at_precision)
        .unwrap_or_else(exact)
        .windows(2)
        .map(|pair| format!("({:?}, {:?}]", pair[0], pair[1]))
        .collect()
}

/// Rounds to `precision` decimals, counted from the first digit that is not 0 in a pure fraction.
fn rounded(edge: f64, precision: i32) -> f64 {
    let zeros = if edge.abs() < 1.0 && edge != 0.0 { -edge.abs().log10().floor() as i32 - 1 } else { 0 };
    let unit = 10f64.powi(precision + zeros);
    Some((edge * unit).round_ties_even() / unit).filter(|rounded| rounded.is_finite()).unwrap_or(edge)
}

/// Values sorted into bins. Each bin holds its upper edge, and the first also its lower one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Binned {
    /// The exact edges, one more than there are bins.
    pub edges: Vec<f64>,
    /// The name of each bin, such as `(0.5, 1.25]`.
    pub labels: Vec<String>,
    /// The bin of each value, or `None` where it is missing.
    pub bins: Vec<Option<usize>>,
    /// The number of values in each bin.
    pub counts: Vec<usize>,
}

impl Binned {
    /// Names the bins.
    ///
    /// # Errors
    /// If there is not one distinct label for each bin.
    pub fn with_labels<S: Into<String>>(self, labels: impl IntoIterator<Item = S>) -> Result<Self> {
        let labels: Vec<String> = labels.into_iter().map(Into::into).collect();
        check_labels(&labels, self.counts.len())?;
        Ok(Self { labels, ..self })
    }
}

pub(super) fn check_labels(labels: &[String], bins: usize) -> Result<()> {
    let distinct = labels.iter().collect::<std::collections::HashSet<_>>().len();
    match [labels.len(), distinct].into_iter().find(|&got| got != bins) {
        Some(got) => Err(Error::Shape { what: "the number of distinct labels".to_owned(), got, want: bins }),
        None => Ok(()),
    }
}

/// A categorical column whose levels are the bins that are in use, in order.
impl From<Binned> for Column {
    fn from(binned: Binned) -> Self {
        let code = |bin: &Option<usize>| {
            bin.filter(|&bin| bin < binned.labels.len()).map_or(Categorical::MISSING, |bin| bin as u32)
        };
        let codes = binned.bins.iter().map(code).collect();
        Categorical::from_codes(&binned.labels.into(), codes).into()
    }
}

/// Sorts values into a number of bins of equal width, or between given edges, as pandas' `cut` does
/// with `include_lowest`.
///
/// ```
/// let binned = residua::transform::cut(&[0.0, 5.0, 7.0], [0.0, 5.0, 10.0])?;
/// assert_eq!(binned.labels, ["(-0.001, 5.0]", "(5.0, 10.0]"]);
/// assert_eq!(binned.counts, [2, 1]);
/// # Ok::<(), residua::Error>(())
/// ```
///
/// # Errors
/// If a value is infinite or outside the edges, all are missing, or the edges do not ascend.
pub fn cut(values: &[f64], bins: impl Into<Bins>) -> Result<Binned> {
    let bins = bins.into();
    let edges = bins.edges("values", &present("values", values)?)?;
    let codes = assign("values", values, &edges)?;
    let labels = interval_labels(&edges, values, &codes, !matches!(bins, Bins::EqualWidth(_)));
    let bins: Vec<Option<usize>> =
        codes.into_iter().map(|code| (code != Categorical::MISSING).then_some(code as usize)).collect();
    let mut counts = vec![0; labels.len()];
    bins.iter().flatten().for_each(|&bin| counts[bin] += 1);
    Ok(Binned { edges, labels, bins, counts })
}

/// Sorts values into `count` bins of about equal size, as pandas' `qcut` does.
///
/// # Errors
/// As for [`cut`], and if ties make two edges equal; see [`Bins::MergedQuantiles`].
pub fn qcut(values: &[f64], count: usize) -> Result<Binned> {
    cut(values, Bins::Quantiles(count))
}
