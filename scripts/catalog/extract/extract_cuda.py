"""Usage: extract_cuda.py FOLDER INCLUDE [OTHER_INCLUDE...]

Rewrites cuda-enums.def and the .api file of each NVIDIA family in FOLDER from the headers in
INCLUDE, which must have cuDNN's and NCCL's too. Given the headers of other releases, it rewrites
cuda-drift.txt first; without them it keeps to that list. Needs Python 3.9 and clang.
"""

from __future__ import annotations

import sys
from dataclasses import dataclass, field
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "compile"))

from cuda_drift import Drift, find_drift, narrowed, read_drifts, stack_words, write_drifts
from cuda_headers import SOURCES, read_source, versions
from cuda_types import Translator, Unforwardable
from model import Function
from writer import CUDA_PRECISION_LETTER, declarations, enumerations_text

BANNER = "# Made by extract_cuda.py from {}.\n# Corrections go in *.notes.\n"

# Their tables of private entry points are a contract between NVIDIA's own libraries.
LEFT_ALONE = ("cuGetExportTable", "cudaGetExportTable")

# No prototype takes these by value: they travel inside descriptors and structs.
INDIRECT_ENUMERATIONS = (
    "CUmemorytype",
    "cublasLtBatchMode_t",
    "cublasLtEpilogue_t",
    "cublasLtMatmulMatrixScale_t",
    "cublasLtOrder_t",
    "cublasLtPointerMode_t",
)

# R, conjugation without transposition, is spelled as in cblas_transpose.
LETTERS = {
    "(CUBLAS_OP_N|CUSPARSE_OPERATION_NON_TRANSPOSE|CU.*_DIAG_(TYPE_)?NON_UNIT)": "N",
    "(CUBLAS_OP_T|CUSPARSE_OPERATION_TRANSPOSE)": "T",
    "(CUBLAS_OP_(C|HERMITAN)|CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE)": "C",
    "(CU(BLAS|SPARSE)_FILL_MODE_LOWER|CUBLAS_SIDE_LEFT)": "L",
    "(CUBLAS_SIDE_RIGHT|CUBLAS_OP_CONJG)": "R",
    "CU(BLAS|SPARSE)_(FILL_MODE_UPPER|DIAG_(TYPE_)?UNIT)": "U",
    "CUBLAS_FILL_MODE_FULL": "F",
}


@dataclass
class Release:
    functions: dict[str, Function] = field(default_factory=dict)
    enumerations: dict[str, dict[str, int]] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)


def read_release(include: Path) -> Release:
    release = Release()
    for source in SOURCES:
        declared = read_source(source, include)
        release.enumerations.update((e.name, e.values) for e in declared.enumerations.values())
        for symbol, prototype in declared.prototypes.items():
            if symbol in LEFT_ALONE or symbol in release.functions:
                continue
            try:
                function = Translator(source.family, symbol, declared).function(prototype)
                stack_words(function.arguments)
                release.functions[symbol] = function
            except Unforwardable as reason:
                release.left_out[symbol] = str(reason)
    return release


def compare(current: Release, others: list[Release]) -> dict[str, Drift]:
    drifts = {}
    for symbol, function in current.functions.items():
        try:
            if any(symbol in each.left_out for each in others):
                raise Unforwardable("another release's form cannot be forwarded")
            forms = [each.functions[symbol] for each in others if symbol in each.functions]
            drift = find_drift(function, forms)
        except Unforwardable as reason:
            sys.exit(f"extract_cuda.py: add {symbol} to LEFT_ALONE: {reason}")
        if drift:
            drifts[symbol] = drift
    return drifts


def write_catalog(folder: Path, release: Release, include: Path) -> None:
    functions = release.functions.values()
    for family in dict.fromkeys(source.family for source in SOURCES):
        members = [each for each in functions if each.family == family]
        if not members:
            sys.exit(f"extract_cuda.py: {include} has no header for {family}")
        text = BANNER.format(versions(include)) + f"in {family}\n\n"
        text += declarations(members, "c", CUDA_PRECISION_LETTER)
        (folder / f"{family}.api").write_text(text, encoding="utf-8")
    text = enumerations_text(functions, release.enumerations, LETTERS, INDIRECT_ENUMERATIONS)
    banner = BANNER.format(versions(include))
    (folder / "cuda-enums.def").write_text(f"{banner}\n{text}", encoding="utf-8")


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folder, include, *others = map(Path, sys.argv[1:])
    release = read_release(include)
    if others:
        drifts = compare(release, [read_release(each) for each in others])
        write_drifts(folder / "cuda-drift.txt", drifts, [versions(each) for each in others])
    for symbol, drift in read_drifts(folder / "cuda-drift.txt").items():
        if symbol in release.functions:
            release.functions[symbol] = narrowed(release.functions[symbol], drift)
    write_catalog(folder, release, include)
    for symbol, reason in release.left_out.items():
        print(f"left out {symbol}: {reason}")


if __name__ == "__main__":
    main()
