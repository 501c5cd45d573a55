#![doc = include_str!("../README.md")]

pub mod data;
pub mod datasets;
pub mod diagnostics;
mod error;
mod least_squares;
pub mod metrics;
pub mod models;
mod numeric;
mod regressor;
pub mod residuals;
pub mod stats;
pub mod tests;
mod text;

pub use data::{Dataset, Table};
pub use diagnostics::Diagnostics;
pub use error::{Error, Result};
pub use nalgebra;
pub use regressor::{AnyModel, AnyRegressor, Model, Regressor};

/// The traits, the data types and every model: `use residua::prelude::*;`.
pub mod prelude {
    pub use crate::data::{Column, Dataset, Table};
    pub use crate::diagnostics::{Diagnostics, FindingKind};
    pub use crate::metrics::Metrics;
    pub use crate::models::linear::{
        BasisRegression, LinearModel, LinearRegression, PolynomialRegression, StandardErrors,
    };
    pub use crate::regressor::{AnyModel, AnyRegressor, Model, Regressor};
}
