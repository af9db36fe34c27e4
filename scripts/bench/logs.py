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
}


def write_log(path: Path, line: str) -> int:
    """Returns the number of calls, which cycle through the shapes."""
    cycle = "".join(line.format(n=96 + n) for n in range(SHAPES))
    cycles = MEGABYTES * 10**6 // len(cycle)
    with path.open("w", encoding="ascii") as log:
        for _ in range(cycles):
            log.write(cycle)
    return cycles * SHAPES
