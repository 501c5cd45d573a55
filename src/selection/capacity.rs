//! The setting that makes each built-in model simpler or more flexible.

use super::search::log_spaced;
use crate::models::linear::{ElasticNet, Lasso, LinearRegression, PolynomialRegression, Ridge, RidgeCv};
use crate::models::neighbors::Knn;
use crate::models::trees::{DecisionTree, ExtraTrees, GradientBoosting, RandomForest};
use crate::models::{Pipeline, TransformedTarget};
use crate::regressor::{AnyRegressor, Regressor};
use crate::text;
use crate::transform::{Splines, StandardScaler};

/// The way to move a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Direction {
    /// Raise it.
    Up,
    /// Lower it.
    Down,
}

/// A regressor with one setting moved.
pub(super) struct Move {
    pub setting: &'static str,
    pub direction: Direction,
    pub instruction: String,
    pub regressor: AnyRegressor,
}

impl Move {
    fn to(setting: &'static str, from: f64, to: f64, regressor: impl Regressor + 'static) -> Option<Self> {
        let (direction, verb) = if to > from { (Direction::Up, "Raise") } else { (Direction::Down, "Lower") };
        let instruction = format!("{verb} `{setting}` from {} to {}.", text::number(from), text::number(to));
        (to != from).then(|| Self { setting, direction, instruction, regressor: regressor.boxed() })
    }

    fn count<R: Regressor + 'static>(
        setting: &'static str,
        from: usize,
        to: usize,
        make: impl FnOnce(usize) -> R,
    ) -> Option<Self> {
        Self::to(setting, from as f64, to as f64, make(to))
    }
}

/// The regressor inside any pipelines and transformed targets.
pub(super) fn core(regressor: &AnyRegressor) -> &AnyRegressor {
    let pipeline = regressor.downcast_ref::<Pipeline>().map(|own| &own.regressor);
    pipeline.or(regressor.downcast_ref::<TransformedTarget>().map(|own| &own.regressor)).map_or(regressor, core)
}

/// The same wrappers around another core.
pub(super) fn with_core(regressor: &AnyRegressor, new: AnyRegressor) -> AnyRegressor {
    if let Some(mut own) = regressor.downcast_ref::<Pipeline>().cloned() {
        own.regressor = with_core(&own.regressor, new);
        return own.boxed();
    }
    let Some(mut own) = regressor.downcast_ref::<TransformedTarget>().cloned() else { return new };
    own.regressor = with_core(&own.regressor, new);
    own.boxed()
}

/// Steps towards a simpler model, or towards a more flexible one; none for a regressor that is not known.
pub(super) fn moves(regressor: &AnyRegressor, simpler: bool) -> Vec<Move> {
    // `firmer` moves a setting that simplifies as it grows, and `freer` one that does the opposite.
    let scaled =
        |count: usize, up: bool| if up { count.saturating_mul(3).saturating_add(1) } else { count.div_ceil(2) };
    let (firmer, freer) = (|count| scaled(count, simpler), |count| scaled(count, !simpler));
    let (core, factor) = (core(regressor), if simpler { 10.0 } else { 0.1 });
    let mut moves = Vec::new();
    macro_rules! each {
        ($($kind:ty),+: $own:ident => $moves:expr) => {$(
            if let Some($own) = core.downcast_ref::<$kind>() {
                moves.extend($moves.into_iter().flatten());
            }
        )+};
    }
    each!(Knn: own => [Move::count("k", own.k, firmer(own.k), |k| Knn { k, ..*own })]);
    each!(Ridge: own => [Move::to("alpha", own.alpha, own.alpha * factor, Ridge { alpha: own.alpha * factor, ..*own })]);
    let net = |own: &ElasticNet| {
        Move::to("alpha", own.alpha, own.alpha * factor, ElasticNet { alpha: own.alpha * factor, ..*own })
    };
    each!(ElasticNet: own => [net(own)]);
    each!(Lasso: own => [net(&own.0)]);
    each!(PolynomialRegression: own => {
        let degree = if simpler { own.degree / 2 } else { own.degree.saturating_add(1) };
        [Move::count("degree", own.degree, degree, |degree| PolynomialRegression { degree, ..*own })]
    });
    each!(DecisionTree, RandomForest, ExtraTrees: own => {
        let (leaf, depth) = (own.0.min_samples_leaf, own.0.max_depth);
        [
            Move::count("min_samples_leaf", leaf, firmer(leaf), |leaf| own.clone().min_samples_leaf(leaf)),
            Move::count("max_depth", depth, if depth < 64 { freer(depth) } else { depth }, |depth| own.clone().max_depth(depth)),
        ]
    });
    each!(GradientBoosting: own => [
        Move::count("trees", own.trees, freer(own.trees), |trees| own.clone().trees(trees)),
        Move::count("max_leaves", own.max_leaves, freer(own.max_leaves).max(2), |leaves| own.clone().max_leaves(leaves)),
    ]);
    each!(LinearRegression: own => {
        let ridge = RidgeCv::new(Vec::from_iter(log_spaced(1e-2, 1e5, 15))).intercept(own.intercept);
        let (setting, instruction, regressor) = match simpler {
            true => ("alpha", "Add a penalty, with `StandardScaler` and `RidgeCv`.", Pipeline::new(ridge).step(StandardScaler::new())),
            false => ("df", "Let the features curve, with `Splines::natural(3)`.", Pipeline::new(own.clone()).step(Splines::natural(3))),
        };
        [Some(Move { setting, direction: Direction::Up, instruction: instruction.to_owned(), regressor: regressor.boxed() })]
    });
    moves.into_iter().map(|own| Move { regressor: with_core(regressor, own.regressor), ..own }).collect()
}
