"""PyTorch's and JAX's graphs are followed, through the runtime's calls or the driver's."""

from __future__ import annotations

import json

from checks.graphs import BY_NAME, expect_no_caveats, kernels_in
from harness import LAUNCH, TORCH_PROFILE, Harness, Mode, Run, check, expect, require

ORDER = 85
REPLAYS = 50
LAYERS = 4
TOLERANCE = 0.1


def replayed(run: Run, key: str) -> int:
    """Sums over the kernels that graphs ran."""
    profile = run.profile()
    nodes = [*profile.named(LAUNCH), *profile.named(BY_NAME)]
    if key == "calls":
        return sum(node.get("replayed_calls", 0) for node in nodes)
    return sum(
        node.get(key, 0) * node.get("replayed_calls", 0) // max(node["calls"], 1) for node in nodes
    )


def graphs_kernels(run: Run) -> list[dict]:
    """Before each replay PyTorch may launch kernels of its own, for the random generator."""
    events = run.torch_events()
    launches = [event for event in events if "GraphLaunch" in event.get("name", "")]
    ids = {event["args"]["correlation"] for event in launches}
    kernels = [event for event in events if event.get("cat") == "kernel"]
    return [event for event in kernels if event["args"]["correlation"] in ids]


@check(seconds=110)
def torch(harness: Harness) -> str:
    command = harness.python("torch", "graph_workloads.py", "torch", REPLAYS)
    kernels = graphs_kernels(harness.run([*command, TORCH_PROFILE], Mode.UNTRACED))
    require(kernels, "torch.profiler saw no kernel of a graph")
    for mode in Mode.TRACED, Mode.DEVICE_TIME:
        run = harness.run(command, mode)
        run.keep(f"torch-replays-{mode.name.lower()}")
        ours = replayed(run, "calls")
        expect(ours == len(kernels), f"{mode.value}, {ours} kernels; its count is {len(kernels)}")
        expect_no_caveats(run)
    counts = [
        sum(shape["calls"] for shape in line["shapes"] if "gemm" in shape["name"].lower())
        + sum(shape["calls"] for shape in line["shapes"] if shape["name"] == "cublasLtMatmul")
        for line in json.loads(run.analyze("lines"))["lines"]
        if (line["function"] or "").endswith("model")
    ]
    expect(counts == [LAYERS * (1 + REPLAYS)], f"the model's lines made {counts} products")
    error = replayed(run, "device_ns") / sum(1000 * kernel["dur"] for kernel in kernels) - 1
    summary = f"{ours} replayed kernels, whose time is {error:+.2%} from torch.profiler's"
    expect(abs(error) <= TOLERANCE, summary)
    return summary


@check(seconds=110)
def jax(harness: Harness) -> str:
    """With device time, a kernel that the counts had missed would be added or raise a caveat."""
    command = harness.python("jax", "graph_workloads.py", "jax", REPLAYS)
    counted, timed = (harness.run(command, mode) for mode in (Mode.TRACED, Mode.DEVICE_TIME))
    timed.keep("jax-replays")
    launches = timed.profile().total("cuGraphLaunch", "calls")
    require(launches >= REPLAYS, f"JAX launched {launches} graphs")
    for run in counted, timed:
        expect_no_caveats(run)
    counts = kernels_in(counted), kernels_in(timed)
    expect(counts[0] == counts[1], f"without and with device time, {counts} kernels")
    ours = replayed(timed, "calls")
    expect(ours >= LAYERS * REPLAYS, f"only {ours} kernels were replayed")
    expect(replayed(timed, "device_ns") > 0, "the replayed kernels have no time")
    return f"{launches} launches of graphs ran {ours} kernels"
