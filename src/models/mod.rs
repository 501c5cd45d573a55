//! The built-in models. Each is also in the [prelude](crate::prelude).

pub mod linear;
pub mod neighbors;
mod pipeline;
mod progress;
mod transformed_target;
pub mod trees;

pub use pipeline::{Pipeline, PipelineModel};
pub use progress::Progress;
pub use transformed_target::{TransformedTarget, TransformedTargetModel};
