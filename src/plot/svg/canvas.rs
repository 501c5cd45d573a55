//! From the layers of a plot to shapes.

use super::axis::{Ruler, extents, shorten};
use super::cloud::{SHADES, dots};
use crate::plot::{Layer, Plot, Role, Scale};
use kuva::backend::svg::SvgBackend;
use kuva::render::axis::add_axes_and_grid;
use kuva::render::layout::{ComputedLayout, Layout, TickFormat};
use kuva::render::render::{PathData, Primitive, Scene, TextAnchor};
use kuva::render::theme::Theme;
use std::sync::Arc;
use textwrap::core::display_width;

pub(super) const WIDTH: f64 = 440.0;
pub(super) const HEIGHT: f64 = 330.0;
const TEXT: u32 = 13;
/// A generous width of one column of text.
const LETTER: f64 = 7.6;
/// Up to this many points are each drawn by themselves.
const FEW: usize = 300;
const NAMED_ROWS: usize = 5;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const BLUE: &str = "#0072b2";
const RED: &str = "#d55e00";
const SERIES: [&str; 6] = [BLUE, RED, "#009e73", "#cc79a7", "#e69f00", "#222222"];
const GREY: &str = "#595959";

type Pixel = (f64, f64);

/// kuva reads text between dollar signs as mathematics.
fn literal(text: &str) -> String {
    text.replace('$', "\\$")
}

struct Label {
    at: Pixel,
    text: String,
    color: &'static str,
    is_row: bool,
}

struct Canvas {
    scene: Scene,
    rulers: [Ruler; 2],
    /// The left, top, right and bottom of the area inside the axes.
    area: [f64; 4],
    labels: Vec<Label>,
}

pub(super) fn draw(plot: &Plot) -> String {
    let mut canvas = Canvas::with_axes(plot);
    let mut series = SERIES.into_iter();
    for layer in &plot.layers {
        canvas.draw(layer, &mut series);
    }
    canvas.place_labels();
    SvgBackend::new().render_scene(&canvas.scene)
}

impl Canvas {
    fn with_axes(plot: &Plot) -> Self {
        let [across, upward] = extents(&plot.layers);
        let (x, y) = (Ruler::new(&plot.x, across, 4), Ruler::new(&plot.y, upward, 5));
        let names = if let Scale::Categories(names) = &plot.y.scale {
            Some(Vec::from_iter(names.iter().map(|name| shorten(name, 22))))
        } else {
            None
        };
        let ticks = (0..=8).map(|step| y.tick_text()(y.range.0 + f64::from(step) * (y.range.1 - y.range.0) / 8.0));
        let widest =
            names.clone().unwrap_or_else(|| ticks.collect()).iter().map(|text| display_width(text)).max().unwrap_or(0);
        let left = LETTER * widest as f64 + if y.label.is_empty() { 18.0 } else { 36.0 };
        let area = [left, if plot.remark.is_some() { 46.0 } else { 32.0 }, WIDTH - 22.0, HEIGHT - 46.0];

        let theme = Theme {
            axis_color: GREY.into(),
            tick_color: GREY.into(),
            grid_color: "#e9e9e9".into(),
            ..Theme::default()
        };
        let mut layout = Layout::new(x.range, y.range)
            .with_theme(theme)
            .with_width(WIDTH)
            .with_height(HEIGHT)
            .with_force_margins(area[0], WIDTH - area[2])
            .with_force_margins_y(area[1], HEIGHT - area[3])
            .with_tick_size(TEXT)
            .with_x_axis_min(x.range.0)
            .with_x_axis_max(x.range.1)
            .with_y_axis_min(y.range.0)
            .with_y_axis_max(y.range.1)
            .with_x_tick_step(x.step)
            .with_y_tick_step(y.step)
            .with_x_tick_format(TickFormat::Custom(Arc::new(x.tick_text())))
            .with_y_tick_format(TickFormat::Custom(Arc::new(y.tick_text())));
        if let Some(names) = names {
            let name = move |at: f64| {
                names.get(names.len().wrapping_sub(at.round() as usize)).map_or_else(String::new, |name| literal(name))
            };
            layout = layout.with_y_tick_format(TickFormat::Custom(Arc::new(name)));
        }
        let mut scene = Scene::new(WIDTH, HEIGHT);
        (scene.font_family, scene.text_color) = (Some("system-ui, sans-serif".to_owned()), Some("#222222".to_owned()));
        add_axes_and_grid(&mut scene, &ComputedLayout::from_layout(&layout), &layout);

        let (x_label, y_label) = (x.label.clone(), shorten(&y.label, 42));
        let mut canvas = Self { scene, rulers: [x, y], area, labels: Vec::new() };
        canvas.text((WIDTH / 2.0, 19.0), &shorten(&plot.title, 48), None, |text| {
            (text.size, text.bold) = (TEXT + 2, true)
        });
        plot.remark
            .iter()
            .for_each(|remark| canvas.text((WIDTH / 2.0, 37.0), &shorten(remark, 56), Some(GREY), |_| {}));
        let half = LETTER * display_width(&x_label) as f64 / 2.0;
        canvas.text((area[0].midpoint(area[2]).min(WIDTH - half), HEIGHT - 8.0), &x_label, None, |_| {});
        canvas.text((16.0, HEIGHT / 2.0 - 5.0), &y_label, None, |text| text.rotate = Some(-90.0));
        canvas
    }

