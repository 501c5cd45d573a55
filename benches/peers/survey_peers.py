"""The survey's calls as the peers make them. Each gets its data in its own form before the clock starts."""

import pickle
from collections.abc import Callable
from functools import cache
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import statsmodels.api as sm
from scipy import spatial, stats
from sklearn import compose, ensemble, impute, inspection, linear_model, metrics, model_selection, preprocessing, tree
from sklearn.pipeline import make_pipeline
from statsmodels.stats import diagnostic, stattools

from python_peers import BOOSTERS, FORESTS, NEIGHBORS, Array, statsmodels_diagnosis, with_ones

Calls = dict[str, dict[str, Callable[[], Any]]]
NUMERIC, TEXT, GAPPY = [f"x{j}" for j in range(8)], ["g0", "g1"], ["m0", "m1"]


class Data:
    def __init__(self, path: str) -> None:
        self.path, self.polars = path, pl.read_csv(path, schema_overrides=dict.fromkeys(TEXT, pl.Categorical))
        self.pandas = pd.read_csv(path, dtype=dict.fromkeys(TEXT, "category"))
        self.x, self.y, self.w = (np.array(self.pandas[names], order="F") for names in (NUMERIC, "y", "w"))
        self.design, self.scaled = with_ones(self.x), preprocessing.scale(self.x)
        self.messy = self.pandas[NUMERIC + TEXT + GAPPY]
        self.coded = np.column_stack([self.x, *(self.pandas[name].cat.codes for name in TEXT), self.pandas[GAPPY]])
        self.fit = sm.OLS(self.y, self.design).fit()
        self.errors, self.predicted = self.fit.resid, self.fit.fittedvalues


def solve(design: Array, y: Array, weights: Array | None = None, penalty: Array | float = 0) -> Array:
    weighted = design.T if weights is None else design.T * weights
    return np.linalg.solve(weighted @ design + penalty, weighted @ y)


def tables(d: Data) -> Calls:
    scores = metrics.mean_absolute_error, metrics.mean_squared_error, metrics.median_absolute_error, metrics.max_error
    scores += metrics.r2_score, metrics.explained_variance_score, metrics.mean_absolute_percentage_error
    numbers, positive = d.polars.select(NUMERIC), np.abs(d.predicted)
    return {
        "read CSV": {"Polars": lambda: pl.read_csv(d.path)["y"][0], "pandas": lambda: pd.read_csv(d.path).y[0]},
        "split": {"sklearn": lambda: model_selection.train_test_split(d.coded, d.y, d.w, random_state=1)},
        "drop incomplete": {"Polars": lambda: len(d.polars.drop_nulls())},
        "describe": {"Polars": d.polars.describe, "pandas": lambda: d.pandas.describe(include="all")},
        "value counts": {"Polars": lambda: d.polars["g1"].value_counts(sort=True)[0, 1], "pandas": d.pandas.g1.value_counts},
        "quantiles": {"NumPy": lambda: np.quantile(d.y, [0.1, 0.5, 0.9])[2]},
        "Pearson matrix": {"NumPy": lambda: np.corrcoef(d.x.T)[0, 1]},
        "Spearman matrix": {
            "SciPy": lambda: stats.spearmanr(d.x).statistic[0, 1],
            "Polars": lambda: numbers.select(pl.all().rank()).corr()[0, 1],
        },
        "all metrics": {
            "sklearn": lambda: [own(d.y, d.predicted) for own in scores] + [metrics.mean_squared_log_error(d.y, positive)]
        },
    }


