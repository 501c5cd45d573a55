//! The covariance of the coefficients, classical and robust.

use super::LinearModel;
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::least_squares::Fit;
use crate::numeric::gram;
use crate::stats::LabeledMatrix;
use nalgebra::DMatrix;
use std::fmt;

/// How standard errors are estimated. The choice changes no coefficient and no prediction.
///
/// The HC forms (MacKinnon and White, 1985) allow the spread of the errors to vary. They differ in
/// how they enlarge each squared residual; `h` is the row's leverage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum StandardErrors {
    /// For independent errors of constant spread.
    Classical,
    /// White's original, with no enlargement.
    Hc0,
    /// Times n over the residual degrees of freedom; Stata's default.
    Hc1,
    /// Divided by 1 − h.
    Hc2,
    /// Divided by (1 − h)²; the usual advice, and the default of R's `sandwich`.
    Hc3,
    /// Newey and West (1987), for errors that are also correlated with those of nearby rows: Bartlett
    /// weights, with no prewhitening or small-sample factor. Rows are taken in source order.
    NeweyWest {
        /// How many rows apart errors may be correlated.
        lags: usize,
    },
}

impl fmt::Display for StandardErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Classical => write!(f, "classical"),
            Self::NeweyWest { lags } => write!(f, "Newey-West (lags: {lags})"),
            other => write!(f, "{}", format!("{other:?}").to_uppercase()),
        }
    }
}

/// The covariance of the coefficients, in a form that cannot overflow: `S C Sᵀ`, where `S` is the
/// loadings times σ, and `C`, the covariance of the effects over σ², is the identity if classical.
pub(super) struct Sandwich {
    bread: DMatrix<f64>,
    pub meat: Option<DMatrix<f64>>,
}

impl Sandwich {
    pub fn classical(fit: &Fit) -> Result<Self> {
        Ok(Self::with_sigma(fit, fit.checked_sigma()?))
    }

    pub fn with_sigma(fit: &Fit, sigma: f64) -> Self {
        Self { bread: fit.loadings() * sigma, meat: None }
    }

    pub fn new(fit: &Fit, training: &Dataset, errors: StandardErrors) -> Result<Self> {
        let classical = Self::classical(fit)?;
        if errors == StandardErrors::Classical || fit.solution.is_perfect {
            return Ok(classical);
        }
        let (data, lags) = match errors {
            StandardErrors::NeweyWest { lags } if lags >= fit.rows => {
                return Err(Error::parameter("lags", lags as f64, format!("below the row count, {}", fit.rows)));
            }
            StandardErrors::NeweyWest { lags } => (training.counted(), lags),
            _ => (training.clone(), 0),
        };
        Ok(Self { meat: Some(meat(fit, &data, &score_factors(fit, &data, errors)?, lags)?), ..classical })
    }

    /// The size of each row of `S`, then `S C` and `S` with their rows divided by those sizes.
    fn parts(&self) -> (Vec<f64>, DMatrix<f64>, DMatrix<f64>) {
        let sizes: Vec<f64> = self.bread.row_iter().map(|row| row.amax()).collect();
        let unit = self.bread.map_with_location(|i, _, value| if value == 0.0 { 0.0 } else { value / sizes[i] });
        (sizes, self.meat.as_ref().map_or_else(|| unit.clone(), |meat| &unit * meat), unit)
    }

    pub fn standard_errors(&self) -> Vec<f64> {
        let (sizes, left, right) = self.parts();
        sizes.iter().enumerate().map(|(j, size)| size * left.row(j).dot(&right.row(j)).max(0.0).sqrt()).collect()
    }

