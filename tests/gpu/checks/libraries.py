"""cuBLAS alone, then a program with a kernel of its own, cuBLAS and cuSOLVER."""

from __future__ import annotations

from harness import LAUNCH, Harness, Mode, check, describe, expect, same_count

ORDER = 10


def results(harness: Harness, name: str) -> str:
    solvers = [f"cusolverDnD{routine}" for routine in ("getrf", "potrf", "syevd")]
    expected = [LAUNCH, "cublasDgemm", *solvers]
    run = harness.same_results([harness.program(name), harness.order], expected)
    run.keep(name)
    profile = run.profile()
    expect(
        profile.beneath("cusolverDn*").beneath("cublasDgemm").named(LAUNCH),
        "no launch lies beneath a cublasDgemm beneath cuSOLVER",
    )
    own = [node["kernel"] for node in profile.named(LAUNCH) if "fill" in (node.get("kernel") or "")]
    expect("void fill_matrix<double>(double*, int)" in own, f"the program's kernel is not in {own}")
    expect(profile.total("cuMemcpyDtoH*", "device_ns") > 0, "copies have no device time")
    own_calls = run.calls("--levels", 1)
    alphas = [call["args"]["alpha"] for call in own_calls if call["name"] == "cublasDgemm"]
    expect(alphas == [1.5, None], f"alpha on the host and then the device is {alphas}")
    return describe(profile)


def launches(harness: Harness, name: str) -> str:
    run = harness.run_with_cupti([harness.program(name), harness.order], Mode.TRACED)
    return same_count(run, run.cupti_kernels(), "CUPTI")


@check(seconds=60)
def products(harness: Harness) -> str:
    """It is the first to read cuBLAS from the disk, which can be slow."""
    command = [harness.program("gemm_loop"), 7]
    kernels = harness.run_with_cupti(command).cupti_kernels()
    run = harness.run(command, Mode.DEVICE_TIME)
    run.keep("products")
    products = [call for call in run.calls("--levels", 1) if call["name"] == "cublasDgemm"]
    shapes = [tuple(call["args"][size] for size in "mnk") for call in products]
    expect(shapes == 21 * [(64, 64, 64)], f"three rounds of seven products gave {shapes}")
    expect(run.profile().total("cublasDgemm", "device_ns"), "the products have no device time")
    return same_count(run, kernels, "CUPTI")


@check(seconds=60)
def shared_results(harness: Harness) -> str:
    return results(harness, "solve")


@check(seconds=30)
def shared_launches(harness: Harness) -> str:
    return launches(harness, "solve")


@check(seconds=50)
def static_results(harness: Harness) -> str:
    return results(harness, "solve-static")


@check(seconds=30)
def static_launches(harness: Harness) -> str:
    return launches(harness, "solve-static")
