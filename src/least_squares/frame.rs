//! The origin and unit in which each column is solved, and blocks of rows in those terms.

use super::design::{Design, Term};
use crate::numeric::block::Block;
use crate::numeric::double::Double;
use crate::numeric::moments::Moments;
use crate::numeric::reduce::extremes;
use crate::numeric::simd::vectorized;
use crate::numeric::{in_safe_range, unit_scale};
use std::ops::Range;

/// Maps a value to `value * scale - shift`. The scale is a power of two, so it rounds nothing.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Axis {
    pub scale: f64,
    pub shift: f64,
}

impl Axis {
    pub const IDENTITY: Self = Self { scale: 1.0, shift: 0.0 };

    #[inline(always)]
    pub fn apply(self, value: f64) -> f64 {
        value * self.scale - self.shift
    }

    #[inline(always)]
    pub fn undo(self, value: f64) -> f64 {
        (value + self.shift) * self.scale.recip()
    }
}

/// An axis for each column of a design, the target's last.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Frame {
    pub axes: Vec<Axis>,
    pub weight_scale: f64,
}

impl Frame {
    fn with(design: &Design<'_>, weight_scale: f64, mut axis: impl FnMut(&[f64]) -> Axis) -> Self {
        let axes = design
            .columns
            .iter()
            .map(|term| if let Term::Values(values) = term { axis(values) } else { Axis::IDENTITY });
        Self { axes: axes.collect(), weight_scale }
    }

    /// Centres on a few rows, which costs no pass over the data. The solver notices if they misled.
    pub fn sampled(design: &Design<'_>) -> Self {
        let samples = if design.rows > 1024 { 64 } else { design.rows.min(8) };
        let step = design.rows / samples;
        let share = if design.has_intercept() { 1.0 / samples as f64 } else { 0.0 };
        Self::with(design, 1.0, |values| Axis {
            scale: 1.0,
            shift: share * (0..samples).map(|i| values[i * step]).sum::<f64>(),
        })
    }

    /// Centres and scales by all rows. A value that is not finite gives a shift that is not.
    pub fn surveyed(design: &Design<'_>) -> Self {
        let weight_scale = design.weights.map_or(1.0, |weights| unit_scale(extremes(weights).1));
        Self::with(design, weight_scale, |values| {
            let moments = Moments::weighted(values, design.weights);
            let origin = if design.has_intercept() { moments.mean() } else { 0.0 };
            let size = moments.spread.max((moments.mean() - origin).abs()).max(f64::EPSILON * origin.abs());
            let scale = unit_scale(size);
            Axis { scale, shift: origin * scale }
        })
    }

    pub fn target(&self) -> Axis {
        self.axes[self.axes.len() - 1]
    }

    /// Converts a norm of weighted residuals from the frame to the user's units.
    pub fn in_target_units(&self, norm: f64) -> f64 {
        norm / self.target().scale / self.weight_scale.sqrt()
    }

    /// What a ridge penalty adds to each term's sum of squares. The cap leaves a coefficient of 0 all the same.
    pub fn penalties(&self, intercept: bool, ridge: f64) -> Vec<f64> {
        let penalty = |(term, axis): (usize, &Axis)| match term {
            0 if intercept => 0.0,
            _ => (ridge * self.weight_scale * axis.scale * axis.scale).min(1e250),
        };
        self.axes[..self.axes.len() - 1].iter().enumerate().map(penalty).collect()
    }

    /// Writes `rows` of the design into `block`, each times the root of its weight.
    pub fn fill(&self, design: &Design<'_>, rows: Range<usize>, block: &mut Block) {
        vectorized(
            #[inline(always)]
            || {
                for (j, (term, &axis)) in design.columns.iter().zip(&self.axes).enumerate() {
                    let ([older, old], column) = block.column_after_two(j);
                    match *term {
                        Term::Constant => column.fill(1.0),
                        Term::Values(values) => write(column, &values[rows.clone()], |value| axis.apply(value)),
                        Term::Level { codes, code } => {
                            write(column, &codes[rows.clone()], |other| f64::from(other == code))
                        }
                        Term::Polynomial { x, basis, order: 0 } => write(column, &x[rows.clone()], |x| basis.lead(x)),
                        Term::Polynomial { x, basis, order } => {
                            let (older, gain, keep) = if order == 1 { (old, 1.0, 0.0) } else { (older, 2.0, 1.0) };
                            for (((value, &x), &old), &older) in
                                column.iter_mut().zip(&x[rows.clone()]).zip(old).zip(older)
                            {
                                *value = gain * basis.mapped(x) * old - keep * older;
                            }
                        }
                    }
                }
                if let Some(roots) = self.root_weights(design, rows) {
                    for j in 0..design.width() {
                        block.column_mut(j).iter_mut().zip(&roots).for_each(|(value, root)| *value *= root);
                    }
                }
            },
        );
    }

