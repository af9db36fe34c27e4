"""The advice on PyTorch's loops, held against torch.profiler's record of an untraced run."""

from __future__ import annotations

import json
import re
from pathlib import Path

from checks.idle import device_of, findings_of
from harness import TORCH_PROFILE, Harness, Mode, Run, Skipped, check, expect, require

ORDER = 65
PRODUCTS = 1000


def both_runs(harness: Harness, kind: str) -> tuple[Run, Run]:
    command = harness.python("torch", "torch_idle.py", "cuda", kind)
    ours = harness.run(command, Mode.DEVICE_TIME)
    ours.keep(f"torch-{kind}")
    return ours, harness.run([*command, TORCH_PROFILE], Mode.UNTRACED)


def only_finding(run: Run, kind: str) -> dict:
    findings = [each for each in findings_of(run) if each["kind"].startswith(("gpu-", "tensor-"))]
    require([each["kind"] for each in findings] == [kind], f"expected {kind}, not {findings}")
    return findings[0]


@check(seconds=60)
def healthy(harness: Harness) -> str:
    ours, theirs = both_runs(harness, "healthy")
    busy, truth = device_of(ours)["busy_ns"], sum(each.ns for each in theirs.torch_kernels())
    expect(not findings_of(ours), f"findings: {findings_of(ours)}")
    expect(abs(busy / truth - 1) < 0.1, f"busy for {busy} ns, but torch.profiler has {truth}")
    expect("TFLOP/s" in ours.text("report"), "the report has no rate")
    return f"busy {busy / 1e6:.1f} ms against torch.profiler's {truth / 1e6:.1f} ms"


def blamed_wait(harness: Harness, kind: str) -> str:
    ours, theirs = both_runs(harness, kind)
    finding = only_finding(ours, "gpu-sync")
    source = finding["source"]
    text = Path(source["file"]).read_text().splitlines()[source["line"] - 1]
    expect("# blamed" in text, f"it blames: {text}")
    kernels = [each for each in theirs.torch_events() if each.get("cat") == "kernel"]
    kernels.sort(key=lambda each: each["ts"])
    gaps = [b["ts"] - a["ts"] - a["dur"] for a, b in zip(kernels, kernels[1:])]
    truth = 1000 * sum(gap for gap in gaps if gap > 1000)
    cost = finding["cost_ns"]
    expect(abs(cost / truth - 1) < 0.25, f"the cost is {cost} ns, but the gaps are {truth:.0f}")
    return f"cost {cost / 1e6:.1f} ms against torch.profiler's gaps of {truth / 1e6:.1f} ms"


@check(seconds=50)
def item_in_loop(harness: Harness) -> str:
    return blamed_wait(harness, "item")


@check(seconds=50)
def item_before_backward(harness: Harness) -> str:
    """The launch that ends each gap comes from another thread than the wait."""
    return blamed_wait(harness, "backward")


def tensor_core_note(harness: Harness, kind: str, size: int, words: str) -> str:
    ours, theirs = both_runs(harness, kind)
    gpu = json.loads(ours.analyze("sysinfo"))["cuda"]["devices"][0]
    if float(gpu["compute_capability"]) < 8:
        raise Skipped("the GPU is older than TF32")
    message = only_finding(ours, "tensor-cores")["message"]
    kernels = theirs.torch_kernels()
    truth = PRODUCTS * 2 * size**3 / sum(each.ns for each in kernels) / 1000
    rates = re.findall(r"([\d.]+) TFLOP/s", message)
    expect(words in message, f"'{words}' is not in: {message}")
    expect(rates and abs(float(rates[0]) / truth - 1) < 0.1, f"not {truth:.1f} TFLOP/s: {message}")
    return f"{message}; torch.profiler has {truth:.1f} TFLOP/s in {kernels[-1].name}"


@check(seconds=65)
def tf32_off(harness: Harness) -> str:
    return tensor_core_note(harness, "float32", 4096, "TF32")


@check(seconds=60)
def unaligned(harness: Harness) -> str:
    return tensor_core_note(harness, "unaligned", 4097, "4097 is not a multiple of 8")
