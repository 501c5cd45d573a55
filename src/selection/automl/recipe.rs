//! The models that are searched, as plain data.

use crate::data::Dataset;
use crate::error::{Result, no_infinity};
use crate::metrics::Metric;
use crate::models::linear::{Lasso, LinearRegression, Ridge};
use crate::models::neighbors::{Knn, NeighborWeights};
use crate::models::trees::{ExtraTrees, GradientBoosting, Loss, MaxFeatures, RandomForest};
use crate::models::{Pipeline, TransformedTarget, Watcher};
use crate::regressor::{AnyRegressor, Regressor};
use crate::text;
use crate::transform::*;
use std::fmt;

/// Levels with less than this share of the rows are merged before they each get a column.
const RARE: f64 = 0.002;

/// What the columns of a table allow.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Columns {
    all: Vec<String>,
    /// Empty columns, and text that hardly repeats.
    pub useless: Vec<String>,
    /// Those too sparse to fill in.
    sparse: Vec<String>,
    /// Text with more levels than trees take.
    crowded: Vec<String>,
    /// The number of usable columns, and about how many they make when each level has its own.
    width: usize,
    dense_width: usize,
    pub lowest_target: f64,
}

impl Columns {
    pub fn of(data: &Dataset) -> Result<Self> {
        let (features, rows) = (data.features(), data.n_rows());
        let (all, lowest_target) = (features.names().to_vec(), crate::numeric::reduce::extremes(data.target()).0);
        let mut own = Self {
            all,
            useless: Vec::new(),
            sparse: Vec::new(),
            crowded: Vec::new(),
            width: 0,
            dense_width: 0,
            lowest_target,
        };
        for (name, column) in features.iter() {
            no_infinity(name, column.as_numeric().unwrap_or_default()).map_err(|error| features.locate(error))?;
            let (present, counts) =
                (rows - column.missing().len(), column.as_categorical().map(|labels| labels.counts()));
            let levels = counts.as_ref().map_or(0, Vec::len);
            if present == 0 || (levels > 20 && 2 * levels > present) {
                own.useless.push(name.to_owned());
                continue;
            }
            own.sparse.extend((present < rows && (present < 8 || 20 * present < rows)).then(|| name.to_owned()));
            own.crowded.extend((levels > 5_000).then(|| name.to_owned()));
            own.width += 1;
            own.dense_width += 1 + counts.iter().flatten().filter(|&&count| count as f64 >= RARE * rows as f64).count();
        }
        Ok(own)
    }

    pub fn is_empty(&self) -> bool {
        self.width == 0
    }

