"""Usage: check_scalapack.py FOLDER < SIGNATURES

Holds the catalog's ScaLAPACK, PBLAS and BLACS against MKL's headers in FOLDER. The catalog has them
from the reference sources, so the two are independent. SIGNATURES are as for check_signatures.py.
No header declares the C entries, so each is held against its Fortran twin.
"""

import re
import sys
from pathlib import Path

TYPES = {
    "void": "void",
    "char": "char",
    "float": "f32",
    "double": "f64",
    "MKL_Complex8": "c32",
    "MKL_Complex16": "c64",
    "MKL_INT": "int",
}
# The headers leave out pssyr2k, and give pxerbla's hidden length as an argument.
NOT_COMPARABLE = {"pssyr2k", "pxerbla"}


def prototypes(folder):
    """A routine's first prototype counts: mkl_pblas.h goes on to an older set."""
    found = {}
    for header in ("mkl_scalapack.h", "mkl_pblas.h", "mkl_blacs.h"):
        text = re.sub(r"/\*.*?\*/|\bconst\b", "", Path(folder, header).read_text(), flags=re.S)
        for result, name, listed in re.findall(r"(\w+)\s+([a-z]\w+)_\s*\(([^;{}#]*?)\)", text):
            found.setdefault(name, [result, *listed.split(",")])
    return found


def in_catalog_terms(declaration):
    return TYPES[re.search(r"\w+", declaration)[0]] + "*" * declaration.count("*")


def agrees(ours, theirs):
    """mkl_blacs.h declares a complex array by its parts."""
    return theirs in (ours, ours.replace("c", "f"))


def problem_with(name, ours, catalog, declared):
    if name.startswith("C"):
        twin = catalog[name[1:]]
        same = [each.rstrip("*") for each in ours] == [each.rstrip("*") for each in twin]
        return None if same else f"{name} is {ours}, but {name[1:]} is {twin}"
    if name in NOT_COMPARABLE:
        return None
    if name not in declared:
        return f"{name} is in no header"
    theirs = [in_catalog_terms(each) for each in declared[name]]
    same = len(ours) == len(theirs) and all(map(agrees, ours, theirs))
    return None if same else f"{name} is {ours}, but MKL has {theirs}"


def main():
    catalog = {words[1]: words[2:] for words in map(str.split, sys.stdin)}
    declared = prototypes(sys.argv[1])
    problems = [problem_with(name, ours, catalog, declared) for name, ours in catalog.items()]
    print(f"{len(catalog)} signatures held against MKL's headers")
    if any(problems) or len(catalog) < 700:
        sys.exit("\n".join(filter(None, problems)) or "the catalog lacks ScaLAPACK")


if __name__ == "__main__":
    main()
