"""Usage: check_mkl_headers.py FOLDER < SIGNATURES

Holds the catalog's batches and low-precision and packed products against MKL's headers in FOLDER.
SIGNATURES are as for check_signatures.py. The headers are read as text: their types say less than
the catalog's, so a compiler would find most of them incompatible.
"""

import re
import sys
from pathlib import Path

VARIANTS = re.compile(r"_batch|gemm_(pack|compute|\w+32)|^(cblas_)?hgemm$")
NOT_CATALOGUED = re.compile(r"gesvda|matcopy|matadd|_64$")

# The catalog's types that each of MKL's may stand for.
TYPES = {
    "void": "void c32 c64 i8 i16",
    "size_t": "u64",
    "char": "char",
    "float": "f32",
    "double": "f64",
    "MKL_Complex8": "c32",
    "MKL_Complex16": "c64",
    "MKL_INT": "int cblas_storage",
    "MKL_INT8": "i8",
    "MKL_UINT8": "i8",
    "MKL_INT16": "i16",
    "MKL_INT32": "i32",
    **{f"MKL_{name.upper()}": name for name in ("f16", "bf16", "e5m2", "e4m3")},
}


def prototypes(folder):
    for header in ("mkl_cblas.h", "mkl_blas.h", "mkl_lapack.h"):
        text = re.sub(r"/\*.*?\*/|\bconst\b", "", Path(folder, header).read_text(), flags=re.S)
        for result, name, listed in re.findall(r"(\w+)\s+([a-z]\w+[^\W_])\s*\(([^;{}#]*?)\)", text):
            if VARIANTS.search(name) and not NOT_CATALOGUED.search(name):
                yield name, [result, *listed.split(",")]


def agrees(theirs, ours):
    base = re.search(r"\w+", theirs)[0]
    allowed = TYPES.get(base, base.lower()).split()
    return ours.rstrip("*") in allowed and ours.count("*") == theirs.count("*")


def main():
    catalog = {words[1]: words[2:] for words in map(str.split, sys.stdin)}
    declared = dict(prototypes(sys.argv[1]))
    problems = [
        f"{name} is {catalog.get(name)} in the catalog"
        for name, theirs in declared.items()
        if len(catalog.get(name, [])) != len(theirs) or not all(map(agrees, theirs, catalog[name]))
    ]
    print(f"{len(declared)} signatures held against MKL's headers")
    if problems or len(declared) < 200:
        sys.exit("\n".join(problems) or "the headers were not understood")


if __name__ == "__main__":
    main()
