"""Gives AutoMl and FLAML the same tables and time, and prints the median test RMSE of three seeds."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import flaml
import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn import datasets

SECONDS = 15
SEEDS = (1, 2, 3)


def reference(name: str) -> Path:
    return Path(os.environ["RESIDUA_REFERENCE_DATA"]) / name


def with_target(table: pd.DataFrame, target: str) -> pd.DataFrame:
    return table.rename(columns={target: "y"})


def ames() -> pd.DataFrame:
    table = pd.read_csv(reference("ames.csv")).drop(columns="Id")
    return with_target(table.assign(SalePrice=np.log1p(table.SalePrice)), "SalePrice")


def california() -> pd.DataFrame:
    table = pd.read_csv(reference("california.csv"))
    return with_target(table, table.columns[-1])


def bike() -> pd.DataFrame:
    table = pd.read_csv(reference("bike_hour.csv"))
    return with_target(table.drop(columns=["instant", "dteday", "casual", "registered"]), "cnt")


def from_arrays(x: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "california": california,
    "ames": ames,
    "bike": bike,
    "diabetes": lambda: from_arrays(*datasets.load_diabetes(return_X_y=True)),
    "visits": lambda: with_target(sm.datasets.randhie.load_pandas().data, "mdvis"),
    "friedman": lambda: from_arrays(*datasets.make_friedman1(300_000, 20, noise=1, random_state=1)),
}


def split(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    table = TABLES[name]()
    is_test = table.index % 5 == 4
    if name == "california":
        is_test = table.index.isin(np.loadtxt(reference("california_test_rows.txt"), dtype=int))
    return table[~is_test], table[is_test]


def run_residua(runner: str, train: pd.DataFrame, test: pd.DataFrame, seed: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/train.csv", f"{folder}/test.csv"]
        train.to_csv(paths[0], index=False)
        test.to_csv(paths[1], index=False)
        command = [runner, "automl", *paths, str(SECONDS), str(seed)]
        error, seconds = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    return float(error), float(seconds)


def run_flaml(train: pd.DataFrame, test: pd.DataFrame, seed: int) -> tuple[float, float]:
    model, start = flaml.AutoML(), time.perf_counter()
    model.fit(train.drop(columns="y"), train.y, task="regression", metric="rmse", time_budget=SECONDS, seed=seed, verbose=0)
    seconds = time.perf_counter() - start
    return float(np.sqrt(np.mean((model.predict(test.drop(columns="y")) - test.y) ** 2))), seconds


def summary(runs: list[tuple[float, float]]) -> str:
    errors, seconds = zip(*runs)
    return f"{statistics.median(errors):.4g} | {min(errors):.4g} to {max(errors):.4g} | {max(seconds):.1f} s"


def main() -> None:
    runner, *chosen = sys.argv[1:]
    print("| Table | residua | Range | Longest | FLAML | Range | Longest |\n|---|---|---|---|---|---|---|")
    for name in chosen or TABLES:
        train, test = split(name)
        ours = [run_residua(runner, train, test, seed) for seed in SEEDS]
        theirs = [run_flaml(train, test, seed) for seed in SEEDS]
        print(f"| {name} | {summary(ours)} | {summary(theirs)} |", flush=True)


if __name__ == "__main__":
    main()
