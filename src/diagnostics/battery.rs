//! The classical tests, for readers who expect them.

use super::search::Subject;
use crate::tests::{self, TestResult};

/// Those of the tests that are defined for these residuals.
pub(super) fn run(subject: &Subject<'_>) -> Vec<TestResult> {
    if subject.is_perfect {
        return Vec::new();
    }
    let residuals = &subject.weighted[..];
    let mut results = Vec::new();
    if let Ok(scores) = tests::sorted_scores("a normality test", residuals, 3) {
        results.push(tests::shapiro_wilk_of(&scores));
        results.extend((scores.len() >= 5).then(|| tests::lilliefors_of(&scores)));
        results.extend(tests::jarque_bera(residuals));
    }
    results.extend(tests::breusch_pagan_on(residuals, subject.sheet.base()));
    if let Some(linear) = &subject.sheet.linear {
        results.extend(tests::reset_of(linear));
        results.extend(tests::durbin_watson_of(linear));
    }
    results.extend(tests::ljung_box(residuals, (residuals.len() / 5).min(10)));
    results.extend(
        subject.influence.and_then(|influence| tests::bonferroni_outlier_of(influence).ok()).map(|test| test.result),
    );
    results
}
