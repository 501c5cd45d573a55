//! The built-in models. Each is also in the [prelude](crate::prelude).

mod average;
mod interval;
pub mod linear;
pub mod neighbors;
mod pipeline;
mod progress;
mod transformed_target;
pub mod trees;

pub use average::{Average, AverageModel};
pub use interval::Interval;
pub use pipeline::{Pipeline, PipelineModel};
pub use progress::Progress;
pub(crate) use progress::Watcher;
pub use transformed_target::{TransformedTarget, TransformedTargetModel};