    fn text(&mut self, (x, y): Pixel, content: &str, color: Option<&str>, style: impl FnOnce(&mut TextStyle)) {
        let mut own = TextStyle { size: TEXT, bold: false, rotate: None };
        style(&mut own);
        let (TextStyle { size, bold, rotate }, content, color) = (own, literal(content), color.map(Into::into));
        self.scene.add(Primitive::Text { x, y, content, size, anchor: TextAnchor::Middle, rotate, bold, color });
    }

    #[inline]
    fn pixel(&self, (x, y): (f64, f64)) -> Pixel {
        let share = |ruler: &Ruler, value: f64| (ruler.place(value) - ruler.range.0) / (ruler.range.1 - ruler.range.0);
        let [left, top, right, bottom] = self.area;
        (left + share(&self.rulers[0], x) * (right - left), bottom - share(&self.rulers[1], y) * (bottom - top))
    }

    /// The pixels of the points that lie inside the axes.
    fn visible(&self, points: impl IntoIterator<Item = (f64, f64)>) -> Vec<Pixel> {
        let [left, top, right, bottom] = self.area;
        let is_inside =
            |(x, y): &Pixel| (left - 0.5..=right + 0.5).contains(x) && (top - 0.5..=bottom + 0.5).contains(y);
        points.into_iter().map(|point| self.pixel(point)).filter(is_inside).collect()
    }

    fn path(&mut self, d: String, stroke: (&str, f64), fill: &str, dashes: Option<&str>) {
        if !d.is_empty() {
            let (fill, stroke_dasharray) = (Some(fill.into()), dashes.map(str::to_owned));
            self.scene.add(Primitive::Path(Box::new(PathData {
                d,
                fill,
                stroke: stroke.0.into(),
                stroke_width: stroke.1,
                opacity: None,
                stroke_dasharray,
            })));
        }
    }

    fn outline(pixels: &[Pixel]) -> String {
        pixels
            .iter()
            .enumerate()
            .map(|(place, (x, y))| format!("{}{x:.1} {y:.1}", if place == 0 { 'M' } else { 'L' }))
            .collect()
    }

    fn rectangle(&self, x: (f64, f64), y: (f64, f64)) -> String {
        let corners = self.visible([(x.0, y.0), (x.1, y.0), (x.1, y.1), (x.0, y.1)]);
        if corners.len() == 4 { Self::outline(&corners) + "Z" } else { String::new() }
    }

    fn circle(&mut self, (cx, cy): Pixel, r: f64, fill: &str, opacity: f64, stroke: Option<&str>) {
        let (fill, fill_opacity, stroke_width) = (fill.into(), Some(opacity), stroke.map(|_| 1.2));
        self.scene.add(Primitive::Circle {
            cx,
            cy,
            r,
            fill,
            fill_opacity,
            stroke: stroke.map(Into::into),
            stroke_width,
        });
    }

