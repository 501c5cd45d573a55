//! The lasso and the elastic net.

use super::PenalizedModel;
use super::descent::Descent;
use super::penalized::check_alphas;
use crate::data::Dataset;
use crate::error::{Error, Result, enough_rows, fraction, non_negative};
use crate::least_squares::{Correlations, Expansion, Fit, PartProducts};
use crate::numeric::moments::total_weight;
use crate::numeric::random;
use crate::numeric::reduce::map_each;
use crate::regressor::Regressor;
use nalgebra::DMatrix;
use std::ops::Range;

const PATH_LENGTH: usize = 100;
/// The last penalty of a path over the first.
const PATH_DEPTH: f64 = 1e-3;
const MOST_FOLDS: usize = 100;

/// The cross-products of a dataset, fold by fold.
struct Problem {
    expansion: Expansion,
    products: PartProducts,
    weights: Vec<f64>,
}

impl Problem {
    fn new(data: &Dataset, intercept: bool, folds: usize) -> Result<Self> {
        enough_rows("a fit", data.n_counted_rows(), 1)?;
        let (expansion, rows) = (Expansion::of_columns(data.features(), intercept)?, data.n_rows());
        let start = |fold: usize| fold * (rows / folds) + fold.min(rows % folds);
        let parts: Vec<Range<usize>> = (0..folds).map(|fold| start(fold)..start(fold + 1)).collect();
        let products = PartProducts::of(&expansion.problem(data)?, &parts)
            .ok_or_else(|| expansion.blame(data.features(), "the fit"))?;
        let weights =
            parts.into_iter().map(|part| total_weight(data.weights().map(|w| &w[part.clone()]), part.len())).collect();
        Ok(Self { expansion, products, weights })
    }

    fn correlations(&self, without: Option<usize>) -> Correlations {
        let weight =
            self.weights.iter().enumerate().filter(|&(fold, _)| Some(fold) != without).map(|(_, weight)| weight).sum();
        self.products.correlations(without, weight)
    }

    /// Fits at the last of `alphas`, by way of the others.
    fn model(&self, data: &Dataset, whole: &Correlations, alphas: &[f64], l1_ratio: f64) -> Result<PenalizedModel> {
        let mut descent = Descent::new(whole);
        alphas.iter().try_for_each(|&alpha| descent.solve(alpha, l1_ratio))?;
        let equation = self.products.equation(&self.expansion, whole, &descent.coefficients)?;
        Ok(PenalizedModel::new(equation, alphas[alphas.len() - 1], data))
    }
}

/// Penalties evenly spaced in their logarithm, down from the one that leaves no coefficient.
fn default_alphas(problem: &Correlations, l1_ratio: f64) -> Vec<f64> {
    let largest = Some(Descent::largest_alpha(problem) / l1_ratio).filter(|alpha| alpha.is_normal()).unwrap_or(1.0);
    (0..PATH_LENGTH).map(|step| largest * PATH_DEPTH.powf(step as f64 / (PATH_LENGTH - 1) as f64)).collect()
}

/// Minimises `½ weighted mean of residual² + alpha × (l1_ratio × Σ|b| + ½ (1 − l1_ratio) × Σb²)`, as
/// scikit-learn's `ElasticNet` does.
///
/// The intercept is not penalised. The penalty depends on the columns' units, so put a
/// [`StandardScaler`](crate::transform::StandardScaler) first unless they are alike.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ElasticNet {
    pub(crate) alpha: f64,
    pub(crate) l1_ratio: f64,
    pub(crate) intercept: bool,
}

impl ElasticNet {
    /// A penalty of 0 or more, and the lasso's share of it, from 0 to 1.
    pub fn new(alpha: f64, l1_ratio: f64) -> Self {
        Self { alpha, l1_ratio, intercept: true }
    }

    /// Whether to fit an intercept, as by default.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }
}

impl Regressor for ElasticNet {
    type Model = PenalizedModel;

    fn fit(&self, data: &Dataset) -> Result<PenalizedModel> {
        let (alpha, l1_ratio) = (non_negative("alpha", self.alpha)?, fraction("l1_ratio", self.l1_ratio)?);
        if alpha * l1_ratio == 0.0 {
            let ridge = alpha * total_weight(data.weights(), data.n_rows());
            let fit = Fit::penalized(Expansion::of_columns(data.features(), self.intercept)?, data, ridge)?;
            return Ok(PenalizedModel::new(fit.equation, alpha, data));
        }
        let problem = Problem::new(data, self.intercept, 1)?;
        let whole = problem.correlations(None);
        // Coming down from a large penalty keeps the set of active columns small on the way.
        let largest = Descent::largest_alpha(&whole) / l1_ratio;
        let larger =
            (1..20).map(|step| largest / 4f64.powi(step)).take_while(|&larger| larger > alpha && larger.is_finite());
        problem.model(data, &whole, &larger.chain([alpha]).collect::<Vec<_>>(), l1_ratio)
    }
}

/// The [`ElasticNet`] with only the absolute penalty, which sets weak coefficients to exactly 0.
///
/// ```
/// use residua::prelude::*;
///
/// let data = residua::datasets::linear(200, 0.0, &[3.0, 0.0], 1.0, 1)?;
/// assert_eq!(Lasso::new(0.5).fit(&data)?.coefficients()[1], 0.0);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lasso(pub(crate) ElasticNet);

/// The lasso's coefficients at a series of penalties.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LassoPath {
    /// The penalties.
    pub alphas: Vec<f64>,
    /// The name of each term but the intercept.
    pub names: Vec<String>,
    /// The intercept at each penalty.
    pub intercepts: Vec<f64>,
    /// A row for each name, and a column for each penalty.
    pub coefficients: DMatrix<f64>,
}

