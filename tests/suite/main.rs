//! The tests of the public interface, in one binary so that they link once.
//!
//! A name such as `l3_…` or `m1_…` is a known trap with an answer from exact arithmetic or R.

mod automl;
mod builtin;
mod categories;
mod contract;
#[cfg(feature = "csv")]
mod csv;
mod data;
mod diagnostics;
mod inference;
mod least_squares;
mod least_squares_properties;
mod limits;
mod metrics;
mod neighbors;
#[cfg(feature = "csv")]
mod nist;
mod penalized;
mod pipelines;
mod planted;
mod plots;
mod real_data;
mod remedies;
mod residuals;
mod robust;
#[cfg(feature = "serde")]
mod saving;
mod selection;
mod statistical_tests;
mod stats;
mod streams;
mod support;
mod transforms;
mod trees;
mod worked_examples;
