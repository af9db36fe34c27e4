"""What tracing costs programs that call FFTs, ScaLAPACK, MPI, sparse solvers and oneDNN."""

from __future__ import annotations

import json
import math
import re
import shutil
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from harness import CACHE, LIBRARIES, OPENBLAS, SYSTEM_PYTHON, Bench, BenchError, Round, Sample
from table import Row, Section
from workloads import Command, percent_slower

HERE = Path(__file__).resolve().parent
TORCH_PYTHON = CACHE / "mkl/bin/python"
XDLU = LIBRARIES / "scalapack/openmpi-tests/xdlu"
SETTINGS = {
    **OPENBLAS,
    "OMP_NUM_THREADS": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_ess_singleton_isolated": "1",
}
LU_ORDER = 600
LU_SOLVES = 6
# Each line is a count or a list: M, N, the block size, right-hand sides, their block, and the grid.
LU_INPUT = ["'LU'", "'MPI'", "'LU.out'", "6", str(LU_SOLVES), *[f"{LU_ORDER} " * LU_SOLVES] * 2]
LU_INPUT += ["1", "64", "1", "1", "1", "1", "1", "1", "2", "1.0", "F", ""]


def sum_of(pattern: str, output: str) -> float:
    return sum(map(float, re.findall(pattern, output, re.MULTILINE)))


def printed_seconds(output: str) -> float:
    return sum_of(r"^seconds (\S+)", output)


def lu_seconds(output: str) -> float:
    """xdlu prints its times to a hundredth of a second, so they are taken from its MFLOP/s."""
    operations = 2 / 3 * LU_ORDER**3 + 3 / 2 * LU_ORDER**2
    rates = re.findall(r"([\d.]+) PASSED$", output, re.MULTILINE)
    return sum(operations / 1e6 / float(rate) for rate in rates)


@dataclass(frozen=True)
class Program:
    command: Command
    # The outermost calls within the time that the program measures for its own work.
    timed_calls: str = "*"
    own_seconds: Callable[[str], float] = printed_seconds
    result: str = r"^result .*"
    least_explained: int = 70
    ranks: int = 1
    # A program whose time varies much gets this many times the usual rounds.
    times: int = 1
    has_floor: bool = False
    text: str = ""
    env: Mapping[str, str] = field(default_factory=dict)


def laplacian_for_mumps(side: int) -> str:
    order = side**3
    entries = [f"{i} {i} 6.0" for i in range(1, order + 1)]
    for step in (1, side, side**2):
        for i in range(1, order + 1):
            if (i - 1) // step % side < side - 1:
                entries += [f"{i} {i + step} -1.0", f"{i + step} {i} -1.0"]
    return "\n".join([str(order), str(len(entries)), *entries, *["1.0"] * order, ""])


def programs(bench: Bench) -> dict[str, Program]:
    (bench.scratch / "LU.dat").write_text("\n".join(LU_INPUT))
    suitesparse = bench.build / "bench/suitesparse"
    petsc = next(Path("/usr/lib/petscdir").glob("petsc*/*-real"), "")
    found = {
        "Quantum ESPRESSO": Program(
            ["pw.x", "-in", HERE / "silicon.in"],
            timed_calls="[!M]*",
            own_seconds=partial(sum_of, r"^ +PWSCF +:.* (\S+)s WALL"),
            result=r"^! +total energy.*",
            least_explained=60,
            times=3,
        ),
        "ScaLAPACK's xdlu": Program(
            ["mpirun.openmpi", "--oversubscribe", "-n", "2", XDLU],
            timed_calls="pdgetr[fs]",
            own_seconds=lu_seconds,
            result=rf"^ +{LU_SOLVES} tests completed and passed",
            ranks=2,
            times=9,
            has_floor=True,
        ),
        "MUMPS": Program(
            ["/usr/lib/mumps/dsimpletest"],
            timed_calls="dmumps",
            own_seconds=partial(sum_of, r"(?:analysis|factorization|solve) driver= +(\S+)"),
            result=r"Solution is.{200}",
            times=3,
            text=laplacian_for_mumps(32),
        ),
        "CHOLMOD": Program([suitesparse, "cholmod"], "cholmod_[afs]*", times=3),
        "UMFPACK": Program([suitesparse, "umfpack"], "umfpack_*", times=3),
        "PETSc": Program(
            [SYSTEM_PYTHON, HERE / "petsc_solve.py"],
            "KSPSolve",
            times=5,
            env={"PYTHONPATH": f"{petsc}/lib/python3/dist-packages"},
        ),
    }
    if not TORCH_PYTHON.exists():
        print("\nPyTorch is left out: scripts/setup extra installs it")
        return found
    for model in ("transformer", "bf16", "convolutions"):
        found[f"PyTorch, patched: {model}"] = Program(
            [TORCH_PYTHON, HERE / "torch_models.py", model],
            times=3 if model == "convolutions" else 1,
            env={"DIAGTRACE_PATCH": "1", "LD_LIBRARY_PATH": ""},
        )
    return found


