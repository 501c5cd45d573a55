//! Every kind of public call, on one awkward table. `survey.py` writes the table and times the peers.

use residua::models::neighbors::Distance;
use residua::models::trees::Loss;
use residua::prelude::*;
use residua::selection::{Conformal, Search, cross_validate, partial_dependence, permutation_importance};
use residua::stream::LeastSquaresSums;
use residua::{Result, persist, residuals, stats, tests, transform};
use std::cell::LazyCell;
use std::hint::black_box;

type Timer<'a> = &'a dyn Fn(&str, &dyn Fn() -> Result<f64>) -> Result<()>;

/// Gives each call to `time`. A call returns a figure to compare with its peers', or NaN.
macro_rules! calls {
    ($time:ident: $($name:literal => $call:expr,)*) => {
        $($time($name, &|| Ok($call))?;)*
    };
}

fn unchecked<T>(result: T) -> f64 {
    black_box(result);
    f64::NAN
}

fn transformed(transformer: impl Transformer, table: &Table) -> Result<f64> {
    transformer.fit_transform(table).map(unchecked)
}

pub fn run(path: &str, time: Timer<'_>) -> Result<()> {
    let table = Table::from_csv(path)?;
    let messy = table.drop(["w"])?.with_target("y")?.with_weights(table.numeric("w")?)?;
    let numeric = table.drop(["w", "g0", "g1", "m0", "m1"])?.with_target("y")?;
    let (weighted, mixed) = (numeric.with_weights(table.numeric("w")?)?, messy.drop(["m0", "m1"])?);
    let (x, y, text) = (numeric.features(), numeric.target(), table.select(["g0", "g1"])?);
    let scaled = numeric.with_features(StandardScaler::new().fit_transform(x)?)?;
    let powers = PolynomialFeatures::new(5).fit_transform(&x.select(["x0", "x3"])?)?;
    let (collinear, curve) = (numeric.with_features(powers)?, numeric.select(["x2"])?);
    let (line, folds, row) = (LinearRegression::new(), Folds::k_fold(5), [0.3; 8]);
    let linear = line.fit(&numeric)?;
    let predicted = linear.predict(x)?;
    let errors = Vec::from_iter(y.iter().zip(&predicted).map(|(y, predicted)| y - predicted));
    let queries = scaled.features().take(&Vec::from_iter(0..y.len() / 10))?;

    let pipeline = Pipeline::new(Ridge::new(1.0)).step(Imputer::median()).step(StandardScaler::new());
    let (forest, boosting) = (RandomForest::new().trees(4), GradientBoosting::new().trees(30).min_samples_leaf(20));
    let fitted = |regressor: AnyRegressor, data: &Dataset| regressor.fit(data).expect("the table suits it");
    let pipeline_model = LazyCell::new(|| fitted(pipeline.clone().boxed(), &messy));
    let numeric_pipeline = LazyCell::new(|| fitted(pipeline.clone().boxed(), &numeric));
    let forest_model = LazyCell::new(|| fitted(forest.clone().boxed(), &messy));
    let boosted_model = LazyCell::new(|| fitted(boosting.clone().boxed(), &messy));
    let saved = |model: &AnyModel| persist::to_bytes(model).expect("it is built in");
    let (forest_bytes, boosted_bytes) =
        (LazyCell::new(|| saved(&forest_model)), LazyCell::new(|| saved(&boosted_model)));
    let slope = |model: PenalizedModel| model.coefficients()[0];

    calls! { time:
        "read CSV" => Table::from_csv(path)?.numeric("y")?[0],
        "split" => unchecked(messy.split(0.25, 1)?),
        "drop incomplete" => table.drop_incomplete().n_rows() as f64,
        "describe" => unchecked(stats::describe(&table)?),
        "value counts" => stats::value_counts(table.column("g1")?).counts[0].1 as f64,
        "quantiles" => stats::quantiles(y, &[0.1, 0.5, 0.9])?[2],
        "Pearson matrix" => stats::pearson_matrix(x)?.values[(0, 1)],
        "Spearman matrix" => stats::spearman_matrix(x)?.values[(0, 1)],
        "all metrics" => Metrics::new(y, &predicted)?.mae,

        "least squares" => line.fit(&numeric)?.coefficients()[0],
        "least squares, weights" => line.fit(&weighted)?.coefficients()[0],
        "least squares, categories" => line.fit(&mixed)?.coefficients()[0],
        "least squares, ill-conditioned" => line.fit(&collinear)?.coefficients()[0],
        "least squares, streamed" => {
            let mut sums = LeastSquaresSums::new();
            sums.add(&numeric)?;
            sums.fit(&line)?.coefficients()[0]
        },
        "summary" => line.fit(&numeric)?.summary().terms[1].std_error.unwrap_or_default(),
        "HC3 errors" => line.fit(&numeric)?.covariance_with(&numeric, StandardErrors::Hc3)?.values[(1, 1)],
        "Newey-West errors" => line.fit(&numeric)?.covariance_with(&numeric, StandardErrors::NeweyWest { lags: 8 })?.values[(1, 1)],
        "influence" => line.fit(&numeric)?.influence(&numeric)?.cooks_distance[0].unwrap_or_default(),
        "VIF" => residuals::vif(x)?["x0"],
        "prediction intervals" => linear.prediction_intervals(x, 0.95)?[0].upper,
        "linear predict" => linear.predict(x)?[0],
        "linear predict_row" => linear.predict_row(black_box(&row))?,
        "diagnostics" => line.fit(&numeric)?.diagnostics(&numeric)?.durbin_watson.unwrap_or_default(),
        "polynomial" => PolynomialRegression::new(4).fit(&curve)?.coefficients()[0],
        "basis" => BasisRegression::new().function("sin", f64::sin).function("cos", f64::cos).function("one", |_| 1.0).fit(&curve)?.coefficients()[0],
        "ridge" => slope(Ridge::new(1.0).fit(&scaled)?),
        "ridge CV" => slope(RidgeCv::new([0.1, 1.0, 10.0]).fit(&scaled)?),
        "lasso" => slope(Lasso::new(0.01).fit(&scaled)?),
        "elastic net" => slope(ElasticNet::new(0.01, 0.5).fit(&scaled)?),
        "lasso CV" => unchecked(LassoCv::new().fit(&scaled)?),
        "Huber" => HuberRegression::new().fit(&scaled)?.coefficients()[0],
        "quantile regression" => QuantileRegression::new(0.8).fit(&scaled)?.coefficients()[0],

        "neighbours" => Knn::new(5).fit(&scaled)?.predict(&queries)?[0],
        "neighbours, Manhattan" => Knn::new(5).distance(Distance::Manhattan).fit(&scaled)?.predict(&queries)?[0],
        "tree" => unchecked(DecisionTree::new().fit(&numeric)?),
        "forest" => unchecked(forest.fit(&messy)?),
        "extra trees" => unchecked(ExtraTrees::new().trees(4).fit(&numeric)?),
        "forest predict" => unchecked(forest_model.predict(messy.features())?),
        "boosting" => unchecked(boosting.fit(&messy)?),
        "boosting, quantile" => unchecked(boosting.clone().loss(Loss::Quantile(0.8)).fit(&numeric)?),
        "boosting predict" => unchecked(boosted_model.predict(messy.features())?),
        "save forest" => unchecked(persist::to_bytes(&*forest_model)?),
        "load forest" => unchecked(persist::from_bytes::<AnyModel>(&forest_bytes)?),
        "save boosting" => unchecked(persist::to_bytes(&*boosted_model)?),
        "load boosting" => unchecked(persist::from_bytes::<AnyModel>(&boosted_bytes)?),

        "pipeline" => unchecked(pipeline.fit(&messy)?),
        "pipeline predict" => unchecked(pipeline_model.predict(messy.features())?),
        "pipeline predict_row" => numeric_pipeline.predict_row(black_box(&row))?,
        "log target" => TransformedTarget::new(line.clone(), Log1p).fit(&numeric)?.predict(x)?[0],
        "cross-validate ridge" => cross_validate(&Ridge::new(1.0), &scaled, &folds, Metric::Rmse)?.train_score.unwrap_or_default(),
        "grid search" => unchecked(Search::new(Ridge::new(1.0)).vary("alpha", [0.1, 1.0, 10.0], |_, alpha| Ridge::new(alpha)).nested(false).fit(&scaled)?),
        "conformal intervals" => unchecked(Conformal::new(line.clone()).fit(&numeric)?.prediction_intervals(x, 0.9)?),
        "permutation importance" => unchecked(permutation_importance(&linear, &numeric, Metric::R2, 1)?),
        "partial dependence" => unchecked(partial_dependence(&linear, x, "x0")?),

        "Shapiro-Wilk" => tests::shapiro_wilk(&errors)?.statistic,
        "Lilliefors" => tests::lilliefors(&errors)?.statistic,
        "Anderson-Darling" => tests::anderson_darling(&errors)?.statistic,
        "Jarque-Bera" => tests::jarque_bera(&errors)?.statistic,
        "D'Agostino" => tests::dagostino_k2(&errors)?.statistic,
        "Kolmogorov-Smirnov" => tests::kolmogorov_smirnov(&errors, |x| (0.5 + x / 100.0).clamp(0.0, 1.0))?.statistic,
        "Breusch-Pagan" => tests::breusch_pagan(&errors, x)?.statistic,
        "White" => tests::white(&errors, scaled.features())?.statistic,
        "Goldfeld-Quandt" => tests::goldfeld_quandt(&numeric, x.numeric("x0")?, 0.0)?.statistic,
        "variance ratio" => unchecked(tests::variance_ratio(&errors, &predicted)?),
        "Ljung-Box" => tests::ljung_box(&errors, 10)?.statistic,
        "Breusch-Godfrey" => tests::breusch_godfrey(&errors, x, 4)?.statistic,
        "Durbin-Watson" => tests::durbin_watson(&errors)?,
        "RESET" => tests::reset(&scaled)?.statistic,
        "Bonferroni outlier" => tests::bonferroni_outlier(&numeric)?.row as f64,

        "standard scaler" => transformed(StandardScaler::new(), x)?,
        "min-max scaler" => transformed(MinMaxScaler::new(), x)?,
        "robust scaler" => transformed(RobustScaler::new(), x)?,
        "log1p" => transform::log1p(y)?[0],
        "Box-Cox" => transformed(BoxCox::new(), &x.select(["x0"])?)?,
        "Yeo-Johnson" => transformed(YeoJohnson::new(), &x.select(["x1"])?)?,
        "cut" => unchecked(transform::cut(y, 10)?),
        "quantile bins" => transformed(Binner::quantiles(10), &x.select(["x0", "x1"])?)?,
        "clipper" => transformed(Clipper::quantiles(0.01, 0.99), x)?,
        "imputer" => transformed(Imputer::median(), &table.select(["m0", "m1"])?)?,
        "one-hot" => transformed(OneHot::new(), &text)?,
        "ordinal" => transformed(Ordinal::new(), &text)?,
        "rare levels" => transformed(RareLevels::below_share(0.02), &text)?,
        "polynomial features" => transformed(PolynomialFeatures::new(2), x)?,
        "splines" => transformed(Splines::b_spline(7, 3), &x.select(["x0", "x1"])?)?,
    }
    Ok(())
}
