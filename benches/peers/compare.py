"""Times each workload in residua and in its peers, and prints a Markdown table of the ratios."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from python_peers import PEERS, Array, Call

ROUNDS = 3
SLOW_SECONDS = 3


def run(*command: str) -> list[str]:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()


def load(runner: str, workload: str) -> tuple[Array, Array]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input"
        run(runner, workload, str(path))
        values = np.fromfile(path, dtype="<f8")
    columns = values[1:].reshape(-1, int(values[0]))
    return columns[:-1].T, columns[-1]


def measure(call: Call, budget: float = 1) -> tuple[float, float]:
    """The median seconds over `budget` seconds' worth of calls, and the result."""
    times: list[float] = []
    spent = 0.0
    while spent < budget or (len(times) < 2 and spent < 1):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        spent += times[-1]
    return statistics.median_low(times), float(result) if np.isscalar(result) and np.isreal(result) else np.nan


def duration(seconds: float) -> str:
    scale, unit = (1e9, "ns") if seconds < 1e-6 else (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def compare(runner: str, workload: str) -> str:
    x, y = load(runner, workload)
    # Each peer gets both memory layouts, and keeps its better time, unless one call takes many seconds.
    layouts = [np.array(x, order=order) for order in ("FC" if x.shape[1] > 1 else "F")]
    calls = [(name, prepare(layout, y)) for name, prepare in PEERS[workload].items() for layout in layouts]
    timings: dict[str, list[tuple[float, float]]] = {}
    for _ in range(ROUNDS):
        for name, seconds, result in map(str.split, run(runner, workload)):
            timings.setdefault(name, []).append((float(seconds), float(result)))
        for name, call in calls:
            if name in timings and min(timings[name])[0] > 2 * SLOW_SECONDS:
                continue
            timings.setdefault(name, []).append(measure(call))
        # A peer that is far behind the others cannot become the fastest, and a slow one varies little.
        fastest = min(min(runs)[0] for name, runs in timings.items() if name != "residua")
        calls = [(name, call) for name, call in calls if min(timings[name])[0] < min(2 * fastest, SLOW_SECONDS)]

    ours, our_result = min(timings.pop("residua"))
    (best, result, peer), *others = sorted((*min(runs), name) for name, runs in timings.items())
    rest = "; ".join(f"{name} {duration(seconds)}" for seconds, _, name in others)
    gap = (our_result - result) / abs(result)
    return f"| {workload} | {duration(ours)} | {peer} {duration(best)} | {best / ours:.2f}× | {gap:+.0e} | {rest} |"


def main() -> None:
    runner, *chosen = sys.argv[1:]
    print("| Workload | residua | Fastest peer | Ratio | Results differ by | Other peers |\n|---|---|---|---|---|---|")
    for workload in chosen or run(runner):
        print(compare(runner, workload), flush=True)


if __name__ == "__main__":
    main()
