//! Models that are linear in their coefficients, and inference about those coefficients.

mod basis;
mod comparison;
mod descent;
mod equation;
mod huber;
mod interior_point;
mod intervals;
mod known;
mod lasso;
mod model;
mod ordinary;
mod penalized;
mod polynomial;
mod quantile;
mod ridge;
mod standard_errors;
mod summary;

pub use basis::BasisRegression;
pub use comparison::nested_f_test;
pub use huber::{HuberModel, HuberRegression, HuberSummary};
pub use known::LinearEquation;
pub use lasso::{ElasticNet, Lasso, LassoCv, LassoPath};
pub use model::LinearModel;
pub(crate) use model::log_weights;
pub use ordinary::LinearRegression;
pub use penalized::{AlphaScore, PenalizedModel};
pub use polynomial::PolynomialRegression;
pub use quantile::{QuantileModel, QuantileRegression};
pub use ridge::{Ridge, RidgeCv};
pub use standard_errors::StandardErrors;
pub use summary::{Summary, Term};
