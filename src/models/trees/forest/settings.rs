//! The settings of single trees and forests.

use super::ForestModel;
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::models::progress::{Progress, Watcher};
use crate::numeric::order::snapped;
use crate::regressor::Regressor;
use std::ops::ControlFlow;

/// How many features, drawn at random, each split chooses among. It is never fewer than one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum MaxFeatures {
    /// All of them.
    #[default]
    All,
    /// The square root of their number.
    Sqrt,
    /// The base-2 logarithm of their number.
    Log2,
    /// This many, or all if there are fewer.
    Count(usize),
    /// This share, above 0 and at most 1.
    Share(f64),
}

impl MaxFeatures {
    pub(super) fn of(self, width: usize) -> Result<usize> {
        let count = match self {
            Self::All => width,
            Self::Sqrt => width.isqrt(),
            Self::Log2 => width.max(1).ilog2() as usize,
            Self::Count(0) => return Err(Error::parameter("max_features", 0.0, "1 or more")),
            Self::Count(count) => count.min(width),
            Self::Share(share) => snapped(crate::error::share("max_features", share)? * width as f64) as usize,
        };
        Ok(count.max(1))
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Settings {
    pub trees: usize,
    pub bootstrap: bool,
    pub max_samples: f64,
    pub random_thresholds: bool,
    pub max_features: MaxFeatures,
    pub max_depth: usize,
    pub min_samples_split: usize,
    pub min_samples_leaf: usize,
    pub seed: u64,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub watcher: Watcher,
}

/// Defines a regressor with the settings of each of its trees.
macro_rules! tree_regressor {
    ($(#[$doc:meta])* $name:ident, trees: $trees:literal, bootstrap: $bootstrap:literal, random_thresholds: $random:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        #[must_use]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct $name(pub(crate) Settings);

        impl $name {
            /// scikit-learn's defaults: all features at each split, and full depth.
            pub fn new() -> Self {
                Self(Settings {
                    trees: $trees,
                    bootstrap: $bootstrap,
                    max_samples: 1.0,
                    random_thresholds: $random,
                    max_features: MaxFeatures::All,
                    max_depth: usize::MAX,
                    min_samples_split: 2,
                    min_samples_leaf: 1,
                    seed: 0,
                    watcher: Watcher::default(),
                })
            }

            /// How many features each split chooses among.
            pub fn max_features(self, max_features: MaxFeatures) -> Self {
                Self(Settings { max_features, ..self.0 })
            }

            /// The most splits from the root to a leaf.
            pub fn max_depth(self, max_depth: usize) -> Self {
                Self(Settings { max_depth, ..self.0 })
            }

            /// The fewest distinct rows in a node that is split; 2 by default.
            pub fn min_samples_split(self, min_samples_split: usize) -> Self {
                Self(Settings { min_samples_split, ..self.0 })
            }

            /// The fewest distinct rows in a leaf; 1 by default.
            pub fn min_samples_leaf(self, min_samples_leaf: usize) -> Self {
                Self(Settings { min_samples_leaf, ..self.0 })
            }

            /// The seed of every random choice, ties between features among them; 0 by default.
            pub fn seed(self, seed: u64) -> Self {
                Self(Settings { seed, ..self.0 })
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }

        impl Regressor for $name {
            type Model = ForestModel;

            fn fit(&self, data: &Dataset) -> Result<ForestModel> {
                ForestModel::new(&self.0, data)
            }
        }
    };
}

/// Adds the settings of a forest as a whole.
macro_rules! forest_settings {
    ($($name:ident),*) => {$(
        impl $name {
            /// The number of trees, up to 100,000; 100 by default.
            pub fn trees(self, trees: usize) -> Self {
                Self(Settings { trees, ..self.0 })
            }

            /// Whether each tree sees a sample drawn with replacement. Out-of-bag errors need that.
            pub fn bootstrap(self, bootstrap: bool) -> Self {
                Self(Settings { bootstrap, ..self.0 })
            }

            /// Draws bootstrap samples of this share of the rows, above 0 and at most 1.
            pub fn max_samples(self, max_samples: f64) -> Self {
                Self(Settings { max_samples, bootstrap: true, ..self.0 })
            }

            /// Calls `callback` after each tree. If it breaks, the fit ends with [`Error::Cancelled`].
            pub fn progress(self, callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
                Self(Settings { watcher: Watcher::new(callback), ..self.0 })
            }
        }
    )*};
}

tree_regressor! {
    /// One tree whose every split removes the most squared error (Breiman and others, 1984).
    DecisionTree, trees: 1, bootstrap: false, random_thresholds: false
}

tree_regressor! {
    /// The mean of trees that are each grown on a bootstrap sample (Breiman, 2001).
    ///
    /// ```
    /// use residua::prelude::*;
    ///
    /// let data = residua::datasets::friedman(500, 5, 1.0, 1)?;
    /// let forest = RandomForest::new().trees(50).seed(1).fit(&data)?;
    /// assert!(forest.out_of_bag_score(&data)? > 0.7);
    /// # Ok::<(), residua::Error>(())
    /// ```
    RandomForest, trees: 100, bootstrap: true, random_thresholds: false
}

tree_regressor! {
    /// The mean of trees that try one random threshold for each feature (Geurts, Ernst and Wehenkel,
    /// 2006). By default each sees all the rows.
    ExtraTrees, trees: 100, bootstrap: false, random_thresholds: true
}

forest_settings!(RandomForest, ExtraTrees);
