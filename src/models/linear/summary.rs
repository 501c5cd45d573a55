//! The table of coefficients and the statistics of a fit.

use super::standard_errors::Sandwich;
use super::{LinearModel, StandardErrors};
use crate::data::Dataset;
use crate::error::{Result, proper_fraction};
use crate::least_squares::Fit;
use crate::numeric::distributions::{t_critical, t_two_sided};
use crate::numeric::order::five_numbers;
use crate::tests::TestResult;
use crate::text;
use nalgebra::{DMatrix, DVector};
use std::f64::consts::TAU;
use std::fmt;

pub(super) const CONFIDENCE: f64 = 0.95;

/// One estimated coefficient.
///
/// With no residual degrees of freedom only the estimate exists. A perfect fit has no t or p-value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Term {
    /// `(intercept)`, a column's name, `column=level` or `column^power`.
    pub name: String,
    /// The coefficient.
    pub estimate: f64,
    /// Its standard error.
    pub std_error: Option<f64>,
    /// The estimate over its standard error.
    pub t_value: Option<f64>,
    /// The two-sided p-value for a coefficient of 0, from Student's t.
    pub p_value: Option<f64>,
    /// The lower and upper limit at the summary's [`confidence`](Summary::confidence).
    pub confidence_interval: Option<(f64, f64)>,
}

/// What R's `summary(lm)`, `confint`, `anova`, `logLik`, `AIC` and `BIC` say of a fit.
///
/// Sums of squares are weighted. What is undefined for the fit is `None`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Summary {
    /// The estimated terms, the intercept first.
    pub terms: Vec<Term>,
    /// The terms left out because they are constant or a combination of earlier ones.
    pub aliased: Vec<String>,
    /// How the standard errors were estimated.
    pub standard_errors: StandardErrors,
    /// The level of the confidence intervals.
    pub confidence: f64,
    /// The training rows of positive weight.
    pub rows: usize,
    /// The number of estimated terms besides the intercept.
    pub model_df: usize,
    /// The rows less the estimated terms.
    pub residual_df: usize,
    /// The minimum, quartiles and maximum of the weighted residuals. These need the training rows,
    /// so only [`LinearModel::summary_with`] has them.
    pub residual_five_numbers: Option<[f64; 5]>,
    /// The residual sum of squares over `residual_df`: the unbiased estimate of the error variance.
    /// [`metrics::mse`](crate::metrics::mse) divides by the number of rows instead.
    pub residual_mean_square: Option<f64>,
    /// The square root of `residual_mean_square`.
    pub residual_std_error: Option<f64>,
    /// Whether R², the F test and the sums of squares are taken around the mean. Without an
    /// intercept they are taken around 0, as in R; compare such models by `score`.
    pub centered: bool,
    /// The explained share of the total sum of squares.
    pub r2: Option<f64>,
    /// R² with each sum of squares divided by its degrees of freedom.
    pub adjusted_r2: Option<f64>,
    /// The test that all coefficients but the intercept are 0; a Wald test under robust errors.
    pub f_test: Option<TestResult>,
    /// The explained plus the residual sum of squares.
    pub total_sum_of_squares: f64,
    /// The sum of squares of the fitted values.
    pub explained_sum_of_squares: f64,
    /// The sum of squares of the residuals.
    pub residual_sum_of_squares: f64,
    /// The maximised normal log-likelihood.
    pub log_likelihood: Option<f64>,
    /// Akaike's criterion. As in R the error variance counts as a parameter; in statsmodels it does not.
    pub aic: Option<f64>,
    /// Schwarz's criterion, with the same count.
    pub bic: Option<f64>,
    /// Whether the residuals are no larger than the rounding of the data.
    pub perfect_fit: bool,
}

impl Summary {
    /// Recomputes the confidence intervals at another level, such as 0.99.
    ///
    /// # Errors
    /// If `level` is not between 0 and 1.
    pub fn with_confidence(mut self, level: f64) -> Result<Self> {
        set_intervals(&mut self.terms, self.residual_df, proper_fraction("level", level)?);
        Ok(Self { confidence: level, ..self })
    }
}

