//! Decision trees, forests and gradient boosting.
//!
//! All take weights, missing values and categorical columns as they are. A level that was not in
//! the training data counts as missing. The same seed gives the same model on any number of threads.

mod boosting;
mod ensemble;
mod forest;
mod inputs;
mod tree;

pub use boosting::{BoostedModel, GradientBoosting, Loss, Monotone};
pub use forest::{DecisionTree, ExtraTrees, ForestModel, MaxFeatures, RandomForest};
