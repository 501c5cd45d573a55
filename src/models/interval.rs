//! A prediction with its limits.

/// A prediction with its limits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Interval {
    /// The prediction.
    pub estimate: f64,
    /// The lower limit.
    pub lower: f64,
    /// The upper limit.
    pub upper: f64,
}

impl Interval {
    pub(crate) fn around(estimate: f64, margin: f64) -> Self {
        Self { estimate, lower: estimate - margin, upper: estimate + margin }
    }
}
