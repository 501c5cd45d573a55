//! Features with a target and, optionally, weights.

use super::{Numeric, Row, Schema, Table};
use crate::error::{Error, Result, enough_rows, proper_fraction, same_length, valid_weights};
use crate::numeric::reduce::keeping;
use crate::numeric::{order::snapped, random};
use std::sync::Arc;

/// What a model is fitted to: a table of features, a finite target, and optional weights.
///
/// ```
/// let data = residua::datasets::perch().with_target("weight")?;
/// let (train, test) = data.split(0.25, 42)?;
/// assert_eq!((train.n_rows(), test.n_rows()), (42, 14));
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    features: Table,
    target: Numeric,
    target_name: Arc<str>,
    weights: Option<Numeric>,
}

impl Dataset {
    /// Pairs each row of `features` with a value of `target`.
    ///
    /// # Errors
    /// If the lengths differ, or a target value is missing or infinite.
    pub fn new(features: Table, target: impl Into<Numeric>) -> Result<Self> {
        Self::named(features, target.into(), "target")
    }

    /// Makes a dataset of one feature, `x`, and the target `y`.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn from_xy(x: impl Into<Numeric>, y: impl Into<Numeric>) -> Result<Self> {
        Self::named(Table::from_columns([("x", x.into())])?, y.into(), "y")
    }

    pub(crate) fn named(features: Table, target: Numeric, name: &str) -> Result<Self> {
        same_length(name, target.len(), features.n_rows())?;
        features.check_finite(name, &target)?;
        Ok(Self { features, target, target_name: name.into(), weights: None })
    }

    /// Gives each row a weight, which multiplies its squared residual. Weight 0 removes the row from a fit.
    ///
    /// # Errors
    /// If the length is wrong, a weight is negative or not finite, or all are 0.
    pub fn with_weights(&self, weights: impl Into<Numeric>) -> Result<Self> {
        let weights = weights.into();
        valid_weights(&weights, self.n_rows()).map_err(|error| self.features.locate(error))?;
        Ok(Self { weights: Some(weights), ..self.clone() })
    }

    /// Replaces the features with another table of the same rows.
    ///
    /// # Errors
    /// If the number of rows differs.
    pub fn with_features(&self, features: Table) -> Result<Self> {
        same_length("features", features.n_rows(), self.n_rows())?;
        Ok(Self { features: features.numbered_like(&self.features), ..self.clone() })
    }

    /// The same rows with only the features that a model with this schema reads.
    pub(crate) fn narrowed_to(&self, schema: &Schema) -> Result<Self> {
        self.with_features(schema.narrow(&self.features)?)
    }

    /// The features.
    pub fn features(&self) -> &Table {
        &self.features
    }

    /// The values to predict.
    pub fn target(&self) -> &[f64] {
        &self.target
    }

    /// The name of the column that the target came from, or `target`.
    pub fn target_name(&self) -> &str {
        &self.target_name
    }

    /// The weights, if any were given.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.features.n_rows()
    }

    /// A table whose one column is the target.
    pub(crate) fn target_table(&self) -> Result<Table> {
        self.features.with_same_rows([(self.target_name.to_string(), self.target.clone().into())])
    }

    /// The same rows with another target of the same name.
    pub(crate) fn with_target_values(&self, target: impl Into<Numeric>) -> Result<Self> {
        Ok(Self {
            weights: self.weights.clone(),
            ..Self::named(self.features.clone(), target.into(), &self.target_name)?
        })
    }

    pub(crate) fn shared_target(&self) -> &Numeric {
        &self.target
    }

    pub(crate) fn shared_weights(&self) -> Option<&Numeric> {
        self.weights.as_ref()
    }

    /// The number of rows whose weight is not 0.
    pub(crate) fn n_counted_rows(&self) -> usize {
        self.weights().map_or(self.n_rows(), |weights| weights.iter().filter(|&&weight| weight > 0.0).count())
    }

    /// The positions of the rows whose weight is not 0, in source order, or `None` if that is every row as it stands.
    pub(crate) fn counted_positions(&self) -> Option<Vec<usize>> {
        let order = self.features.source_order();
        let Some(weights) = self.weights().filter(|weights| weights.contains(&0.0)) else { return order };
        Some(
            order
                .unwrap_or_else(|| (0..weights.len()).collect())
                .into_iter()
                .filter(|&row| weights[row] > 0.0)
                .collect(),
        )
    }

    /// The rows whose weight is not 0, in source order.
    pub(crate) fn counted(&self) -> Self {
        self.counted_positions().map_or_else(|| self.clone(), |positions| self.gather(&positions))
    }

    /// The rows whose weight is not 0, in their present order.
    pub(crate) fn without_weightless(&self) -> Self {
        match self.weights().filter(|weights| weights.contains(&0.0)) {
            Some(weights) => self.gather(&(0..weights.len()).filter(|&row| weights[row] > 0.0).collect::<Vec<_>>()),
            None => self.clone(),
        }
    }

    /// The target minus `predicted`, each times the root of its weight.
    pub(crate) fn weighted_residuals(&self, predicted: &[f64]) -> Vec<f64> {
        let residuals = self.target.iter().zip(predicted).map(|(actual, predicted)| actual - predicted);
        match self.weights() {
            Some(weights) => residuals.zip(weights).map(|(residual, weight)| residual * weight.sqrt()).collect(),
            None => residuals.collect(),
        }
    }

    /// Keeps the named features, in the order given.
    ///
    /// # Errors
    /// If one is absent or named twice.
    pub fn select<N: AsRef<str>>(&self, names: impl IntoIterator<Item = N>) -> Result<Self> {
        self.with_features(self.features.select(names)?)
    }

    /// Leaves out the named features.
    ///
    /// # Errors
    /// If one is absent.
    pub fn drop<N: AsRef<str>>(&self, names: impl IntoIterator<Item = N>) -> Result<Self> {
        self.with_features(self.features.drop(names)?)
    }

    /// Keeps the rows at `positions`, in the order given. A position may repeat.
    ///
    /// # Errors
    /// If one is past the end.
    pub fn take(&self, positions: &[usize]) -> Result<Self> {
        Ok(self.beside(self.features.take(positions)?, positions))
    }

    /// [`take`](Self::take) for positions that are known to exist.
    pub(crate) fn gather(&self, positions: &[usize]) -> Self {
        self.beside(self.features.gather(positions), positions)
    }

    fn beside(&self, features: Table, positions: &[usize]) -> Self {
        let weights = self.weights.as_ref().map(|weights| weights.take(positions));
        Self { features, target: self.target.take(positions), target_name: self.target_name.clone(), weights }
    }

    /// Keeps the rows for which `keep` gives `Ok(true)`. It can read the target by its name.
    ///
    /// # Errors
    /// The first that `keep` returns.
    pub fn filter(&self, keep: impl FnMut(Row<'_>) -> Result<bool>) -> Result<Self> {
        Ok(self.gather(&self.features.positions_where(Some((&self.target_name, &self.target)), keep)?))
    }

    /// Leaves out every row that has a missing feature.
    pub fn drop_incomplete(&self) -> Self {
        self.features.complete_positions().map_or_else(|| self.clone(), |positions| self.gather(&positions))
    }

    /// Splits the rows at random into `(train, test)`. Both parts keep the order of the rows.
    ///
    /// The test part gets `test_share` of the rows, rounded up. A seed gives the same split on every
    /// platform and in every release.
    ///
    /// # Errors
    /// If either part would be empty.
    pub fn split(&self, test_share: f64, seed: u64) -> Result<(Self, Self)> {
        let rows = self.n_rows();
        enough_rows("a split", rows, 2)?;
        let test_rows = snapped(proper_fraction("test_share", test_share)? * rows as f64).ceil() as usize;
        if test_rows == rows {
            return Err(Error::parameter(
                "test_share",
                test_share,
                format!("small enough to leave one of {rows} rows for training"),
            ));
        }
        let in_test = random::choose(rows, test_rows, seed);
        let [train, test] = [false, true].map(|side| keeping(0..rows, |position| in_test[position] == side));
        Ok((self.gather(&train), self.gather(&test)))
    }
}
