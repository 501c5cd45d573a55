//! Descriptive statistics of slices and tables.
//!
//! Functions on slices refuse a NaN or an infinity and name its row. [`describe`] and
//! [`value_counts`] count missing values instead.
//!
//! ```
//! use residua::stats;
//!
//! let values = [1.0, 2.0, 3.0, 4.0, 5.0];
//! assert_eq!(stats::quantile(&values, 0.25)?, 2.0);
//! assert!((stats::variance(&values)? - 2.5).abs() < 1e-15);
//! # Ok::<(), residua::Error>(())
//! ```

mod association;
mod describe;
mod univariate;

pub use association::{
    LabeledMatrix, covariance, covariance_matrix, pearson, pearson_matrix, spearman, spearman_matrix,
};
pub use describe::{CategoricalSummary, Description, NumericSummary, ValueCounts, describe, value_counts};
pub(crate) use univariate::varying_moments;
pub use univariate::{kurtosis, mean, median, quantile, quantiles, skewness, std_dev, variance};
