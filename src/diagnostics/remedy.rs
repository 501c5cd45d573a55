//! What can be done about a finding.

use crate::text;
use std::fmt;

/// A change to try, as plain data. It prints as an instruction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's sentence names its fields")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Remedy {
    /// Add the square of `column`.
    AddSquare { column: String },
    /// Add the logarithm of `column`.
    AddLogarithm { column: String },
    /// Replace `column` by a natural spline with `df` terms.
    AddSpline { column: String, df: usize },
    /// Add an indicator of `column` being above `threshold`.
    AddStep { column: String, threshold: f64 },
    /// Add the product of `columns`, level by level for a categorical one.
    AddInteraction { columns: Vec<String> },
    /// Add `column` itself as a term.
    AddColumn { column: String },
    /// Give each value of the numeric `column` its own effect.
    TreatAsCategorical { column: String },
    /// Fit an intercept.
    AddIntercept,
    /// Fit a power or logarithm of the target.
    TransformTarget,
    /// Use a model that can follow more shapes.
    UseFlexibleModel,
    /// Add `shift` to every prediction.
    ShiftPredictions { shift: f64 },
    /// Correct the predictions by a linear regression of their errors.
    Recalibrate,
    /// Refit with `weights`, one for each row of the diagnosed data. They include its own weights.
    UseWeights { weights: Vec<f64> },
    /// Use HC3 standard errors.
    UseRobustErrors,
    /// Use Newey-West standard errors with this many `lags`.
    UseNeweyWestErrors { lags: usize },
    /// Add the target of `lag` rows earlier as a feature.
    AddLaggedTarget { lag: usize },
    /// Take prediction intervals from observed errors, not from the normal distribution.
    UseEmpiricalIntervals,
    /// Look for recording errors in these source `rows`.
    CheckRows { rows: Vec<usize> },
    /// Fit with a loss that large errors cannot dominate.
    UseRobustLoss,
    /// Leave out `columns`.
    DropColumns { columns: Vec<String> },
    /// Penalise or simplify the model.
    Regularize,
    /// Diagnose rows that the model was not fitted to.
    DiagnoseHeldOutRows,
    /// Find features that say more about the target.
    AddFeatures,
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AddSquare { column } => write!(f, "Add the square of `{column}`, with `AddTerm::square`."),
            Self::AddLogarithm { column } => write!(f, "Add the logarithm of `{column}`, with `AddTerm::logarithm`."),
            Self::AddSpline { column, df } => write!(f, "Let `{column}` curve, with `Splines::natural({df})`."),
            Self::AddStep { column, threshold } => {
                write!(
                    f,
                    "Add a step where `{column}` passes {}, with `AddTerm::step`.",
                    text::significant(*threshold, 6)
                )
            }
            Self::AddInteraction { columns } => {
                write!(f, "Add the interaction of {}, with `AddTerm::product`.", text::names(columns))
            }
            Self::AddColumn { column } => write!(f, "Add `{column}` itself as a term."),
            Self::TreatAsCategorical { column } => write!(f, "Treat `{column}` as categorical, with `AsCategorical`."),
            Self::AddIntercept => write!(f, "Fit an intercept."),
            Self::TransformTarget => {
                write!(f, "Try `TransformedTarget` with `BoxCox` or `Log1p`; keep it if held-out error falls.")
            }
            Self::UseFlexibleModel => {
                write!(f, "Compare with a more flexible model, such as `GradientBoosting` with more trees.")
            }
            Self::ShiftPredictions { shift } => write!(f, "Add {} to every prediction.", text::number(*shift)),
            Self::Recalibrate => {
                write!(f, "Refit on rows like these, or correct the predictions with `Recalibrated`.")
            }
            Self::UseWeights { .. } => {
                write!(f, "Refit with the weights in `Remedy::UseWeights`, which trust noisy rows less.")
            }
            Self::UseRobustErrors => write!(f, "Take standard errors from `summary_with(&data, StandardErrors::Hc3)`."),
            Self::UseNeweyWestErrors { lags } => {
                write!(
                    f,
                    "Take standard errors from `summary_with(&data, StandardErrors::NeweyWest {{ lags: {lags} }})`."
                )
            }
            Self::AddLaggedTarget { lag } => {
                write!(
                    f,
                    "If the rows are in time order, add the target of {} earlier as a feature.",
                    text::count(*lag, "row")
                )
            }
            Self::UseEmpiricalIntervals => {
                write!(f, "Take prediction intervals from held-out errors, with `Conformal`.")
            }
            Self::CheckRows { rows } => write!(f, "Check {} for recording errors.", text::rows(rows)),
            Self::UseRobustLoss => write!(f, "If the values are right, use `HuberRegression` or another robust loss."),
            Self::DropColumns { columns } => write!(f, "Leave out {}.", text::names(columns)),
            Self::Regularize => {
                write!(f, "Simplify: fewer features, a penalty such as `RidgeCv`, larger leaves or more neighbours.")
            }
            Self::DiagnoseHeldOutRows => write!(f, "Hold rows out with `split`, and diagnose those."),
            Self::AddFeatures => write!(f, "Look for features that say more about the target."),
        }
    }
}