    /// As [`fill`](Self::fill), but `low` takes what rounding lost from each value of `high`.
    pub fn fill_exactly(&self, design: &Design<'_>, rows: Range<usize>, high: &mut Block, low: &mut Block) {
        vectorized(
            #[inline(always)]
            || {
                for (j, (term, &axis)) in design.columns.iter().zip(&self.axes).enumerate() {
                    let (([older_high, old_high], high), ([older_low, old_low], low)) =
                        (high.column_after_two(j), low.column_after_two(j));
                    match *term {
                        Term::Constant => update(high, low, |_, _| 1.0.into()),
                        Term::Values(values) => {
                            let values = &values[rows.clone()][..high.len()];
                            update(high, low, |i, _| Double::sum(values[i] * axis.scale, -axis.shift));
                        }
                        Term::Level { codes, code } => {
                            let codes = &codes[rows.clone()][..high.len()];
                            update(high, low, |i, _| f64::from(codes[i] == code).into());
                        }
                        Term::Polynomial { x, basis, order: 0 } => {
                            update(high, low, |i, _| basis.lead(x[rows.start + i]).into())
                        }
                        Term::Polynomial { x, basis, order } => {
                            let length = high.len();
                            let (x, old) = (&x[rows.clone()][..length], reader(old_high, old_low, length));
                            if order == 1 {
                                update(
                                    high,
                                    low,
                                    #[inline(always)]
                                    |i, _| basis.mapped_exactly(x[i]) * old(i),
                                );
                            } else {
                                let older = reader(older_high, older_low, length);
                                update(
                                    high,
                                    low,
                                    #[inline(always)]
                                    |i, _| (basis.mapped_exactly(x[i]) * old(i)).doubled() - older(i),
                                );
                            }
                        }
                    }
                }
                if let Some(roots) = self.root_weights(design, rows) {
                    for j in 0..design.width() {
                        let roots = &roots[..high.column(j).len()];
                        update(high.column_mut(j), low.column_mut(j), |i, value| value * roots[i]);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn root_weights(&self, design: &Design<'_>, rows: Range<usize>) -> Option<Vec<f64>> {
        let weights = &design.weights?[rows];
        let mut roots = vec![0.0; weights.len()];
        write(&mut roots, weights, |weight| (weight * self.weight_scale).sqrt());
        Some(roots)
    }
}

/// Whether a sampled frame suits column `j`, by its cross-products: its squares are in range, and the
/// sample came near its mean, which a huge value with little weight can prevent.
pub(super) fn is_well_framed(design: &Design<'_>, j: usize, product: impl Fn(usize, usize) -> f64) -> bool {
    let is_shifted = design.has_intercept() && matches!(design.columns[j], Term::Values(_));
    in_safe_range(product(j, j)) && !(is_shifted && product(0, j).powi(2) > 0.999 * product(0, 0) * product(j, j))
}

#[inline(always)]
fn write<T: Copy>(column: &mut [f64], source: &[T], value: impl Fn(T) -> f64) {
    for (slot, &source) in column.iter_mut().zip(source) {
        *slot = value(source);
    }
}

/// Replaces each value of a split column by a function of its position and itself.
#[inline(always)]
pub(super) fn update(high: &mut [f64], low: &mut [f64], value: impl Fn(usize, Double) -> Double) {
    let low = &mut low[..high.len()];
    for i in 0..high.len() {
        Double { high: high[i], low: low[i] } = value(i, Double { high: high[i], low: low[i] });
    }
}

/// Reads the first `length` values of a split column by position.
#[inline(always)]
pub(super) fn reader<'a>(high: &'a [f64], low: &'a [f64], length: usize) -> impl Fn(usize) -> Double + 'a {
    let (high, low) = (&high[..length], &low[..length]);
    move |i| Double { high: high[i], low: low[i] }
}
