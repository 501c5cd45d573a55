//! approx's traits for results, so that `assert_relative_eq!` takes them whole.

use crate::metrics::Metrics;
use crate::models::Interval;
use crate::models::linear::{Summary, Term};
use crate::residuals::ResidualSummary;
use crate::selection::Estimate;
use crate::tests::TestResult;
use approx::{AbsDiffEq, RelativeEq, UlpsEq};

/// Equality with `same` in place of `==` for numbers.
trait Alike {
    fn alike(&self, other: &Self, same: &impl Fn(f64, f64) -> bool) -> bool;
}

impl Alike for f64 {
    fn alike(&self, other: &Self, same: &impl Fn(f64, f64) -> bool) -> bool {
        self == other || same(*self, *other)
    }
}

impl Alike for (f64, f64) {
    fn alike(&self, other: &Self, same: &impl Fn(f64, f64) -> bool) -> bool {
        self.0.alike(&other.0, same) && self.1.alike(&other.1, same)
    }
}

impl<T: Alike> Alike for [T] {
    fn alike(&self, other: &Self, same: &impl Fn(f64, f64) -> bool) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(own, other)| own.alike(other, same))
    }
}

impl<T: Alike, const N: usize> Alike for [T; N] {
    fn alike(&self, other: &Self, same: &impl Fn(f64, f64) -> bool) -> bool {
        self[..].alike(other, same)
    }
}

impl<T: Alike> Alike for Option<T> {
    fn alike(&self, other: &Self, same: &impl Fn(f64, f64) -> bool) -> bool {
        self.as_slice().alike(other.as_slice(), same)
    }
}

/// Compares the fields before the bar exactly and those after it approximately. The pattern makes sure that none is left out.
macro_rules! approximate {
    ($($kind:ident: $($exact:ident)* | $($near:ident)*;)*) => {$(
        impl Alike for $kind {
            fn alike(&self, other: &Self, same: &impl Fn(f64, f64) -> bool) -> bool {
                let Self { $($exact,)* $($near,)* } = self;
                $(*$exact == other.$exact &&)* $($near.alike(&other.$near, same))&&*
            }
        }

        impl AbsDiffEq for $kind {
            type Epsilon = f64;

            fn default_epsilon() -> f64 {
                f64::default_epsilon()
            }

            fn abs_diff_eq(&self, other: &Self, epsilon: f64) -> bool {
                self.alike(other, &|a, b| a.abs_diff_eq(&b, epsilon))
            }
        }

        impl RelativeEq for $kind {
            fn default_max_relative() -> f64 {
                f64::default_max_relative()
            }

            fn relative_eq(&self, other: &Self, epsilon: f64, max_relative: f64) -> bool {
                self.alike(other, &|a, b| a.relative_eq(&b, epsilon, max_relative))
            }
        }

        impl UlpsEq for $kind {
            fn default_max_ulps() -> u32 {
                f64::default_max_ulps()
            }

            fn ulps_eq(&self, other: &Self, epsilon: f64, max_ulps: u32) -> bool {
                self.alike(other, &|a, b| a.ulps_eq(&b, epsilon, max_ulps))
            }
        }
    )*};
}

approximate! {
    Metrics: rows | mae mse rmse median_error max_error r2 explained_variance mape msle rmsle;
    TestResult: name null p_value_kind df | statistic p_value;
    ResidualSummary: | mean std_dev five_numbers skewness kurtosis;
    Interval: | estimate lower upper;
    Estimate: | value std_error;
    Term: name | estimate std_error t_value p_value confidence_interval;
    Summary: aliased standard_errors rows model_df residual_df centered perfect_fit
        | terms confidence residual_five_numbers residual_mean_square residual_std_error r2 adjusted_r2 f_test
        total_sum_of_squares explained_sum_of_squares residual_sum_of_squares log_likelihood aic bic;
}
