"""PyTorch gives the same results traced, and torch.profiler sees the same kernels."""

from __future__ import annotations

from harness import LAUNCH, TORCH_PROFILE, Harness, Mode, check, describe, same_count

ORDER = 30


def workload(harness: Harness, name: str) -> list[object]:
    return harness.python("torch", "torch_workloads.py", name, "cuda")


@check(seconds=100)
def launches(harness: Harness) -> str:
    run = harness.run([*workload(harness, "steady"), TORCH_PROFILE], Mode.TRACED)
    return same_count(run, run.torch_kernels(), "torch.profiler")


@check(seconds=100)
def training(harness: Harness) -> str:
    run = harness.same_results(workload(harness, "train"), [LAUNCH, "cublas*", "cudnn*"])
    run.keep("torch-training")
    return describe(run.profile())


@check(seconds=80)
def graph(harness: Harness) -> str:
    run = harness.same_results(workload(harness, "capture"), [LAUNCH, "cublas*"])
    run.keep("torch-graph")
    return describe(run.profile())
