//! What a plot is made of.

use crate::data::Numeric;

/// The numbers and words of one picture.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Plot {
    /// What it shows.
    pub title: String,
    /// What a good one looks like, or how to read it.
    pub guide: &'static str,
    /// A line under the title, such as what it leaves out.
    pub remark: Option<String>,
    /// The axis across.
    pub x: Axis,
    /// The axis upward.
    pub y: Axis,
    /// What is drawn, from the back to the front. Values that are not finite are not drawn.
    pub layers: Vec<Layer>,
}

/// Several plots, two to a row.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Figure(pub Vec<Plot>);

/// One direction of a plot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Axis {
    /// What it measures.
    pub label: String,
    /// How values are placed.
    pub scale: Scale,
}

/// How an axis places values.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub enum Scale {
    /// Equal steps for equal differences.
    Linear,
    /// Equal steps for equal ratios.
    Logarithmic,
    /// These names, at 0, 1 and so on from the top.
    Categories(Vec<String>),
}

/// What a line stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub enum Role {
    /// The trend or result to look at.
    Main,
    /// A second result beside it.
    Second,
    /// What to compare with. It does not widen the axes.
    Reference,
    /// One of many of equal standing.
    Series,
}

/// One thing that is drawn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's sentence names its fields")]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub enum Layer {
    /// A point at each `x` and `y`.
    Points { x: Numeric, y: Numeric },
    /// Rows that stand out, the most telling first.
    Flagged(Vec<Flagged>),
    /// A line through `points`, with a `name` that may be empty.
    Line { name: String, role: Role, points: Vec<(f64, f64)> },
    /// The area between two heights, as `(x, lower, upper)`.
    Band(Vec<(f64, f64, f64)>),
    /// Rectangles.
    Bars(Vec<Bar>),
    /// A box for each category.
    Boxes(Vec<BoxAndWhiskers>),
}

/// A row to look at.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Flagged {
    /// Its [source row](crate::Table::source_row).
    pub row: usize,
    /// Where it lies.
    pub at: (f64, f64),
}

/// A rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Bar {
    /// Its two ends across.
    pub x: (f64, f64),
    /// Its two ends upward.
    pub y: (f64, f64),
}

/// Tukey's summary of one category's values. Those beyond the whiskers are in a layer of points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct BoxAndWhiskers {
    /// The category's position.
    pub category: usize,
    /// The lower whisker, the three quartiles and the upper whisker.
    pub values: [f64; 5],
}

impl Plot {
    pub(super) fn new(
        title: impl Into<String>,
        guide: &'static str,
        x: impl Into<String>,
        y: impl Into<String>,
    ) -> Self {
        let [x, y] = [x.into(), y.into()].map(|label| Axis { label, scale: Scale::Linear });
        Self { title: title.into(), guide, remark: None, x, y, layers: Vec::new() }
    }

    pub(super) fn with(mut self, layers: impl IntoIterator<Item = Layer>) -> Self {
        self.layers.extend(layers);
        self
    }

    pub(super) fn points(self, x: impl Into<Numeric>, y: impl Into<Numeric>) -> Self {
        self.with([Layer::Points { x: x.into(), y: y.into() }])
    }

    pub(super) fn line(self, name: &str, role: Role, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with([Layer::Line { name: name.to_owned(), role, points: points.into_iter().collect() }])
    }

    /// A reference line at one height, between two ends.
    pub(super) fn level(self, name: &str, (from, to): (f64, f64), height: f64) -> Self {
        self.line(name, Role::Reference, [(from, height), (to, height)])
    }

    /// Names the positions of the upward axis, of which there were `all` before some were left out.
    pub(super) fn categories(mut self, names: Vec<String>, all: usize) -> Self {
        self.remark = (names.len() < all).then(|| format!("{} of {all} are shown.", names.len()));
        self.y.scale = Scale::Categories(names);
        self
    }

    /// A bar from 0 for each of the first names.
    pub(super) fn ranking(self, entries: impl IntoIterator<Item = (String, f64)>) -> Self {
        let (mut names, values): (Vec<String>, Vec<f64>) = entries.into_iter().unzip();
        names.truncate(MOST_CATEGORIES);
        let bar =
            |(place, &value): (usize, &f64)| Bar { x: (0.0, value), y: (place as f64 - 0.35, place as f64 + 0.35) };
        self.with([Layer::Bars(values[..names.len()].iter().enumerate().map(bar).collect())])
            .categories(names, values.len())
    }
}

/// No more names than this fit along an axis.
pub(super) const MOST_CATEGORIES: usize = 15;
