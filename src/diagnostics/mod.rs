//! Whether to trust a fit, what is wrong with it, and what to do.
//!
//! `docs/diagnostics.md` says how each finding is decided and how often it is right.

mod battery;
mod display;
mod evidence;
mod finding;
mod remedy;
mod search;

pub use evidence::{Evidence, ResidualSource};
pub use finding::{Finding, FindingKind, Harm, Note, Verdict};
pub use remedy::Remedy;

use crate::data::{Dataset, Table};
use crate::error::{Error, Result};
use crate::metrics::{Metrics, Scorer};
use crate::numeric::reduce::both;
use crate::residuals::{ErrorRange, FeaturePattern, Influence, Outlier, OutlierRule, ResidualSummary, Residuals};
use crate::tests::TestResult;
use search::{Report, Subject};

/// Below this many residual degrees of freedom, many real faults go unseen.
const ROWS_TO_TELL: usize = 100;

/// The verdict on a model's errors, with the evidence. Print it, or read its fields.
///
/// ```
/// use residua::prelude::*;
///
/// let data = residua::datasets::perch().with_target("weight")?;
/// let diagnostics = LinearRegression::new().fit(&data)?.diagnostics(&data)?;
/// assert_eq!(diagnostics.findings[0].kind, FindingKind::NonLinearity);
/// assert_eq!(diagnostics.findings[0].columns, ["length"]);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Diagnostics {
    /// The conclusion.
    pub verdict: Verdict,
    /// What is wrong, worst first. Each kind occurs at most once.
    pub findings: Vec<Finding>,
    /// Weaker observations.
    pub notes: Vec<Note>,
    /// How the predictions were made.
    pub source: ResidualSource,
    /// The size of the errors, in the user's units.
    pub metrics: Metrics,
    /// The errors, in the user's units.
    pub residuals: Residuals,
    /// The errors on the scale that the model was fitted on, if its target was transformed. The
    /// findings, summary, tests and feature patterns are then about these.
    pub transformed_residuals: Option<Residuals>,
    /// The centre, spread and shape of the residuals.
    pub residual_summary: ResidualSummary,
    /// Leverage, Cook's distance and VIF, for a least-squares fit on its training data.
    pub influence: Option<Influence>,
    /// The classical tests that are defined here. The findings do not rest on them, because one
    /// fault trips several.
    pub tests: Vec<TestResult>,
    /// The Durbin-Watson statistic, with the rows in source order.
    pub durbin_watson: Option<f64>,
    /// The rows more than three standard deviations out, furthest first.
    pub outliers: Vec<Outlier>,
    /// The errors in each fifth of the predictions.
    pub error_by_range: Vec<ErrorRange>,
    /// How the residuals move with each numeric feature.
    pub feature_patterns: Vec<FeaturePattern>,
    /// The features in which patterns were looked for. They are shared, not copied, and are not serialised.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub features: Table,
    #[cfg_attr(feature = "serde", serde(skip))]
    #[cfg_attr(not(feature = "report"), allow(dead_code, reason = "only the report draws it"))]
    pub(crate) remainder: Option<search::Remainder>,
}

impl Diagnostics {
    /// Diagnoses predictions for `data` from any source, such as another library's model.
    ///
    /// Use rows that the model was not fitted to: a flexible model's training errors are too small.
    ///
    /// # Errors
    /// If there are no rows, or `predicted` has another length or a value that is not finite.
    pub fn from_predictions(data: &Dataset, predicted: &[f64]) -> Result<Self> {
        Self::from_evidence(Evidence::new(data, predicted, ResidualSource::Supplied)?)
    }

    /// Diagnoses what a model's [`evidence`](crate::Model::evidence) gave.
    ///
    /// # Errors
    /// If the errors are so large that their squares overflow.
    pub fn from_evidence(evidence: Evidence) -> Result<Self> {
        let influence = evidence.linear.as_ref().map(Influence::from_fit).transpose()?;
        let subject = Subject::new(&evidence, influence.as_ref());
        let (checked, has_errors) = (&evidence.residuals, !subject.is_perfect);
        let reported = evidence.in_user_units.as_ref().unwrap_or(checked);
        let describe = || {
            Ok::<_, Error>((
                Scorer::with(reported.actual(), reported.predicted(), evidence.data.weights())?.all()?,
                battery::run(&subject),
                checked.summary(),
                has_errors.then(|| reported.outliers(OutlierRule::Z_SCORE).ok()).flatten().unwrap_or_default(),
                reported.by_prediction(5)?,
                if has_errors { checked.feature_patterns(evidence.data.features())? } else { Vec::new() },
            ))
        };
        let (Report { findings, notes, remainder }, description) =
            both(subject.sheet.rows(), || search::run(&evidence, &subject), describe);
        let (metrics, tests, residual_summary, outliers, error_by_range, feature_patterns) = description?;
        let verdict = match () {
            () if subject.is_perfect && subject.residual_df() > 0 && !evidence.is_understated => Verdict::PerfectFit,
            () if !findings.is_empty() => Verdict::ProblemsFound,
            () if subject.residual_df() < ROWS_TO_TELL => Verdict::TooFewRows,
            () => Verdict::NoProblemFound,
        };
        let durbin_watson = has_errors.then(|| crate::tests::durbin_watson(&subject.weighted).ok()).flatten();
        let (residuals, transformed_residuals) = match evidence.in_user_units {
            Some(residuals) => (residuals, Some(evidence.residuals)),
            None => (evidence.residuals, None),
        };
        Ok(Self {
            verdict,
            findings,
            notes,
            source: evidence.source,
            metrics,
            residuals,
            transformed_residuals,
            residual_summary,
            influence,
            tests,
            durbin_watson,
            outliers,
            error_by_range,
            feature_patterns,
            features: evidence.data.features().clone(),
            remainder,
        })
    }

    /// The fields as JSON, with null for what is undefined or infinite. Any serde format works too.
    #[cfg(feature = "serde")]
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is text, and no field refuses")
    }

    /// The finding of this kind, if there is one.
    pub fn finding(&self, kind: FindingKind) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.kind == kind)
    }
}