    fn draw(&mut self, layer: &Layer, series: &mut impl Iterator<Item = &'static str>) {
        match layer {
            Layer::Points { x, y } if x.len() <= FEW => {
                self.visible(x.iter().copied().zip(y.iter().copied()))
                    .into_iter()
                    .for_each(|at| self.circle(at, 3.0, BLUE, 0.55, None));
            }
            Layer::Points { x, y } => {
                let paths = dots(x.iter().zip(y.iter()).map(|(&x, &y)| self.pixel((x, y))));
                paths.into_iter().zip(SHADES).for_each(|(path, shade)| self.path(path, (shade, 5.5), "none", None));
            }
            Layer::Flagged(rows) => {
                for (rank, own) in rows.iter().enumerate() {
                    for at in self.visible([own.at]) {
                        self.circle(at, 4.0, "#f0e442", 1.0, Some("#222222"));
                        self.labels.extend((rank < NAMED_ROWS).then(|| Label {
                            at,
                            text: own.row.to_string(),
                            color: "#222222",
                            is_row: true,
                        }));
                    }
                }
            }
            Layer::Line { name, role, points } => {
                // A straight reference may leave the axes, so it is cut into steps of which some remain.
                let pixels = match (role, &points[..]) {
                    (Role::Reference, &[a, b]) => {
                        let along = |share: f64| (a.0 + share * (b.0 - a.0), a.1 + share * (b.1 - a.1));
                        let all = self.visible((0..=200).map(|step| along(f64::from(step) / 200.0)));
                        all.first().into_iter().chain(all.last()).copied().collect()
                    }
                    _ => self.visible(points.iter().copied()),
                };
                let (color, width, dashes) = match role {
                    Role::Main => (RED, 2.4, None),
                    Role::Second => (BLUE, 2.0, Some("7 5")),
                    Role::Reference => (GREY, 1.1, Some("4 4")),
                    Role::Series => series.next().map_or(("#b0b0b0", 1.0, None), |color| (color, 2.0, None)),
                };
                self.path(Self::outline(&pixels), (color, width), "none", dashes);
                self.labels.extend(pixels.last().filter(|_| !name.is_empty()).map(|&at| Label {
                    at,
                    text: shorten(name, 22),
                    color,
                    is_row: false,
                }));
            }
            Layer::Band(points) => {
                let around =
                    points.iter().map(|own| (own.0, own.1)).chain(points.iter().rev().map(|own| (own.0, own.2)));
                self.path(Self::outline(&self.visible(around)), ("none", 0.0), "#dcdcdc", None);
            }
            Layer::Bars(bars) => {
                // The outline keeps a bar of one row in sight beside one of thousands.
                let all =
                    bars.iter().filter(|bar| bar.y.0 != bar.y.1).map(|bar| self.rectangle(bar.x, bar.y)).collect();
                self.path(all, (BLUE, 1.0), "#a6cee3", None);
            }
            Layer::Boxes(boxes) => {
                for own in boxes {
                    let (at, [low, first, median, third, high]) = (own.category as f64, own.values);
                    self.path(Self::outline(&self.visible([(low, at), (high, at)])), (BLUE, 1.2), "none", None);
                    self.path(self.rectangle((first, third), (at - 0.3, at + 0.3)), (BLUE, 1.2), "#a6cee3", None);
                    self.path(
                        Self::outline(&self.visible([(median, at - 0.3), (median, at + 0.3)])),
                        (RED, 2.4),
                        "none",
                        None,
                    );
                }
            }
        }
    }

    /// Puts each label at the nearest free place beside its point, row numbers first, or leaves it out.
    fn place_labels(&mut self) {
        let ([left, top, right, bottom], mut labels) = (self.area, std::mem::take(&mut self.labels));
        labels.sort_by_key(|label| !label.is_row);
        let mut taken = Vec::from_iter(labels.iter().filter(|label| label.is_row).map(|label| (label.at, (4.0, 4.0))));
        for Label { at: (x, y), text, color, is_row } in labels {
            let half = (LETTER * display_width(&text) as f64 / 2.0 + 1.0, 7.0);
            let around =
                [(1.0, 0.0), (-1.0, 0.0), (0.0, -1.0), (0.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
            let (sides, gap) = if is_row {
                (&around[..], (5.0, 12.0))
            } else {
                (&[(1.0, 0.0), (-1.0, -1.0), (-1.0, 1.0)][..], (2.0, 9.0))
            };
            let places = sides.iter().map(|(dx, dy)| (x + dx * (half.0 + gap.0), y + dy * gap.1));
            let is_free = |&(x, y): &Pixel| {
                let is_inside =
                    x - half.0 >= left && x + half.0 <= right + 21.0 && y - half.1 >= top - 6.0 && y + half.1 <= bottom;
                is_inside
                    && taken
                        .iter()
                        .all(|(at, size)| (at.0 - x).abs() >= size.0 + half.0 || (at.1 - y).abs() >= size.1 + half.1)
            };
            let Some(at) = places.into_iter().find(is_free) else { continue };
            taken.push((at, half));
            let (x, y, width, height) = (at.0 - half.0, at.1 - half.1, 2.0 * half.0, 2.0 * half.1);
            self.scene.add(Primitive::Rect {
                x,
                y,
                width,
                height,
                fill: "white".into(),
                stroke: None,
                stroke_width: None,
                opacity: Some(0.7),
            });
            self.text((at.0, at.1 + 4.5), &text, Some(color), |text| text.size = TEXT - 1);
        }
    }
}

struct TextStyle {
    size: u32,
    bold: bool,
    rotate: Option<f64>,
}
