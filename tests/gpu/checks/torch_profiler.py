"""Device time agrees with torch.profiler's, and the tracer gives CUPTI up to it."""

from __future__ import annotations

from checks.torch_basics import workload
from harness import LAUNCH, TORCH_PROFILE, Harness, Mode, check, expect, require

ORDER = 60
TOLERANCE = 0.02


@check(seconds=160)
def device_time(harness: Harness) -> str:
    """CUPTI serves one client at a time, so the two measure separate runs, in turn."""
    command = workload(harness, "steady")
    ours, theirs = [], []
    for _ in range(harness.rounds):
        ours.append(harness.run(command, Mode.DEVICE_TIME).profile().total(LAUNCH, "device_ns"))
        kernels = harness.run([*command, TORCH_PROFILE], Mode.UNTRACED).torch_kernels()
        theirs.append(sum(kernel.ns for kernel in kernels))
    require(min(theirs) > 0, "torch.profiler saw no kernel")
    error = min(ours) / min(theirs) - 1
    expect(abs(error) <= TOLERANCE, f"our runs: {ours} ns; its runs: {theirs} ns")
    return (
        f"{min(ours) / 1e6:.3f} ms against torch.profiler's {min(theirs) / 1e6:.3f} ms:"
        f" {error:+.2%} (target {TOLERANCE:.0%})"
    )


def take_over(harness: Harness, name: str) -> str:
    command = [*workload(harness, f"late-{name}"), TORCH_PROFILE]
    untraced = harness.run(command, Mode.UNTRACED)
    traced = harness.run(command, Mode.DEVICE_TIME, may_warn=True)
    expect(traced.output == untraced.output, "the results differ")
    expect(len(traced.warnings) == 1, f"expected one warning, not {traced.warnings}")
    expect(traced.profile().total(LAUNCH, "device_ns"), "the time measured before it is lost")
    alone, beside = (len(run.torch_kernels()) for run in (untraced, traced))
    expect(beside == alone > 0, "torch.profiler misses kernels")
    return f"torch.profiler counts {beside} kernels after taking CUPTI over, and {alone} alone"


@check(seconds=60)
def takes_over(harness: Harness) -> str:
    return take_over(harness, "train")


@check(seconds=60)
def takes_over_graph(harness: Harness) -> str:
    """CUPTI before 13.1 can number a graph's kernels wrongly in any session but the first."""
    return take_over(harness, "capture")
