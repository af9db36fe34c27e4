"""What finding the user's line adds to a call, over a build of the tracer that does not look."""

from __future__ import annotations

import json
from functools import partial
from statistics import median

from harness import SYSTEM_PYTHON, Bench, BenchError, Sample
from recording import ROUNDS_FACTOR, added
from table import Row, Section
from tracers import TRACE, Loop

FRAMES = 20

# The loop is in C, since the time of a call through ctypes varies by more than is measured here.
SCRIPT = """\
import ctypes, sys
sys.path.append("site-packages")
import layers
words = [word.encode() for word in sys.argv[2:]]
main = ctypes.CDLL(sys.argv[2] + ".so").main
arguments = len(words), (ctypes.c_char_p * len(words))(*words)
layers.layer1(main, arguments) if sys.argv[1] == "deep" else main(*arguments)
"""


def write_scripts(bench: Bench) -> None:
    layers = [f"def layer{i}(f, a): return layer{i + 1}(f, a)\n" for i in range(1, FRAMES)]
    layers.append(f"def layer{FRAMES}(f, a): return f(*a)\n")
    (bench.scratch / "site-packages").mkdir(exist_ok=True)
    (bench.scratch / "site-packages/layers.py").write_text("".join(layers))
    (bench.scratch / "loop.py").write_text(SCRIPT)


def measure(loop: Loop, launcher: list[str], tracer: str, line: int | None) -> Sample:
    """`line` is the line of SCRIPT that every call must be given, if any."""
    bench = loop.bench
    (bench.scratch / TRACE).unlink(missing_ok=True)
    output = bench.run([*launcher, *loop.command], {"LD_PRELOAD": str(bench.build / tracer)})
    rows = json.loads(bench.run([bench.analyzer, "lines", "--format", "json", TRACE]))["lines"]
    loop.require_calls("diagtrace", sum(row["calls"] for row in rows))
    if {row["line"] if row["language"] == "python" else None for row in rows} != {line}:
        raise BenchError(f"{tracer} did not give every call the line {line}")
    return {"ns": float(output)}


def source_lines(bench: Bench) -> Section:
    write_scripts(bench)
    loop = Loop(bench, bench.loop_calls)
    last_line = SCRIPT.count("\n")
    cases = {
        "top": ([SYSTEM_PYTHON, "loop.py", "top"], last_line),
        "deep": ([SYSTEM_PYTHON, "loop.py", "deep"], last_line),
        "compiled": ([], None),
    }
    rivals = {}
    for name, (launcher, line) in cases.items():
        rivals[name] = partial(measure, loop, launcher, "libdiagtrace.so", line)
        rivals[f"{name} base"] = partial(measure, loop, launcher, "bench/no_source_lines.so", None)
    rounds = bench.sample(rivals, ROUNDS_FACTOR)
    ns = {name: median(added(each, name, f"{name} base") for each in rounds) for name in cases}
    version = bench.run([SYSTEM_PYTHON, "--version"]).strip()
    return "What the user's line adds to a level-1 call: the calling thread's CPU time", [
        Row(f"{version}, the user's frame on top", ns["top"], "ns", at_most=40),
        Row(f"  under {FRAMES} frames of a library", ns["deep"], "ns", at_most=150),
        # Nothing, within the noise between two runs.
        Row("a compiled program", ns["compiled"], "ns", at_most=1),
    ]
