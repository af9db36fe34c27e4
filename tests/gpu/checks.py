"""Each check returns what it measured, or raises Failed or Skipped."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from harness import LAUNCH, Harness, Mode, Profile, Run, require
from replays import emitted_program, every_routine, round_trip

DEVICE_TIME_TOLERANCE = 0.02
COST_TARGETS = {Mode.TRACED: 1.05, Mode.DEVICE_TIME: 1.20}
SOLVE_ORDER = 2048
COUNT_FILE = "kernel-count"
PROFILE_FILE = "torch-profile.json"


def solver(harness: Harness, runtime: str) -> Path:
    return harness.compile("solve.cu", runtime, "-lcusolver", "-lcublas")


def gemm_loop(harness: Harness) -> list[object]:
    return [harness.compile("gemm_loop.c", "none", "-lcublas", "-lcuda", "-lm"), harness.loop_calls]


def torch_command(harness: Harness, workload: str) -> list[object]:
    has_gpu = "torch.cuda.is_available()"
    return harness.python("torch", has_gpu, "torch_workloads.py", workload, "cuda")


def same_results(
    harness: Harness,
    command: Sequence[object],
    expected: Sequence[str],
    env: Mapping[str, str] | None = None,
) -> Run:
    """Fails unless tracing leaves the output alone, and sees device work beneath each of the
    expected calls. Gives the run with device time, which goes first so that any compiling is
    traced too."""
    runs = {mode: harness.run(command, mode, env) for mode in reversed(Mode)}
    untraced = runs.pop(Mode.UNTRACED).output
    require(untraced, "the program printed nothing")
    for mode, run in runs.items():
        if run.output != untraced:
            repeats = harness.run(command, Mode.UNTRACED, env).output == untraced
            require(repeats, "two untraced runs differ, so there is nothing to compare with")
        require(run.output == untraced, f"untraced:\n{untraced}{mode.value}:\n{run.output}")
        profile = run.profile()
        require(all(node.get("kernel") for node in profile.named(LAUNCH)), "a kernel has no name")
        key = "device_ns" if mode == Mode.DEVICE_TIME else "calls"
        for glob in LAUNCH, *expected:
            require(profile.total(glob, key) > 0, f"{mode.value}, {glob} has no {key}")
    return runs[Mode.DEVICE_TIME]


def describe(profile: Profile) -> str:
    launches = profile.total(LAUNCH, "calls")
    return f"same results; {launches} launches, {profile.total(LAUNCH, 'device_ns') / 1e6:.3f} ms"


def same_count(run: Run, kernels: int, judge: str) -> str:
    launches = run.profile().total(LAUNCH, "calls")
    summary = f"{launches} launches seen; {judge} counts {kernels} kernels"
    require(launches == kernels > 0, summary)
    return summary


def launches_match_cupti(harness: Harness, command: Sequence[object]) -> str:
    run = harness.run(command, Mode.TRACED, {"KERNEL_COUNT": COUNT_FILE})
    return same_count(run, int((run.folder / COUNT_FILE).read_text()), "CUPTI")


def c_results(runtime: str, harness: Harness) -> str:
    expected = ["cublasDgemm", *(f"cusolverDnD{name}" for name in ("getrf", "potrf", "syevd"))]
    run = same_results(harness, [solver(harness, runtime), SOLVE_ORDER], expected)
    profile = run.profile()
    require(
        profile.beneath("cusolverDn*").beneath("cublasDgemm").named(LAUNCH),
        "no launch lies beneath a cublasDgemm beneath cuSOLVER",
    )
    kernels = {node["kernel"] for node in profile.named(LAUNCH)}
    require("void fill_matrix<double>(double*, int)" in kernels, "the program's kernel is missing")
    require(profile.total("cuMemcpyDtoH*", "device_ns") > 0, "copies have no device time")
    own_calls = map(json.loads, run.analyze("calls", "--levels", "1").splitlines())
    alphas = [call["args"]["alpha"] for call in own_calls if call["name"] == "cublasDgemm"]
    require(alphas == [1.5, None], f"alpha on the host and then the device is {alphas}")
    require(json.loads(run.analyze("sysinfo"))["cuda"].get("devices"), "the header has no device")
    return describe(profile)


def c_launches(runtime: str, harness: Harness) -> str:
    return launches_match_cupti(harness, [solver(harness, runtime), SOLVE_ORDER])


def loop_launches(harness: Harness) -> str:
    return launches_match_cupti(harness, gemm_loop(harness))


def loop_cost(harness: Harness) -> str:
    """Each round runs every mode, so that a slow spell of the machine falls on them all."""
    command = gemm_loop(harness)
    best = dict.fromkeys(Mode, float("inf"))
    for _ in range(harness.rounds):
        for mode in Mode:
            run = harness.run(command, mode)
            best[mode] = min(best[mode], float(run.output))
            if mode != Mode.UNTRACED:
                key = "device_ns" if mode == Mode.DEVICE_TIME else "calls"
                require(run.profile().total("cublasDgemm", key), f"the loop has no {key}")
    ratios = {mode: best[mode] / best[Mode.UNTRACED] for mode in COST_TARGETS}
    summary = f"{best[Mode.UNTRACED]:.2f} us a call untraced" + "".join(
        f"; {mode.value} {ratios[mode]:.3f}x (target {target:.2f}x)"
        for mode, target in COST_TARGETS.items()
    )
    require(all(ratios[mode] <= target for mode, target in COST_TARGETS.items()), summary)
    return summary


def torch_results(workload: str, expected: Sequence[str], harness: Harness) -> str:
    # With one cache, all three runs use the kernels that the first one's autotuning chose.
    env = {"TORCHINDUCTOR_CACHE_DIR": str(harness.scratch / "inductor")}
    return describe(
        same_results(harness, torch_command(harness, workload), expected, env).profile()
    )


def profiled_kernels_ns(run: Run) -> list[float]:
    events = json.loads((run.folder / PROFILE_FILE).read_text())["traceEvents"]
    return [1000 * event["dur"] for event in events if event.get("cat") == "kernel"]


def torch_launches(harness: Harness) -> str:
    run = harness.run([*torch_command(harness, "steady"), PROFILE_FILE], Mode.TRACED)
    return same_count(run, len(profiled_kernels_ns(run)), "torch.profiler")


def torch_device_time(harness: Harness) -> str:
    """CUPTI serves one client at a time, so the two measure separate runs, in turn."""
    command = torch_command(harness, "steady")
    ours, theirs = [], []
    for _ in range(harness.rounds):
        ours.append(harness.run(command, Mode.DEVICE_TIME).profile().total(LAUNCH, "device_ns"))
        theirs.append(
            sum(profiled_kernels_ns(harness.run([*command, PROFILE_FILE], Mode.UNTRACED)))
        )
    require(min(theirs) > 0, "torch.profiler saw no kernel")
    error = min(ours) / min(theirs) - 1
    summary = (
        f"{min(ours) / 1e6:.3f} ms against torch.profiler's {min(theirs) / 1e6:.3f} ms:"
        f" {error:+.2%} (target {DEVICE_TIME_TOLERANCE:.0%});"
        f" its own runs spread over {max(theirs) / min(theirs) - 1:.2%}"
    )
    require(abs(error) <= DEVICE_TIME_TOLERANCE, summary)
    return summary


def torch_profiler_takes_over(harness: Harness) -> str:
    command = [*torch_command(harness, "late_profile"), PROFILE_FILE]
    untraced = harness.run(command, Mode.UNTRACED)
    traced = harness.run(command, Mode.DEVICE_TIME, may_warn=True)
    require(traced.output == untraced.output, "the results differ")
    require(len(traced.warnings) == 1, f"expected one warning, not {traced.warnings}")
    require(traced.profile().total(LAUNCH, "device_ns"), "the time measured before it is lost")
    alone, beside = (len(profiled_kernels_ns(run)) for run in (untraced, traced))
    summary = f"torch.profiler counts {beside} kernels after taking CUPTI over, and {alone} alone"
    require(beside == alone > 0, summary)
    return summary


def array_results(module: str, has_gpu: str, interface: str, harness: Harness) -> str:
    command = harness.python(module, has_gpu, "array_workloads.py", interface)
    return describe(same_results(harness, command, ["cublas*", "cusolverDn*"]).profile())


def c_round_trip(harness: Harness) -> str:
    return round_trip(harness, [solver(harness, "shared"), SOLVE_ORDER])


def torch_round_trip(harness: Harness) -> str:
    return round_trip(harness, torch_command(harness, "train"))


CHECKS: dict[str, Callable[[Harness], str]] = {
    "c-shared-results": partial(c_results, "shared"),
    "c-static-results": partial(c_results, "static"),
    "c-shared-launches": partial(c_launches, "shared"),
    "c-static-launches": partial(c_launches, "static"),
    "loop-launches": loop_launches,
    "loop-cost": loop_cost,
    "torch-training": partial(torch_results, "train", ["cublas*", "cudnn*"]),
    "torch-graph": partial(torch_results, "capture", ["cuGraphLaunch"]),
    "torch-compile": partial(torch_results, "compiled", []),
    "torch-launches": torch_launches,
    "torch-device-time": torch_device_time,
    "torch-profiler-takes-over": torch_profiler_takes_over,
    "cupy": partial(array_results, "cupy", "cupy.cuda.runtime.getDeviceCount()", "cupy"),
    "jax": partial(array_results, "jax", "jax.default_backend() == 'gpu'", "jax.numpy"),
    "bench-c-round-trip": c_round_trip,
    "bench-torch-round-trip": torch_round_trip,
    "bench-every-routine": every_routine,
    "bench-emitted-c": emitted_program,
}
