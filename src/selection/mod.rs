//! Choosing a model, and measuring what it is worth on rows that it has not seen.
//!
//! `docs/selection.md` is the guide. Whatever is chosen on some rows is scored on others.

mod assessment;
mod automl;
mod capacity;
mod conformal;
mod cross_validation;
mod curves;
mod folds;
mod inspection;
mod leaderboard;
mod recalibrated;
mod remedies;
mod repairs;
mod search;

pub use assessment::{Advice, Assessment, Balance, assess};
pub use automl::{AutoMl, AutoMlModel, Trial};
pub use capacity::Direction;
pub use conformal::{Conformal, ConformalModel};
pub use cross_validation::{CrossValidation, Estimate, FoldScore, cross_validate};
pub use curves::{Curve, CurvePoint, learning_curve, validation_curve};
pub use folds::{Fold, Folds};
pub use inspection::{Importance, PartialDependence, partial_dependence, permutation_importance};
pub use leaderboard::{Leaderboard, Standing, compare};
pub use recalibrated::{Recalibrated, RecalibratedModel};
pub use remedies::{Attempt, Improvement, try_remedies};
#[cfg(feature = "serde")]
pub(crate) use repairs::Reweighted;
pub use search::{Search, SearchModel, log_spaced};
