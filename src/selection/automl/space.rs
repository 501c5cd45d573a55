//! Each family's settings as a point in a unit cube, and where its search begins.

use super::recipe::{Boosting, Learner, Recipe, Shape, Target};
use crate::metrics::Metric;
use crate::models::trees::Loss;

/// Coordinates 0 and 1 choose among a few options, the first being the target's transform. The others are sizes.
pub(super) type Point = [f64; 7];
/// New values for some coordinates.
pub(super) type Edit = Vec<(usize, f64)>;

/// The learning rate at which boosted models are compared.
pub(super) const RATE: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Boosting,
    Ridge,
    Lasso,
    ExtraTrees,
    Forest,
    Neighbors,
}

/// What a point is read against.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub metric: Metric,
    pub lowest_target: f64,
    pub seed: u64,
}

impl Family {
    pub const ALL: [Self; 6] =
        [Self::Boosting, Self::Ridge, Self::Lasso, Self::ExtraTrees, Self::Forest, Self::Neighbors];

    /// The number of coordinates that it reads.
    pub fn dimensions(self) -> usize {
        match self {
            Self::Boosting => 7,
            Self::ExtraTrees | Self::Forest => 4,
            Self::Ridge | Self::Lasso | Self::Neighbors => 3,
        }
    }

    /// A cheap first point, and the changes that most often pay, to be tried in turn.
    pub fn opening(self, metric: Metric) -> (Point, Vec<Edit>) {
        let target = if matches!(metric, Metric::Mape) { 0.9 } else { 0.1 };
        let (start, edits): (Point, &[(usize, f64)]) = match self {
            Self::Boosting => (
                [target, 0.1, 0.3, 0.55, 0.3, 1.0, 0.8],
                &[
                    (2, 0.55),
                    (6, 0.35),
                    (0, 0.5),
                    (1, 0.9),
                    (2, 0.12),
                    (2, 0.75),
                    (3, 0.25),
                    (0, 1.0 - target),
                    (5, 0.4),
                    (1, 0.5),
                    (4, 0.7),
                ],
            ),
            Self::Ridge => (
                [target, 0.1, 0.5, 0.0, 0.0, 0.0, 0.0],
                &[(0, 1.0 - target), (1, 0.6), (1, 0.4), (0, 0.5), (2, 0.25), (1, 0.9), (2, 0.7)],
            ),
            Self::Lasso => (
                [target, 0.1, 0.55, 0.0, 0.0, 0.0, 0.0],
                &[(0, 1.0 - target), (1, 0.4), (1, 0.6), (2, 0.3), (2, 0.75), (1, 0.9), (0, 0.5)],
            ),
            Self::ExtraTrees => {
                ([target, 0.0, 0.15, 0.7, 0.0, 0.0, 0.0], &[(3, 1.0), (2, 0.0), (3, 0.35), (0, 0.5), (2, 0.5)])
            }
            Self::Forest => ([target, 0.0, 0.15, 0.35, 0.0, 0.0, 0.0], &[(3, 0.7), (2, 0.0), (0, 0.5), (2, 0.5)]),
            Self::Neighbors => {
                ([target, 0.9, 0.45, 0.0, 0.0, 0.0, 0.0], &[(2, 0.25), (2, 0.7), (1, 0.1), (0, 1.0 - target)])
            }
        };
        (start, edits.iter().map(|&edit| vec![edit]).collect())
    }

    /// The recipe at `point`, for fits to `rows` rows. Only boosting reads `trees`.
    pub fn recipe(self, point: Point, context: Context, rows: usize, trees: usize) -> Recipe {
        let linear = |j: usize, low: f64, high: f64| low + point[j] * (high - low);
        let ratio = |j: usize, low: f64, high: f64| low * (high / low).powf(point[j]);
        let count = |j: usize, low: f64, high: usize| ratio(j, low, (high as f64).max(low)).round() as usize;
        let option = |j: usize, options: usize| ((point[j] * options as f64) as usize).min(options - 1);
        let target = match context.metric {
            Metric::Rmsle => Target::Logarithm,
            _ if context.lowest_target < 0.0 => Target::Plain,
            _ => [Target::Plain, Target::Root, Target::Logarithm][option(0, 3)],
        };
        let shape = [Shape::Straight, Shape::Normalized, Shape::Curved, Shape::Quadratic][option(1, 4)];
        let learner = match self {
            Self::Ridge => Learner::Linear { is_lasso: false, alpha: ratio(2, 1e-3, 1e5), shape },
            Self::Lasso => Learner::Linear { is_lasso: true, alpha: ratio(2, 1e-4, 0.3), shape },
            Self::Neighbors => {
                Learner::Neighbors { k: count(2, 1.0, (rows / 2).min(100)), by_distance: option(1, 2) == 1 }
            }
            Self::ExtraTrees | Self::Forest => {
                let (is_extra, trees) = (self == Self::ExtraTrees, (200_000 / rows).clamp(16, 64));
                Learner::Forest { is_extra, trees, share: linear(3, 0.1, 1.0), leaf: count(2, 1.0, (rows / 8).min(50)) }
            }
            Self::Boosting => {
                let loss = match (context.metric, option(1, 3)) {
                    (Metric::Pinball(quantile), _) => Loss::Quantile(quantile),
                    (Metric::Mae | Metric::Mape, 2) => Loss::Absolute,
                    (_, 2) if target == Target::Plain && context.lowest_target >= 0.0 => Loss::Poisson,
                    (_, 1) => Loss::Huber(0.9),
                    _ => Loss::Squared,
                };
                Learner::Boosting(Boosting {
                    trees,
                    rate: RATE,
                    leaves: count(2, 3.0, (rows / 8).min(256)),
                    leaf: count(3, 1.0, (rows / 8).min(150)),
                    l2: ratio(4, 0.05, 100.0),
                    row_share: linear(5, 0.4, 1.1).min(1.0),
                    column_share: linear(6, 0.1, 1.0),
                    loss,
                })
            }
        };
        Recipe { learner, target, seed: context.seed }
    }
}
