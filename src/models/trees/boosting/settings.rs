//! The settings of gradient boosting.

use super::{BoostedModel, Loss};
use crate::data::Dataset;
use crate::error::{Error, Result, at_least, non_negative, proper_fraction, share};
use crate::models::progress::{Progress, Watcher};
use crate::models::trees::ensemble::check_tree_count;
use crate::regressor::Regressor;
use std::ops::ControlFlow;

const MOST_LEAVES: usize = 4096;

/// The way that predictions must move as a feature grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Monotone {
    /// Never down.
    Increasing,
    /// Never up.
    Decreasing,
}

/// A sum of small trees, each fitted to the errors of those before it. The defaults are LightGBM's.
///
/// Each numeric feature is cut into at most 255 bins. Of a categorical one, the 255 commonest levels
/// are told apart and the rest count as missing.
///
/// ```
/// use residua::prelude::*;
///
/// let (train, test) = residua::datasets::friedman(2000, 5, 1.0, 1)?.split(0.25, 1)?;
/// assert!(GradientBoosting::new().fit(&train)?.score(&test)? > 0.9);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GradientBoosting {
    pub(crate) trees: usize,
    pub(super) learning_rate: f64,
    pub(crate) max_leaves: usize,
    pub(super) max_depth: usize,
    pub(super) min_samples_leaf: Option<usize>,
    pub(super) l2: f64,
    pub(super) loss: Loss,
    pub(super) row_share: f64,
    pub(super) column_share: f64,
    pub(super) patience: Option<usize>,
    pub(super) validation_share: f64,
    pub(super) monotone: Vec<(String, Monotone)>,
    pub(super) seed: u64,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) watcher: Watcher,
}

impl GradientBoosting {
    /// 100 trees of 31 leaves, at a learning rate of 0.1.
    pub fn new() -> Self {
        Self {
            trees: 100,
            learning_rate: 0.1,
            max_leaves: 31,
            max_depth: usize::MAX,
            min_samples_leaf: None,
            l2: 0.0,
            loss: Loss::Squared,
            row_share: 1.0,
            column_share: 1.0,
            patience: None,
            validation_share: 0.1,
            monotone: Vec::new(),
            seed: 0,
            watcher: Watcher::default(),
        }
    }

    /// The most trees, up to 100,000.
    pub fn trees(self, trees: usize) -> Self {
        Self { trees, ..self }
    }

    /// The share of each tree's correction that is applied, above 0 and at most 1.
    pub fn learning_rate(self, learning_rate: f64) -> Self {
        Self { learning_rate, ..self }
    }

    /// The most leaves in a tree, from 2 to 4,096.
    pub fn max_leaves(self, max_leaves: usize) -> Self {
        Self { max_leaves, ..self }
    }

    /// The most splits from the root to a leaf.
    pub fn max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// The fewest rows in a leaf. By default it is 20, or a tenth of the rows if that is fewer.
    pub fn min_samples_leaf(self, rows: usize) -> Self {
        Self { min_samples_leaf: Some(rows), ..self }
    }

    /// A ridge penalty on the leaves' values, in units of weight; 0 by default.
    pub fn l2(self, l2: f64) -> Self {
        Self { l2, ..self }
    }

    /// What is minimised; squared error by default.
    pub fn loss(self, loss: Loss) -> Self {
        Self { loss, ..self }
    }

    /// The share of the rows, drawn afresh, that each tree learns from.
    pub fn row_share(self, row_share: f64) -> Self {
        Self { row_share, ..self }
    }

    /// The share of the columns, drawn afresh, that each tree may split on.
    pub fn column_share(self, column_share: f64) -> Self {
        Self { column_share, ..self }
    }

    /// Holds some rows out, stops when `patience` trees have not lowered their loss, and keeps the best.
    pub fn early_stopping(self, patience: usize) -> Self {
        Self { patience: Some(patience), ..self }
    }

    /// The share of the rows that early stopping holds out, at random; 0.1 by default.
    pub fn validation_share(self, validation_share: f64) -> Self {
        Self { validation_share, ..self }
    }

    /// Makes predictions move one way only as a numeric column grows.
    pub fn monotone(mut self, column: impl Into<String>, direction: Monotone) -> Self {
        self.monotone.push((column.into(), direction));
        self
    }

    /// The seed of the samples of rows and columns; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Calls `callback` after each tree. If it breaks, the fit ends with [`Error::Cancelled`].
    pub fn progress(self, callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { watcher: Watcher::new(callback), ..self }
    }
}

impl Default for GradientBoosting {
    fn default() -> Self {
        Self::new()
    }
}

impl Regressor for GradientBoosting {
    type Model = BoostedModel;

    fn fit(&self, data: &Dataset) -> Result<BoostedModel> {
        check_tree_count(self.trees)?;
        if !(2..=MOST_LEAVES).contains(&self.max_leaves) {
            return Err(Error::parameter("max_leaves", self.max_leaves as f64, format!("from 2 to {MOST_LEAVES}")));
        }
        at_least("max_depth", self.max_depth, 1)?;
        at_least("min_samples_leaf", self.min_samples_leaf.unwrap_or(1), 1)?;
        at_least("patience", self.patience.unwrap_or(1), 1)?;
        share("learning_rate", self.learning_rate)?;
        share("row_share", self.row_share)?;
        share("column_share", self.column_share)?;
        proper_fraction("validation_share", self.validation_share)?;
        non_negative("l2", self.l2)?;
        let counted = data.without_weightless();
        crate::error::indexable_rows(counted.n_rows())?;
        self.loss.check(&counted)?;
        // Inside the pool, the many short parallel steps find the threads awake.
        let (ensemble, start) = rayon::scope(|_| super::train::train(self, &counted))?;
        Ok(BoostedModel::new(ensemble, start, self.loss, data))
    }
}
