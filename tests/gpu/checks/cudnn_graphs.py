"""cuDNN's matmul and normalisation graphs have the shapes that known_cudnn_graphs.c gives them."""

from __future__ import annotations

from checks.cudnn import calls_of
from harness import LAUNCH, Harness, Mode, check, expect

RUNS = 3


def expect_graph(harness: Harness, kind: str, args: dict) -> str:
    name = f"cudnn_{kind}"
    run = harness.run([harness.program("known_cudnn_graphs"), kind], Mode.DEVICE_TIME)
    run.keep(f"cudnn-{kind}")
    calls = calls_of(run, name, args)
    expect(calls == RUNS, f"{calls} calls and not {RUNS} with {args}:\n{run.text('shapes')}")
    launches = run.profile().beneath(name)
    expect(launches.total(LAUNCH, "device_ns") > 0, f"{name} has no device time")
    return f"{calls} calls, {launches.total(LAUNCH, 'calls')} launches"


@check(seconds=60)
def matmul(harness: Harness) -> str:
    sizes = {"m": 128, "n": 64, "k": 256, "batchcount": 3}
    return expect_graph(harness, "matmul", {**sizes, "atype": "CUDNN_DATA_HALF"})


@check(seconds=60)
def norm(harness: Harness) -> str:
    sizes = {"dims": [64, 1024, 1, 1], "scale_dims": [1, 1024, 1, 1]}
    return expect_graph(harness, "norm", {**sizes, "mode": "CUDNN_RMS_NORM"})
