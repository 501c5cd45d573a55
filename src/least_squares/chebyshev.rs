//! Polynomials in a basis that stays well conditioned at any origin and degree.

use crate::numeric::double::Double;
use crate::numeric::{reduce::extremes, unit_scale};

/// `P_k(x) = lead(x) · T_k(t)`, where `T_k` is a Chebyshev polynomial and `t` maps the training
/// range of `x` to [-1, 1]. The lead is 1, or a multiple of `x` for a fit through the origin.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Chebyshev {
    pub degree: usize,
    centre: f64,
    inverse_radius: f64,
    origin_scale: Option<f64>,
}

impl Chebyshev {
    pub fn covering(x: &[f64], weights: Option<&[f64]>, degree: usize, intercept: bool) -> Self {
        let (low, high) = match weights {
            None => extremes(x),
            Some(weights) => {
                extremes(&x.iter().zip(weights).filter(|(_, w)| **w > 0.0).map(|(x, _)| *x).collect::<Vec<_>>())
            }
        };
        let inverse_radius = if high > low { 1.0 / (0.5 * high - 0.5 * low) } else { 1.0 };
        let origin_scale = (!intercept).then(|| unit_scale(low.abs().max(high.abs())));
        Self { degree, centre: low.midpoint(high), inverse_radius, origin_scale }
    }

    pub fn terms(&self) -> usize {
        self.degree + usize::from(self.origin_scale.is_none())
    }

    #[inline(always)]
    pub fn lead(&self, x: f64) -> f64 {
        self.origin_scale.map_or(1.0, |scale| x * scale)
    }

    #[inline(always)]
    pub fn mapped(&self, x: f64) -> f64 {
        (x - self.centre) * self.inverse_radius
    }

    #[inline(always)]
    pub fn mapped_exactly(&self, x: f64) -> Double {
        Double::sum(x, -self.centre) * self.inverse_radius
    }

    /// `Σ coefficients[k] · P_k(x)`, by Clenshaw's recurrence.
    #[inline(always)]
    pub fn evaluate(&self, coefficients: &[f64], x: f64) -> f64 {
        let t = self.mapped(x);
        let (next, after) =
            coefficients.iter().rev().fold((0.0, 0.0), |(next, after), c| (c + 2.0 * t * next - after, next));
        (next - t * after) * self.lead(x)
    }

    /// Rewrites coefficients of the `P_k` as coefficients of rising powers of `x`.
    pub fn to_powers(&self, coefficients: &[Double]) -> Vec<Double> {
        let size = coefficients.len();
        let [mut powers, mut previous, mut current] = [(); 3].map(|()| vec![Double::default(); size]);
        current[0] = self.lead(1.0).into();
        for (order, &coefficient) in coefficients.iter().enumerate() {
            let slope = self.inverse_radius * if order == 0 { 1.0 } else { 2.0 };
            for power in 0..size {
                powers[power] = powers[power] + coefficient * current[power];
                let raised = power.checked_sub(1).map_or(Double::default(), |lower| current[lower]);
                previous[power] = (raised - current[power] * self.centre) * slope - previous[power];
            }
            std::mem::swap(&mut previous, &mut current);
        }
        powers
    }
}
