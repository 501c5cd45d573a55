//! Fits and scores for data that is larger than memory.
//!
//! Each accumulator takes batches with `add`, joins another with `merge`, and can be serialised between
//! the two. Its size does not grow with the rows, and a call that fails leaves it as it was.
//!
//! ```
//! use residua::{prelude::*, stream::LeastSquaresSums};
//!
//! let mut sums = LeastSquaresSums::new();
//! for seed in 0..10 {
//!     sums.add(&residua::datasets::linear(1000, 1.0, &[2.0], 0.1, seed)?)?;
//! }
//! let summary = sums.fit(&LinearRegression::new())?.summary();
//! assert!(summary.rows == 10_000 && (summary.terms[1].estimate - 2.0).abs() < 0.01);
//! # Ok::<(), residua::Error>(())
//! ```

mod least_squares;
mod metrics;
mod scaler;

pub use least_squares::LeastSquaresSums;
pub use metrics::MetricSums;
pub use scaler::ScalerSums;

use crate::error::{Error, Result};

/// Joins `other` into `own`, either of which may be empty.
fn join<T: Clone>(own: &mut Option<T>, other: Option<&T>, merged: impl FnOnce(&T, &T) -> Result<T>) -> Result<()> {
    if let Some(other) = other {
        *own = Some(own.as_ref().map_or_else(|| Ok(other.clone()), |own| merged(own, other))?);
    }
    Ok(())
}

fn filled<'a, T>(sums: &'a Option<T>, what: &str) -> Result<&'a T> {
    sums.as_ref().ok_or_else(|| Error::TooFew { what: what.to_owned(), unit: "row", needed: 1, got: 0 })
}
