//! One of each built-in regressor and transformer. A new one joins the contract and saving tests by a line here.

use residua::models::neighbors::{Distance, NeighborWeights};
use residua::models::trees::Loss;
use residua::prelude::*;
use residua::selection::{Conformal, Recalibrated, Search};

pub fn regressors() -> Vec<(&'static str, AnyRegressor)> {
    let line = LinearRegression::new;
    vec![
        ("linear", line().boxed()),
        ("through_origin", line().intercept(false).boxed()),
        ("polynomial", PolynomialRegression::new(3).boxed()),
        ("ridge", Ridge::new(1.0).boxed()),
        ("ridge_cv", RidgeCv::new([0.1, 10.0]).boxed()),
        ("lasso", Lasso::new(0.1).boxed()),
        ("lasso_cv", LassoCv::new().alphas([0.01, 0.1, 1.0]).boxed()),
        ("elastic_net", ElasticNet::new(0.1, 0.5).boxed()),
        ("huber", HuberRegression::new().boxed()),
        ("quantile", QuantileRegression::new(0.7).boxed()),
        ("knn", Knn::new(3).boxed()),
        ("knn_weighted", Knn::new(3).weights(NeighborWeights::Distance).distance(Distance::Manhattan).boxed()),
        ("tree", DecisionTree::new().boxed()),
        ("forest", RandomForest::new().trees(4).boxed()),
        ("extra_trees", ExtraTrees::new().trees(3).boxed()),
        ("boosting", GradientBoosting::new().trees(5).boxed()),
        ("poisson", GradientBoosting::new().trees(5).loss(Loss::Poisson).row_share(0.8).boxed()),
        ("pipeline", Pipeline::new(Ridge::new(1.0)).step(Imputer::median()).step(StandardScaler::new()).boxed()),
        ("log_target", TransformedTarget::new(line(), Log1p).smearing(true).boxed()),
        ("power_target", TransformedTarget::new(line(), BoxCox::new()).boxed()),
        ("average", Average::new().member(line(), 1.0).member(DecisionTree::new().max_depth(2), 2.0).boxed()),
        ("conformal", Conformal::new(line()).boxed()),
        ("recalibrated", Recalibrated::new(Ridge::new(50.0)).boxed()),
        ("search", Search::new(DecisionTree::new()).vary("max_depth", [1, 3], DecisionTree::max_depth).boxed()),
        ("automl", AutoMl::new().trial_budget(3).boxed()),
    ]
}

/// Calls the macro `$with` on a name and each transformer.
macro_rules! each_transformer {
    ($with:ident) => {
        $with!("standard", StandardScaler::new());
        $with!("min_max", MinMaxScaler::new());
        $with!("robust", RobustScaler::new());
        $with!("log", Log);
        $with!("log1p", Log1p);
        $with!("expm1", Expm1);
        $with!("sqrt", Sqrt);
        $with!("box_cox", BoxCox::new());
        $with!("yeo_johnson", YeoJohnson::new());
        $with!("binner", Binner::quantiles(3));
        $with!("clipper", Clipper::quantiles(0.1, 0.9));
        $with!("one_hot", OneHot::new());
        $with!("ordinal", Ordinal::new());
        $with!("as_categorical", AsCategorical.on(["x0"]));
        $with!("rare_levels", RareLevels::below(15));
        $with!("imputer", Imputer::mean().indicator(true));
        $with!("polynomial_features", PolynomialFeatures::new(2));
        $with!("natural_splines", Splines::natural(3));
        $with!("b_splines", Splines::b_spline(5, 3).on(["x0"]));
        $with!("add_term", AddTerm::square("x0"));
        $with!("drop_columns", DropColumns::new(["x1"]));
    };
}
pub(crate) use each_transformer;
