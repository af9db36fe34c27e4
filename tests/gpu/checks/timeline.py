"""The timeline has each kernel that CUPTI counts, on its stream's track and after its launch."""

from __future__ import annotations

import json

from harness import Harness, Mode, check, expect, require

ORDER = 46
# The device's clock and the host's are compared here, and they need not agree exactly.
EARLIEST_US = -100
LATEST_US = 10_000


def expect_kernels(harness: Harness, command: list[object]) -> tuple[list[dict], list[float]]:
    """Gives the kernels, and the microseconds from each arrow's launch to its work."""
    truth = len(harness.run_with_cupti(command).cupti_kernels())
    run = harness.run(command, Mode.DEVICE_TIME, env={"STANDIN_CLOCK": "1"})
    events = json.loads(run.text("export", "--format", "chrome"))["traceEvents"]
    kernels = [event for event in events if event["cat"] == "kernel"]
    expect(len(kernels) == truth, f"{len(kernels)} kernels, but CUPTI counts {truth}")
    tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    names = {tracks.get(kernel["tid"], "?") for kernel in kernels}
    expect(all(" stream " in name for name in names), f"the kernels' tracks are {names}")
    starts = {event["id"]: event["ts"] for event in events if event["ph"] == "s"}
    delays = [event["ts"] - starts[event["id"]] for event in events if event["ph"] == "f"]
    require(delays, "there is no arrow")
    expect(EARLIEST_US < min(delays) < LATEST_US, f"the least delay is {min(delays):.1f} us")
    return kernels, delays


@check(seconds=30)
def launches(harness: Harness) -> str:
    kernels, delays = expect_kernels(harness, [harness.program("spin"), "module", "return"])
    expect(len(delays) == len(kernels), f"{len(delays)} arrows to {len(kernels)} kernels")
    return f"{len(kernels)} kernels, at least {min(delays):.1f} us after their launches"


@check(seconds=30)
def graph(harness: Harness) -> str:
    kernels, delays = expect_kernels(harness, [harness.program("graphs"), "forked", harness.order])
    tracks = len({kernel["tid"] for kernel in kernels})
    return f"{len(kernels)} kernels on {tracks} tracks, and {len(delays)} arrows"
