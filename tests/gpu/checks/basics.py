"""The driver alone, with one kernel whose duration is known. All other parts depend on these."""

from __future__ import annotations

import json
import signal

from harness import ANALYZER, BENCH, LAUNCH, Harness, Mode, Run, check, expect, same_count

ORDER = 0
LAUNCHES = 10
KERNEL_MS = 1
# A kernel takes a few microseconds to start and end, and the clock that it reads moves in steps.
TOLERANCE = 0.05


def spin(harness: Harness, loading: str = "module", ending: str = "return") -> list[object]:
    return [harness.program("spin"), loading, ending]


def expect_kernel_time(judge: str, ns: float) -> str:
    ms, expected = ns / 1e6, LAUNCHES * KERNEL_MS
    summary = f"{judge}: {ms:.3f} of {expected} ms"
    expect(abs(ms / expected - 1) <= TOLERANCE, summary)
    return summary


def expect_launches(label: str, run: Run) -> None:
    seen = [(node.get("kernel"), node["calls"]) for node in run.profile().named(LAUNCH)]
    expect(seen == [("spin", LAUNCHES)], f"{label}: the launches are {seen}")


@check(seconds=15)
def commands_start(harness: Harness) -> str:
    harness.execute([BENCH, "--version"])
    return harness.run([ANALYZER, "--version"], Mode.TRACED).output.strip()


@check(seconds=30)
def untraced(harness: Harness) -> str:
    """If this fails, the fault is the machine's or the workload's, and not the tracer's."""
    harness.run(spin(harness), Mode.UNTRACED)
    kernels = harness.run_with_cupti(spin(harness)).cupti_kernels()
    return expect_kernel_time("CUPTI alone", sum(kernel.ns for kernel in kernels))


@check(seconds=20)
def launches(harness: Harness) -> str:
    run = harness.run(spin(harness), Mode.TRACED)
    run.keep("driver")
    expect_launches("traced", run)
    facts = json.loads(run.analyze("sysinfo")).get("cuda", {})
    expect(facts.get("devices"), "the trace names no device")
    return f"{LAUNCHES} launches; {json.dumps(facts)}"


@check(seconds=20)
def device_time(harness: Harness) -> str:
    run = harness.run(spin(harness), Mode.DEVICE_TIME)
    run.keep("driver-device-time")
    expect_launches("with device time", run)
    return expect_kernel_time("the tracer", run.profile().total(LAUNCH, "device_ns"))


@check(seconds=30)
def kernel_names(harness: Harness) -> str:
    """Without a name in the trace, the tracer asks the driver about a handle of unknown type."""
    loadings = "library", "listed-module", "listed-library"
    for loading in loadings:
        run = harness.run(spin(harness, loading), Mode.TRACED, statuses=None)
        if expect(run.status == 0, f"{loading}: the status is {run.status}"):
            expect_launches(loading, run)
    return ", ".join(loadings)


@check(seconds=40)
def endings(harness: Harness) -> str:
    summaries = []
    for ending, status in ("_exit", 0), ("kill", -signal.SIGKILL), ("reset", 0):
        run = harness.run(spin(harness, ending=ending), Mode.DEVICE_TIME, statuses=None)
        expect(run.status == status, f"{ending}: the status is {run.status}")
        summaries.append(expect_kernel_time(ending, run.profile().total(LAUNCH, "device_ns")))
    return "; ".join(summaries)


@check(seconds=20)
def beside_cupti(harness: Harness) -> str:
    run = harness.run_with_cupti(spin(harness), Mode.TRACED)
    return same_count(run, run.cupti_kernels(), "CUPTI")
