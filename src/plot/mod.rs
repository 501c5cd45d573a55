//! Pictures of errors, columns and model selection.
//!
//! Each function gives a [`Plot`], which is the numbers behind the picture. With the `report` feature it
//! can be drawn as SVG, and shows itself in an evcxr notebook.
//!
//! ```
//! use residua::{plot, prelude::*};
//!
//! let data = residua::datasets::perch().with_target("weight")?;
//! let plot = plot::qq(&LinearRegression::new().fit(&data)?.diagnostics(&data)?);
//! assert!(plot.layers.iter().any(|layer| matches!(layer, plot::Layer::Points { x, .. } if x.len() == 56)));
//! # Ok::<(), residua::Error>(())
//! ```

mod columns;
mod errors;
mod figure;
#[cfg(feature = "report")]
mod findings;
mod influence;
mod models;
mod smooth;
#[cfg(feature = "report")]
mod svg;
mod view;

pub use columns::{box_plot, counts, histogram};
pub use errors::{
    actual_vs_predicted, autocorrelation, four_panels, qq, residual_histogram, residuals_vs_feature,
    residuals_vs_order, residuals_vs_predicted, scale_location,
};
pub use figure::{Axis, Bar, BoxAndWhiskers, Figure, Flagged, Layer, Plot, Role, Scale};
pub use influence::{leverage, partial_residuals, vif};
pub use models::{
    automl_progress, fitted_curve, importance, lasso_path, learning_curve, partial_dependence, validation_curve,
};
#[cfg(feature = "report")]
pub(crate) use view::View;
