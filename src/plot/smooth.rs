//! A smooth trend through points.

use crate::numeric::unit_scale;

const MOST_POINTS: usize = 6_000;
const STEPS: usize = 30;

/// A local line with tricube weights at each of some ranks of `x`: Cleveland's (1979) lowess, without its
/// robust passes, because the mean is what matters. Many points are sampled; too few give no trend.
pub(super) fn trend(x: &[f64], y: &[f64]) -> Vec<(f64, f64)> {
    let pick = |values| {
        if x.len() > MOST_POINTS { crate::numeric::order::spread_sample(values, MOST_POINTS) } else { values.to_vec() }
    };
    let mut points = Vec::from_iter(pick(x).into_iter().zip(pick(y)).filter(|(x, y)| x.is_finite() && y.is_finite()));
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let n = points.len();
    if n < 8 || points[0].0 == points[n - 1].0 {
        return Vec::new();
    }
    // More points can follow a finer shape. The outermost of many are too sparse to say anything.
    let (span, margin) = (((2.2 * (n as f64).powf(0.72)) as usize).clamp(6, n), n / 200);
    let mut places = Vec::from_iter((0..=STEPS).map(|step| points[margin + step * (n - 1 - 2 * margin) / STEPS].0));
    places.dedup();
    let mut start = 0;
    let at = |centre: f64| {
        while start + span < n && centre - points[start].0 > points[start + span].0 - centre {
            start += 1;
        }
        let reach = 1.001 * (centre - points[start].0).max(points[start + span - 1].0 - centre);
        let near = &points[points.partition_point(|own| own.0 < centre - reach)
            ..points.partition_point(|own| own.0 <= centre + reach)];
        let (unit, mut sums) = (unit_scale(reach), [0.0; 5]);
        for &(x, y) in near {
            let weight = if reach > 0.0 { (1.0 - ((x - centre) / reach).abs().powi(3)).powi(3) } else { 1.0 };
            let x = (x - centre) * unit;
            sums.iter_mut().zip([1.0, x, x * x, y, x * y]).for_each(|(sum, term)| *sum += weight * term);
        }
        let [x, xx, y, xy] = [1, 2, 3, 4].map(|term| sums[term] / sums[0]);
        (centre, if xx - x * x > 1e-6 { y - x * (xy - x * y) / (xx - x * x) } else { y })
    };
    places.into_iter().map(at).collect()
}
