"""A graph's replays are credited to the calls that were captured, however it was built.

Each check tries one thing that the tracer assumes of the driver or of CUPTI.
"""

from __future__ import annotations

import json

from harness import LAUNCH, Harness, Mode, Run, check, expect

ORDER = 45
THIN = 8
BY_NAME = "graph_kernel"
# A lone product runs on a cold device. A thin and a square one differ by far more than this.
MOST_TIME_RATIO = 2


def kernels_in(run: Run) -> int:
    profile = run.profile()
    return profile.total(LAUNCH, "calls") + profile.total(BY_NAME, "calls")


def expect_no_caveats(run: Run) -> None:
    caveats = json.loads(run.analyze("shapes")).get("caveats")
    expect(not caveats, f"the trace has caveats: {caveats}")


def products(run: Run, k: int, key: str) -> int:
    shapes = json.loads(run.analyze("shapes"))["shapes"]
    return sum(
        shape.get(key) or 0
        for shape in shapes
        if shape["name"] == "cublasDgemm" and shape["args"]["k"] == k
    )


def product_ns(harness: Harness, way: str) -> float:
    """What CUPTI alone measures for one product, outside any graph."""
    answer = harness.shared / f"graphs-{way}"
    if not answer.exists():
        run = harness.run_with_cupti([harness.program("graphs"), way, harness.order])
        answer.write_text(str(sum(kernel.ns for kernel in run.cupti_kernels())))
    return float(answer.read_text())


def replays(harness: Harness, way: str) -> str:
    command = [harness.program("graphs"), way, harness.order]
    truth = harness.run_with_cupti(command)
    thin, square, own = (int(word) for word in truth.output.split())
    kernels = len(truth.cupti_kernels())
    for mode in Mode.TRACED, Mode.DEVICE_TIME:
        run = harness.run(command, mode)
        run.keep(f"graph-{way}-{mode.name.lower()}")
        seen = (
            products(run, THIN, "calls"),
            products(run, harness.order, "calls"),
            run.profile().total(BY_NAME, "calls"),
        )
        expect(seen == (thin, square, own), f"{mode.value}, {seen} ran, and not {truth.output}")
        ours = kernels_in(run)
        expect(ours == kernels, f"{mode.value}, {ours} kernels, but CUPTI counts {kernels}")
        expect_no_caveats(run)
    ratios = [
        products(run, k, "device_ns") / count / product_ns(harness, name)
        for name, k, count in (("thin", THIN, thin), ("square", harness.order, square))
    ]
    summary = f"{kernels} kernels; the products take {ratios[0]:.2f} and {ratios[1]:.2f} times"
    summary += " what CUPTI measures outside a graph"
    expect(all(1 / MOST_TIME_RATIO < ratio < MOST_TIME_RATIO for ratio in ratios), summary)
    return summary


@check(seconds=45)
def captured(harness: Harness) -> str:
    """After a launch, the stream's one dependency is its node. Instantiating reports a clone of
    that node, on the calling thread, and kernels bear the clone's id."""
    return replays(harness, "captured")


@check(seconds=30)
def forked(harness: Harness) -> str:
    """A stream that an event has joined to a capture gives the same graph."""
    return replays(harness, "forked")


@check(seconds=30)
def twice(harness: Harness) -> str:
    """Each executable graph has ids of its own, which outlive it and its graph."""
    return replays(harness, "twice")


@check(seconds=30)
def cloned(harness: Harness) -> str:
    return replays(harness, "cloned")


@check(seconds=30)
def children(harness: Harness) -> str:
    """A child graph's nodes are reported as cloned when it is added, and when instantiated."""
    return replays(harness, "children")


@check(seconds=30)
def updated(harness: Harness) -> str:
    """An update keeps the nodes' ids, and CUPTI names kernels as the driver does."""
    return replays(harness, "updated")


@check(seconds=30)
def nodes(harness: Harness) -> str:
    """A disabled node has no record."""
    return replays(harness, "nodes")
