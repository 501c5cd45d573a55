"""Each workload as its Python peers run it. A peer takes (x, y) and returns the call to time."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
import polars as pl
import statsmodels.api as sm
from lightgbm import LGBMRegressor
from numpy.typing import NDArray
from scipy import stats
from sklearn import ensemble, linear_model, metrics, neighbors, preprocessing
from statsmodels.stats import diagnostic, stattools
from statsmodels.stats.outliers_influence import variance_inflation_factor
from xgboost import XGBRegressor

Array = NDArray[np.float64]
Call = Callable[[], float]
Peer = Callable[[Array, Array], Call]


def timed(call: Callable[[Array, Array], float]) -> Peer:
    return lambda x, y: lambda: call(x, y)


def with_ones(x: Array) -> Array:
    return np.array(np.column_stack([np.ones(len(x)), x]), order="F" if x.flags.f_contiguous else "C")


def normal_equations(x: Array, y: Array) -> Call:
    """The column of ones is added before the clock starts, and nothing is checked."""
    design = with_ones(x)
    return lambda: np.linalg.solve(design.T @ design, design.T @ y)[1]


def weighted_normal_equations(x: Array, y: Array) -> Call:
    design, weights = with_ones(x), 1 + np.abs(y)

    def call() -> float:
        weighted = design.T * weights
        return np.linalg.solve(weighted @ design, weighted @ y)[1]

    return call


def first_coefficient(make: Callable[[], Any]) -> Peer:
    return timed(lambda x, y: make().fit(x, y).coef_[0])


def linear_prediction(x: Array, y: Array) -> Call:
    model = linear_model.LinearRegression().fit(x, y)
    return lambda: (x @ model.coef_ + model.intercept_)[0]


def statsmodels_hc3(x: Array, y: Array) -> Call:
    design = with_ones(x)
    return lambda: sm.OLS(y, design).fit(cov_type="HC3").cov_params()[1, 1]


def scikit_learn_metrics(x: Array, y: Array) -> float:
    scores = metrics.mean_absolute_error, metrics.r2_score, metrics.root_mean_squared_log_error
    return sum(score(y, x[:, 0]) for score in scores)


def polars_metrics(x: Array, y: Array) -> Call:
    frame = pl.DataFrame({"actual": y, "predicted": x[:, 0]}).lazy()
    actual, predicted = pl.col("actual"), pl.col("predicted")
    query = frame.select(
        mae=(actual - predicted).abs().mean(),
        r2=1 - (actual - predicted).pow(2).mean() / actual.var(ddof=0),
        rmsle=(actual.log1p() - predicted.log1p()).pow(2).mean().sqrt(),
    )
    return lambda: sum(query.collect().row(0))


def statsmodels_diagnosis(x: Array, y: Array) -> Call:
    design = with_ones(x)

    def call() -> float:
        fit = sm.OLS(y, design).fit()
        _ = fit.get_influence().cooks_distance
        diagnostic.het_breuschpagan(fit.resid, design)
        diagnostic.linear_reset(fit, power=3, use_f=True)
        stattools.jarque_bera(fit.resid)
        diagnostic.lilliefors(fit.resid)
        for column in range(1, design.shape[1]):
            variance_inflation_factor(design, column)
        return stattools.durbin_watson(fit.resid)

    return call


def scikit_learn_lasso_path(x: Array, y: Array) -> float:
    """`lasso_path` fits no intercept, so its user has to centre the data."""
    return np.abs(linear_model.lasso_path(x - x.mean(0), y - y.mean(), precompute=True, copy_X=False)[1][:, -1]).sum()


def statsmodels_coefficient(fit: Callable[[Array, Array], Any]) -> Peer:
    def prepare(x: Array, y: Array) -> Call:
        design = with_ones(x)
        return lambda: fit(y, design).params[1]

    return prepare


def scalers(scaler: Any, scaled: Callable[[pl.Expr], pl.Expr]) -> dict[str, Peer]:
    def polars(x: Array, y: Array) -> Call:
        frame = pl.DataFrame(x)
        return lambda: frame.select(scaled(pl.all()))[0, 0]

    return {"Polars": polars, "scikit-learn": timed(lambda x, y: scaler.fit_transform(x)[0, 0])}


LEAST_SQUARES: dict[str, Peer] = {
    "NumPy normal equations": normal_equations,
    "scikit-learn": first_coefficient(linear_model.LinearRegression),
}
FORESTS: dict[str, Any] = {"scikit-learn": ensemble.RandomForestRegressor}
NEIGHBORS: dict[str, Any] = {"scikit-learn": neighbors.KNeighborsRegressor}
BOOSTERS: dict[str, Any] = {
    "LightGBM": LGBMRegressor(verbose=-1),
    "XGBoost": XGBRegressor(learning_rate=0.1, max_leaves=31, max_depth=0, grow_policy="lossguide", min_child_weight=20),
}
if find_spec("sklearnex"):
    from sklearnex import linear_model as onedal
    from sklearnex.ensemble import RandomForestRegressor
    from sklearnex.neighbors import KNeighborsRegressor

    LEAST_SQUARES["oneDAL"] = first_coefficient(onedal.LinearRegression)
    FORESTS["oneDAL"] = RandomForestRegressor
    NEIGHBORS["oneDAL"] = KNeighborsRegressor


def fitting(model: Any) -> Peer:
    return timed(lambda x, y: model.fit(x, y).predict(x[:1])[0])


def predicting(model: Any) -> Peer:
    def prepare(x: Array, y: Array) -> Call:
        fitted, rest = model.fit(x[:20_000], y[:20_000]), x[20_000:].copy(order="K")
        return lambda: fitted.predict(rest)[0]

    return prepare


def predicting_one_row(model: Any) -> Peer:
    def prepare(x: Array, y: Array) -> Call:
        fitted, row = model.fit(x, y).set_params(n_jobs=1), np.full((1, 20), 0.3)
        return lambda: fitted.predict(row)[0]

    return prepare


def lightgbm_one_row(x: Array, y: Array) -> Call:
    booster, row = LGBMRegressor(verbose=-1).fit(x, y).booster_, np.full((1, 20), 0.3)
    return lambda: booster.predict(row, num_threads=1)[0]


def forests(use: Callable[[Any], Peer], **settings: Any) -> dict[str, Peer]:
    return {name: use(forest(n_jobs=-1, **settings)) for name, forest in FORESTS.items()}


def boosters(use: Callable[[Any], Peer]) -> dict[str, Peer]:
    return {name: use(model) for name, model in BOOSTERS.items()}


def nearest(rows: int) -> dict[str, Peer]:
    def peer(knn: Any) -> Peer:
        return timed(lambda x, y: knn(5, n_jobs=-1).fit(x[:rows], y[:rows]).predict(x[rows:])[0])

    return {name: peer(knn) for name, knn in NEIGHBORS.items()}


PEERS: dict[str, dict[str, Peer]] = {
    "ols-small": LEAST_SQUARES,
    "ols-medium": LEAST_SQUARES,
    "ols-tall": LEAST_SQUARES,
    "ols-wide": LEAST_SQUARES,
    # Normal equations lose half their digits here, so they are no peer.
    "ols-collinear": {"scikit-learn": LEAST_SQUARES["scikit-learn"]},
    "ols-aliased": {"scikit-learn": LEAST_SQUARES["scikit-learn"]},
    "ols-weighted": {"NumPy normal equations": weighted_normal_equations},
    "ols-predict": {"NumPy": linear_prediction},
    "ols-hc3": {"statsmodels": statsmodels_hc3},
    "polyfit": {"NumPy": timed(lambda x, y: np.polyfit(x[:, 0], y, 8)[-2])},
    "metrics": {"scikit-learn": timed(scikit_learn_metrics), "Polars": polars_metrics},
    "diagnose-small": {"statsmodels": statsmodels_diagnosis},
    "diagnose-medium": {"statsmodels": statsmodels_diagnosis},
    "diagnose-tall": {"statsmodels": statsmodels_diagnosis},
    "shapiro": {"SciPy": timed(lambda x, y: stats.shapiro(y).statistic)},
    "lasso-path": {"scikit-learn": timed(scikit_learn_lasso_path)},
    "lasso-cv": {"scikit-learn": timed(lambda x, y: linear_model.LassoCV(n_jobs=-1).fit(x, y).alpha_)},
    "ridge-cv": {"scikit-learn": first_coefficient(lambda: linear_model.RidgeCV(2.0 ** np.arange(-6, 14)))},
    "huber": {
        "scikit-learn": first_coefficient(linear_model.HuberRegressor),
        "statsmodels": statsmodels_coefficient(lambda y, x: sm.RLM(y, x).fit()),
    },
    "quantile": {"statsmodels": statsmodels_coefficient(lambda y, x: sm.QuantReg(y, x).fit(0.9))},
    "robust-scale": scalers(
        preprocessing.RobustScaler(),
        lambda c: (c - c.median()) / (c.quantile(0.75, "linear") - c.quantile(0.25, "linear")),
    ),
    "standard-scale": scalers(preprocessing.StandardScaler(), lambda c: (c - c.mean()) / c.std(ddof=0)),
    "box-cox": {"SciPy": timed(lambda x, y: stats.boxcox(x[:, 0])[0][0])},
    "knn-3d": nearest(1_000_000),
    "knn-8d": nearest(200_000),
    "knn-64d": nearest(50_000),
    "forest-california": forests(fitting),
    "forest-large": forests(fitting),
    "forest-wide": forests(fitting, max_features="sqrt"),
    "forest-tied": forests(fitting),
    "forest-predict": forests(predicting),
    "boosting-california": boosters(fitting),
    "boosting-large": boosters(fitting),
    "boosting-wide": boosters(fitting),
    "boosting-tied": boosters(fitting),
    "boosting-predict": boosters(predicting),
    "boosting-row": {"LightGBM": lightgbm_one_row},
    "forest-row": forests(predicting_one_row),
    "knn-row": {name: predicting_one_row(knn(5)) for name, knn in NEIGHBORS.items()},
}
