//! Pictures of a least-squares fit's rows and columns.

use super::columns::gaps;
use super::figure::{Plot, Role, Scale};
use super::smooth::trend;
use super::view::View;
use crate::data::Dataset;
use crate::diagnostics::Diagnostics;
use crate::error::{Error, Result};
use crate::numeric::reduce::extremes;
use crate::text;

fn needs_least_squares(what: &'static str) -> Error {
    Error::undefined(what, "it needs the diagnosis of a least-squares fit on its training data")
}

impl View<'_> {
    pub(crate) fn leverage(&self) -> Option<Plot> {
        let influence = self.diagnostics.influence.as_ref()?;
        let guide = "Good: no point beyond the dashed contours of Cook's distance 0.5 and 1. A row out there moves the fit by itself.";
        let (x, rank) = (self.own(influence.leverage.clone().into()), influence.linear.fit.solution.rank.max(1) as f64);
        let (low, high) = extremes(&Vec::from_iter(x.iter().copied().filter(|&h| h < 1.0)));
        let plot = self.scatter(
            Plot::new("Residuals against leverage", guide, "leverage", "standardised residual"),
            &x,
            &self.standardized,
            |plot| {
                [(0.5, 1.0), (0.5, -1.0), (1.0, 1.0), (1.0, -1.0)].into_iter().fold(
                    plot.level("", (low, high), 0.0),
                    |plot, (distance, side)| {
                        let contour = (1..=100)
                            .map(|step| high * (f64::from(step) / 100.0).powi(2))
                            .map(|h| (h, side * (distance * rank * (1.0 - h) / h).sqrt()));
                        plot.line(&format!("{distance:.1}"), Role::Reference, contour)
                    },
                )
            },
        );
        let count = x.iter().filter(|&&h| h == 1.0).count();
        Some(Plot {
            remark: (count > 0 && self.sigma > 0.0)
                .then(|| format!("Not shown: {} of leverage 1.", text::count(count, "row"))),
            ..plot
        })
    }
}

/// The standardised residuals against leverage, with contours where Cook's distance is 0.5 and 1.
///
/// # Errors
/// If the diagnosis has no [`influence`](Diagnostics::influence).
pub fn leverage(diagnostics: &Diagnostics) -> Result<Plot> {
    View::of(diagnostics).leverage().ok_or_else(|| needs_least_squares("leverage"))
}

/// The largest finite variance inflation factors.
///
/// # Errors
/// If the diagnosis has no [`influence`](Diagnostics::influence).
pub fn vif(diagnostics: &Diagnostics) -> Result<Plot> {
    let influence = diagnostics.influence.as_ref().ok_or_else(|| needs_least_squares("the variance inflation"))?;
    let mut entries = Vec::from_iter(influence.vif.clone().into_iter().filter(|own| own.1.is_finite()));
    let aliased = influence.vif.len() - entries.len();
    entries.sort_by(|a, b| b.1.total_cmp(&a.1));
    let guide = "Good: bars under 10. A long one is a feature that the others nearly repeat.";
    let mut plot = Plot::new("Variance inflation", guide, "VIF", "").ranking(entries);
    if aliased > 0 {
        plot.remark = Some(format!("Not shown: {} with an infinite VIF.", text::count(aliased, "aliased column")));
    }
    let shown = if let Scale::Categories(names) = &plot.y.scale { names.len() } else { 0 };
    Ok(plot.line("", Role::Reference, [(10.0, -0.5), (10.0, shown as f64 - 0.5)]))
}

/// The [partial residuals](crate::residuals::partial_residuals) of a least-squares fit against their
/// column, with the fitted line and a smooth trend.
///
/// # Errors
/// If the column is absent or categorical, or the fit fails.
pub fn partial_residuals(data: &Dataset, column: &str) -> Result<Plot> {
    let data = data.counted();
    let (x, y) = (data.features().numeric(column)?, crate::residuals::partial_residuals(&data, column)?);
    // Regressing partial residuals on their column gives back the fitted effect.
    let alone = crate::least_squares::Fit::of_columns(&data.select([column])?.with_target_values(&y)?, true)?;
    let ends = <[f64; 2]>::from(extremes(x)).map(|x| Ok((x, alone.equation.predict_row(&[x])?)));
    let (guide, trend) = (
        "Good: a trend line that follows the straight one. A bend is the shape that this feature needs.",
        trend(x, &y),
    );
    let plot = Plot::new("Partial residuals", guide, column, "effect + residual").points(x, y);
    Ok(Plot {
        remark: gaps(x),
        ..plot.line("", Role::Reference, ends.into_iter().collect::<Result<Vec<_>>>()?).line("", Role::Main, trend)
    })
}
