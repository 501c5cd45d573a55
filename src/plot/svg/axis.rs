//! The range and unit in which an axis is drawn, so that its ticks are short at any scale.

use crate::numeric::reduce::extremes;
use crate::plot::{Axis, Layer, Role, Scale};
use crate::text;

/// Values are drawn as `value / unit - origin`, or as their logarithms.
pub(super) struct Ruler {
    unit: f64,
    origin: f64,
    is_logarithmic: bool,
    /// The ends of the axis, as drawn.
    pub range: (f64, f64),
    pub step: f64,
    pub label: String,
}

/// The extremes of what is drawn, across and upward.
pub(super) fn extents(layers: &[Layer]) -> [(f64, f64); 2] {
    let mut all: [Vec<f64>; 2] = Default::default();
    let mut add = |x: f64, y: f64| {
        if x.is_finite() && y.is_finite() {
            all[0].push(x);
            all[1].push(y);
        }
    };
    for layer in layers {
        match layer {
            Layer::Points { x, y } if x.iter().chain(y.iter()).fold(true, |all, value| all & value.is_finite()) => {
                let (x, y) = (extremes(x), extremes(y));
                add(x.0, y.0);
                add(x.1, y.1);
            }
            Layer::Points { x, y } => x.iter().zip(y.iter()).for_each(|(&x, &y)| add(x, y)),
            Layer::Line { role: Role::Reference, .. } | Layer::Flagged(_) => {}
            Layer::Line { points, .. } => points.iter().for_each(|&(x, y)| add(x, y)),
            Layer::Band(points) => {
                points.iter().flat_map(|&(x, lower, upper)| [(x, lower), (x, upper)]).for_each(|(x, y)| add(x, y))
            }
            Layer::Bars(bars) => {
                bars.iter().flat_map(|bar| [(bar.x.0, bar.y.0), (bar.x.1, bar.y.1)]).for_each(|(x, y)| add(x, y))
            }
            Layer::Boxes(boxes) => {
                boxes.iter().for_each(|own| own.values.iter().for_each(|&x| add(x, own.category as f64)))
            }
        }
    }
    all.map(|values| if values.is_empty() { (0.0, 1.0) } else { extremes(&values) })
}

impl Ruler {
    pub fn new(axis: &Axis, (low, high): (f64, f64), ticks: usize) -> Self {
        let mut ruler =
            Self { unit: 1.0, origin: 0.0, is_logarithmic: false, range: (0.0, 1.0), step: 1.0, label: String::new() };
        let mut suffix = String::new();
        match &axis.scale {
            // The first name is drawn at the top, and kuva counts from 1 at the bottom.
            Scale::Categories(names) => {
                (ruler.unit, ruler.origin, ruler.range) =
                    (-1.0, -(names.len() as f64), (0.4, names.len().max(1) as f64 + 0.6))
            }
            Scale::Logarithmic if low > 0.0 => (ruler.is_logarithmic, suffix) = (true, " (log scale)".to_owned()),
            _ => {
                let exponent = |size: f64| {
                    if size == 0.0 || (1e-3..1e6).contains(&size) {
                        0
                    } else {
                        (size.log10().floor() as i32).div_euclid(3).max(-100) * 3
                    }
                };
                let (size, span) = (low.abs().max(high.abs()), (0.5 * high - 0.5 * low).abs());
                // Ticks that differ only in their last digits are counted from a round value.
                let is_offset = span > 4.0 * f64::EPSILON * size && span < 1e-4 * size;
                let power = exponent(if is_offset { 2.0 * span } else { size });
                ruler.unit = 10f64.powi(power);
                if is_offset {
                    let digit = (2.0 * span).log10().ceil();
                    let round =
                        format!("{:.*e}", (size.log10().floor() - digit).max(0.0) as usize, low).parse().unwrap_or(low);
                    ruler.origin = round / ruler.unit;
                    let shortest = [format!("{}", f64::abs(round)), format!("{:e}", f64::abs(round))]
                        .into_iter()
                        .min_by_key(String::len);
                    suffix = format!(" {} {}", if round < 0.0 { "+" } else { "−" }, shortest.unwrap_or_default());
                }
                suffix += &match power {
                    0 => String::new(),
                    6 => " (millions)".to_owned(),
                    _ => format!(" (× 1e{power})"),
                };
            }
        }
        if !matches!(axis.scale, Scale::Categories(_)) {
            let (low, high) = (ruler.place(low), ruler.place(high));
            let margin = if high - low > 1e-9 * high.abs() {
                0.04 * (high - low)
            } else if low == 0.0 {
                1.0
            } else {
                0.5 * low.abs()
            };
            ruler.range = (low - margin, high + margin);
            ruler.step = kuva::render::render_utils::compute_tick_step(ruler.range.0, ruler.range.1, ticks);
            ruler.step = if ruler.is_logarithmic && high - low >= 1.0 { ruler.step.ceil() } else { ruler.step };
        }
        ruler.label = format!("{}{suffix}", shorten(&axis.label, 48usize.saturating_sub(suffix.len()).max(20)));
        ruler
    }

    #[inline]
    pub fn place(&self, value: f64) -> f64 {
        if self.is_logarithmic { value.log10() } else { value / self.unit - self.origin }
    }

    pub fn tick_text(&self) -> impl Fn(f64) -> String + Send + Sync + use<> {
        let (is_logarithmic, step) = (self.is_logarithmic, self.step);
        move |at| match is_logarithmic {
            true => text::significant(10f64.powf(at), 2).replace(".0e", "e"),
            false => text::significant((at / step).round() * step, 7).replace(".000000e", "e").replace('-', "−"),
        }
    }
}

/// `name` as it can be shown in `most` columns of text.
pub(super) fn shorten(name: &str, most: usize) -> String {
    let name = text::inert(name);
    let width = |text: &str| textwrap::core::display_width(text);
    if width(&name) <= most {
        return name;
    }
    let ends = name.char_indices().map(|(end, _)| end).take_while(|&end| width(&name[..end]) < most);
    format!("{}…", &name[..ends.last().unwrap_or(0)])
}
