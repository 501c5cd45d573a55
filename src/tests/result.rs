//! What every test returns.

use crate::numeric::distributions::{chi_squared_tail, f_tail};
use crate::text;
use std::borrow::Cow;
use std::fmt;

/// The outcome of a statistical test.
///
/// A small p-value is evidence against the [`null`](Self::null) hypothesis. It says nothing of how
/// large the departure is: with enough rows, a harmless one gives a p-value near 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TestResult {
    /// The test, and its variant where there are several.
    pub name: Cow<'static, str>,
    /// The hypothesis tested, such as "the values are normal".
    pub null: Cow<'static, str>,
    /// The test statistic.
    pub statistic: f64,
    /// The chance of a statistic at least this extreme if the null hypothesis holds.
    pub p_value: f64,
    /// How to read the p-value.
    pub p_value_kind: PValueKind,
    /// The degrees of freedom of the statistic's distribution.
    pub df: DegreesOfFreedom,
}

/// How far a p-value can be taken at face value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum PValueKind {
    /// From the test's distribution, or its usual approximation.
    Regular,
    /// The true value is no larger.
    UpperBound,
    /// From a formula used beyond the range that it was made for.
    Extrapolated,
}

/// The degrees of freedom of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum DegreesOfFreedom {
    /// The distribution has none.
    None,
    /// Those of a t or chi-squared distribution.
    One(usize),
    /// The numerator's and the denominator's, of an F distribution.
    Two(usize, usize),
}

impl TestResult {
    pub(crate) fn new(name: &'static str, null: &'static str, statistic: f64, p_value: f64) -> Self {
        let p_value = p_value.clamp(0.0, 1.0);
        Self {
            name: name.into(),
            null: null.into(),
            statistic,
            p_value,
            p_value_kind: PValueKind::Regular,
            df: DegreesOfFreedom::None,
        }
    }

    pub(crate) fn chi_squared(name: &'static str, null: &'static str, statistic: f64, df: usize) -> Self {
        Self {
            df: DegreesOfFreedom::One(df),
            ..Self::new(name, null, statistic, chi_squared_tail(statistic, df as f64))
        }
    }

    pub(crate) fn fisher(name: &'static str, null: &'static str, statistic: f64, df: (usize, usize)) -> Self {
        let p_value = f_tail(statistic, df.0 as f64, df.1 as f64);
        Self { df: DegreesOfFreedom::Two(df.0, df.1), ..Self::new(name, null, statistic, p_value) }
    }

    /// The p-value with its relation, as in "= 0.03" or "≤ 1e-24".
    pub(crate) fn p_text(&self) -> String {
        match self.p_value_kind {
            _ if self.p_value < 1e-300 => "< 1e-300".to_owned(),
            PValueKind::Regular => format!("= {}", text::p_value(self.p_value)),
            PValueKind::UpperBound => format!("≤ {}", text::p_value(self.p_value)),
            PValueKind::Extrapolated => format!("≈ {}", text::p_value(self.p_value)),
        }
    }
}

impl fmt::Display for DegreesOfFreedom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::One(df) => write!(f, "{df}"),
            Self::Two(numerator, denominator) => write!(f, "{numerator} and {denominator}"),
        }
    }
}

impl fmt::Display for TestResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} test that {}: statistic {}", self.name, self.null, text::number(self.statistic))?;
        if self.df != DegreesOfFreedom::None {
            write!(f, " on {} df", self.df)?;
        }
        write!(f, ", p {}", self.p_text())?;
        if self.p_value_kind == PValueKind::Extrapolated {
            write!(f, " (beyond the range of its formula)")?;
        }
        Ok(())
    }
}
