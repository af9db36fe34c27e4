"""Usage: check_cuda.py INCLUDE < CATALOG

Holds the built catalog, as printed by tests/unit/catalog_cuda_headers.c, against the NVIDIA headers
in INCLUDE. They may be of any release, but only the one that the catalog was extracted from must be
covered in full. The lines of CATALOG are `function FAMILY SYMBOL RESULT ARGUMENT...` and
`enum NAME ENUMERATOR=VALUE...`.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cuda_prototypes import Described, describe

CATALOG = Path(__file__).resolve().parents[2] / "preload/common/catalog/data/cuda"

# A family, the start of its names, and headers that can be read together.
UNITS = [
    ("cuda", "cu[A-Z]", "cuda.h cudaProfiler.h cudaGL.h cudaEGL.h cudaVDPAU.h"),
    (
        "cudart",
        "cuda[A-Z]",
        "cuda_runtime_api.h cuda_profiler_api.h cuda_gl_interop.h cuda_egl_interop.h "
        "cuda_vdpau_interop.h",
    ),
    ("cublas", "cublas", "cublas_v2.h cublasXt.h"),
    ("cublas", "cublas", "cublas.h"),
    ("cublaslt", "cublasLt", "cublasLt.h"),
    (
        "cusolver",
        "cusolver",
        "cusolverDn.h cusolverSp.h cusolverSp_LOWLEVEL_PREVIEW.h cusolverRf.h cusolverMg.h",
    ),
    ("cusparse", "cusparse", "cusparse.h"),
    ("cufft", "cufft", "cufft.h cufftXt.h"),
    ("cudnn", "cudnn", "cudnn.h"),
    ("nccl", "nccl", "nccl.h"),
]

# The second is the guard of cuda_runtime.h, whose templates overload the functions.
EVERY_FORM = "#define __CUDA_API_VERSION_INTERNAL\n#define __CUDA_RUNTIME_H__\n"

LEFT_OUT = {
    "cuGetExportTable": "hands NVIDIA's libraries their private entry points",
    "cudaGetExportTable": "hands NVIDIA's libraries their private entry points",
    "cudaCreateChannelDesc": "returns a struct through a hidden argument",
}

LETTERS = {
    "cublasOperation_t": "CUBLAS_OP_ N=N T=T C=C R=CONJG",
    "cublasFillMode_t": "CUBLAS_FILL_MODE_ L=LOWER U=UPPER F=FULL",
    "cublasSideMode_t": "CUBLAS_SIDE_ L=LEFT R=RIGHT",
    "cublasDiagType_t": "CUBLAS_DIAG_ N=NON_UNIT U=UNIT",
    "cusparseOperation_t": "CUSPARSE_OPERATION_ N=NON_TRANSPOSE T=TRANSPOSE C=CONJUGATE_TRANSPOSE",
    "cusparseFillMode_t": "CUSPARSE_FILL_MODE_ L=LOWER U=UPPER",
    "cusparseDiagType_t": "CUSPARSE_DIAG_TYPE_ N=NON_UNIT U=UNIT",
}

# The descriptions that each of the catalog's types may have.
DESCRIPTIONS = {
    "void": "void:0",
    "char": "(un)?signed:1",
    "string": "(un)?signed:1",
    "u8": "unsigned:1",
    "u16": "unsigned:2",
    "i32": "signed:4",
    "u32": "unsigned:4",
    "i64": "signed:8",
    "u64": "unsigned:8",
    "f32": "real:4",
    "f64": "real:8",
    "c32": "complex:8",
    "c64": "complex:16",
    "pointer": r"\*.*",
    "address": r"\*.*|unsigned:8",
    "handle": r"\*struct:0",
    "handle32": "signed:4",
    "scalar": "void:0|struct:2",
}


@dataclass
class Drift:
    agreed: int
    stack_words: int


@dataclass
class Catalog:
    families: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    enumerations: dict[str, dict[str, int]] = field(default_factory=dict)


def full_name(enumeration: str, enumerator: str) -> str:
    if enumeration not in LETTERS:
        return enumerator
    prefix, *pairs = LETTERS[enumeration].split()
    return prefix + dict(pair.split("=") for pair in pairs)[enumerator]


def read_catalog() -> Catalog:
    catalog = Catalog()
    for kind, name, *rest in map(str.split, sys.stdin):
        if kind == "function":
            catalog.families.setdefault(name, {})[rest[0]] = rest[1:]
        elif name.lower().startswith(("cu", "nccl", "library")):
            pairs = (each.split("=") for each in rest)
            catalog.enumerations[name] = {full_name(name, key): int(value) for key, value in pairs}
    return catalog


def fits(ours: str, theirs: str, described: Described) -> bool:
    """Ours is a type, after `>` for a pointer to an input or `<` for one to an output."""
    if ours[0] in "<>":
        if not theirs.startswith("*") or (ours[0] == "<" and theirs.startswith("*const:")):
            return False
        return fits(ours[1:], re.sub(r"^\*(const:)?", "", theirs), described)
    if ours.startswith("struct"):
        return theirs == f"struct:{ours[len('struct') :]}"
    if ours in DESCRIPTIONS:
        return bool(re.fullmatch(DESCRIPTIONS[ours], theirs))
    # An older release may know the enumeration by another name.
    return theirs == described.enumerations.get(ours, theirs) and bool(re.match("enum.*:4", theirs))


def stack_words(arguments: list[str]) -> int:
    """For functions with no reals by value, which is true of all that drift."""
    registers, words = 6, 0
    for argument in arguments:
        struct = re.fullmatch(r"struct:?(\d+)", argument)
        size = -(-int(struct[1]) // 8) if struct else 1
        if size <= min(2, registers):
            registers -= size
        else:
            words += size
    return words


def read_drifts() -> dict[str, Drift]:
    lines = (CATALOG / "extracted/cuda-drift.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {symbol: Drift(int(agreed), int(words)) for symbol, agreed, words in rows}


def is_safe(ours: list[str], theirs: list[str], drift: Drift | None, described: Described) -> bool:
    if drift:
        kept = 1 + drift.agreed
        if (
            set(ours[kept:]) - {"pointer"}
            or not stack_words(theirs[1:]) <= stack_words(ours[1:]) == drift.stack_words
            or any(each.startswith(("real", "complex")) for each in theirs[kept:])
        ):
            return False
        ours, theirs = ours[:kept], theirs[:kept]
    return len(ours) == len(theirs) and all(fits(a, b, described) for a, b in zip(ours, theirs))


def is_extracted_release(include: Path, family: str) -> bool:
    def macro(header: str, name: str) -> int:
        text = (include / header).read_text(encoding="utf-8", errors="replace")
        return int(re.findall(rf"#define {name} +(\d+)", text)[0])

    if family in ("cudnn", "nccl"):
        header, label = ("nccl.h", "NCCL") if family == "nccl" else ("cudnn_version.h", "cuDNN")
        major, minor = (macro(header, f"{family.upper()}_{part}") for part in ("MAJOR", "MINOR"))
    else:
        version = macro("cuda.h", "CUDA_VERSION")
        label, major, minor = "CUDA", version // 1000, version % 1000 // 10
    banner = (CATALOG / f"extracted/{family}.api").read_text(encoding="utf-8").partition("\n")[0]
    return bool(re.search(rf"{label} {major}\.{minor}\b", banner))


def owner_of(enumerator: str) -> str:
    return next((each for each in ("cudnn", "nccl") if enumerator.lower().startswith(each)), "cuda")


def extensions() -> set[str]:
    """These are held against the headers of a release that declares them."""
    text = (CATALOG / "cuda-extensions.api").read_text(encoding="utf-8")
    names = re.findall(r"^(\w+)[{(]", text, re.MULTILINE)
    return {name + suffix for name in names for suffix in ("", "_ptsz")}


def check_family(include: Path, family: str, catalog: Catalog) -> Iterator[str]:
    functions = catalog.families[family]
    values = {name: v for each in catalog.enumerations.values() for name, v in each.items()}
    drifts = read_drifts()
    declared: set[str] = set()
    has_every_header = True
    for _, prefix, listed in (unit for unit in UNITS if unit[0] == family):
        headers = [each for each in listed.split() if (include / each).exists()]
        has_every_header &= headers == listed.split()
        if not headers:
            print(f"skipped {family}: {include} has no {listed.split()[0]}")
            return
        source = EVERY_FORM if family in ("cuda", "cudart") else ""
        source += "".join(f"#include <{each}>\n" for each in ["vdpau/vdpau.h", *headers])
        described = describe(include, source, prefix, list(catalog.enumerations), list(values))
        declared |= set(described.functions)
        for symbol, theirs in described.functions.items():
            ours = functions.get(symbol)
            if ours and not is_safe(ours, theirs, drifts.get(symbol), described):
                yield f"{symbol} is {' '.join(ours)}, but its header says {' '.join(theirs)}"
        if is_extracted_release(include, family):
            # Other releases move enumerators such as CU_LIMIT_MAX, and cuDNN 8 its statuses.
            # cuDNN's and NCCL's headers bring in CUDA's, which may be of another release.
            for name, value in described.enumerators.items():
                if values[name] != value and is_extracted_release(include, owner_of(name)):
                    yield f"{name} is {values[name]}, but its header says {value}"
    if is_extracted_release(include, family):
        missing = declared - set(functions) - set(LEFT_OUT)
        yield from (f"{each} is not in the catalog" for each in sorted(missing))
        strangers = set(functions) - declared - extensions() if has_every_header else set()
        # cudnn-graphs.api has our own names for what cudnnBackendExecute runs.
        strangers = {each for each in strangers if not each.startswith("cudnn_")}
        yield from (f"{each} is in no header" for each in sorted(strangers))
    yield from (f"{each} {LEFT_OUT[each]}" for each in LEFT_OUT if each in functions)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    catalog = read_catalog()
    problems = [
        problem
        for family in dict.fromkeys(unit[0] for unit in UNITS)
        for problem in check_family(Path(sys.argv[1]), family, catalog)
    ]
    if problems:
        sys.exit("\n".join(dict.fromkeys(problems)))


if __name__ == "__main__":
    main()
