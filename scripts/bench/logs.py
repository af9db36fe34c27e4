"""Large logs to read, in the vendors' forms."""

from __future__ import annotations

import random
from pathlib import Path

SHAPES = 1000
MEGABYTES = 200

MIOPEN_COMMAND = (
    "MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver conv -n {n} "
    "-c 16 -H 28 -W 28 -k 32 -y 3 -x 3 -p 1 -q 1 -u 1 -v 1 -l 1 -j 1 -m conv -g 1 -F 1 -t 1\n"
)

# What MIOPEN_LOG_LEVEL=6 adds to a convolution.
MIOPEN_MESSAGES = (
    "MIOpen(HIP): Info [ConvolutionForward] algo = 1, workspace = 0\n"
    "MIOpen(HIP): Info2 [GetInvoker] Returning an invoker for problem "
    "16x28x28x3x3x32x28x28x{n}xNCHWxFP32x1x1x1x1x1x1x1xF and algorithm "
    "miopenConvolutionFwdAlgoDirect\n"
    "MIOpen(HIP): Info2 [run] kernel_name = naive_conv_fwd_nchw_float, "
    "global_work_dim = {{ 8192, 1, 1 }}, local_work_dim = {{ 256, 1, 1 }}\n"
)


def miopen_block(prototype: str, *parameters: str) -> str:
    lines = [f"miopenStatus_t {prototype}{{{{", *(f"\t{each}" for each in parameters), "}}"]
    return "".join(f"MIOpen(HIP): {line}\n" for line in lines)


def miopen_convolution() -> str:
    """One convolution as PyTorch makes it, with descriptors that last for the one call."""
    tensors = {
        "x": ("{n} 16 28 28", "12544 784 28 1"),
        "w": ("32 16 3 3", "144 9 3 1"),
        "y": ("{n} 32 28 28", "25088 784 28 1"),
    }
    shown = {
        name: "".join("{{" + each.replace(" ", ", ") + "}}, " for each in lists) + "packed, "
        for name, lists in tensors.items()
    }
    window = "conv2d, miopenConvolution, miopenPaddingDefault, {{1, 1}}, {{1, 1}}, {{1, 1}}, "
    text = ""
    for lengths, strides in tensors.values():
        text += miopen_block(
            "miopenCreateTensorDescriptor(miopenTensorDescriptor_t *)", "tensorDesc = {descriptor}"
        )
        text += miopen_block(
            "miopenSetTensorDescriptor(miopenTensorDescriptor_t, miopenDataType_t, int, "
            "const int *, const int *)",
            "tensorDesc = {{}}, {{}}, packed, ",
            "dataType = 1",
            "nbDims = 4",
            "dim.values = {{ " + lengths + " }}",
            "stride.values = {{ " + strides + " }}",
        )
    text += miopen_block(
        "miopenSetConvolutionGroupCount(miopenConvolutionDescriptor_t, int)",
        f"convDesc = {window}",
        "groupCount = 1",
    )
    text += miopen_block(
        "miopenConvolutionForward(miopenHandle_t, const void *, const miopenTensorDescriptor_t, "
        "const void *, const miopenTensorDescriptor_t, const void *, "
        "const miopenConvolutionDescriptor_t, miopenConvFwdAlgorithm_t, const void *, "
        "const miopenTensorDescriptor_t, void *, void *, size_t)",
        "handle = stream: 0x55d0c1bde0b0, device_id: 0",
        "alpha = 0x7ffc5e3a1b10",
        f"xDesc = {shown['x']}",
        "x = {x}",
        f"wDesc = {shown['w']}",
        "w = {w}",
        f"convDesc = {window}",
        "algo = 1",
        "beta = 0x7ffc5e3a1b18",
        f"yDesc = {shown['y']}",
        "y = {y}",
        "workSpace = nullptr",
        "workSpaceSize = 0",
    )
    text += MIOPEN_COMMAND
    for tensor in shown.values():
        text += miopen_block(
            "miopenDestroyTensorDescriptor(miopenTensorDescriptor_t)", f"tensorDesc = {tensor}"
        )
    return text


# Each call gets new values for these.
ADDRESSES = ("x", "w", "y", "descriptor")

LINES = {
    "MKL_VERBOSE": "MKL_VERBOSE DGEMM(N,T,{n},80,64,0x7ffc5e3a1b10,0x7f10c4a02010,{n},"
    "0x7f10c4b04010,80,0x7ffc5e3a1b18,0x7f10c4c06010,{n}) 41.20us CNR:OFF Dyn:1 FastMM:1 TID:0  "
    "NThr:4\n",
    "rocBLAS trace": "rocblas_sgemm,N,T,{n},80,64,1,0x7f10c4a02000,{n},0x7f10c4b04000,80,0,"
    "0x7f10c4c06000,{n},atomics_allowed\n",
    "hipBLASLt bench": "hipblaslt-bench --api_method c -m {n} -n 80 -k 64 --lda {n} --ldb 80 "
    "--ldc {n} --ldd {n} --stride_a 0 --stride_b 0 --stride_c 0 --stride_d 0 --alpha 1.000000 "
    "--beta 0.000000 --transA N --transB T --batch_count 1 --a_type f16_r --b_type f16_r "
    "--c_type f16_r --d_type f16_r --scale_type f32_r --bias_type f32_r --compute_type f32_r\n",
    "rocFFT bench": "rocfft-bench --length 20 48 -b {n} -t 0 --precision single --itype 0 "
    "--otype 0 --istride 48 1 --ostride 48 1 --idist 960 --odist 960 --ioffset 0 0 --ooffset 0 0\n",
    "MIOpen commands": MIOPEN_COMMAND,
    "MIOpen commands and messages": MIOPEN_COMMAND + MIOPEN_MESSAGES,
    "MIOpen blocks": miopen_convolution(),
    "MIOpen blocks and messages": miopen_convolution() + MIOPEN_MESSAGES,
}


def write_log(path: Path, line: str) -> int:
    """Returns the number of calls, which cycle through the shapes."""
    generator = random.Random(0)
    varying = [name for name in ADDRESSES if f"{{{name}}}" in line]

    def call(n: int) -> str:
        addresses = {name: f"0x7f{generator.getrandbits(32):08x}00" for name in varying}
        return line.format(n=96 + n, **addresses)

    cycle = "".join(map(call, range(SHAPES)))
    cycles = MEGABYTES * 10**6 // len(cycle)
    with path.open("w", encoding="ascii") as log:
        for _ in range(cycles):
            log.write("".join(map(call, range(SHAPES))) if varying else cycle)
    return cycles * SHAPES
