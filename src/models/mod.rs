//! The built-in models. Each is also in the [prelude](crate::prelude).

pub mod linear;
mod pipeline;
mod transformed_target;

pub use pipeline::{Pipeline, PipelineModel};
pub use transformed_target::{TransformedTarget, TransformedTargetModel};
