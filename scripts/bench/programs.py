"""What tracing costs whole programs: their start, their run and their trace."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from harness import OPENBLAS, REFERENCE, SYSTEM_PYTHON, Bench, Sample
from table import Row, Section
from tracers import TRACE, traced_calls


def mix_on(
    bench: Bench, name: str, libraries: dict[str, str], count: int, at_most: float
) -> list[Row]:
    command = [SYSTEM_PYTHON, str(Path(__file__).with_name("scipy_mix.py").resolve()), str(count)]
    rounds = json.loads(bench.run(command, {**libraries, **bench.preload}))
    off = {part: median(each[part]["off"] for each in rounds) for part in rounds[0]}
    on = {
        part: off[part] * median(each[part]["on"] / each[part]["off"] for each in rounds)
        for part in off
    }
    moved = sum(
        a != b for a, b in zip(sorted(off, key=off.__getitem__), sorted(on, key=on.__getitem__))
    )
    return [
        Row(name, sum(off.values()), "s"),
        Row("  recorded calls", traced_calls(bench, TRACE) / (count + 1) / 1000, "1000s"),
        Row("  slower by", 100 * (sum(on.values()) / sum(off.values()) - 1), "%", at_most=at_most),
        Row("  parts that change rank", moved, "", at_most=0),
    ]


def scipy_mix(bench: Bench) -> Section:
    return (
        "SciPy's svd (900 x 600), eigh, solve (600) and 20,000 8x8 products: recorded over paused",
        [
            *mix_on(bench, "on OpenBLAS", OPENBLAS, 3 * bench.rounds, at_most=1.5),
            *mix_on(bench, "on reference LAPACK", REFERENCE, bench.rounds, at_most=2),
        ],
    )


def start_times(bench: Bench, command: Sequence[str], times: int) -> tuple[float, float]:
    """The untraced wall time in ms, and what the preload adds."""

    def run(env: dict[str, str]) -> Sample:
        start = time.perf_counter()
        bench.run(command, env)
        return {"ms": 1000 * (time.perf_counter() - start)}

    rounds = bench.sample({"off": lambda: run({}), "on": lambda: run(bench.preload)}, times)
    return (
        median(each["off"]["ms"] for each in rounds),
        median(each["on"]["ms"] - each["off"]["ms"] for each in rounds),
    )


def start_up(bench: Bench) -> Section:
    _, to_true = start_times(bench, ["/bin/true"], 100)
    importing, to_import = start_times(bench, [SYSTEM_PYTHON, "-c", "import scipy.linalg"], 20)
    return "Start-up: wall time", [
        Row("added to /bin/true", to_true, "ms", at_most=0.5),
        Row("import scipy.linalg", importing, "ms"),
        Row("  slower by", 100 * to_import / importing, "%", at_most=3),
    ]
