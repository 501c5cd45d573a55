//! The tests of the public interface, in one binary so that they link once.
//!
//! A name such as `l3_…` or `m1_…` is a known trap with an answer from exact arithmetic or R.

#[cfg(feature = "csv")]
mod csv;
mod data;
mod diagnostics;
mod inference;
mod least_squares;
mod least_squares_properties;
mod metrics;
#[cfg(feature = "csv")]
mod nist;
mod planted;
mod real_data;
mod residuals;
mod statistical_tests;
mod stats;
mod support;
mod worked_examples;
