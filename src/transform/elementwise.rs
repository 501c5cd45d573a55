//! Fixed functions of each value.

use super::learned::{Learned, map_checked};
use super::{ColumnKinds, FittedTransformer, TargetTransform, Transformer};
use crate::data::Table;
use crate::error::Result;
use crate::numeric::buffer::Zeroed;
use crate::numeric::elementary::{exp, exp_m1, ln, ln_1p};

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Function {
    Log,
    Exp,
    Log1p,
    Expm1,
    Sqrt,
    Square,
}

impl Function {
    fn inverse(self) -> Self {
        match self {
            Self::Log => Self::Exp,
            Self::Exp => Self::Log,
            Self::Log1p => Self::Expm1,
            Self::Expm1 => Self::Log1p,
            Self::Sqrt => Self::Square,
            Self::Square => Self::Sqrt,
        }
    }

    fn apply<Z: Zeroed>(self, name: &str, values: &[f64]) -> Result<Z> {
        const OVERFLOW: &str = "the result overflows; look for an extreme value in that row";
        match self {
            Self::Log => {
                let want = "a logarithm needs values above 0; try `Log1p` or `YeoJohnson`";
                map_checked(
                    name,
                    values,
                    want,
                    #[inline(always)]
                    |x| if x > 0.0 { ln(x) } else { f64::NAN },
                )
            }
            Self::Log1p => {
                let want = "log1p needs values above -1; try `YeoJohnson`";
                map_checked(
                    name,
                    values,
                    want,
                    #[inline(always)]
                    |x| if x > -1.0 { ln_1p(x) } else { f64::NAN },
                )
            }
            Self::Sqrt => {
                map_checked(name, values, "a square root needs values of 0 or more; try `YeoJohnson`", f64::sqrt)
            }
            Self::Exp => map_checked(name, values, OVERFLOW, exp),
            Self::Expm1 => map_checked(name, values, OVERFLOW, exp_m1),
            Self::Square => map_checked(name, values, OVERFLOW, |x| x.max(0.0).powi(2)),
        }
    }
}

/// What [`Log`], [`Log1p`], [`Expm1`] and [`Sqrt`] fit: the names of their columns.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedElementwise(Learned<Function>);

impl FittedTransformer for FittedElementwise {
    fn transform(&self, table: &Table) -> Result<Table> {
        self.0.map_numbers(table, |name, function, values| function.apply(name, values))
    }

    fn inverse_transform(&self, table: &Table) -> Result<Table> {
        self.0.map_numbers(table, |name, function, values| function.inverse().apply(name, values))
    }
}

/// Defines a transformer, and the function that does the same to a slice.
macro_rules! elementwise {
    ($($(#[$doc:meta])* $transformer:ident, $function:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct $transformer;

        impl Transformer for $transformer {
            type Fitted = FittedElementwise;
            const ACTS_ON: ColumnKinds = ColumnKinds::Numeric;

            fn fit(&self, table: &Table) -> Result<FittedElementwise> {
                Learned::from_columns(table, |_, column| Ok(column.as_numeric().map(|_| Function::$transformer))).map(FittedElementwise)
            }
        }

        impl TargetTransform for $transformer {}

        $(#[$doc])*
        ///
        /// # Errors
        /// If a value is infinite or outside the domain. NaN stays NaN.
        pub fn $function(values: &[f64]) -> Result<Vec<f64>> {
            Function::$transformer.apply("values", values)
        }
    )*};
}

elementwise! {
    /// The natural logarithm, for values above 0.
    Log, log;
    /// ln(1 + x), for values above −1, and so for counts and prices that may be 0.
    Log1p, log1p;
    /// eˣ − 1, the inverse of ln(1 + x).
    Expm1, expm1;
    /// The square root, for values of 0 or more. Its inverse takes negative values to 0.
    Sqrt, sqrt;
}
