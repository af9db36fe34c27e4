"""What a recorded call costs, beside the floor and the other tracers."""

from __future__ import annotations

from statistics import median

from harness import REFERENCE, Bench, BenchError, Round, Sample
from table import Row, Section
from tracers import EVERY_CALL, MKL, TRACE, Loop, traced_calls

SLOW_TRACER_CALLS = 5_000
# Short runs and many rounds keep the runs that are compared close together in time.
ROUNDS_FACTOR = 3


def added(each: Round, name: str, base: str = "untraced") -> float:
    return each[name]["ns"] - each[base]["ns"]


def checked(loop: Loop, **settings: str) -> Sample:
    sample = loop.diagtrace(**settings)
    loop.check_diagtrace()
    return sample


def slow_peers(bench: Bench) -> list[Row]:
    loop = Loop(bench, SLOW_TRACER_CALLS)
    rivals = {"ltrace (wall time)": loop.ltrace}
    if MKL.exists():
        rivals["MKL_VERBOSE"] = loop.mkl_verbose
    else:
        print("\nMKL_VERBOSE is left out: scripts/setup extra installs MKL")
    return [
        row
        for name, sample in bench.medians(rivals).items()
        for row in (
            Row(f"added by {name}", sample["ns"], "ns"),
            Row("  written", sample["bytes"], "bytes"),
        )
    ]


def recording(bench: Bench) -> Section:
    ddot = Loop(bench, bench.loop_calls)
    pair = Loop(bench, bench.loop_calls, threads=2)
    varied = Loop(bench, bench.loop_calls, "varied")
    dgemm = Loop(bench, bench.loop_calls, "dgemm")
    rounds = bench.sample(
        {
            "uftrace": ddot.uftrace,
            "paused": lambda: ddot.diagtrace(DIAGTRACE_START="paused"),
            "untraced": ddot.untraced,
            "floor": ddot.floor,
            "ours": lambda: checked(ddot),
            "dgemm untraced": dgemm.untraced,
            "dgemm": lambda: checked(dgemm),
            "pair untraced": pair.untraced,
            "pair": lambda: checked(pair),
            "varied untraced": varied.untraced,
            "varied": lambda: checked(varied),
            "summary": lambda: checked(ddot, DIAGTRACE_MODE="summary"),
        },
        ROUNDS_FACTOR,
    )
    ddot.check_uftrace()
    if any(each["paused"]["bytes"] for each in rounds):
        raise BenchError("a paused run wrote a trace")

    def middle(name: str, base: str = "untraced") -> float:
        return median(added(each, name, base) for each in rounds)

    def least(name: str) -> float:
        return min(each[name]["ns"] for each in rounds)

    # Another tenant of the core slows instructions and not the counter, and so raises the ratios.
    best_floor = least("floor") - least("untraced")
    best_ours = least("ours") - least("untraced")
    best_dgemm = least("dgemm") - least("dgemm untraced")
    floor, ours = middle("floor"), middle("ours")
    dgemm_ns, pair_ns = middle("dgemm", "dgemm untraced"), middle("pair", "pair untraced")
    return f"Recording {ddot.calls:,} ddot calls (n = 4): the calling thread's CPU time per call", [
        Row("untraced", median(each["untraced"]["ns"] for each in rounds), "ns"),
        Row("added by the floor (two TSC reads)", floor, "ns"),
        Row("added by diagtrace", ours, "ns"),
        Row("  over the floor's", ours / floor, "times", at_most=1.8),
        Row("  with two threads, over one", pair_ns / ours, "times", at_most=1.1),
        Row("  for dgemm's 13 arguments", dgemm_ns, "ns"),
        Row("    over the floor's", dgemm_ns / floor, "times", at_most=2.5),
        Row("  with a new length and result each time", middle("varied", "varied untraced"), "ns"),
        Row("  as a summary", middle("summary"), "ns"),
        Row("  while paused", middle("paused"), "ns", at_most=5),
        Row("  written", median(each["ours"]["bytes"] for each in rounds), "bytes", at_most=6),
        Row("untraced, in its quickest round", least("untraced"), "ns"),
        Row("  added by the floor, in its quickest", best_floor, "ns"),
        Row("  diagtrace's quickest, over that", best_ours / best_floor, "times"),
        Row("  the same for dgemm", best_dgemm / best_floor, "times"),
        Row("added by uftrace with arguments", middle("uftrace"), "ns"),
        Row("  over diagtrace's", middle("uftrace") / ours, "times", at_least=8),
        Row("  written", median(each["uftrace"]["bytes"] for each in rounds), "bytes"),
        *slow_peers(bench),
    ]


def counting(bench: Bench) -> Section:
    loop = Loop(bench, bench.loop_calls, "nested")

    def traced(settings: dict[str, str]) -> Sample:
        sample = loop.diagtrace(**REFERENCE, **settings)
        # The first call, which is not timed, has one row and so calls nothing.
        loop.require_calls("diagtrace", traced_calls(bench, TRACE, "dscal") + 1)
        return sample

    rounds = bench.sample(
        {
            "untraced": lambda: loop.untraced(REFERENCE),
            "counted": lambda: traced({}),
            "recorded": lambda: traced(EVERY_CALL),
        },
        ROUNDS_FACTOR,
    )
    counted = median(added(each, "counted") for each in rounds)
    recorded = median(added(each, "recorded") for each in rounds)
    return f"{loop.calls:,} dscal calls (n = 1) inside dgebak: the CPU time per call", [
        Row("untraced", median(each["untraced"]["ns"] for each in rounds), "ns"),
        Row("added to a counted call", counted, "ns", at_most=5),
        Row("added with DIAGTRACE_DETAIL=all", recorded, "ns"),
        Row("  written", median(each["recorded"]["bytes"] for each in rounds), "bytes"),
    ]
