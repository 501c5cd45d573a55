//! Pictures of a model's errors. They show the residuals on which the diagnosis checked its assumptions.

use super::columns::{bars, boxes_by_level, gaps};
use super::figure::{Bar, Figure, Layer, Plot, Role, Scale};
use super::smooth::trend;
use super::view::View;
use crate::data::{Column, Numeric};
use crate::diagnostics::Diagnostics;
use crate::error::Result;
use crate::numeric::distributions::{normal_scores, normal_tail};
use crate::numeric::moments::standardized;
use crate::numeric::order::{quantiles, sorted, spread_sample};
use crate::numeric::reduce::{extremes, map_values};
use crate::numeric::simd::{dot, vectorized};
use std::f64::consts::TAU;

const MOST_LAGS: usize = 30;
const Z_95: f64 = 1.959_963_984_540_054;

fn normal_density(z: f64) -> f64 {
    (-0.5 * z * z).exp() / TAU.sqrt()
}

/// Adds the trend, on a logarithmic axis if a few huge values would squash the others into a stripe.
fn with_trend(mut plot: Plot, x: &[f64], y: &[f64]) -> Plot {
    let ((low, high), mut sample) = (extremes(x), spread_sample(x, 1_000));
    sample.retain(|value| !value.is_nan());
    if low <= 0.0 || sample.is_empty() || high < 100.0 * low || high < 6.0 * quantiles(&sample, &[0.95])[0] {
        return plot.line("", Role::Main, trend(x, y));
    }
    plot.x.scale = Scale::Logarithmic;
    plot.line("", Role::Main, trend(&map_values(x, f64::ln), y).into_iter().map(|(x, y)| (x.exp(), y)))
}

impl View<'_> {
    fn residuals_against(&self, title: &str, guide: &'static str, label: &str, x: &Numeric) -> Plot {
        let (plot, ends, limit) = (Plot::new(title, guide, label, &self.residual_label), extremes(x), 3.0 * self.sigma);
        let plot = self.scatter(plot, x, &self.residuals, |plot| {
            let plot = if limit > 0.0 { plot.level("+3σ", ends, limit).level("−3σ", ends, -limit) } else { plot };
            with_trend(plot.level("", ends, 0.0), x, &self.residuals)
        });
        Plot { remark: gaps(x), ..plot }
    }

    pub(crate) fn against_predicted(&self) -> Plot {
        let guide = "Good: an even band around 0, with a flat trend line. A curve is a missed pattern, and a funnel is uneven spread.";
        self.residuals_against("Residuals against predictions", guide, self.predicted_label, &self.predicted)
    }

    pub(crate) fn against_column(&self, name: &str, column: &Column) -> Plot {
        let title = "Residuals against a feature";
        match column {
            Column::Numeric(values) => {
                self.residuals_against(title, "Good: a flat trend line at 0 across the whole range.", name, values)
            }
            Column::Categorical(labels) => {
                let plot =
                    Plot::new(title, "Good: boxes of about one size, each centred on 0.", &self.residual_label, name);
                let (plot, places) = boxes_by_level(plot, &self.residuals, labels);
                let zero = [(0.0, -0.5), (0.0, extremes(&places).1 + 0.5)];
                plot.line("", Role::Reference, zero)
                    .with([self.flags(|position| (self.residuals[position], places[position]))])
            }
        }
    }

    pub(crate) fn against_order(&self) -> Plot {
        let rows = (0..self.features.n_rows()).map(|position| self.features.source_row(position) as f64).collect();
        self.residuals_against(
            "Residuals in row order",
            "Good: no drift, waves or long runs on one side.",
            "row",
            &rows,
        )
    }

    pub(super) fn spread_against(&self, label: &str, x: &Numeric) -> Plot {
        let guide = "Good: a level trend line. A slope means that some rows are predicted less surely than others.";
        let (plot, y) = (
            Plot::new("Size of the errors", guide, label, "√|standardised residual|"),
            map_values(&self.standardized, |z| z.abs().sqrt()).into(),
        );
        Plot { remark: gaps(x), ..self.scatter(plot, x, &y, |plot| with_trend(plot, x, &y)) }
    }

    pub(crate) fn scale_location(&self) -> Plot {
        self.spread_against(self.predicted_label, &self.predicted)
    }

    pub(crate) fn actual(&self) -> Plot {
        let own = &self.diagnostics.residuals;
        let (x, y) = (self.own(own.shared_predicted().clone()), self.own(own.data.shared_target().clone()));
        let label = format!("actual {}", own.data.target_name());
        let (plot, (low, high)) = (
            Plot::new(
                "Actual against predicted",
                "Good: points close to the diagonal, and on both sides of it.",
                "predicted",
                label,
            ),
            extremes(&x),
        );
        self.scatter(plot, &x, &y, |plot| {
            plot.line("", Role::Reference, [(low, low), (high, high)]).line("", Role::Main, trend(&x, &y))
        })
    }

    pub(crate) fn histogram(&self) -> Plot {
        let (bars, summary) = (bars(&self.residuals), &self.diagnostics.residual_summary);
        let (from, width, to) = (bars[0].x.0, bars[0].x.1 - bars[0].x.0, bars[bars.len() - 1].x.1);
        let curve = summary.std_dev.filter(|&sd| sd > 0.0 && self.sigma > 0.0).into_iter().flat_map(|sd| {
            let height = self.residuals.len() as f64 * (width / sd);
            let places = (-40..=40).map(move |step| f64::from(step) / 10.0);
            places
                .map(move |z| (summary.mean + z * sd, height * normal_density(z)))
                .filter(|own| (from..=to).contains(&own.0))
        });
        let plot = Plot::new(
            "Histogram of the residuals",
            "Good: bars that follow the bell curve, centred on 0.",
            &self.residual_label,
            "rows",
        );
        plot.with([Layer::Bars(bars)]).line("", Role::Main, curve)
    }

    pub(crate) fn qq(&self) -> Plot {
        let guide = "Good: points along the line, mostly inside the band. Ends that bend away are heavy tails or skew.";
        let y = sorted(&Vec::from_iter(self.standardized.iter().copied().filter(|z| !z.is_nan())));
        let (plot, x) =
            (Plot::new("Normal Q-Q", guide, "normal quantile", "standardised residual"), normal_scores(y.len()));
        let Some(&end) = x.last() else { return plot };
        // As in R, the line passes through the quartiles. The band is the pointwise 95% one.
        let [lower, upper] = [0.25, 0.75].map(|share| (share * (y.len() - 1) as f64).round() as usize);
        let slope = if upper > lower { (y[upper] - y[lower]) / (x[upper] - x[lower]) } else { 0.0 };
        let (line, n) = (|z: f64| y[lower] + slope * (z - x[lower]), y.len() as f64);
        let band = (-30..=30).map(|step| end * f64::from(step) / 30.0).map(|z| {
            let margin = Z_95 * slope * (normal_tail(z) * normal_tail(-z) / n).sqrt() / normal_density(z);
            (z, line(z) - margin, line(z) + margin)
        });
        let (band, ends) = (Layer::Band(band.collect()), [(-end, line(-end)), (end, line(end))]);
        let flags = self.flags(|position| {
            (x[y.partition_point(|&z| z < self.standardized[position])], self.standardized[position])
        });
        plot.with([band]).points(x, y).line("", Role::Reference, ends).with([flags])
    }

    pub(crate) fn autocorrelation(&self) -> Plot {
        let guide = "Good: bars inside the band. Tall ones mean that an error can be told from earlier rows.";
        let (n, plot) = (self.residuals.len(), Plot::new("Autocorrelation", guide, "lag, in rows", "correlation"));
        let (scores, lags) =
            (standardized(&self.residuals).unwrap_or_else(|| vec![0.0; n]), (n / 3).clamp(1, MOST_LAGS));
        let bar = |lag: usize| {
            let sum = vectorized(
                #[inline(always)]
                || dot(&scores, &scores[lag..]),
            );
            Bar { x: (lag as f64 - 0.3, lag as f64 + 0.3), y: (0.0, sum / n as f64) }
        };
        let (limit, ends) = ((Z_95 / (n as f64).sqrt()).min(1.0), (0.0, lags as f64 + 1.0));
        plot.with([
            Layer::Band(vec![(ends.0, -limit, limit), (ends.1, -limit, limit)]),
            Layer::Bars((1..=lags).map(bar).collect()),
        ])
        .level("", ends, 0.0)
    }
}

