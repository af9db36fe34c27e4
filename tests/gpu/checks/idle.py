"""Why a GPU is idle, on loops whose faults are known. STANDIN_CLOCK means nothing to a real GPU."""

from __future__ import annotations

import json

from harness import Harness, Mode, Run, check, expect, require

ORDER = 45
MILLISECOND = 1_000_000
TURNS = 50


def run_loop(harness: Harness, kind: str) -> Run:
    command = [harness.program("loops"), kind]
    run = harness.run(command, Mode.DEVICE_TIME, env={"STANDIN_CLOCK": "1"})
    run.keep(f"loop-{kind}")
    return run


def device_of(run: Run) -> dict:
    devices = json.loads(run.analyze("report"))["time"]["devices"]
    require(devices and len(devices) == 1, f"the report's devices are {devices}")
    return devices[0]


def findings_of(run: Run) -> list[dict]:
    return json.loads(run.analyze("check"))["findings"]


def finding_of(run: Run, kind: str, words: str) -> dict:
    findings = findings_of(run)
    wanted = [each for each in findings if each["kind"] == kind and words in each["message"]]
    require(wanted, f"expected {kind} with '{words}', not {findings}")
    finding = wanted[0]
    line = int(run.output.split()[0])
    expect(finding["source"]["line"] == line, f"line {line} is to blame, not {finding['source']}")
    return finding


@check(seconds=30)
def healthy(harness: Harness) -> str:
    run = run_loop(harness, "healthy")
    device = device_of(run)
    expect(not findings_of(run), f"findings: {findings_of(run)}")
    expect(abs(device["busy_ns"] / (2 * TURNS * MILLISECOND) - 1) < 0.05, f"the split is {device}")
    expect(device["outside_ns"] >= 100 * MILLISECOND, f"start-up is missing from {device}")
    return f"busy {device['busy_ns'] / 1e6:.1f} ms of 100, idle {device['idle_ns'] / 1e6:.2f} ms"


@check(seconds=30)
def pinned_copies(harness: Harness) -> str:
    run = run_loop(harness, "pinned")
    copy_ns = device_of(run)["copy_ns"]
    expect(not findings_of(run), f"findings: {findings_of(run)}")
    expect(copy_ns > 0, "no time went to copying")
    return f"{TURNS} MiB took {copy_ns / 1e6:.2f} ms"


@check(seconds=30)
def known_sleep(harness: Harness) -> str:
    """A kernel runs during the first millisecond of each sleep, and the first sleep is start-up."""
    run = run_loop(harness, "sleep")
    truth = (int(run.output.split()[1]) / TURNS - MILLISECOND) * (TURNS - 1)
    cost = finding_of(run, "gpu-idle", "untraced code")["cost_ns"]
    idle = device_of(run)["idle_ns"]
    expect(abs(idle / truth - 1) < 0.2, f"idle for {idle} ns, not {truth:.0f}")
    expect(abs(cost / truth - 1) < 0.2, f"the cost is {cost} ns, not {truth:.0f}")
    return f"idle {idle / 1e6:.1f} ms, cost {cost / 1e6:.1f} ms, by the clock {truth / 1e6:.1f} ms"


@check(seconds=30)
def launch_bound(harness: Harness) -> str:
    return finding_of(run_loop(harness, "launches"), "gpu-idle", "launch-bound")["message"]


@check(seconds=30)
def wait_in_loop(harness: Harness) -> str:
    return finding_of(run_loop(harness, "wait"), "gpu-sync", f"GPU {TURNS} times")["message"]


@check(seconds=30)
def pageable_copies(harness: Harness) -> str:
    return finding_of(run_loop(harness, "pageable"), "gpu-sync", "from pageable")["message"]
