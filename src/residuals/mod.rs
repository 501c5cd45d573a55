//! Residuals, and how much each row and column sways a least-squares fit.
//!
//! [`Residuals`] needs only actual and predicted values. [`Influence`] and the measures of
//! collinearity fit least squares themselves. None of them judges; [`Diagnostics`](crate::Diagnostics) does.
//!
//! ```
//! use residua::residuals::{OutlierRule, Residuals};
//!
//! let residuals = Residuals::new(&[1.0, 2.0, 3.0, 4.0, 50.0], &[1.1, 1.8, 3.2, 3.9, 5.0])?;
//! assert_eq!(residuals.outliers(OutlierRule::BOX_PLOT)?[0].row, 4);
//! # Ok::<(), residua::Error>(())
//! ```

mod collinearity;
mod influence;
mod linear;
mod outliers;
mod patterns;
mod values;

pub(crate) use collinearity::Collinearity;
pub use collinearity::{GeneralizedVif, condition_number, generalized_vif, vif};
pub use influence::Influence;
pub(crate) use linear::LinearResiduals;
pub use linear::partial_residuals;
pub use outliers::{Outlier, OutlierRule};
pub use patterns::{ErrorRange, FeaturePattern};
pub use values::{ResidualSummary, Residuals};
