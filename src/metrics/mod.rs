//! How far predictions are from the truth.
//!
//! Every function takes `(actual, predicted)`, in that order, and fails if the slices are empty,
//! differ in length, or hold a NaN or an infinity. [`Scorer`] has the weighted forms, and
//! [`Metrics`] has all at once.
//!
//! ```
//! use residua::metrics::{self, Scorer};
//!
//! let (actual, predicted) = ([1.0, 2.0, 3.0], [1.0, 2.0, 4.0]);
//! assert!((metrics::r2(&actual, &predicted)? - 0.5).abs() < 1e-15);
//! assert_eq!(Scorer::weighted(&actual, &predicted, &[1.0, 1.0, 2.0])?.mae()?, 0.5);
//! # Ok::<(), residua::Error>(())
//! ```

mod all;
mod metric;
mod scorer;

pub use all::Metrics;
pub use metric::Metric;
pub use scorer::Scorer;

use crate::error::Result;

/// Defines each unweighted function as the [`Scorer`] method of the same name.
macro_rules! unweighted {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $kind:ty),*);)*) => {$(
        $(#[$doc])*
        pub fn $name(actual: &[f64], predicted: &[f64], $($argument: $kind),*) -> Result<f64> {
            Scorer::new(actual, predicted)?.$name($($argument),*)
        }
    )*};
}

unweighted! {
    /// The mean absolute error.
    mae();
    /// The mean squared error, with divisor n.
    mse();
    /// The square root of [`mse`].
    rmse();
    /// The mean squared difference of ln(1 + value). Every value must be above −1.
    msle();
    /// The square root of [`msle`].
    rmsle();
    /// The mean of |error / actual|, as a fraction: 0.05 is 5%. No actual value may be 0.
    mape();
    /// The median absolute error.
    median_error();
    /// The largest absolute error.
    max_error();
    /// The share of the variance around the mean that is explained: 1 is perfect, 0 is no better
    /// than the mean, and there is no lower limit. Undefined if `actual` is constant.
    r2();
    /// [`r2`] less what `features` useless features would gain: 1 − (1 − R²)(n − 1)/(n − features − 1).
    adjusted_r2(features: usize);
    /// [`r2`] with the mean error forgiven.
    explained_variance();
    /// The mean loss of predictions of a quantile: a shortfall costs `quantile` a unit, and an
    /// excess `1 - quantile`.
    pinball_loss(quantile: f64);
}
