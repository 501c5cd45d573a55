//! A weighted mean of several models.

use crate::data::{Dataset, Table};
use crate::diagnostics::{Evidence, ResidualSource};
use crate::error::{Result, at_least, representable, same_length, valid_weights};
use crate::regressor::{AnyModel, AnyRegressor, Model, Regressor};
use rayon::prelude::*;

/// Fits several regressors and predicts their weighted mean, which often beats each of them.
///
/// ```
/// use residua::prelude::*;
///
/// let data = Dataset::from_xy([0.0, 1.0, 2.0], [0.0, 3.0, 6.0])?;
/// let both = Average::new().member(LinearRegression::new(), 2.0).member(Knn::new(1), 1.0);
/// assert!((both.fit(&data)?.predict_row(&[3.0])? - 8.0).abs() < 1e-14);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Average {
    members: Vec<(AnyRegressor, f64)>,
}

impl Average {
    /// An average with no members yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a member with a weight of 0 or more. The weights need not sum to 1.
    pub fn member(mut self, regressor: impl Regressor + 'static, weight: f64) -> Self {
        self.members.push((regressor.boxed(), weight));
        self
    }
}

impl Regressor for Average {
    type Model = AverageModel;

    fn fit(&self, data: &Dataset) -> Result<AverageModel> {
        at_least("members", self.members.len(), 1)?;
        valid_weights(&self.members.iter().map(|member| member.1).collect::<Vec<_>>(), self.members.len())?;
        let fitted: Vec<_> = self.members.par_iter().map(|(own, weight)| Ok((own.fit(data)?, *weight))).collect();
        Ok(AverageModel::new(fitted.into_iter().collect::<Result<_>>()?))
    }
}

/// What [`Average`] fits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AverageModel {
    members: Vec<(AnyModel, f64)>,
}

impl AverageModel {
    pub(crate) fn new(mut members: Vec<(AnyModel, f64)>) -> Self {
        let total: f64 = members.iter().map(|member| member.1).sum();
        members.iter_mut().for_each(|member| member.1 /= total);
        Self { members }
    }

    /// Each model with its share of the weight.
    pub fn members(&self) -> &[(AnyModel, f64)] {
        &self.members
    }

    fn mean(&self, rows: usize, mut predict: impl FnMut(&AnyModel) -> Result<Vec<f64>>) -> Result<Vec<f64>> {
        let mut mean = vec![0.0; rows];
        for (model, share) in &self.members {
            let predicted = predict(model)?;
            same_length("predicted", predicted.len(), rows)?;
            crate::numeric::simd::add_multiple(&mut mean, *share, &predicted);
        }
        Ok(mean)
    }
}

impl Model for AverageModel {
    fn predict(&self, features: &Table) -> Result<Vec<f64>> {
        self.mean(features.n_rows(), |model| model.predict(features))
    }

    fn predict_row(&self, row: &[f64]) -> Result<f64> {
        let sum = self.members.iter().map(|(model, share)| Ok(share * model.predict_row(row)?)).sum::<Result<f64>>()?;
        representable("a prediction", sum)
    }

    /// Each member predicts as honestly as it can, and the least honest names the source.
    fn evidence(&self, data: &Dataset) -> Result<Evidence> {
        let mut parts = Vec::new();
        let predicted = self.mean(data.n_rows(), |model| {
            parts.push(model.evidence(data)?);
            Ok(parts[parts.len() - 1].predicted().to_vec())
        })?;
        let sources = || parts.iter().map(Evidence::source);
        let source = sources().find(|&source| source == ResidualSource::Training).or(sources().next());
        Evidence::new(data, predicted, source.unwrap_or(ResidualSource::Supplied))?.made_of(&parts)
    }
}
