"""What tracing costs real LAPACK work, beside the other tools that show where its time goes."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from harness import CACHE, OPENBLAS, SYSTEM_PYTHON, Bench, BenchError, Round, Sample
from table import Row, Section
from tracers import EVERY_CALL, MKL, TRACE, UFTRACE_DATA, traced_calls, uftrace_calls

PYPI_PYTHON = CACHE / "venv/bin/python"
PY_SPY = CACHE / "venv/bin/py-spy"
SMALL_LAPACK = Path(__file__).with_name("small_lapack.py").resolve()
OTHER_DRIVERS = Path(__file__).with_name("other_drivers.py").resolve()
REPEATS = "5"
TARGETS = {"eig, order 300": 3, "eig, 500 of order 20": 6, "svd, 4,000 of order 3": 25}

# Both read the wall clock, since their CPU clocks count in milliseconds or worse.
R_SCRIPT = """\
set.seed(1)
a <- matrix(runif(200 * 200), 200)
took <- function(i) { start <- Sys.time(); eigen(a); as.double(Sys.time() - start, units = "secs") }
cat(sprintf('times {"R: eigen, order 200": {"wall": %.9f}}\n', min(sapply(1:5, took))))
"""
OCTAVE_SCRIPT = """\
rand("seed", 1); a = rand(200); best = Inf;
for i = 1:5; tic; [u, s] = schur(a); best = min(best, toc); end
printf('times {"Octave: schur, order 200": {"wall": %.9f}}\\n', best);
"""

Command = Sequence["str | Path"]


def times_in(output: str, clock: str) -> Sample:
    line = re.search(r"^times (.*)", output, re.MULTILINE)
    if not line:
        raise BenchError(f"a workload printed no times:\n{output[-1000:]}")
    return {name: times[clock] for name, times in json.loads(line[1]).items()}


def timed(bench: Bench, command: Command, env: Mapping[str, str], clock: str = "cpu") -> Sample:
    return times_in(bench.run(command, env), clock)


def traced(bench: Bench, command: Command, env: Mapping[str, str], clock: str = "cpu") -> Sample:
    trace = bench.scratch / TRACE
    trace.unlink(missing_ok=True)
    sample = timed(bench, command, {**env, **bench.preload}, clock)
    if not trace.exists():
        raise BenchError(f"{command[0]} was not traced")
    return {**sample, "megabytes": trace.stat().st_size / 1e6, "calls": traced_calls(bench, TRACE)}


def percent_slower(rounds: list[Round], rival: str, base: str, workload: str) -> float:
    return 100 * (median(each[rival][workload] / each[base][workload] for each in rounds) - 1)


def small_lapack(bench: Bench) -> Section:
    command: Command = [PYPI_PYTHON, SMALL_LAPACK, REPEATS]
    rounds = bench.sample(
        {"off": partial(timed, bench, command, {}), "on": partial(traced, bench, command, {})}, 2
    )
    whole = traced(bench, command, EVERY_CALL)
    if any(each["on"]["calls"] != whole["calls"] for each in rounds):
        raise BenchError("the default trace and the one of every call differ in their counts")
    return "PyPI's NumPy on small matrices: the CPU time that tracing adds", [
        *(
            Row(name, percent_slower(rounds, "on", "off", name), "%", at_most=TARGETS.get(name))
            for name in rounds[0]["off"]
        ),
        Row("calls", whole["calls"] / 1e6, "million"),
        Row("the trace", median(each["on"]["megabytes"] for each in rounds), "MB", at_most=4),
        Row("  with DIAGTRACE_DETAIL=all", whole["megabytes"], "MB"),
    ]


def under_py_spy(bench: Bench, command: Command) -> Sample:
    stacks = bench.scratch / "stacks.txt"
    sample = timed(bench, [PY_SPY, "record", "-f", "raw", "-o", stacks, "--", *command], {}, "wall")
    if "eig (" not in stacks.read_text():
        raise BenchError("py-spy did not see the workloads")
    return sample


def under_uftrace(bench: Bench, command: Command) -> Sample:
    """uftrace hooks only the libraries that are loaded at the start, so LAPACK is preloaded. It
    still misses the calls that NumPy itself makes."""
    shutil.rmtree(bench.scratch / UFTRACE_DATA, ignore_errors=True)
    record = ["uftrace", "record", "--force", "--no-event", "--nest-libcall", "-F", "^[dz].*_$"]
    env = {**OPENBLAS, "LD_PRELOAD": "liblapack.so.3:libblas.so.3"}
    return timed(bench, [*record, *command], env, "wall")


def under_mkl_verbose(bench: Bench, command: Command, env: Mapping[str, str]) -> Sample:
    output = bench.run(command, {**env, "MKL_VERBOSE": "1"})
    if " DGEEV(" not in output:
        raise BenchError("MKL_VERBOSE did not see the workloads")
    return times_in(output, "wall")


def peers(bench: Bench) -> Section:
    """PyPI's NumPy renames its BLAS, which hides it from MKL, so Debian's runs here."""
    command: Command = [SYSTEM_PYTHON, SMALL_LAPACK, REPEATS]
    # The slow peers cost far more than the noise, so they run each workload once.
    once: Command = [SYSTEM_PYTHON, SMALL_LAPACK, "1"]
    mkl = {"LD_PRELOAD": str(MKL), "MKL_THREADING_LAYER": "sequential"}
    rivals = {
        "diagtrace": partial(traced, bench, command, OPENBLAS, "wall"),
        "off": partial(timed, bench, command, OPENBLAS, "wall"),
        "py-spy": partial(under_py_spy, bench, command),
        "once": partial(timed, bench, once, OPENBLAS, "wall"),
        "uftrace": partial(under_uftrace, bench, once),
    }
    bases = {"diagtrace": "off", "py-spy": "off", "uftrace": "once"}
    if MKL.exists():
        rivals["MKL"] = partial(timed, bench, once, mkl, "wall")
        rivals["MKL_VERBOSE"] = partial(under_mkl_verbose, bench, once, mkl)
        bases["MKL_VERBOSE"] = "MKL"
    else:
        print("\nMKL_VERBOSE is left out: scripts/setup extra installs MKL")
    rounds = bench.fewer_rounds().sample(rivals)
    if not uftrace_calls(bench).get("dlarfg_"):
        raise BenchError("uftrace did not see the workloads")
    shutil.rmtree(bench.scratch / UFTRACE_DATA)
    return "Debian's NumPy on small matrices: the wall time that each tool adds", [
        Row(f"{name}: {rival}", percent_slower(rounds, rival, base, name), "%")
        for name in TARGETS
        for rival, base in bases.items()
    ]


def other_programs(bench: Bench) -> Section:
    (bench.scratch / "eigen.R").write_text(R_SCRIPT)
    (bench.scratch / "schur_loop.m").write_text(OCTAVE_SCRIPT)
    programs: list[tuple[Command, str]] = [
        ([PYPI_PYTHON, OTHER_DRIVERS], "cpu"),
        (["Rscript", "--vanilla", "--default-packages=stats", "eigen.R"], "wall"),
        (["octave-cli", "--norc", "--no-history", "schur_loop.m"], "wall"),
    ]
    rows = []
    for command, clock in programs:
        rounds = bench.sample(
            {
                "off": partial(timed, bench, command, OPENBLAS, clock),
                "on": partial(traced, bench, command, OPENBLAS, clock),
            }
        )
        rows += [
            Row(name, percent_slower(rounds, "on", "off", name), "%") for name in rounds[0]["off"]
        ]
    return "Other LAPACK drivers, R and Octave: the time that tracing adds", rows