def run(bench: Bench, program: Program, results: set[str], env: Mapping[str, str]) -> Sample:
    start = time.perf_counter()
    output = bench.run(program.command, {**SETTINGS, **program.env, **env}, program.text)
    whole = time.perf_counter() - start
    result = re.search(program.result, output, re.MULTILINE)
    if not result:
        raise BenchError(f"{program.command[0]} printed no result:\n{output[-1000:]}")
    results.add(result[0])
    return {"own": program.own_seconds(output), "whole": whole}


def run_traced(bench: Bench, program: Program, results: set[str]) -> Sample:
    traces = bench.scratch / "traces"
    traces.mkdir()
    env = {**bench.preload, "DIAGTRACE_OUTPUT": str(traces / "trace.bin")}
    sample = run(bench, program, results, env)
    profile = bench.run([bench.analyzer, "profile", "--levels", "1", "--format", "json", traces])
    shutil.rmtree(traces)
    rows = json.loads(profile)["profile"]
    traced_ns = sum(row["total_ns"] for row in rows if fnmatch(row["name"], program.timed_calls))
    return {**sample, "explained": traced_ns / 1e9 / program.ranks / sample["own"]}


def uncertainty(rounds: list[Round]) -> float:
    """Half the width of the median's 95% confidence interval, as a box plot's notch gives it."""
    percents = [100 * each["on"]["own"] / each["off"]["own"] for each in rounds]
    if len(percents) < 2:
        return math.nan
    lower, _, upper = quantiles(percents, method="inclusive")
    return 1.57 * (upper - lower) / math.sqrt(len(percents))


def rows_for(bench: Bench, name: str, program: Program) -> list[Row]:
    results: set[str] = set()
    rivals = {
        "off": partial(run, bench, program, results, {}),
        "on": partial(run_traced, bench, program, results),
    }
    if program.has_floor:
        shim = {"LD_PRELOAD": str(bench.build / "bench/floor_shim.so")}
        rivals["floor"] = partial(run, bench, program, results, shim)
    rounds = bench.sample(rivals, program.times)
    if len(results) != 1:
        raise BenchError(f"{name} gave different results: {results}")
    explained = 100 * median(each["on"]["explained"] for each in rounds)
    rows = [
        Row(name, percent_slower(rounds, "on", "off", "own"), "%", at_most=3),
        Row("  give or take", uncertainty(rounds), "%"),
        Row("  the whole process", percent_slower(rounds, "on", "off", "whole"), "%"),
        Row("  explained by traced calls", explained, "%", at_least=program.least_explained),
    ]
    if program.has_floor:
        floor = percent_slower(rounds, "floor", "off", "own")
        rows.append(Row("  the floor: two TSC reads round its vector BLAS", floor, "%"))
    return rows


def solvers(bench: Bench) -> Section:
    if not shutil.which("pw.x"):
        raise BenchError("pw.x is missing; run scripts/setup bench")
    return "Solvers: what tracing adds to the time that each program measures for its own work", [
        row for name, program in programs(bench).items() for row in rows_for(bench, name, program)
    ]
