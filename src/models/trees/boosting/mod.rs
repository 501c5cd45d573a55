//! Gradient boosting on histograms: Friedman (2001), with the best leaf first as in Ke and others (2017).

mod bins;
mod grow;
mod histogram;
mod loss;
mod model;
mod settings;
mod train;

pub use loss::Loss;
pub use model::BoostedModel;
pub use settings::{GradientBoosting, Monotone};
