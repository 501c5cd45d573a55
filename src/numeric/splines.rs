//! Spline bases.

use super::reduce::map_values;
use super::simd::add_multiple;
use nalgebra::DMatrix;

/// The curved function number `k` of the natural cubic spline with these ascending knots, of which
/// there are `knots.len() - 2`. With 1 and `x` they span the spline, which is straight beyond the
/// outer knots: Hastie, Tibshirani and Friedman (2009), "The Elements of Statistical Learning", 5.2.1.
#[inline(always)]
pub(crate) fn natural(knots: &[f64], k: usize) -> impl Fn(f64) -> f64 + use<> {
    let (own, next_to_last, last) = (knots[k], knots[knots.len() - 2], knots[knots.len() - 1]);
    let unit = (last - knots[0]).recip();
    let (own_unit, last_unit) = ((last - own).recip(), (last - next_to_last).recip());
    move |x| {
        // Past the last knot the cubes cancel, so the straight continuation is added separately.
        let inside = if x < last { x } else { last };
        let cube = |knot: f64, per_length: f64| {
            let reach = if inside > knot { inside - knot } else { 0.0 };
            (reach * unit) * (reach * unit) * (reach * per_length)
        };
        cube(own, own_unit) - cube(next_to_last, last_unit)
            + 3.0 * ((next_to_last - own) * unit) * ((x - inside) * unit)
    }
}

/// For each knot but the first, the natural spline that is 1 there and 0 at the others, at each of
/// `values`. Unlike the truncated powers, these are far from collinear.
pub(crate) fn natural_cardinal(knots: &[f64], values: &[f64]) -> Option<Vec<Vec<f64>>> {
    let size = knots.len() - 1;
    // All of these are 0 at the first knot.
    let basis = |at: &[f64]| -> Vec<Vec<f64>> {
        let line = map_values(at, |x| (x - knots[0]) / (knots[size] - knots[0]));
        [line].into_iter().chain((0..size - 1).map(|k| map_values(at, natural(knots, k)))).collect()
    };
    let mixture = DMatrix::from_vec(size, size, basis(&knots[1..]).concat()).lu().try_inverse()?;
    let powers = basis(values);
    let cardinal = |j: usize| {
        let mut column = vec![0.0; values.len()];
        powers.iter().enumerate().for_each(|(k, power)| add_multiple(&mut column, mixture[(k, j)], power));
        column
    };
    Some((0..size).map(cardinal).collect())
}

/// The B-splines on these knots but the first, by the recurrence of de Boor (1972). Values beyond
/// the outer knots count as lying on them, and NaN stays NaN.
pub(crate) fn b_splines(knots: &[f64], degree: usize, values: &[f64]) -> Vec<Vec<f64>> {
    let last = knots.len() - 1;
    let knot = |index: usize| knots[index.saturating_sub(degree).min(last)];
    let mut columns = vec![vec![0.0; values.len()]; last + degree];
    let mut active = vec![0.0; degree + 1];
    for (row, &value) in values.iter().enumerate() {
        if value.is_nan() {
            columns.iter_mut().for_each(|column| column[row] = value);
            continue;
        }
        let x = value.clamp(knots[0], knots[last]);
        let piece = knots[1..last].partition_point(|&knot| knot <= x);
        active[0] = 1.0;
        for order in 1..=degree {
            let mut carried = 0.0;
            for (i, spline) in active[..order].iter_mut().enumerate() {
                let (left, right) = (knot(piece + degree + i + 1 - order), knot(piece + degree + i + 1));
                let share = *spline / (right - left);
                (*spline, carried) = (carried + (right - x) * share, (x - left) * share);
            }
            active[order] = carried;
        }
        active.iter().zip(&mut columns[piece..]).for_each(|(&spline, column)| column[row] = spline);
    }
    columns.split_off(1)
}