fn set_intervals(terms: &mut [Term], df: usize, confidence: f64) {
    let critical = t_critical(1.0 - confidence, df.max(1) as f64);
    for term in terms {
        term.confidence_interval =
            term.std_error.map(|se| (term.estimate - critical * se, term.estimate + critical * se));
    }
}

impl LinearModel {
    /// The coefficients with classical standard errors and 95% intervals, and the fit's statistics.
    pub fn summary(&self) -> Summary {
        self.summarize(Sandwich::classical(&self.fit).ok(), StandardErrors::Classical)
    }

    /// The summary with any kind of standard errors, and the quartiles of the residuals.
    ///
    /// # Errors
    /// If `training` is not the training data, no degrees of freedom are left, or for HC2 and HC3
    /// if a row has leverage 1.
    pub fn summary_with(&self, training: &Dataset, errors: StandardErrors) -> Result<Summary> {
        let data = self.training_inputs("this summary", training)?;
        let summary = self.summarize(Some(Sandwich::new(&self.fit, &data, errors)?), errors);
        let data = data.counted();
        let residuals = data.weighted_residuals(&self.fit.equation.predict(data.features())?);
        Ok(Summary { residual_five_numbers: Some(five_numbers(&residuals)), ..summary })
    }

    fn summarize(&self, sandwich: Option<Sandwich>, standard_errors: StandardErrors) -> Summary {
        let (fit, solution) = (&self.fit, &self.fit.solution);
        let (rows, residual_df, first) = (fit.rows as f64, fit.residual_df(), usize::from(fit.is_centered));
        let (explained, residual) = (solution.explained_from(first), solution.residual_squares);
        let testable = residual_df > 0 && !solution.is_perfect;
        let varies = !solution.is_perfect || explained.sqrt() > solution.target_rounding();
        let unexplained = varies.then(|| residual / (explained + residual));

        let ln_sigma = solution.in_target_units((residual / rows).sqrt()).ln();
        let log_likelihood = testable.then(|| 0.5 * (self.log_weights - rows * (TAU.ln() + 1.0)) - rows * ln_sigma);
        let criterion = |price: f64| log_likelihood.map(|ll| price * (solution.rank + 1) as f64 - 2.0 * ll);
        let squares = |framed: f64| solution.in_target_units(framed.sqrt()).powi(2);
        Summary {
            terms: terms(fit, &fit.equation.estimates, sandwich.as_ref().map(Sandwich::standard_errors), testable),
            aliased: fit.aliased(),
            standard_errors,
            confidence: CONFIDENCE,
            rows: fit.rows,
            model_df: solution.rank - first,
            residual_df,
            residual_five_numbers: None,
            residual_mean_square: fit.sigma().map(|sigma| sigma * sigma),
            residual_std_error: fit.sigma(),
            centered: fit.is_centered,
            r2: varies.then(|| explained / (explained + residual)),
            adjusted_r2: unexplained
                .filter(|_| residual_df > 0)
                .map(|share| 1.0 - share * (rows - first as f64) / residual_df as f64),
            f_test: sandwich.filter(|_| testable).and_then(|sandwich| overall_test(fit, sandwich.meat.as_ref())),
            total_sum_of_squares: squares(explained + residual),
            explained_sum_of_squares: squares(explained),
            residual_sum_of_squares: squares(residual),
            log_likelihood,
            aic: criterion(2.0),
            bic: criterion(rows.ln()),
            perfect_fit: solution.is_perfect,
        }
    }
}

/// The terms of `fit` that are not aliased, with these estimates.
pub(super) fn terms(fit: &Fit, estimates: &[f64], standard_errors: Option<Vec<f64>>, testable: bool) -> Vec<Term> {
    let term = |(j, name): (usize, String)| {
        let (estimate, std_error) = (estimates[j], standard_errors.as_ref().map(|errors| errors[j]));
        let t_value = std_error.filter(|&se| testable && se > 0.0).map(|se| estimate / se);
        let p_value = t_value.map(|t| t_two_sided(t, fit.residual_df() as f64));
        Term { name, estimate, std_error, t_value, p_value, confidence_interval: None }
    };
    let names = fit.equation.expansion.term_names().into_iter().enumerate();
    let mut terms: Vec<Term> = names.filter(|(j, _)| !fit.solution.is_aliased(*j)).map(term).collect();
    set_intervals(&mut terms, fit.residual_df(), CONFIDENCE);
    terms
}