def linear(d: Data) -> Calls:
    def with_dummies() -> float:
        dummies = pd.get_dummies(d.pandas[TEXT], drop_first=True).to_numpy()
        return solve(np.hstack([d.design, dummies]), d.y, d.w)[1]

    def influence() -> float:
        inverse = np.linalg.inv(d.design.T @ d.design)
        errors, leverage = d.y - d.design @ (inverse @ (d.design.T @ d.y)), ((d.design @ inverse) * d.design).sum(1)
        return (errors**2 * leverage / (1 - leverage) ** 2 / (9 * errors @ errors / (len(errors) - 9)))[0]

    def slope(model: Any) -> dict[str, Callable[[], float]]:
        return {"sklearn": lambda: model.fit(d.scaled, d.y).coef_[0]}

    def ols(**settings: Any) -> Any:
        return sm.OLS(d.y, d.design).fit(**settings)

    powers = np.asfortranarray(preprocessing.PolynomialFeatures(5).fit_transform(d.x[:, [0, 3]]))
    ones, curve, row = with_ones(d.scaled), d.x[:, 2].copy(), np.full(8, 0.3)
    intercept, slopes, penalty = d.fit.params[0], d.fit.params[1:], np.diag([0.0] + [1.0] * 8)
    return {
        "least squares": {"NumPy": lambda: solve(d.design, d.y)[1]},
        "least squares, weights": {"NumPy": lambda: solve(d.design, d.y, d.w)[1]},
        "least squares, categories": {"NumPy": with_dummies},
        "least squares, ill-conditioned": {"NumPy": lambda: np.linalg.lstsq(powers, d.y)[0][1]},
        "least squares, streamed": {"NumPy": lambda: solve(d.design, d.y)[1]},
        "summary": {"statsmodels": lambda: (lambda fit: (fit.pvalues, fit.conf_int(), fit.fvalue, fit.aic, fit.bse[1])[-1])(ols())},
        "HC3 errors": {"statsmodels": lambda: ols(cov_type="HC3").cov_params()[1, 1]},
        "Newey-West errors": {"statsmodels": lambda: ols(cov_type="HAC", cov_kwds={"maxlags": 8}).cov_params()[1, 1]},
        "influence": {"NumPy": influence},
        "VIF": {"NumPy": lambda: np.linalg.inv(np.corrcoef(d.x.T))[0, 0]},
        "prediction intervals": {"statsmodels": lambda: d.fit.get_prediction(d.design).conf_int(obs=True)[0, 1]},
        "linear predict": {"NumPy": lambda: (d.x @ slopes + intercept)[0]},
        "linear predict_row": {"NumPy": lambda: row.dot(slopes) + intercept},
        "diagnostics": {"statsmodels": statsmodels_diagnosis(d.x, d.y)},
        "polynomial": {"NumPy": lambda: np.polyfit(curve, d.y, 4)[-2]},
        "basis": {"NumPy": lambda: solve(np.array([np.ones(len(curve)), np.sin(curve), np.cos(curve)]).T, d.y)[1]},
        "ridge": {"NumPy": lambda: solve(ones, d.y, penalty=penalty)[1]},
        "ridge CV": slope(linear_model.RidgeCV()),
        "lasso": slope(linear_model.Lasso(0.01, precompute=True)),
        "elastic net": slope(linear_model.ElasticNet(0.01, precompute=True)),
        "lasso CV": slope(linear_model.LassoCV()),
        "Huber": slope(linear_model.HuberRegressor()) | {"statsmodels": lambda: sm.RLM(d.y, ones).fit().params[1]},
        "quantile regression": {"statsmodels": lambda: sm.QuantReg(d.y, ones).fit(0.8).params[1]},
    }


