"""Usage: check_sparse_headers.py PETSC_HEADERS MKL_HEADERS < SIGNATURES

Holds the catalog's sparse functions against their libraries' headers: the count of arguments, and
which of them are pointers, integers and reals. SIGNATURES are as for check_signatures.py.
"""

import re
import sys
from pathlib import Path

HEADERS = (
    "suitesparse/cholmod*.h",
    "suitesparse/umfpack*.h",
    "superlu/slu_*.h",
    "arpack/arpack.h",
    "metis.h",
    "?mumps_c.h",
)
PETSC_OBJECTS = r"Mat|Vec|IS|PC|KSP|SNES|TS|Tao|MPI_Comm"


def their_kind(text):
    if re.search(rf"[*[]|\b({PETSC_OBJECTS}|_MKL_DSS_HANDLE_t|CALLBACK)\b", text):
        return "pointer"
    if "_Complex" in text or "a_fcomplex" in text or "a_dcomplex" in text:
        return "c32" if "float" in text or "fcomplex" in text else "c64"
    reals = {"float": "f32", "double": "f64", "real_t": "real", "PetscReal": "real"}
    return next((kind for name, kind in reals.items() if name in text.split()), "integer")


def our_kind(text):
    if text.endswith("*") or text in ("pointer", "handle"):
        return "pointer"
    return text if text in ("f32", "f64", "c32", "c64") else "integer"


def prototypes(paths):
    for path in paths:
        text = re.sub(r"/\*.*?\*/|//[^\n]*", "", path.read_text(errors="replace"), flags=re.S)
        text = re.sub(r"\(\s*\*\s*\w*\)\s*\([^()]*\)", " CALLBACK", text)
        for name, listed in re.findall(r"(\w+)\s*\(([^;{}#()]*)\)\s*;", text):
            # A call in an inline function has no types.
            if re.search(rf"\*|\w\s+\w|^({PETSC_OBJECTS})\b", listed):
                yield name, [their_kind(each) for each in listed.split(",")]


def expected(family, name, declared):
    """What the headers say of a symbol, some of which they declare only under another name."""
    if family == "arpack" and not name.endswith("_c"):
        return ["pointer"] * len(declared[f"{name}_c"])
    if family == "pardiso":
        return [*declared["pardiso"], "pointer"]
    if family == "mumps":
        return declared[name.split("_")[0] + "_c"]
    name = name.replace("SuiteSparse_metis_", "")
    return declared.get(re.sub("_5$", "", name))


def main():
    paths = [path for glob in HEADERS for path in Path("/usr/include").glob(glob)]
    paths += [*Path(sys.argv[1]).glob("petsc*.h"), Path(sys.argv[2], "mkl_pardiso.h")]
    declared = dict(prototypes(paths))
    lines = [line.split() for line in sys.stdin]
    problems = []
    for family, name, _, *arguments in lines:
        ours = [our_kind(each) for each in arguments]
        theirs = expected(family, name, declared)
        if ours != theirs:
            problems.append(f"{name} is {ours} in the catalog, and {theirs} in its header")
        # Each string has a hidden length.
        strings = 3 if "eupd" in name else 2
        if family == "arpack" and arguments.count("char*") != strings:
            problems.append(f"{name} does not have {strings} strings")
    print(f"{len(lines)} sparse signatures held against their headers")
    if problems or len(lines) < 190:
        sys.exit("\n".join(problems) or "the catalog lacks its sparse functions")


if __name__ == "__main__":
    main()
