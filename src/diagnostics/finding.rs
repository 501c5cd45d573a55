//! What a diagnosis concludes.

use super::Remedy;
use std::fmt;

/// The conclusion of a diagnosis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Verdict {
    /// There is at least one finding.
    ProblemsFound,
    /// There is none, in enough rows that the usual faults would have shown.
    NoProblemFound,
    /// There is none, but with under 100 residual degrees of freedom that proves little.
    TooFewRows,
    /// The errors are only rounding, so nothing was tested. With real data, the target has leaked.
    PerfectFit,
}

/// A kind of fault. Each says what [`Finding::size`] measures for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum FindingKind {
    /// The model misses a curve, a step or an interaction. Size: the share of squared error that it explains.
    NonLinearity,
    /// The spread of the errors varies. Size: the ratio of its 95th to its 5th percentile.
    Heteroscedasticity,
    /// Errors depend on those of earlier rows. Size: the correlation.
    Autocorrelation,
    /// The errors are not normal. Size: one minus the squared correlation of their Q-Q plot.
    NonNormality,
    /// A few rows have very large errors. Size: the largest, in standard deviations of the rest.
    Outliers,
    /// A few rows steer the fit. Size: their joint Cook's distance, infinite at leverage 1.
    InfluentialPoints,
    /// Features nearly repeat each other. Size: the largest variance inflation factor.
    Collinearity,
    /// A constant or straight-line correction would help. Size: the share of RMSE that it removes.
    Bias,
    /// The model has learned noise. Size: its honest error over its training error, or over a simpler setting's.
    Overfitting,
    /// The model explains nothing. Size: its R².
    Underfitting,
}

/// What a fault damages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Harm {
    /// The predictions, and with them everything else.
    Predictions,
    /// Only standard errors, intervals and p-values.
    Inference,
}

impl FindingKind {
    fn harm(self) -> Harm {
        match self {
            Self::Heteroscedasticity | Self::Autocorrelation | Self::NonNormality | Self::Collinearity => {
                Harm::Inference
            }
            _ => Harm::Predictions,
        }
    }
}

/// A heading in plain words.
impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NonLinearity => "The model misses a pattern",
            Self::Heteroscedasticity => "The size of the errors varies",
            Self::Autocorrelation => "Errors depend on earlier rows",
            Self::NonNormality => "The errors are not bell-shaped",
            Self::Outliers => "A few rows are far off",
            Self::InfluentialPoints => "A few rows steer the fit",
            Self::Collinearity => "Features nearly repeat each other",
            Self::Bias => "The predictions are biased",
            Self::Overfitting => "The model has learned noise",
            Self::Underfitting => "The model explains nothing",
        })
    }
}

/// A fault that is both beyond chance and large enough to matter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Finding {
    /// What is wrong.
    pub kind: FindingKind,
    /// What it damages.
    pub harm: Harm,
    /// What was seen, in a sentence or two.
    pub evidence: String,
    /// How large it is; see [`FindingKind`] for the unit.
    pub size: f64,
    /// The p-value of the test that found it, adjusted for the search, if a test did.
    pub p_value: Option<f64>,
    /// The share of RMSE that a remedy removed in a trial on these rows, if one was tried.
    pub gain: Option<f64>,
    /// The columns concerned, the most telling first.
    pub columns: Vec<String>,
    /// The [source rows](crate::Table::source_row) concerned, the most telling first.
    pub rows: Vec<usize>,
    /// What to try, in order.
    pub remedies: Vec<Remedy>,
}

impl Finding {
    pub(crate) fn new(kind: FindingKind, size: f64, evidence: String, remedies: Vec<Remedy>) -> Self {
        Self {
            kind,
            harm: kind.harm(),
            evidence,
            size,
            p_value: None,
            gain: None,
            columns: Vec::new(),
            rows: Vec::new(),
            remedies,
        }
    }
}

/// An observation that is too weak, or too often harmless, to be a finding.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Note {
    /// What was seen.
    pub text: String,
    /// The kind of fault that it hints at, if any.
    pub kind: Option<FindingKind>,
    /// The columns concerned.
    pub columns: Vec<String>,
    /// The [source rows](crate::Table::source_row) concerned.
    pub rows: Vec<usize>,
}

impl Note {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), kind: None, columns: Vec::new(), rows: Vec::new() }
    }

    pub(crate) fn on_rows(kind: FindingKind, rows: Vec<usize>, text: String) -> Self {
        Self { kind: Some(kind), rows, ..Self::new(text) }
    }

    pub(crate) fn on_columns(kind: FindingKind, columns: Vec<String>, text: String) -> Self {
        Self { kind: Some(kind), columns, ..Self::new(text) }
    }
}
