#![doc = include_str!("../README.md")]

mod approximate;
#[cfg(feature = "proptest")]
pub mod check;
#[cfg(feature = "serde")]
mod checked;
pub mod data;
pub mod datasets;
pub mod diagnostics;
mod error;
mod least_squares;
pub mod metrics;
pub mod models;
mod numeric;
#[cfg(feature = "serde")]
pub mod persist;
pub mod plot;
mod regressor;
#[cfg(feature = "report")]
pub mod report;
pub mod residuals;
pub mod selection;
pub mod stats;
pub mod stream;
pub mod tests;
mod text;
pub mod transform;

pub use data::{Dataset, Table};
pub use diagnostics::Diagnostics;
pub use error::{Error, Result};
pub use nalgebra;
#[cfg(feature = "serde")]
pub use persist::{load, save};
pub use regressor::{AnyModel, AnyRegressor, Model, Regressor};
pub use transform::{FittedTransformer, TargetTransform, Transformer};

/// The traits, the data types, and every model and transformer: `use residua::prelude::*;`.
pub mod prelude {
    pub use crate::data::{Column, Dataset, Table};
    pub use crate::diagnostics::{Diagnostics, FindingKind};
    pub use crate::metrics::{Metric, Metrics};
    pub use crate::models::linear::{
        BasisRegression, ElasticNet, HuberModel, HuberRegression, Lasso, LassoCv, LinearEquation, LinearModel,
        LinearRegression, PenalizedModel, PolynomialRegression, QuantileModel, QuantileRegression, Ridge, RidgeCv,
        StandardErrors,
    };
    pub use crate::models::neighbors::{Knn, KnnModel};
    pub use crate::models::trees::{
        BoostedModel, DecisionTree, ExtraTrees, ForestModel, GradientBoosting, RandomForest,
    };
    pub use crate::models::{
        Average, AverageModel, Pipeline, PipelineModel, TransformedTarget, TransformedTargetModel,
    };
    pub use crate::regressor::{AnyModel, AnyRegressor, Model, Regressor};
    pub use crate::selection::{AutoMl, AutoMlModel, Folds};
    pub use crate::transform::{
        AddTerm, AsCategorical, Binner, BoxCox, Clipper, DropColumns, Expm1, FittedTransformer, Imputer, Log, Log1p,
        MinMaxScaler, OneHot, Ordinal, PolynomialFeatures, RareLevels, RobustScaler, Splines, Sqrt, StandardScaler,
        TargetTransform, Transformer, YeoJohnson,
    };
}

/// Makes each Rust block of the manual a test.
#[cfg(all(doctest, feature = "csv", feature = "report", feature = "serde"))]
#[doc = include_str!("../docs/data.md")]
#[doc = include_str!("../docs/diagnostics.md")]
#[doc = include_str!("../docs/models.md")]
#[doc = include_str!("../docs/plots.md")]
#[doc = include_str!("../docs/saving.md")]
#[doc = include_str!("../docs/selection.md")]
#[doc = include_str!("../docs/streams.md")]
#[doc = include_str!("../docs/testing.md")]
#[doc = include_str!("../docs/transforms.md")]
struct Manual;
