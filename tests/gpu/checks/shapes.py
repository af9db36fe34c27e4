"""The shapes of FFTs, of sparse, grouped and FP8 products and of collectives, where the workload
fixes them. Those that diag-bench can repeat must launch the same kernels there."""

from __future__ import annotations

import json
from collections.abc import Sequence

from checks.replays import replay
from harness import LAUNCH, Harness, Mode, Run, Skipped, check, expect, require

FP8 = (
    "diag-bench cublasLtMatmul --m 256 --n 128 --k 512 --transa T --atype CUDA_R_8F_E4M3"
    " --dtype CUDA_R_16BF --computetype CUBLAS_COMPUTE_32F --scaletype CUDA_R_32F"
    " --workspacesizeinbytes 4194304"
)
SCALAR = "--scalea SCALE_SCALAR_32F --scaleb SCALE_SCALAR_32F"
FP4_SCALES = "--scalea SCALE_VEC16_UE4M3 --scaleb SCALE_VEC16_UE4M3"
# Each GPU has only some of these: Hopper the first five, and Blackwell the last two.
VARIANTS = {
    "scalar": SCALAR,
    "fast": f"{SCALAR} --fastaccum 1",
    "bias": f"{SCALAR} --epilogue CUBLASLT_EPILOGUE_BIAS --biastype CUDA_R_16BF",
    "rows": "--scalea SCALE_OUTER_VEC_32F --scaleb SCALE_OUTER_VEC_32F",
    "blocks": "--scalea SCALE_BLK128x128_32F --scaleb SCALE_VEC128_32F",
    "mxfp8": "--scalea SCALE_VEC32_UE8M0 --scaleb SCALE_VEC32_UE8M0",
    "fp4": f"--atype CUDA_R_4F_E2M1 {FP4_SCALES}",
}


def expect_shapes(run: Run, wanted: Sequence[tuple[str, dict]]) -> str:
    calls = run.calls()
    for name, args in wanted:
        seen = [call["args"] for call in calls if call["name"] == name]
        expect(any(args.items() <= each.items() for each in seen), f"no {name} {args} in {seen}")
    return f"{len(wanted)} shapes"


def expect_flops(run: Run, name: str, flops: float) -> None:
    """For a function that was called once."""
    shapes = [each for each in json.loads(run.analyze("shapes"))["shapes"] if each["name"] == name]
    counts = [(each["gflops"] or 0) * (each["device_ns"] or 0) for each in shapes]
    expect(len(counts) == 1 and abs(counts[0] / flops - 1) < 0.02, f"{name} has {counts} flops")


def kernels(run: Run, glob: str) -> set[str]:
    return {node.get("kernel") for node in run.profile().beneath(glob).named(LAUNCH)}


def expect_same_kernels(harness: Harness, run: Run, name: str) -> None:
    lines = [each for each in json.loads(run.analyze("bench"))["bench"] if each["name"] == name]
    require(lines, f"{name} has no bench line")
    again, results = replay(harness, [line["command"] for line in lines], Mode.TRACED)
    for result in results:
        expect(not result["message"], f"{name}: {result['message']}")
    ours, theirs = kernels(again, name), kernels(run, name)
    expect(ours == theirs != set(), f"{name} launched {theirs}, and its replay {ours}")


@check(seconds=60)
def ffts(harness: Harness) -> str:
    run = harness.run([harness.program("known_ffts")], Mode.DEVICE_TIME)
    run.keep("ffts")
    wanted = [
        ("cufftExecC2C", {"n": [1024], "howmany": 8, "direction": 1, "layout": "contiguous"}),
        ("cufftExecD2Z", {"n": [16, 24, 40], "kind": "r2c", "precision": "double", "inplace": 1}),
        ("cufftExecZ2Z", {"n": [6, 10], "layout": "6:32:10x10:2:1*3:200:60"}),
        ("cufftXtExec", {"n": [256], "howmany": 4, "precision": "half"}),
    ]
    summary = expect_shapes(run, wanted)
    expect_flops(run, "cufftExecC2C", 5 * 1024 * 10 * 8)
    for name, _ in wanted:
        expect_same_kernels(harness, run, name)
    return summary


@check(seconds=30)
def sparse(harness: Harness) -> str:
    run = harness.run([harness.program("known_sparse")], Mode.DEVICE_TIME)
    run.keep("sparse")
    expect_flops(run, "cusparseSpMV", 2 * 297)
    square = {"rows": 100, "cols": 100, "format": "CUSPARSE_FORMAT_CSR"}
    product = {**square, "nnz": 199, "nnzb": 199}
    return expect_shapes(
        run, [("cusparseSpGEMM_compute", product), ("cusparseSpMV", {**square, "nnz": 297})]
    )


@check(seconds=30)
def grouped(harness: Harness) -> str:
    run = harness.run([harness.program("known_groups")], Mode.DEVICE_TIME)
    name = "cublasSgemmGroupedBatched"
    expect_flops(run, name, 2 * (32 + 2 * 64) * 8 * 16)
    return expect_shapes(run, [(name, {"m": None, "n": 8, "k": 16, "batchcount": 3})])


@check(seconds=40)
def collectives(harness: Harness) -> str:
    run = harness.run([harness.program("known_collectives")], Mode.TRACED)
    return expect_shapes(
        run, [("ncclAllReduce", {"bytes": size, "comm_size": 1}) for size in (4000, 2000)]
    )


@check(seconds=40)
def narrow_replays(harness: Harness) -> str:
    """A scale array that is too small shows here only if reading past it faults."""
    _, results = replay(harness, [f"{FP8} {each}" for each in VARIANTS.values()], Mode.UNTRACED)
    ran = []
    for variant, result in zip(VARIANTS, results):
        message = result["message"] or ""
        is_lacking = "NOT_SUPPORTED" in message or "found no algorithms" in message
        expect(is_lacking or not message, f"{variant}: {message}")
        ran += [] if message else [variant]
    if not ran:
        raise Skipped("this GPU runs no FP8 product")
    return f"ran {' '.join(ran)}"


@check(seconds=70)
def torch_shapes(harness: Harness) -> str:
    run = harness.run(harness.python("torch", "torch_shapes.py"), Mode.DEVICE_TIME)
    run.keep("torch-shapes")
    wanted = [
        ("cufftXtExec", {"n": [48, 64], "howmany": 5, "kind": "r2c", "precision": "single"}),
        ("cusparseSpMM", {"rows": 300, "cols": 200, "nnz": 200, "n": 16}),
    ]
    if "fp8" not in run.output:
        return expect_shapes(run, wanted)
    fp8 = {"k": 512, "atype": "CUDA_R_8F_E4M3", "scalea": "SCALE_SCALAR_32F"}
    wanted += [("cublasLtMatmul", {**fp8, "fastaccum": fast}) for fast in (0, 1)]
    summary = expect_shapes(run, wanted)
    expect_same_kernels(harness, run, "cublasLtMatmul")
    return summary
