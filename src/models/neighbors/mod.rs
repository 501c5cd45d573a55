//! Exact nearest neighbours.

mod kd_tree;
mod knn;
mod model;
mod nearest;
mod scan;

pub use knn::{Knn, NeighborWeights};
pub use model::{KnnModel, Neighbor};
pub use nearest::Distance;