def flexible(d: Data) -> Calls:
    points, booster = np.ascontiguousarray(d.scaled), {"n_estimators": 30, "verbose": -1}
    queries, fastest = points[: len(points) // 10], list(FORESTS)[-1]

    def nearest(power: int) -> float:
        return d.y[spatial.KDTree(points, balanced_tree=False).query(queries, 5, p=power, workers=-1)[1]].mean(1)[0]

    def fit_forest() -> Any:
        return ensemble.RandomForestRegressor(4, n_jobs=-1 if len(d.y) > 100 else 1).fit(d.coded, d.y, d.w)

    def fit_lightgbm() -> Any:
        rows = lightgbm.Dataset(d.coded, d.y, weight=d.w, categorical_feature=[8, 9])
        return lightgbm.train({"verbose": -1}, rows, 30)

    def fit_xgboost() -> Any:
        settings = BOOSTERS["XGBoost"].get_params() | {"n_estimators": 30, "enable_categorical": True}
        return type(BOOSTERS["XGBoost"])(**settings).fit(d.messy, d.y, sample_weight=d.w)

    forest, light, xgboost = fit_forest(), fit_lightgbm(), fit_xgboost()
    saved = cache(lambda model: pickle.dumps(model, protocol=5))
    saved(forest), saved(light)
    return {
        "neighbours": {"SciPy": lambda: nearest(2), fastest: lambda: NEIGHBORS[fastest](5).fit(points, d.y).predict(queries)[0]},
        "neighbours, Manhattan": {"SciPy": lambda: nearest(1)},
        "tree": {
            "sklearn": lambda: tree.DecisionTreeRegressor().fit(d.x, d.y),
            fastest: lambda: FORESTS[fastest](1, bootstrap=False).fit(d.x, d.y),
        },
        # oneDAL takes no gaps.
        "forest": {"sklearn": fit_forest},
        "extra trees": {"sklearn": lambda: ensemble.ExtraTreesRegressor(4, n_jobs=forest.n_jobs).fit(d.x, d.y)},
        "forest predict": {"sklearn": lambda: forest.predict(d.coded)},
        "boosting": {"LightGBM": fit_lightgbm, "XGBoost": fit_xgboost},
        "boosting, quantile": {"LightGBM": lambda: lightgbm.LGBMRegressor(objective="quantile", alpha=0.8, **booster).fit(d.x, d.y)},
        "boosting predict": {"LightGBM": lambda: light.predict(d.coded), "XGBoost": lambda: xgboost.predict(d.messy)},
        "save forest": {"pickle": lambda: pickle.dumps(forest, protocol=5)},
        "load forest": {"pickle": lambda: pickle.loads(saved(forest))},
        "save boosting": {"LightGBM": light.model_to_string, "XGBoost": xgboost.get_booster().save_raw},
        "load boosting": {"LightGBM": lambda: pickle.loads(saved(light))},
    }


def workflows(d: Data) -> Calls:
    def numbers() -> Any:
        return make_pipeline(impute.SimpleImputer(strategy="median"), preprocessing.StandardScaler())

    def fit_pipeline() -> Any:
        columns = compose.make_column_transformer((numbers(), NUMERIC + GAPPY), (preprocessing.OneHotEncoder(drop="first"), TEXT), sparse_threshold=0)
        return make_pipeline(columns, linear_model.Ridge()).fit(d.messy, d.y, ridge__sample_weight=d.w)

    def conformal() -> Any:
        train, held, y, held_y = model_selection.train_test_split(d.design, d.y, random_state=1)
        estimates = solve(train, y)
        predicted, reach = d.design @ estimates, np.quantile(np.abs(held_y - held @ estimates), 0.9)
        return predicted - reach, predicted + reach

    pipeline, line, ridge = fit_pipeline(), linear_model.LinearRegression().fit(d.x, d.y), linear_model.Ridge()
    plain, row = make_pipeline(numbers(), linear_model.Ridge()).fit(d.x, d.y), np.full((1, 8), 0.3)
    folds = model_selection.KFold(5, shuffle=True, random_state=1)
    return {
        "pipeline": {"sklearn": fit_pipeline},
        "pipeline predict": {"sklearn": lambda: pipeline.predict(d.messy)},
        "pipeline predict_row": {"sklearn": lambda: plain.predict(row)[0]},
        "log target": {"NumPy": lambda: np.expm1(d.design @ solve(d.design, np.log1p(d.y)))[0]},
        "cross-validate ridge": {"sklearn": lambda: model_selection.cross_validate(ridge, d.scaled, d.y, cv=folds, return_train_score=True)},
        "grid search": {"sklearn": lambda: model_selection.GridSearchCV(ridge, {"alpha": [0.1, 1, 10]}, cv=folds).fit(d.scaled, d.y)},
        "conformal intervals": {"NumPy": conformal},
        "permutation importance": {"sklearn": lambda: inspection.permutation_importance(line, d.x, d.y)},
        # residua averages over 2,000 of the rows.
        "partial dependence": {"sklearn": lambda: inspection.partial_dependence(line, d.x[:2000], [0], grid_resolution=40)},
    }


def statistical_tests(d: Data) -> Calls:
    def variance_ratio() -> Any:
        is_high = d.predicted > np.median(d.predicted)
        return [stats.f.sf(e[is_high].var(ddof=1) / e[~is_high].var(ddof=1), is_high.sum() - 1, (~is_high).sum() - 1)]

    def outlier() -> Any:
        sizes = np.abs(sm.OLS(d.y, d.design).fit().get_influence().resid_studentized_internal)
        return (stats.t.sf(sizes.max(), len(e) - 10), sizes.argmax())[1]

    e, ones = d.errors, with_ones(d.scaled)
    scipy = {
        "Shapiro-Wilk": lambda: stats.shapiro(e)[0],
        "Jarque-Bera": lambda: stats.jarque_bera(e)[0],
        "D'Agostino": lambda: stats.normaltest(e)[0],
        "Kolmogorov-Smirnov": lambda: stats.ks_1samp(e, lambda x: np.clip(0.5 + x / 100, 0, 1))[0],
        "variance ratio": variance_ratio,
    }
    statsmodels = {
        "Lilliefors": lambda: diagnostic.lilliefors(e)[0],
        "Anderson-Darling": lambda: diagnostic.normal_ad(e)[0],
        "Breusch-Pagan": lambda: diagnostic.het_breuschpagan(e, d.design)[0],
        "White": lambda: diagnostic.het_white(e, ones)[0],
        "Goldfeld-Quandt": lambda: diagnostic.het_goldfeldquandt(d.y, d.design, idx=1)[0],
        "Ljung-Box": lambda: diagnostic.acorr_ljungbox(e, [10]).iloc[0, 0],
        "Breusch-Godfrey": lambda: diagnostic.acorr_breusch_godfrey(d.fit, 4)[0],
        "Durbin-Watson": lambda: stattools.durbin_watson(e),
        "RESET": lambda: diagnostic.linear_reset(sm.OLS(d.y, ones).fit(), use_f=True).fvalue,
        "Bonferroni outlier": outlier,
    }
    return {name: {peer: call} for peer, own in (("SciPy", scipy), ("statsmodels", statsmodels)) for name, call in own.items()}


def transforms(d: Data) -> Calls:
    def both(names: list[str], expression: pl.Expr, transformer: Any) -> dict[str, Callable[[], Any]]:
        frame = d.polars.select(names)
        return {"Polars": lambda: frame.select(expression)} | sklearn(names, transformer)

    def sklearn(names: list[str], transformer: Any) -> dict[str, Callable[[], Any]]:
        values = d.pandas[names] if names == TEXT else d.pandas[names].to_numpy()
        return {"sklearn": lambda: transformer.fit_transform(values)}

    def quantile(share: float) -> pl.Expr:
        return c.quantile(share, "linear")

    c, text, pair, skewed, tailed = pl.all(), d.polars.select(TEXT), ["x0", "x1"], d.x[:, 0], d.x[:, 1]
    is_common = [pl.when(pl.len().over(name) >= 0.02 * pl.len()).then(name).otherwise(pl.lit("other")) for name in TEXT]
    low_and_high = lambda: np.quantile(d.x, [0.01, 0.99], axis=0)
    return {
        "standard scaler": both(NUMERIC, (c - c.mean()) / c.std(ddof=0), preprocessing.StandardScaler())
        | {"NumPy": lambda: (d.x - d.x.mean(0)) / d.x.std(0)},
        "min-max scaler": both(NUMERIC, (c - c.min()) / (c.max() - c.min()), preprocessing.MinMaxScaler())
        | {"NumPy": lambda: (d.x - d.x.min(0)) / np.ptp(d.x, axis=0)},
        "robust scaler": both(NUMERIC, (c - c.median()) / (quantile(0.75) - quantile(0.25)), preprocessing.RobustScaler()),
        "log1p": {"NumPy": lambda: np.log1p(d.y)[0]},
        "Box-Cox": {"SciPy": lambda: stats.boxcox(skewed)},
        "Yeo-Johnson": {"SciPy": lambda: stats.yeojohnson(tailed)},
        "cut": {"pandas": lambda: pd.cut(d.y, 10)},
        "quantile bins": both(pair, c.qcut(10), preprocessing.KBinsDiscretizer(10, encode="ordinal", subsample=None)),
        "clipper": {
            "Polars": lambda: d.polars.select(NUMERIC).select(c.clip(quantile(0.01), quantile(0.99))),
            "NumPy": lambda: np.clip(d.x, *low_and_high()),
        },
        "imputer": both(GAPPY, c.fill_null(c.median()), impute.SimpleImputer(strategy="median")),
        # As doubles, which is what a regression takes.
        "one-hot": {"Polars": lambda: text.to_dummies().cast(pl.Float64)} | sklearn(TEXT, preprocessing.OneHotEncoder(sparse_output=False)),
        "ordinal": both(TEXT, c.to_physical().cast(pl.Float64), preprocessing.OrdinalEncoder()),
        "rare levels": {"Polars": lambda: text.select(is_common)} | sklearn(TEXT, preprocessing.OrdinalEncoder(min_frequency=0.02)),
        "polynomial features": sklearn(NUMERIC, preprocessing.PolynomialFeatures(2, include_bias=False, order="F")),
        "splines": sklearn(pair, preprocessing.SplineTransformer(6, knots="quantile", include_bias=False)),
    }


def peers(path: str) -> Calls:
    data = Data(path)
    return tables(data) | linear(data) | flexible(data) | workflows(data) | statistical_tests(data) | transforms(data)