    fn covariance(&self, fit: &Fit) -> Result<LabeledMatrix> {
        let (sizes, left, right) = self.parts();
        let unit = left * right.transpose();
        let terms = fit.equation.expansion.term_names().into_iter().enumerate();
        let (kept, names): (Vec<usize>, _) = terms.filter(|(term, _)| !fit.solution.is_aliased(*term)).unzip();
        let entry = |i: usize, j: usize| sizes[i] * unit[(i.min(j), i.max(j))] * sizes[j];
        let values = DMatrix::from_fn(kept.len(), kept.len(), |i, j| entry(kept[i], kept[j]));
        if values.iter().all(|v| v.is_finite()) {
            Ok(LabeledMatrix { names, values })
        } else {
            Err(Error::overflow("the covariance"))
        }
    }
}

/// What multiplies each orthonormal row to give its score: weight × residual / σ, enlarged.
fn score_factors(fit: &Fit, data: &Dataset, errors: StandardErrors) -> Result<Vec<f64>> {
    let mut factors = data.weighted_residuals(&fit.equation.predict(data.features())?);
    let inflation = if errors == StandardErrors::Hc1 { fit.rows as f64 / fit.residual_df() as f64 } else { 1.0 };
    let unit = inflation.sqrt() / fit.checked_sigma()?;
    for (row, factor) in factors.iter_mut().enumerate() {
        *factor *= unit * data.weights().map_or(1.0, |weights| weights[row].sqrt());
    }
    if matches!(errors, StandardErrors::Hc2 | StandardErrors::Hc3) {
        for (row, (factor, leverage)) in factors.iter_mut().zip(fit.leverage(data)?).enumerate() {
            if leverage == 1.0 {
                let row = data.features().source_row(row);
                let why =
                    format!("row {row} has leverage 1, as it alone sets a coefficient; use HC1, or drop that row");
                return Err(Error::undefined("an HC2 or HC3 standard error", why));
            }
            *factor /= if errors == StandardErrors::Hc2 { (1.0 - leverage).sqrt() } else { 1.0 - leverage };
        }
    }
    Ok(factors)
}

/// The Bartlett-weighted sum of products of scores up to `lags` rows apart. It equals the mean
/// square of their sums over every window of `lags + 1` rows, so one pass serves any number of lags.
fn meat(fit: &Fit, data: &Dataset, factors: &[f64], lags: usize) -> Result<DMatrix<f64>> {
    let (design, terms) = (fit.equation.expansion.design(data.features())?, fit.solution.terms());
    let sums = gram::products(design.rows + lags, terms, |ends, block| {
        let rows = ends.start.saturating_sub(lags)..ends.end.min(design.rows);
        let basis = fit.solution.orthonormal_rows(&design, rows.clone());
        for j in 0..terms {
            let (column, factors) = (basis.col_as_slice(j), &factors[rows.clone()]);
            let windows = block.column_mut(j);
            if lags == 0 {
                windows.iter_mut().zip(column).zip(factors).for_each(|((score, q), factor)| *score = q * factor);
                continue;
            }
            let score = |row: usize| {
                if rows.contains(&row) { column[row - rows.start] * factors[row - rows.start] } else { 0.0 }
            };
            let mut running: f64 = (rows.start..ends.start).map(score).sum();
            for (window, end) in windows.iter_mut().zip(ends.clone()) {
                *window = running + score(end);
                running = *window - end.checked_sub(lags).map_or(0.0, score);
            }
        }
    });
    Ok(gram::symmetric(&sums, terms) / (lags + 1) as f64)
}

impl LinearModel {
    /// The classical covariance of the estimates, the intercept first and aliased terms left out.
    ///
    /// # Errors
    /// If no degrees of freedom are left.
    pub fn covariance(&self) -> Result<LabeledMatrix> {
        Sandwich::classical(&self.fit)?.covariance(&self.fit)
    }

    /// The [`covariance`](Self::covariance) by any method.
    ///
    /// # Errors
    /// If `training` is not the training data, or for HC2 and HC3 if a row has leverage 1.
    pub fn covariance_with(&self, training: &Dataset, errors: StandardErrors) -> Result<LabeledMatrix> {
        Sandwich::new(&self.fit, &self.training_inputs("this covariance", training)?, errors)?.covariance(&self.fit)
    }
}
