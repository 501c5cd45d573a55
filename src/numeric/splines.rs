//! Spline bases.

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
