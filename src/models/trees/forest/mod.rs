//! Trees with exact splits, alone and in forests.

mod grow;
mod lanes;
mod model;
mod search;
mod settings;

pub use model::ForestModel;
pub use settings::{DecisionTree, ExtraTrees, MaxFeatures, RandomForest};
