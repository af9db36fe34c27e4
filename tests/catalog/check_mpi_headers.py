"""Usage: check_mpi_headers.py < SIGNATURES

Holds the catalog's MPI functions against the headers of Open MPI and MPICH. SIGNATURES are as for
check_signatures.py. The catalog's `pointer` stands for any one word that is not recorded.
"""

import re
import subprocess
import sys

# The types that are passed by value in one integer register.
WORDS = re.compile(r"int|MPI_(Comm|Datatype|Op|Request|Info|Group|Errhandler)")
RECORDED = {"i32": "int", "i64": "MPI_Count"}


def prototypes(compiler):
    command = [compiler, "-E", "-P", "-x", "c", "-"]
    text = subprocess.run(
        command, input="#include <mpi.h>", text=True, capture_output=True, check=True
    ).stdout
    for name, listed in re.findall(r"\bint\s+(PMPI_\w+)\s*\(([^()]*)\)", text):
        yield name, [] if listed.strip() == "void" else listed.split(",")


def agrees(theirs, ours):
    if "*" in theirs or "[" in theirs:
        return ours == "pointer"
    base = theirs.split()[-2]
    return bool(WORDS.fullmatch(base)) if ours == "pointer" else RECORDED.get(ours) == base


def main():
    catalog = {words[1]: words[3:] for words in map(str.split, sys.stdin) if words[0] == "mpi"}
    problems = []
    unseen = set(catalog)
    for compiler in ("mpicc.openmpi", "mpicc.mpich"):
        declared = {name: args for name, args in prototypes(compiler) if name in catalog}
        unseen -= set(declared)
        print(f"{len(declared)} signatures held against the header of {compiler}")
        problems += [
            f"{name} is {catalog[name]} in the catalog, and {theirs} for {compiler}"
            for name, theirs in declared.items()
            if len(theirs) != len(catalog[name]) or not all(map(agrees, theirs, catalog[name]))
        ]
        if len(declared) < 100:
            problems.append(f"the header of {compiler} was not understood")
    problems += [f"{name} is in neither header" for name in sorted(unseen)]
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
