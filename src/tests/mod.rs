//! Statistical tests of residuals and fits.
//!
//! Each gives a [`TestResult`], and follows R's `stats`, `lmtest`, `nortest` or `car` unless it says
//! otherwise. Each fails on a NaN or an infinity, on too few rows, and where its statistic is
//! undefined, as for constant values or a perfect fit. A test that takes a [`Dataset`](crate::Dataset)
//! fits least squares to it, with its weights and an intercept, and takes the rows in source order.
//!
//! A test on its own says that something is wrong, but not reliably what: curvature also trips the
//! tests of spread and normality. [`Diagnostics`](crate::Diagnostics) tells the causes apart.
//!
//! ```
//! let test = residua::tests::shapiro_wilk(&[3.0, 5.0, 4.0, 8.0, 9.0, 12.0, 11.0, 15.0])?;
//! assert_eq!(test.to_string(), "Shapiro-Wilk test that the values are normal: statistic 0.9588, p = 0.8");
//! # Ok::<(), residua::Error>(())
//! ```

mod auxiliary;
mod durbin_watson;
mod kolmogorov;
mod normality;
mod result;
mod serial;
mod shapiro;
mod specification;
mod spread;

pub use durbin_watson::{durbin_watson, durbin_watson_test};
pub use kolmogorov::kolmogorov_smirnov;
pub use normality::{anderson_darling, dagostino_k2, jarque_bera, lilliefors};
pub use result::{DegreesOfFreedom, PValueKind, TestResult};
pub use serial::{breusch_godfrey, ljung_box};
pub use shapiro::shapiro_wilk;
pub use specification::{OutlierTest, bonferroni_outlier, reset};
pub use spread::{breusch_pagan, goldfeld_quandt, variance_ratio, white};

pub(crate) use durbin_watson::durbin_watson_of;
pub(crate) use normality::{lilliefors_of, sorted_scores};
pub(crate) use shapiro::shapiro_wilk_of;
pub(crate) use specification::{bonferroni_outlier_of, reset_of};
pub(crate) use spread::breusch_pagan_on;
