"""Times every kind of call at three sizes beside its peers, and prints a Markdown table of the ratios."""

import sys
import tempfile
import warnings
from collections.abc import Sequence

import numpy as np
import polars as pl

from compare import duration, measure, run
from survey_peers import peers

SIZES = (100, 10_000, 1_000_000)
Timing = tuple[float, float]


def awkward_table(rows: int) -> pl.DataFrame:
    """Skewed, heavy-tailed, sorted, tied, offset and correlated columns, two of text, two with gaps, and weights."""
    random = np.random.default_rng(7)
    z, u = random.normal(size=(9, rows)), random.random((4, rows))
    x = [np.exp(0.7 * z[0]), random.standard_t(3, rows), np.sort(6 * u[0]), 1 + u[1], random.poisson(3, rows) * 1.0]
    x += [1e4 + 10 * z[1], z[2], 0.95 * z[2] + 0.3 * z[3]]
    groups = [np.minimum(random.geometric(rate, rows), most) for rate, most in ((0.3, 6), (0.1, 30))]
    mean = 20 + 2 * x[0] + np.tanh(x[1]) + np.sin(x[2]) + x[3] * x[4] + x[6] + 0.3 * groups[0] + z[4]
    columns = {f"x{j}": values for j, values in enumerate(x)}
    columns |= {f"g{j}": np.char.add("level ", codes.astype(str)) for j, codes in enumerate(groups)}
    columns |= {f"m{j}": np.where(u[2 + j] < 0.1, np.nan, z[4 + j]) for j in range(2)}
    return pl.DataFrame(columns | {"w": np.exp(0.5 * z[6]), "y": mean * np.exp(0.05 * z[7])}, nan_to_null=True)


def time_residua(runner: str, path: str, chosen: Sequence[str]) -> dict[str, Timing]:
    lines = (line.split("\t") for line in run(runner, "survey", path, *chosen))
    return {name: (float(seconds), float(result)) for name, seconds, result in lines}


def time_peers(path: str, chosen: Sequence[str]) -> dict[str, dict[str, Timing]]:
    calls = {name: own for name, own in peers(path).items() if name in chosen}
    return {name: {peer: measure(call, 0.2) for peer, call in own.items()} for name, own in calls.items()}


def cell(name: str, ours: Timing, theirs: dict[str, Timing]) -> str:
    peer, (seconds, result) = min(theirs.items(), key=lambda own: own[1][0])
    if abs(ours[1] - result) > 0.05 * abs(result):
        print(f"{name}: residua gives {ours[1]:g} and {peer} {result:g}", file=sys.stderr)
    ratio = seconds / ours[0]
    text = f"{ratio:.1f}×" if ratio < 10 else f"{ratio:.0f}×"
    return f"{duration(ours[0])}, {text if ratio >= 1.95 else f'**{text}**'} {peer}"


def main() -> None:
    runner, *chosen = sys.argv[1:]
    warnings.simplefilter("ignore")
    rows: dict[str, list[str]] = {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/table.csv"
            awkward_table(size).write_csv(path)
            ours = time_residua(runner, path, chosen)
            for name, theirs in time_peers(path, list(ours)).items():
                rows.setdefault(name, []).append(cell(name, ours[name], theirs))
                if name == "read CSV":
                    print(f"{size} rows are read in", {peer: duration(own[0]) for peer, own in theirs.items()}, file=sys.stderr)
    print(f"| Call | {' | '.join(f'{size:,} rows' for size in SIZES)} |\n|---|---|---|---|")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
