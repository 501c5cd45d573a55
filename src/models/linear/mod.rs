//! Models that are linear in their coefficients, and inference about those coefficients.

mod basis;
mod comparison;
mod intervals;
mod model;
mod ordinary;
mod polynomial;
mod standard_errors;
mod summary;

pub use basis::BasisRegression;
pub use comparison::nested_f_test;
pub use intervals::Interval;
pub use model::LinearModel;
pub use ordinary::LinearRegression;
pub use polynomial::PolynomialRegression;
pub use standard_errors::StandardErrors;
pub use summary::{Summary, Term};