/// Defines each public plot as a method of the view.
macro_rules! of_diagnostics {
    ($($(#[$doc:meta])* $name:ident: $method:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(diagnostics: &Diagnostics) -> Plot {
            View::of(diagnostics).$method()
        }
    )*};
}

of_diagnostics! {
    /// The residuals against the predictions, with a smooth trend and lines at three standard deviations.
    residuals_vs_predicted: against_predicted;
    /// The residuals against the row numbers.
    residuals_vs_order: against_order;
    /// The root of the standardised residuals' size against the predictions.
    scale_location: scale_location;
    /// The actual values against the predictions, in the user's units.
    actual_vs_predicted: actual;
    /// A histogram of the residuals, with the normal curve of the same mean and spread.
    residual_histogram: histogram;
    /// The standardised residuals against normal quantiles, with a pointwise 95% band.
    qq: qq;
    /// The correlation of residuals up to 30 rows apart, with the band that holds 95% of chance ones.
    autocorrelation: autocorrelation;
}

/// The residuals against one feature: points for numbers, and boxes for the commonest levels.
///
/// # Errors
/// If the diagnosis has no such feature.
pub fn residuals_vs_feature(diagnostics: &Diagnostics, column: &str) -> Result<Plot> {
    let view = View::of(diagnostics);
    Ok(view.against_column(column, view.features.column(column)?))
}

/// The four panels of R's `plot(lm)`. A model with no leverage gets actual against predicted as its last.
pub fn four_panels(diagnostics: &Diagnostics) -> Figure {
    let view = View::of(diagnostics);
    Figure(vec![
        view.against_predicted(),
        view.qq(),
        view.scale_location(),
        view.leverage().unwrap_or_else(|| view.actual()),
    ])
}
