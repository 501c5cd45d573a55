//! serde for the parts whose type is hidden. Each is written under a tag, which is part of the format.

use crate::models::linear::*;
use crate::models::neighbors::{Knn, KnnModel};
use crate::models::trees::*;
use crate::models::*;
use crate::regressor::{AnyModel, AnyRegressor, Regressor};
use crate::selection::*;
use crate::transform::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::any::Any;
use std::cell::Cell;

/// The same limit holds in both directions, so what is saved can be loaded, and within a thread's stack.
const MOST_WRAPPERS: u32 = 64;

fn nested<T, E>(refusal: fn(String) -> E, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
    let depth = DEPTH.replace(DEPTH.get() + 1);
    let result =
        if depth > MOST_WRAPPERS { Err(refusal(format!("a nest of over {MOST_WRAPPERS} wrappers"))) } else { work() };
    DEPTH.set(depth);
    result
}

/// A model, and the name of its type.
pub(super) struct Saved<'a>(pub &'a dyn Any, pub &'static str);

macro_rules! registry {
    ($write:ident, $hidden:ty, $hide:path, $($tag:ident: $kind:ty),* $(,)?) => {
        fn $write<S: Serializer>(part: &dyn Any, name: &str, to: S) -> Result<S::Ok, S::Error> {
            #[derive(Serialize)]
            enum Tagged<'a> {
                $($tag(&'a $kind)),*
            }
            $(if let Some(own) = part.downcast_ref::<$kind>() {
                return nested(serde::ser::Error::custom, || Tagged::$tag(own).serialize(to));
            })*
            Err(serde::ser::Error::custom(format!("`{name}`")))
        }

        impl Serialize for $hidden {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                $write(self.as_any(), self.type_name(), to)
            }
        }

        impl<'de> Deserialize<'de> for $hidden {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                // Boxes keep the stack small in a deep nest of wrappers.
                #[derive(Deserialize)]
                enum Tagged {
                    $($tag(Box<$kind>)),*
                }
                Ok(match nested(serde::de::Error::custom, || Tagged::deserialize(from))? {
                    $(Tagged::$tag(own) => $hide(*own)),*
                })
            }
        }
    };
}

impl Serialize for Saved<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0.downcast_ref::<AnyModel>() {
            Some(hidden) => hidden.serialize(to),
            None => write_model(self.0, self.1, to),
        }
    }
}

registry! {
    write_model, AnyModel, AnyModel::new,
    Linear: LinearModel, Equation: LinearEquation, Penalized: PenalizedModel, Huber: HuberModel, Quantile: QuantileModel,
    Knn: KnnModel, Forest: ForestModel, Boosted: BoostedModel,
    Pipeline: PipelineModel, TransformedTarget: TransformedTargetModel, Average: AverageModel,
    AutoMl: AutoMlModel, Search: SearchModel, Conformal: ConformalModel, Recalibrated: RecalibratedModel,
}

registry! {
    write_fitted, AnyFitted, AnyFitted::new,
    Scaler: FittedScaler, Elementwise: FittedElementwise, Power: FittedPower, Binner: FittedBinner, Clipper: FittedClipper,
    OneHot: FittedOneHot, Ordinal: FittedOrdinal, AsCategorical: FittedAsCategorical, RareLevels: FittedRareLevels,
    Imputer: FittedImputer, PolynomialFeatures: FittedPolynomialFeatures, Splines: FittedSplines,
    AddTerm: FittedAddTerm, DropColumns: FittedDropColumns, On: FittedOn,
}

registry! {
    write_regressor, AnyRegressor, Regressor::boxed,
    LinearRegression: LinearRegression, PolynomialRegression: PolynomialRegression, Ridge: Ridge, RidgeCv: RidgeCv,
    Lasso: Lasso, LassoCv: LassoCv, ElasticNet: ElasticNet, HuberRegression: HuberRegression, QuantileRegression: QuantileRegression,
    Knn: Knn, DecisionTree: DecisionTree, RandomForest: RandomForest, ExtraTrees: ExtraTrees, GradientBoosting: GradientBoosting,
    Pipeline: Pipeline, TransformedTarget: TransformedTarget, Average: Average,
    AutoMl: AutoMl, Conformal: Conformal, Recalibrated: Recalibrated, Reweighted: Reweighted,
}

/// Registers each transformer by itself and narrowed by `on`.
macro_rules! transformers {
    ($($kind:ident $on:ident),*) => {
        registry! { write_transformer, AnyTransformer, AnyTransformer::new, $($kind: $kind, $on: On<$kind>),* }
    };
}

transformers! {
    StandardScaler StandardScalerOn, MinMaxScaler MinMaxScalerOn, RobustScaler RobustScalerOn,
    Log LogOn, Log1p Log1pOn, Expm1 Expm1On, Sqrt SqrtOn, BoxCox BoxCoxOn, YeoJohnson YeoJohnsonOn,
    Binner BinnerOn, Clipper ClipperOn, OneHot OneHotOn, Ordinal OrdinalOn, AsCategorical AsCategoricalOn,
    RareLevels RareLevelsOn, Imputer ImputerOn, PolynomialFeatures PolynomialFeaturesOn, Splines SplinesOn,
    AddTerm AddTermOn, DropColumns DropColumnsOn
}

registry! {
    write_target_transform, AnyTargetTransform, AnyTargetTransform::new,
    StandardScaler: StandardScaler, MinMaxScaler: MinMaxScaler, RobustScaler: RobustScaler,
    Log: Log, Log1p: Log1p, Expm1: Expm1, Sqrt: Sqrt, BoxCox: BoxCox, YeoJohnson: YeoJohnson,
}
