//! Pictures of one column.

use super::figure::{Bar, BoxAndWhiskers, Layer, MOST_CATEGORIES, Plot};
use crate::data::{Categorical, Table};
use crate::error::{Result, no_infinity};
use crate::numeric::order::{quantiles, spread_sample};
use crate::numeric::reduce::extremes;
use crate::text;

const MOST_BINS: f64 = 60.0;

/// Bars of equal width, as many as Freedman and Diaconis (1981) advise, but no fewer than Sturges'.
pub(super) fn bars(values: &[f64]) -> Vec<Bar> {
    let (low, high) = extremes(values);
    let mut sample = if values.len() > 10_000 { spread_sample(values, 10_000) } else { values.to_vec() };
    sample.retain(|value| !value.is_nan());
    if low > high {
        return Vec::new();
    }
    let (n, half_range) = (values.len() as f64, 0.5 * high - 0.5 * low);
    let quartiles = if sample.is_empty() { vec![low, high] } else { quantiles(&sample, &[0.25, 0.75]) };
    let count = (half_range * n.cbrt() / (quartiles[1] - quartiles[0])).max(n.log2() + 1.0).min(MOST_BINS).ceil();
    // Bars that held different numbers of whole values would show a false comb.
    let is_whole = sample.iter().all(|value| value.fract() == 0.0) && high.abs().max(low.abs()) < 1e9;
    let (start, width) = match () {
        () if is_whole => (low - 0.5, ((high - low + 1.0) / count).ceil()),
        () if low == high => (low - 0.05 * low.abs(), 0.1 * low.abs()),
        () => (low, half_range / count * 2.0),
    };
    let bin = |value: f64| ((0.5 * value - 0.5 * start) / width * 2.0) as usize;
    let mut counts = vec![0; (bin(high) + 1).min(count as usize).max(1)];
    let last = counts.len() - 1;
    values.iter().filter(|value| !value.is_nan()).for_each(|&value| counts[bin(value).min(last)] += 1);
    let edge = |bin: usize| 2.0 * (0.5 * start + 0.5 * width * bin as f64);
    counts
        .into_iter()
        .enumerate()
        .map(|(bin, count)| Bar { x: (edge(bin), edge(bin + 1)), y: (0.0, count as f64) })
        .collect()
}

/// Boxes for groups of values, and the points beyond their whiskers.
pub(super) fn boxes(groups: &[Vec<f64>]) -> [Layer; 2] {
    let (mut boxes, mut x, mut y) = (Vec::new(), Vec::new(), Vec::new());
    for (category, values) in groups.iter().enumerate().filter(|(_, values)| !values.is_empty()) {
        let q = quantiles(values, &[0.25, 0.5, 0.75]);
        let fences = q[0] - 1.5 * (q[2] - q[0])..=q[2] + 1.5 * (q[2] - q[0]);
        let (inside, outside): (Vec<f64>, Vec<f64>) = values.iter().partition(|value| fences.contains(value));
        let (low, high) = extremes(&inside);
        boxes.push(BoxAndWhiskers { category, values: [low.min(q[0]), q[0], q[1], q[2], high.max(q[2])] });
        x.extend(outside);
        y.resize(x.len(), category as f64);
    }
    [Layer::Boxes(boxes), Layer::Points { x: x.into(), y: y.into() }]
}

/// The commonest levels, and each row's position among them; NaN for the others. Missing counts as a level.
pub(super) fn by_level(labels: &Categorical) -> (Vec<String>, Vec<f64>) {
    let has_gaps = labels.codes().contains(&Categorical::MISSING);
    let kept = labels.commonest(MOST_CATEGORIES - usize::from(has_gaps));
    let mut places = vec![f64::NAN; labels.levels().len()];
    kept.iter().zip(0..).for_each(|(&code, place)| places[code as usize] = f64::from(place));
    let names =
        kept.iter().map(|&code| labels.levels()[code as usize].clone()).chain(has_gaps.then(|| "(missing)".to_owned()));
    (
        names.collect(),
        labels.codes().iter().map(|&code| places.get(code as usize).copied().unwrap_or(kept.len() as f64)).collect(),
    )
}

/// Adds a box of `values` for each of the commonest levels, and gives each row's position among those.
pub(super) fn boxes_by_level(plot: Plot, values: &[f64], labels: &Categorical) -> (Plot, Vec<f64>) {
    let (names, places) = by_level(labels);
    let mut groups = vec![Vec::new(); names.len()];
    let pairs = values.iter().zip(&places).filter(|(value, place)| !value.is_nan() && !place.is_nan());
    pairs.for_each(|(&value, &place)| groups[place as usize].push(value));
    let all = labels.levels().len() + usize::from(labels.codes().contains(&Categorical::MISSING));
    (plot.with(boxes(&groups)).categories(names, all), places)
}

/// A remark on the values that are missing, if any is.
pub(super) fn gaps(values: &[f64]) -> Option<String> {
    let count = values.iter().filter(|value| value.is_nan()).count();
    (count > 0).then(|| format!("Not shown: {} with no value.", text::count(count, "row")))
}

pub(super) fn numbers<'a>(table: &'a Table, column: &str) -> Result<&'a [f64]> {
    let values = table.numeric(column)?;
    no_infinity(column, values).map(|()| values).map_err(|error| table.locate(error))
}

/// How many rows fall in each range of a numeric column.
///
/// # Errors
/// If the column is absent or categorical, or has an infinite value.
pub fn histogram(table: &Table, column: &str) -> Result<Plot> {
    let (values, guide) = (numbers(table, column)?, "A long tail or a pile at one end often calls for a transform.");
    Ok(Plot { remark: gaps(values), ..Plot::new("Histogram", guide, column, "rows").with([Layer::Bars(bars(values))]) })
}

/// The quartiles and outliers of a numeric column, for each of the commonest levels of `by` if that is given.
///
/// # Errors
/// If a column is absent or of the wrong kind, or has an infinite value.
pub fn box_plot(table: &Table, column: &str, by: Option<&str>) -> Result<Plot> {
    let (values, guide) =
        (numbers(table, column)?, "Each box holds the middle half of the rows; points lie far outside it.");
    let plot = Plot::new("Box plot", guide, column, by.unwrap_or(""));
    let plot = match by {
        Some(by) => boxes_by_level(plot, values, table.categorical(by)?).0,
        None => plot
            .with(boxes(&[crate::numeric::reduce::without_gaps(values).into_owned()]))
            .categories(vec![String::new()], 1),
    };
    Ok(Plot { remark: plot.remark.clone().or(gaps(values)), ..plot })
}

/// The number of rows at each of the commonest values of a column.
///
/// # Errors
/// If the column is absent.
pub fn counts(table: &Table, column: &str) -> Result<Plot> {
    let own = crate::stats::value_counts(table.column(column)?);
    let mut entries = own.counts;
    if own.missing > 0 {
        entries.insert(entries.partition_point(|entry| entry.1 >= own.missing), ("(missing)".to_owned(), own.missing));
    }
    let plot =
        Plot::new("Counts", "Levels with few rows teach a model little, and are often better merged.", "rows", column);
    Ok(plot.ranking(entries.into_iter().map(|(name, count)| (name, count as f64))))
}
