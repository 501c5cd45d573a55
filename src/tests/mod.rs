//! Statistical tests.

mod result;

pub use result::{DegreesOfFreedom, PValueKind, TestResult};
