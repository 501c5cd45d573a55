//! The linear programme of quantile regression, by the Frisch-Newton method of Portnoy and Koenker
//! (1997), "The Gaussian hare and the Laplacian tortoise". Each step is a weighted least-squares fit.

use crate::error::{Error, Result};
use crate::least_squares::{Design, Solution};
use crate::numeric::order::median;
use crate::numeric::reduce::{GRAIN, extremes, fill_rows, map_values, split_rows, sum};
use crate::numeric::unit_scale;

const MOST_ITERATIONS: usize = 500;
/// The duality gap at which to stop, relative to a typical residual.
const TOLERANCE: f64 = 1e-11;
/// The share of the way to the boundary that a step may go.
const REACH: f64 = 0.99995;

/// One row's variables, or a step in them. Its residual is `above - below`, and its weight is
/// `dual + slack`. At the optimum, `dual × below` and `slack × above` are 0.
#[derive(Clone, Copy, Default)]
struct Point {
    dual: f64,
    slack: f64,
    below: f64,
    above: f64,
}

impl Point {
    fn moved(self, step: Self, (dual, primal): (f64, f64)) -> Self {
        Self {
            dual: self.dual + dual * step.dual,
            slack: self.slack + dual * step.slack,
            below: self.below + primal * step.below,
            above: self.above + primal * step.above,
        }
    }

    fn gap(self) -> f64 {
        self.dual * self.below + self.slack * self.above
    }
}

fn per_row<T: Clone + Default + Send>(rows: usize, value: impl Fn(usize) -> T + Sync) -> Vec<T> {
    fill_rows(rows, GRAIN / 4, |rows, values| rows.zip(values).for_each(|(row, slot)| *slot = value(row)))
}

fn total(rows: usize, term: impl Fn(usize) -> f64 + Sync) -> f64 {
    split_rows(0..rows, GRAIN / 4, &|rows| rows.map(&term).sum::<f64>(), &|a, b| a + b)
}

/// The longest dual and primal steps, up to 1, that keep every variable positive.
fn lengths(points: &[Point], steps: &[Point]) -> (f64, f64) {
    let widen = |a: (f64, f64), b: (f64, f64)| (a.0.max(b.0), a.1.max(b.1));
    let rates = |row: usize| {
        let (point, step) = (points[row], steps[row]);
        widen(
            (-step.dual / point.dual, -step.below / point.below),
            (-step.slack / point.slack, -step.above / point.above),
        )
    };
    let (dual, primal) =
        split_rows(0..points.len(), GRAIN / 4, &|rows| rows.map(rates).fold((REACH, REACH), widen), &widen);
    (REACH / dual, REACH / primal)
}

/// The residuals of the optimal fit, given those of any fit. Every weight is positive.
pub(super) fn residuals(
    terms: Design<'_>,
    start: Vec<f64>,
    weights: Option<&[f64]>,
    quantile: f64,
) -> Result<Vec<f64>> {
    let rows = start.len();
    let unit = unit_scale(sum(&start, f64::abs) / rows as f64);
    let weight_unit = weights.map_or(1.0, |weights| unit_scale(extremes(weights).1));
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row] * weight_unit);
    let mut points = per_row(rows, |row| {
        let residual = start[row] * unit;
        Point {
            dual: (1.0 - quantile) * weight(row),
            slack: quantile * weight(row),
            below: 0.5 - residual.min(0.0),
            above: 0.5 + residual.max(0.0),
        }
    });
    let total_weight = total(rows, weight);

    for _ in 0..MOST_ITERATIONS {
        let gap = total(rows, |row| points[row].gap());
        if gap < 1e-6 * total_weight {
            let residuals = per_row(rows, |row| points[row].above - points[row].below);
            if gap <= total_weight * (TOLERANCE * median(&map_values(&residuals, f64::abs)) + 1e-16) {
                return Ok(map_values(&residuals, |residual| residual / unit));
            }
        }
        let precisions =
            per_row(rows, |row| (points[row].below / points[row].dual + points[row].above / points[row].slack).recip());
        // Newton's step towards products of `goal`, less the second-order terms of a step already tried.
        let direction = |goal: f64, tried: Option<&[Point]>| {
            let wanted = |row: usize| {
                let (point, tried) = (points[row], tried.map_or(Point::default(), |steps| steps[row]));
                (
                    (goal - tried.dual * tried.below) / point.dual - point.below,
                    (goal - tried.slack * tried.above) / point.slack - point.above,
                )
            };
            let response = per_row(rows, |row| wanted(row).0 - wanted(row).1);
            let solution = Solution::of(&terms.clone().and([&response]).weighted(Some(&precisions)));
            let fitted = solution.ok_or_else(|| Error::overflow("quantile regression"))?.predict(&terms);
            Ok::<_, Error>(per_row(rows, |row| {
                let (point, wanted, dual) = (points[row], wanted(row), precisions[row] * (response[row] - fitted[row]));
                // The larger variable is found by difference, which keeps the residuals on a fit exactly.
                let (below, above) =
                    (wanted.0 - point.below * dual / point.dual, wanted.1 + point.above * dual / point.slack);
                let (below, above) =
                    if point.below < point.above { (below, below - fitted[row]) } else { (above + fitted[row], above) };
                Point { dual, slack: -dual, below, above }
            }))
        };
        // Mehrotra's (1992) predictor and corrector.
        let predictor = direction(0.0, None)?;
        let reach = lengths(&points, &predictor);
        let left = total(rows, |row| points[row].moved(predictor[row], reach).gap()) / gap;
        let corrector = direction(left.powi(3) * gap / (2 * rows) as f64, Some(&predictor))?;
        let reach = lengths(&points, &corrector);
        points = per_row(rows, |row| points[row].moved(corrector[row], reach));
    }
    Err(Error::NotConverged {
        what: "quantile regression",
        iterations: MOST_ITERATIONS,
        advice: "try a less extreme quantile",
    })
}