    /// Numbers on one scale with no gaps, as distances and penalties need.
    fn dense(&self, regressor: impl Regressor + 'static, shape: Shape) -> AnyRegressor {
        let filled = Pipeline::new(regressor)
            .step(DropColumns::new(&self.sparse))
            .step(Imputer::median().label("(missing)"))
            .step(RareLevels::below_share(RARE))
            .step(Clipper::quantiles(0.001, 0.999));
        let shaped = match shape {
            Shape::Straight => filled,
            Shape::Normalized => filled.step(YeoJohnson::new()),
            Shape::Curved => filled.step(Splines::natural(4)),
            Shape::Quadratic => filled.step(StandardScaler::new()).step(PolynomialFeatures::new(2)),
        };
        shaped.step(StandardScaler::new()).step(OneHot::new()).boxed()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Shape {
    Straight,
    Normalized,
    Curved,
    Quadratic,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Target {
    Plain,
    Root,
    Logarithm,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Boosting {
    pub trees: usize,
    pub rate: f64,
    pub leaves: usize,
    pub leaf: usize,
    pub l2: f64,
    pub row_share: f64,
    pub column_share: f64,
    pub loss: Loss,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Learner {
    Mean,
    Linear { is_lasso: bool, alpha: f64, shape: Shape },
    Neighbors { k: usize, by_distance: bool },
    Forest { is_extra: bool, trees: usize, share: f64, leaf: usize },
    Boosting(Boosting),
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Recipe {
    pub learner: Learner,
    pub target: Target,
    pub seed: u64,
}

impl Recipe {
    pub fn mean(metric: Metric) -> Self {
        Self {
            learner: Learner::Mean,
            target: if matches!(metric, Metric::Rmsle) { Target::Logarithm } else { Target::Plain },
            seed: 0,
        }
    }

    /// `watcher` is told of each tree.
    pub fn regressor(&self, columns: &Columns, watcher: Watcher) -> AnyRegressor {
        let for_trees = |trees: AnyRegressor| match columns.crowded.is_empty() {
            true => trees,
            false => Pipeline::new(trees).step(RareLevels::below_share(2e-4).on(&columns.crowded)).boxed(),
        };
        macro_rules! forest {
            ($kind:ident, $trees:ident, $share:ident, $leaf:ident) => {{
                let mut forest = $kind::new()
                    .trees($trees)
                    .max_features(MaxFeatures::Share($share))
                    .min_samples_leaf($leaf)
                    .seed(self.seed);
                forest.0.watcher = watcher;
                for_trees(forest.boxed())
            }};
        }
        let learner = match self.learner {
            Learner::Mean => {
                let used = columns.all.iter().filter(|name| !columns.useless.contains(name));
                Pipeline::new(LinearRegression::new()).step(DropColumns::new(used)).boxed()
            }
            Learner::Linear { is_lasso: false, alpha, shape } => columns.dense(Ridge::new(alpha), shape),
            Learner::Linear { alpha, shape, .. } => {
                columns.dense(TransformedTarget::new(Lasso::new(alpha), StandardScaler::new()), shape)
            }
            Learner::Neighbors { k, by_distance } => {
                let weights = if by_distance { NeighborWeights::Distance } else { NeighborWeights::Uniform };
                columns.dense(Knn::new(k).weights(weights), Shape::Straight)
            }
            Learner::Forest { is_extra: true, trees, share, leaf } => forest!(ExtraTrees, trees, share, leaf),
            Learner::Forest { trees, share, leaf, .. } => forest!(RandomForest, trees, share, leaf),
            Learner::Boosting(own) => {
                let mut boosting =
                    GradientBoosting::new().trees(own.trees).learning_rate(own.rate).max_leaves(own.leaves);
                boosting.watcher = watcher;
                let sampled = boosting.row_share(own.row_share).column_share(own.column_share).seed(self.seed);
                for_trees(sampled.min_samples_leaf(own.leaf).l2(own.l2).loss(own.loss).boxed())
            }
        };
        let narrowed = match columns.useless.is_empty() {
            true => learner,
            false => Pipeline::new(learner).step(DropColumns::new(&columns.useless)).boxed(),
        };
        match self.target {
            Target::Plain => narrowed,
            Target::Root => TransformedTarget::new(narrowed, Sqrt).boxed(),
            Target::Logarithm if columns.lowest_target > 0.0 => TransformedTarget::new(narrowed, Log).boxed(),
            Target::Logarithm => TransformedTarget::new(narrowed, Log1p).boxed(),
        }
    }

    /// Roughly the nanoseconds that one thread takes to fit `rows` rows and predict `tested`. Unlike a
    /// measured time it is the same in every run.
    pub fn work(&self, columns: &Columns, rows: usize, tested: usize) -> f64 {
        let (n, tested, p, dense) = (rows as f64, tested as f64, columns.width as f64, columns.dense_width as f64);
        let own = match self.learner {
            Learner::Mean => 0.0,
            Learner::Linear { is_lasso, shape, .. } => {
                let (terms, each) = match shape {
                    Shape::Straight => (dense, 20.0),
                    Shape::Normalized => (dense, 120.0),
                    Shape::Curved => (dense + 3.0 * p, 30.0),
                    Shape::Quadratic => (dense + p * p / 2.0, 20.0),
                };
                (n + tested) * terms * each
                    + n * terms * terms * 0.05
                    + terms.powi(3) * if is_lasso { 1.0 } else { 0.3 }
            }
            Learner::Neighbors { k, .. } => {
                (n + tested) * dense * 30.0 + tested * (0.05 * n * dense + 20.0 * k as f64 * dense)
            }
            Learner::Forest { is_extra, trees, share, leaf } => {
                let each = if is_extra { 20.0 + 6.0 * p * share } else { 12.0 + p * (1.0 + share) };
                trees as f64 * (n * each + 3.0 * tested) * (n / leaf as f64 + 2.0).log2()
            }
            Learner::Boosting(own) => {
                let leaves = (own.leaves as f64).min(n / own.leaf as f64).max(2.0);
                let sampling = if own.row_share < 1.0 || own.loss != Loss::Squared { 20.0 } else { 5.0 };
                let by_row = n * (sampling + leaves.log2() * (2.5 + 0.3 * p)) + 4.0 * tested * leaves.log2();
                40.0 * n * p + own.trees as f64 * (by_row + leaves * p * (250.0 + 600.0 * own.column_share))
            }
        };
        own + 5.0 * (n + tested) * (p + 2.0) + 2e5
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.learner {
            Learner::Mean => write!(f, "the mean"),
            Learner::Linear { is_lasso, alpha, shape } => {
                let shape = match shape {
                    Shape::Straight => "",
                    Shape::Normalized => " on normalised features",
                    Shape::Curved => " on splines",
                    Shape::Quadratic => " on products",
                };
                write!(f, "{}{shape}, alpha {}", if is_lasso { "lasso" } else { "ridge" }, text::significant(alpha, 2))
            }
            Learner::Neighbors { k, .. } => write!(f, "neighbours, k = {k}"),
            Learner::Forest { is_extra, trees, leaf, .. } => {
                write!(
                    f,
                    "{} of {trees}, {} a leaf",
                    if is_extra { "extra trees" } else { "forest" },
                    text::count(leaf, "row")
                )
            }
            Learner::Boosting(own) => {
                write!(f, "boosting, {} of {} leaves", text::count(own.trees, "tree"), own.leaves)
            }
        }?;
        f.write_str(match self.target {
            Target::Plain => "",
            Target::Root => ", root target",
            Target::Logarithm => ", log target",
        })
    }
}
