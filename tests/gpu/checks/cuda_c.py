"""A CUDA program with a kernel of its own, cuBLAS and cuSOLVER."""

from __future__ import annotations

from harness import LAUNCH, Harness, Mode, check, describe, expect, same_count

ORDER = 20
SOLVE_ORDER = 2048


def results(harness: Harness, name: str) -> str:
    solvers = [f"cusolverDnD{routine}" for routine in ("getrf", "potrf", "syevd")]
    expected = [LAUNCH, "cublasDgemm", *solvers]
    run = harness.same_results([harness.program(name), SOLVE_ORDER], expected)
    profile = run.profile()
    expect(
        profile.beneath("cusolverDn*").beneath("cublasDgemm").named(LAUNCH),
        "no launch lies beneath a cublasDgemm beneath cuSOLVER",
    )
    own = [node.get("kernel") for node in profile.named(LAUNCH) if "fill" in node.get("kernel", "")]
    expect("void fill_matrix<double>(double*, int)" in own, f"the program's kernel is not in {own}")
    expect(profile.total("cuMemcpyDtoH*", "device_ns") > 0, "copies have no device time")
    own_calls = run.calls("--levels", 1)
    alphas = [call["args"]["alpha"] for call in own_calls if call["name"] == "cublasDgemm"]
    expect(alphas == [1.5, None], f"alpha on the host and then the device is {alphas}")
    return describe(profile)


def launches(harness: Harness, name: str) -> str:
    run = harness.run_with_cupti([harness.program(name), SOLVE_ORDER], Mode.TRACED)
    return same_count(run, run.cupti_kernels(), "CUPTI")


@check(seconds=60)
def shared_results(harness: Harness) -> str:
    return results(harness, "solve")


@check(seconds=30)
def shared_launches(harness: Harness) -> str:
    return launches(harness, "solve")


@check(seconds=60)
def static_results(harness: Harness) -> str:
    return results(harness, "solve-static")


@check(seconds=30)
def static_launches(harness: Harness) -> str:
    return launches(harness, "solve-static")
