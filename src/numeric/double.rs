//! Numbers with about 32 digits, held as the unevaluated sum of two `f64`.
//!
//! Dekker (1971), "A floating-point technique for extending the available precision". Sums are
//! accurate relative to their operands, which is all that elimination needs.

use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Double {
    pub high: f64,
    pub low: f64,
}

impl Double {
    /// `a + b` without rounding (Knuth's two-sum).
    #[inline(always)]
    pub fn sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let b_part = high - a;
        Self { high, low: (a - (high - b_part)) + (b - b_part) }
    }

    /// `a * b` without rounding.
    #[inline(always)]
    pub fn product(a: f64, b: f64) -> Self {
        let high = a * b;
        Self { high, low: a.mul_add(b, -high) }
    }

    #[inline(always)]
    fn normalized(large: f64, small: f64) -> Self {
        let high = large + small;
        Self { high, low: small - (high - large) }
    }

    #[inline(always)]
    pub fn doubled(self) -> Self {
        Self { high: 2.0 * self.high, low: 2.0 * self.low }
    }

    /// The square root of a positive number, by one Newton step.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        let root = self.high.sqrt();
        Self::normalized(root, (self - Self::product(root, root)).high / (2.0 * root))
    }
}

impl From<f64> for Double {
    #[inline(always)]
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Neg for Double {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl Add for Double {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let lead = Self::sum(self.high, other.high);
        Self::normalized(lead.high, lead.low + (self.low + other.low))
    }
}

impl Sub for Double {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Double {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let lead = Self::product(self.high, other.high);
        Self::normalized(lead.high, self.high.mul_add(other.low, self.low.mul_add(other.high, lead.low)))
    }
}

impl Mul<f64> for Double {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        let lead = Self::product(self.high, factor);
        Self::normalized(lead.high, self.low.mul_add(factor, lead.low))
    }
}

impl Div for Double {
    type Output = Self;
    #[inline(always)]
    fn div(self, divisor: Self) -> Self {
        let first = self.high / divisor.high;
        Self::normalized(first, (self - divisor * first).high / divisor.high)
    }
}

/// Lets one algorithm run in either `f64` or [`Double`].
pub(crate) trait Real:
    Copy
    + Default
    + Send
    + From<f64>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Mul<f64, Output = Self>
    + Div<Output = Self>
{
    /// The relative error of a long inner product in this precision.
    const NOISE: f64;
    fn rounded(self) -> f64;
    fn widened(self) -> Double;
    fn root(self) -> Self;
}

impl Real for f64 {
    const NOISE: f64 = f64::EPSILON;
    #[inline(always)]
    fn rounded(self) -> f64 {
        self
    }
    #[inline(always)]
    fn widened(self) -> Double {
        self.into()
    }
    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }
}

impl Real for Double {
    const NOISE: f64 = 1e-29;
    #[inline(always)]
    fn rounded(self) -> f64 {
        self.high
    }
    #[inline(always)]
    fn widened(self) -> Double {
        self
    }
    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }
}
