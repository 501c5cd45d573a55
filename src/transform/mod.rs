//! Changes to columns that are learned on training data and replayed on any other.
//!
//! A transformer acts on every column of the kind that it suits, or with [`on`](Transformer::on) on
//! some. Other columns pass through uncopied, and so do missing values.
//!
//! ```
//! use residua::prelude::*;
//!
//! let train = Table::from_columns([("a", [1.0, 2.0, 3.0]), ("b", [5.0, 5.0, 8.0])])?;
//! let scaler = MinMaxScaler::new().on(["a"]).fit(&train)?;
//! let new = Table::from_columns([("a", [2.5]), ("b", [6.0])])?;
//! assert_eq!(scaler.transform(&new)?, Table::from_columns([("a", [0.75]), ("b", [6.0])])?);
//! # Ok::<(), residua::Error>(())
//! ```

mod binner;
mod bins;
mod clip;
mod elementwise;
mod encode;
mod hidden;
mod impute;
mod learned;
mod on;
mod polynomial;
mod power;
mod power_fit;
mod rare;
mod scale;
mod splines;
mod terms;
mod traits;

pub use binner::{Binner, FittedBinner};
pub use bins::{Binned, Bins, cut, qcut};
pub use clip::{Clipper, FittedClipper};
pub use elementwise::{Expm1, FittedElementwise, Log, Log1p, Sqrt, expm1, log, log1p, sqrt};
pub use encode::{AsCategorical, FittedAsCategorical, FittedOneHot, FittedOrdinal, OneHot, Ordinal};
pub(crate) use hidden::{AnyFitted, AnyTargetTransform, AnyTransformer, see_through};
pub use impute::{FittedImputer, Imputer};
pub use on::{FittedOn, On};
pub use polynomial::{FittedPolynomialFeatures, PolynomialFeatures};
pub use power::{BoxCox, FittedPower, YeoJohnson, box_cox, yeo_johnson};
pub use rare::{FittedRareLevels, RareLevels};
pub use scale::{FittedScaler, MinMaxScaler, RobustScaler, StandardScaler};
pub use splines::{FittedSplines, Splines};
pub use terms::{AddTerm, DropColumns, FittedAddTerm, FittedDropColumns};
pub use traits::{ColumnKinds, FittedTransformer, TargetTransform, Transformer};