impl Lasso {
    /// The lasso with this penalty, of 0 or more.
    pub fn new(alpha: f64) -> Self {
        Self(ElasticNet::new(alpha, 1.0))
    }

    /// Whether to fit an intercept, as by default.
    pub fn intercept(self, intercept: bool) -> Self {
        Self(self.0.intercept(intercept))
    }

    /// Fits 100 penalties, from the smallest that leaves no coefficient down to a thousandth of it.
    ///
    /// # Errors
    /// As for `fit`.
    pub fn path(data: &Dataset) -> Result<LassoPath> {
        Self::trace(data, None)
    }

    /// Fits the given penalties, each above 0. It is quickest if they descend.
    ///
    /// # Errors
    /// As for `fit`.
    pub fn path_at(data: &Dataset, alphas: &[f64]) -> Result<LassoPath> {
        check_alphas(alphas)?;
        Self::trace(data, Some(alphas))
    }

    fn trace(data: &Dataset, alphas: Option<&[f64]>) -> Result<LassoPath> {
        let problem = Problem::new(data, true, 1)?;
        let (whole, names) = (problem.correlations(None), problem.expansion.slope_names());
        let alphas = alphas.map_or_else(|| default_alphas(&whole, 1.0), <[f64]>::to_vec);
        let (mut descent, mut intercepts, mut slopes) = (Descent::new(&whole), Vec::new(), Vec::new());
        for &alpha in &alphas {
            descent.solve(alpha, 1.0)?;
            let estimates = problem.products.equation(&problem.expansion, &whole, &descent.coefficients)?.estimates;
            intercepts.push(estimates[0]);
            slopes.extend_from_slice(&estimates[1..]);
        }
        Ok(LassoPath { coefficients: DMatrix::from_vec(names.len(), alphas.len(), slopes), alphas, names, intercepts })
    }
}

impl Regressor for Lasso {
    type Model = PenalizedModel;

    fn fit(&self, data: &Dataset) -> Result<PenalizedModel> {
        self.0.fit(data)
    }
}

/// [`Lasso`] at the penalty with the lowest cross-validated error.
///
/// As in scikit-learn, the five folds are consecutive runs of rows. That suits rows in time order;
/// [`shuffle`](Self::shuffle) them if they are sorted by a feature or the target.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LassoCv {
    alphas: Option<Vec<f64>>,
    l1_ratio: f64,
    folds: usize,
    seed: Option<u64>,
    intercept: bool,
}

impl LassoCv {
    /// Chooses among the penalties of [`Lasso::path`].
    pub fn new() -> Self {
        Self { alphas: None, l1_ratio: 1.0, folds: 5, seed: None, intercept: true }
    }

    /// Chooses among these penalties, each above 0.
    pub fn alphas(self, alphas: impl Into<Vec<f64>>) -> Self {
        Self { alphas: Some(alphas.into()), ..self }
    }

    /// Fits an [`ElasticNet`] with this ratio, above 0 and at most 1.
    pub fn l1_ratio(self, l1_ratio: f64) -> Self {
        Self { l1_ratio, ..self }
    }

    /// The number of folds, from 2 to 100.
    pub fn folds(self, folds: usize) -> Self {
        Self { folds, ..self }
    }

    /// Deals the rows into folds at random.
    pub fn shuffle(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Whether to fit an intercept, as by default.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }
}

impl Default for LassoCv {
    fn default() -> Self {
        Self::new()
    }
}

impl Regressor for LassoCv {
    type Model = PenalizedModel;

    fn fit(&self, data: &Dataset) -> Result<PenalizedModel> {
        if !(2..=MOST_FOLDS).contains(&self.folds) {
            return Err(Error::parameter("folds", self.folds as f64, format!("from 2 to {MOST_FOLDS}")));
        }
        if fraction("l1_ratio", self.l1_ratio)? == 0.0 {
            return Err(Error::parameter("l1_ratio", 0.0, "above 0; `RidgeCv` fits 0"));
        }
        self.alphas.as_deref().map_or(Ok(()), check_alphas)?;
        enough_rows("this number of folds", data.n_counted_rows(), self.folds)?;
        // Leaving out the rows of weight 0 gives every fold some weight.
        let counted = data.without_weightless();
        let dealt = self
            .seed
            .map_or_else(|| counted.clone(), |seed| counted.gather(&random::permutation(counted.n_rows(), seed)));
        let problem = Problem::new(&dealt, self.intercept, self.folds)?;
        let whole = problem.correlations(None);
        let mut alphas = self.alphas.clone().unwrap_or_else(|| default_alphas(&whole, self.l1_ratio));
        alphas.sort_by(|a, b| b.total_cmp(a));

        let by_fold = map_each(&Vec::from_iter(0..self.folds), alphas.len() * whole.between_terms.len(), |&fold| {
            let others = problem.correlations(Some(fold));
            let mut descent = Descent::new(&others);
            let error = |&alpha: &f64| {
                descent.solve(alpha, self.l1_ratio)?;
                Ok(problem.products.residual_norm(fold, &others, &descent.coefficients)
                    / (problem.weights[fold] * self.folds as f64).sqrt())
            };
            alphas.iter().map(error).collect::<Result<Vec<f64>>>()
        });
        let by_fold = by_fold.into_iter().collect::<Result<Vec<_>>>()?;
        let errors: Vec<f64> = (0..alphas.len())
            .map(|step| by_fold.iter().fold(0.0, |total: f64, fold| total.hypot(fold[step])))
            .collect();
        PenalizedModel::best(&alphas, &errors, |best| problem.model(data, &whole, &alphas[..=best], self.l1_ratio))
    }
}
