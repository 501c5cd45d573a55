//! The Box-Cox and Yeo-Johnson transforms.

use super::learned::{Learned, map_checked, present};
use super::power_fit::{best_lambda, best_lambda_for_regression};
use super::{ColumnKinds, FittedTransformer, TargetTransform, Transformer};
use crate::data::{Dataset, Table};
use crate::error::{Error, Result};
use crate::numeric::buffer::Zeroed;
use crate::numeric::elementary::{exp, exp_m1, ln, ln_1p};
use crate::numeric::moments::Moments;
use crate::numeric::reduce::{extremes, map_values};

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Family {
    BoxCox,
    YeoJohnson,
}

impl Family {
    /// Both transforms are simple in this: ln x, or sign(x) ln(1 + |x|).
    fn logs(self, name: &str, values: &[f64]) -> Result<Vec<f64>> {
        let want = "Box-Cox needs values above 0; use `YeoJohnson`";
        match self {
            Self::BoxCox => map_checked(
                name,
                values,
                want,
                #[inline(always)]
                |x| if x > 0.0 { ln(x) } else { f64::NAN },
            ),
            Self::YeoJohnson => map_checked(
                name,
                values,
                want,
                #[inline(always)]
                |x| ln_1p(x.abs()).copysign(x),
            ),
        }
    }
}

/// A transform as a function of the logarithm, shifted and scaled to have value 0 and slope 1 at a
/// pivot. With the pivot among the data, no λ overflows or collapses them; at 0 it is the usual formula.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Curve {
    family: Family,
    lambda: f64,
    pivot: f64,
}

/// (e^(rate·s) − 1) / rate, which is s at rate 0.
#[inline(always)]
fn grow(rate: f64, s: f64) -> f64 {
    if rate.abs() < 1e-100 { s } else { exp_m1(rate * s) / rate }
}

/// The inverse of [`grow`], which is infinite past the end of its range.
fn shrink(rate: f64, value: f64) -> f64 {
    if rate.abs() < 1e-100 { value } else { (rate * value).max(-1.0).ln_1p() / rate }
}

impl Curve {
    pub fn new(family: Family, lambda: f64, pivot: f64) -> Self {
        Self { family, lambda, pivot }
    }

    /// The mean of `logs`, unless they lie on both of Yeo-Johnson's branches.
    pub fn pivot_of(family: Family, logs: &[f64]) -> f64 {
        let (low, high) = extremes(logs);
        if family == Family::YeoJohnson && low < 0.0 && high > 0.0 { 0.0 } else { Moments::of(logs).mean() }
    }

    #[inline(always)]
    fn rate(&self, log: f64) -> f64 {
        if self.family == Family::YeoJohnson && log < 0.0 { self.lambda - 2.0 } else { self.lambda }
    }

    /// The logarithm of the factor by which the pivot shrinks the usual formula.
    pub fn ln_slope_at_pivot(&self) -> f64 {
        self.rate(self.pivot) * self.pivot
    }

    /// The value at log 0, and the slope there, for values on the other branch from the pivot.
    fn joint(&self) -> (f64, f64) {
        (grow(self.rate(self.pivot), -self.pivot), (-self.ln_slope_at_pivot()).exp())
    }

    #[inline(always)]
    pub fn function(&self) -> impl Fn(f64) -> f64 + Sync + use<> {
        let (curve, (value, slope), own_rate) = (*self, self.joint(), self.rate(self.pivot));
        #[inline(always)]
        move |log| {
            let rate = curve.rate(log);
            let grown = grow(rate, if rate == own_rate { log - curve.pivot } else { log });
            if rate == own_rate { grown } else { value + slope * grown }
        }
    }

    fn invert(&self, output: f64) -> f64 {
        let (own_rate, (value, slope)) = (self.rate(self.pivot), self.joint());
        let rate = self.rate(output - value);
        if rate == own_rate { self.pivot + shrink(rate, output) } else { shrink(rate, (output - value) / slope) }
    }
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Power {
    curve: Curve,
    mean: f64,
    spread: f64,
    /// For an extreme fitted λ: the lowest and highest training logarithm, each with its output.
    ends: Option<[(f64, f64); 2]>,
}

/// Past this, a fitted λ only reflects a nearly constant column, and its curve explodes beyond the data.
const EXTREME_LAMBDA: f64 = 5.0;

/// The line through both ends, where `x` lies at or beyond them.
#[inline(always)]
fn beyond([low, high]: [(f64, f64); 2], x: f64) -> Option<f64> {
    (x <= low.0 || x >= high.0).then(|| low.1 + (x - low.0) / (high.0 - low.0) * (high.1 - low.1))
}

impl Power {
    fn plain(family: Family, lambda: f64) -> Result<Self> {
        if !lambda.is_finite() {
            return Err(Error::parameter("lambda", lambda, "finite"));
        }
        Ok(Self { curve: Curve::new(family, lambda, 0.0), mean: 0.0, spread: 1.0, ends: None })
    }

    fn invert(&self, output: f64) -> f64 {
        let straight = self.ends.and_then(|ends| beyond(ends.map(|(log, output)| (output, log)), output));
        let log = straight.unwrap_or_else(|| self.curve.invert(output * self.spread + self.mean));
        match self.curve.family {
            Family::BoxCox => exp(log),
            Family::YeoJohnson => exp_m1(log.abs()).copysign(log),
        }
    }

