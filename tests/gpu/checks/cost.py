"""The benchmark: what tracing adds to a loop of 64x64 cublasDgemm calls, beside other tools.

Each figure is the best of all rounds. A round runs every contender, so that a slow spell of the
machine falls on them all.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from harness import Harness, Mode, Run, check, expect

ORDER = 20
TARGETS = {Mode.TRACED: 1.05, Mode.DEVICE_TIME: 1.20}
LOOPS_IN_A_RUN = 3
LOG = "cublas.log"


def best_times(
    harness: Harness, command: Sequence[object], rival: str, run_rival: Callable[[], Run]
) -> dict[str, float]:
    """Microseconds a call. A trace that lacks calls would flatter the tracer, so it fails."""
    times: dict[str, list[float]] = {name: [] for name in (*(mode.value for mode in Mode), rival)}
    for _ in range(harness.rounds):
        for mode in Mode:
            run = harness.run(command, mode)
            times[mode.value].append(float(run.output))
            if mode == Mode.UNTRACED:
                continue
            profile = run.profile()
            calls = profile.total("cublasDgemm", "calls")
            expect(calls == LOOPS_IN_A_RUN * harness.loop_calls, f"{mode.value}: {calls} calls")
            has_time = profile.total("cublasDgemm", "device_ns") > 0
            expect(has_time or mode == Mode.TRACED, "the products have no device time")
        times[rival].append(float(run_rival().output))
    return {name: min(values) for name, values in times.items()}


def describe(best: dict[str, float]) -> str:
    base = best[Mode.UNTRACED.value]
    ratios = [f"{name} {us / base:.3f}x" for name, us in list(best.items())[1:]]
    return "; ".join([f"{base:.2f} us a call untraced", *ratios])


@check(seconds=90)
def c_loop(harness: Harness) -> str:
    command = [harness.program("gemm_loop"), harness.loop_calls]

    def run_with_log() -> Run:
        env = {"CUBLAS_LOGINFO_DBG": "1", "CUBLAS_LOGDEST_DBG": LOG}
        run = harness.run(command, Mode.UNTRACED, env)
        log = run.folder / LOG
        expect(log.exists() and b"cublasDgemm" in log.read_bytes(), "cuBLAS logged no product")
        log.unlink(missing_ok=True)
        return run

    best = best_times(harness, command, "cuBLAS's log", run_with_log)
    for mode, target in TARGETS.items():
        ratio = best[mode.value] / best[Mode.UNTRACED.value]
        expect(ratio <= target, f"{mode.value}: {ratio:.3f}x, over the target of {target:.2f}x")
    return describe(best)


@check(seconds=200)
def torch_loop(harness: Harness) -> str:
    """The targets are for the C loop. Here the tracer also finds each call's Python line."""
    command = harness.python("torch", "torch_loop.py", "cuda", harness.loop_calls)

    def run_with_profiler() -> Run:
        return harness.run([*command, "profile"], Mode.UNTRACED)

    return describe(best_times(harness, command, "torch.profiler", run_with_profiler))