/// The coefficients after the first are all 0 exactly when their effects are, and effects are well conditioned.
fn overall_test(fit: &Fit, meat: Option<&DMatrix<f64>>) -> Option<TestResult> {
    let solution = &fit.solution;
    let tested: Vec<usize> =
        (usize::from(fit.is_centered)..solution.terms()).filter(|&j| !solution.is_aliased(j)).collect();
    let mut effects = DVector::from_iterator(tested.len(), tested.iter().map(|&j| solution.effects[j]));
    if let Some(meat) = meat {
        let root = meat.select_rows(&tested).select_columns(&tested).cholesky()?.unpack();
        // A row of leverage 1 leaves a direction with no residual, and so no variance.
        if root.diagonal().iter().any(|&pivot| pivot < 1e-7) {
            return None;
        }
        effects = root.solve_lower_triangular(&effects)?;
    }
    let df = (tested.len(), fit.residual_df());
    let statistic = (effects.norm_squared() / df.0 as f64) / (solution.residual_squares / df.1 as f64);
    (df.0 > 0).then(|| TestResult::fisher("F", "no term has an effect", statistic, df))
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.grid())?;
        self.remarks().iter().try_for_each(|line| text::paragraph(f, "  ", line))
    }
}

impl Summary {
    pub(crate) fn grid(&self) -> text::Grid {
        term_grid(&self.terms, self.confidence)
    }

    /// The lines under the table.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(aliased_remark(&self.aliased));
        let mut line = |line: String| lines.push(line);
        if self.standard_errors != StandardErrors::Classical {
            line(format!("Standard errors: {}", self.standard_errors));
        }
        if self.perfect_fit {
            line("The fit is perfect to within rounding, so there is nothing to test.".to_owned());
        }
        if let Some([min, lower, median, upper, max]) =
            self.residual_five_numbers.map(|numbers| numbers.map(text::number))
        {
            line(format!("Residuals: min {min}, 25% {lower}, median {median}, 75% {upper}, max {max}"));
        }
        let [sigma, mean_square, r2, adjusted] =
            [self.residual_std_error, self.residual_mean_square, self.r2, self.adjusted_r2].map(text::optional);
        line(format!(
            "Residual standard error {sigma} on {} df, from {}",
            self.residual_df,
            text::count(self.rows, "row")
        ));
        line(format!(
            "R² {r2}, adjusted {adjusted}{}",
            if self.centered { "" } else { " (uncentred, as there is no intercept)" }
        ));
        if let Some(test) = &self.f_test {
            line(test.to_string());
        }
        let [total, explained, residual] =
            [self.total_sum_of_squares, self.explained_sum_of_squares, self.residual_sum_of_squares].map(text::number);
        line(format!(
            "Sums of squares: total {total}, explained {explained}, residual {residual} ({mean_square} per df)"
        ));
        let [log_likelihood, aic, bic] = [self.log_likelihood, self.aic, self.bic]
            .map(|value| value.map_or_else(|| text::UNDEFINED.to_owned(), |value| format!("{value:.2}")));
        line(format!("Log-likelihood {log_likelihood}, AIC {aic}, BIC {bic}"));
        lines
    }
}

pub(super) fn term_grid(terms: &[Term], confidence: f64) -> text::Grid {
    let rows = terms.iter().map(|term| {
        let (lower, upper) = term.confidence_interval.unzip();
        let p_value = term.p_value.map_or_else(|| text::UNDEFINED.to_owned(), text::p_value);
        let [std_error, t_value, lower, upper] = [term.std_error, term.t_value, lower, upper].map(text::optional);
        [term.name.clone(), text::significant(term.estimate, 6), std_error, t_value, p_value, lower, upper]
    });
    let level = format!("{}% from", text::number(100.0 * confidence));
    text::Grid::new(["term", "estimate", "std. error", "t", "p", &level, "to"], rows)
}

pub(super) fn aliased_remark(aliased: &[String]) -> Option<String> {
    let names = text::names(aliased);
    (!aliased.is_empty())
        .then(|| format!("Aliased, as constant or a combination of earlier terms, and left out: {names}"))
}