    fn apply<Z: Zeroed>(&self, name: &str, values: &[f64]) -> Result<Z> {
        let (function, Self { mean, spread, ends, .. }) = (self.curve.function(), *self);
        let want = "its power overflows; choose a λ nearer to 1, or standardise";
        let outputs = map_checked(
            name,
            &self.curve.family.logs(name, values)?,
            want,
            #[inline(always)]
            |log| ends.and_then(|ends| beyond(ends, log)).unwrap_or((function(log) - mean) / spread),
        );
        outputs.map_err(|error| match error {
            Error::OutOfDomain { row, column, want, .. } => {
                Error::OutOfDomain { row, column, value: values[row], want }
            }
            other => other,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Settings {
    family: Family,
    lambda: Option<f64>,
    standardize: bool,
}

impl Settings {
    /// `choose` picks λ from the logarithms, if it is not given and they vary.
    fn fit(&self, table: &Table, choose: impl Fn(&[f64]) -> Result<f64> + Sync + Send) -> Result<FittedPower> {
        let learn = |name: &str, values: &[f64]| {
            let all = self.family.logs(name, values)?;
            let logs = present(name, &all)?;
            let varies = !Moments::of(&present(name, values)?).is_constant() && !Moments::of(&logs).is_constant();
            let lambda = self.lambda.map_or_else(|| if varies { choose(&logs) } else { Ok(1.0) }, Ok)?;
            let plain = Power::plain(self.family, lambda)?;
            if !self.standardize {
                return Ok(plain);
            }
            let curve = Curve::new(self.family, lambda, Curve::pivot_of(self.family, &logs));
            let moments = Moments::of(&map_values(&logs, curve.function()));
            let (mean, spread, (low, high)) =
                (moments.mean(), if varies { moments.spread } else { 1.0 }, extremes(&logs));
            let is_extreme = self.lambda.is_none() && (lambda - 1.0).abs() > EXTREME_LAMBDA;
            let ends = is_extreme.then(|| [low, high].map(|log| (log, (curve.function()(log) - mean) / spread)));
            Ok(Power { curve, mean, spread, ends })
        };
        Learned::from_columns(table, |name, column| column.as_numeric().map(|values| learn(name, values)).transpose())
            .map(FittedPower)
    }
}

/// Defines a power transformer, and the function that applies its formula to a slice.
macro_rules! power {
    ($(#[$doc:meta])* $transformer:ident, $function:ident) => {
        $(#[$doc])*
        ///
        /// λ is fitted by maximum likelihood to make each column as normal as it can be; a constant
        /// column gets 1. For a target it makes the errors of a least-squares fit to the complete
        /// features as normal as they can be, and lies from −2 to 2, as in R's `MASS::boxcox`.
        ///
        /// A fitted λ below −4 or above 6 would send a new value just outside the training range
        /// billions of standard deviations out. There, the standardised result goes on in a straight
        /// line in the logarithm instead.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[must_use]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct $transformer(Settings);

        impl $transformer {
            /// Fits λ and standardises the result, as scikit-learn's `PowerTransformer` does.
            pub fn new() -> Self {
                Self(Settings { family: Family::$transformer, lambda: None, standardize: true })
            }

            /// Uses this λ.
            pub fn lambda(self, lambda: f64) -> Self {
                Self(Settings { lambda: Some(lambda), ..self.0 })
            }

            /// Whether to scale the result to mean 0 and variance 1. Without that, a large λ can
            /// overflow, and a very negative one can round all values to the same.
            pub fn standardize(self, standardize: bool) -> Self {
                Self(Settings { standardize, ..self.0 })
            }
        }

        impl Default for $transformer {
            fn default() -> Self {
                Self::new()
            }
        }

        impl Transformer for $transformer {
            type Fitted = FittedPower;
            const ACTS_ON: ColumnKinds = ColumnKinds::Numeric;

            fn fit(&self, table: &Table) -> Result<FittedPower> {
                self.0.fit(table, |logs| Ok(best_lambda(self.0.family, logs)))
            }
        }

        impl TargetTransform for $transformer {
            fn fit_target(&self, data: &Dataset) -> Result<FittedPower> {
                self.0.fit(&data.target_table()?, |logs| best_lambda_for_regression(self.0.family, logs, data))
            }
        }

        $(#[$doc])*
        ///
        /// # Errors
        /// If a value is infinite or outside the domain, or the result overflows. NaN stays NaN.
        pub fn $function(values: &[f64], lambda: f64) -> Result<Vec<f64>> {
            Power::plain(Family::$transformer, lambda)?.apply("values", values)
        }
    };
}

power! {
    /// (x^λ − 1)/λ, or ln x at λ = 0, for values above 0: Box and Cox (1964).
    BoxCox, box_cox
}

power! {
    /// Box-Cox of 1 + x for x ≥ 0, and minus Box-Cox of 1 − x with power 2 − λ below: Yeo and Johnson (2000).
    YeoJohnson, yeo_johnson
}

/// What [`BoxCox`] and [`YeoJohnson`] fit.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedPower(Learned<Power>);

impl FittedPower {
    /// The λ of a column, or of a target by its name.
    pub fn lambda(&self, column: &str) -> Option<f64> {
        Some(self.0.get(column)?.curve.lambda)
    }
}

impl FittedTransformer for FittedPower {
    fn transform(&self, table: &Table) -> Result<Table> {
        self.0.map_numbers(table, |name, power, values| power.apply(name, values))
    }

    /// Box-Cox with a positive λ takes values below its range to 0.
    fn inverse_transform(&self, table: &Table) -> Result<Table> {
        let want = "no finite value transforms to that; fix λ at 0 or above, or look for an extreme value in that row";
        self.0.map_numbers(table, |name, power, values| map_checked(name, values, want, |z| power.invert(z)))
    }
}
