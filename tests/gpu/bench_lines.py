"""Prints a small bench line for each function of cuBLAS, cuBLASLt and cusolverDn that computes."""

from __future__ import annotations

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "scripts/catalog/compile"))

from model import Catalog, Function  # noqa: E402
from reader import read_catalog  # noqa: E402

SIZES = {"m": 48, "n": 32, "k": 16, "kl": 3, "ku": 2, "k1": 1, "k2": 8, "nrhs": 4, "rank": 8}
SIZES.update({"p": 4, "niters": 2, "batchcount": 3, "batchsize": 3})
# cuSOLVER takes one right-hand side in the first, and at most 32 rows and columns in the second.
LIMITED_SIZES = {"potrsBatched": {"nrhs": 1}, "gesvdjBatched": {"m": 32, "n": 24}}
TYPES = {"cudaDataType": "CUDA_R_32F", "cublasComputeType_t": "CUBLAS_COMPUTE_32F"}
TYPES.update({"cublasMath_t": "CUBLAS_DEFAULT_MATH"})


def line_for(function: Function) -> str:
    name = function.name or function.symbol
    types = {**TYPES, "cudaDataType": "CUDA_C_32F"} if is_complex_ex(name) else TYPES
    sizes = {**SIZES, **LIMITED_SIZES.get(name[len("cusolverDnS") :], {})}
    words = ["diag-bench", name]
    for argument in function.arguments:
        value = sizes.get(argument.name) if argument.type[0] == "i" else types.get(argument.type)
        if value and argument.passing in ("value", "derived"):
            words += [f"--{argument.name}", str(value)]
    return " ".join(words)


def is_complex_ex(name: str) -> bool:
    return name.startswith(("cublasCgemm", "cublasCsyrk", "cublasCherk"))


def computes(catalog: Catalog, function: Function) -> bool:
    """The legacy and the _64 forms go by the name of another."""
    symbol = function.symbol
    is_other_form = symbol.endswith("_64") or f"{symbol}_v2" in catalog.functions
    is_wanted = symbol.startswith(("cublas", "cusolverDn")) and not symbol.startswith("cublasXt")
    return is_wanted and not is_other_form and "nobench" not in function.flags


def all_lines() -> list[str]:
    catalog = read_catalog(ROOT / "preload/common/catalog/data")
    return [line_for(each) for each in catalog.functions.values() if computes(catalog, each)]


if __name__ == "__main__":
    print("\n".join(all_lines()))
