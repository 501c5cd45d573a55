//! The settings of nearest-neighbour regression.

use super::{Distance, KnnModel};
use crate::data::Dataset;
use crate::error::Result;
use crate::regressor::Regressor;

/// How much each neighbour counts, before its row's own weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum NeighborWeights {
    /// All the same.
    #[default]
    Uniform,
    /// One over the distance. Exact matches, if there are any, share all the weight.
    Distance,
}

/// Predicts the mean target of the `k` nearest training rows, found exactly.
///
/// It needs numeric columns with no gaps, and on like scales. Ties go to the lowest training row.
///
/// ```
/// use residua::prelude::*;
///
/// let data = Dataset::from_xy([1.0, 2.0, 3.0, 10.0], [10.0, 20.0, 30.0, 100.0])?;
/// assert_eq!(Knn::new(2).fit(&data)?.predict_row(&[2.4])?, 25.0);
/// # Ok::<(), residua::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Knn {
    pub(crate) k: usize,
    pub(crate) weights: NeighborWeights,
    pub(crate) distance: Distance,
    pub(crate) share_ties: bool,
}

impl Knn {
    /// Uses `k` neighbours, from 1 to the number of training rows.
    pub fn new(k: usize) -> Self {
        Self { k, weights: NeighborWeights::Uniform, distance: Distance::Euclidean, share_ties: false }
    }

    /// How much each neighbour counts; all the same by default.
    pub fn weights(self, weights: NeighborWeights) -> Self {
        Self { weights, ..self }
    }

    /// The distance; Euclidean by default.
    pub fn distance(self, distance: Distance) -> Self {
        Self { distance, ..self }
    }

    /// Whether all rows at the distance of the last neighbour share the remaining places equally.
    /// Predictions then do not depend on the order of the rows, but many ties slow them.
    pub fn share_ties(self, share_ties: bool) -> Self {
        Self { share_ties, ..self }
    }
}

impl Regressor for Knn {
    type Model = KnnModel;

    fn fit(&self, data: &Dataset) -> Result<KnnModel> {
        KnnModel::new(*self, data)
    }
}
