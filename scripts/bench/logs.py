"""Large logs to read, in the vendors' forms."""

from __future__ import annotations

from pathlib import Path

SHAPES = 1000
MEGABYTES = 200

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
    "MIOpen commands": "MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver conv -n {n} "
    "-c 16 -H 28 -W 28 -k 32 -y 3 -x 3 -p 1 -q 1 -u 1 -v 1 -l 1 -j 1 -m conv -g 1 -F 1 -t 1\n",
}


def write_log(path: Path, line: str) -> int:
    """Returns the number of calls, which cycle through the shapes."""
    cycle = "".join(line.format(n=96 + n) for n in range(SHAPES))
    cycles = MEGABYTES * 10**6 // len(cycle)
    with path.open("w", encoding="ascii") as log:
        for _ in range(cycles):
            log.write(cycle)
    return cycles * SHAPES
