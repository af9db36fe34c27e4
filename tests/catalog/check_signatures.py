"""Usage: check_signatures.py [LAPACK_SOURCES] < SIGNATURES

Has the C compiler hold the built catalog against the installed headers. Each line of SIGNATURES is
`family symbol result argument...`, as printed by tests/unit/catalog_signatures.c. Nothing here is
shared with the extractor.

No header declares BLAS's helpers or LAPACK's auxiliary routines. Given an unpacked release of the
reference LAPACK, this also holds every Fortran routine against the prototype that gfortran derives
from its source.
"""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

C_TYPES = {
    "void": "void",
    "int": "WIDE",
    "i32": "int32_t",
    "u64": "size_t",
    "char": "char",
    "string": "char",
    "f32": "float",
    "f64": "double",
    "c32": "float _Complex",
    "c64": "double _Complex",
    "pointer": "callback",
    "cblas_layout": "CBLAS_LAYOUT",
    "cblas_transpose": "CBLAS_TRANSPOSE",
    "cblas_uplo": "CBLAS_UPLO",
    "cblas_diag": "CBLAS_DIAG",
    "cblas_side": "CBLAS_SIDE",
    "lapacke_layout": "int",
}

# 64-bit integers tell the library's own integer from a plain int. Constness is no part of the
# calling convention, and is dropped once the system's headers are in.
PREAMBLE = """
#include <complex.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#define const
#define WIDE int64_t
#define LAPACK_ILP64
#define WeirdNEC
"""

# Mistakes in lapack.h: it gives lsame two more lengths, and these
# subroutines a result. The rest of their signatures is still checked.
HEADER_REPAIRS = {
    r"(lsame_\s*\([^,]*,[^,]*),[^,]*lca,[^,]*lcb": r"\1",
    r"\w+ ([sdcz]ggsv[dp]_\s*\()": r"void \1",
}


@dataclass
class Signature:
    family: str
    symbol: str
    result: str
    arguments: list[str]

    def c_type(self) -> str:
        listed = []
        for argument in self.arguments:
            base = argument.rstrip("*")
            is_untyped = self.family == "cblas" and base in ("c32", "c64")
            spelled = "..." if base == "..." else "void" if is_untyped else C_TYPES[base]
            listed.append(spelled + argument[len(base) :])
        if self.is_fortran():
            listed += ["size_t" for each in self.arguments if each in ("char*", "string*")]
        return f"{C_TYPES[self.result]}({', '.join(listed) or 'void'})"

    def is_fortran(self) -> bool:
        return self.family in ("blas", "lapack")

    def c_name(self) -> str:
        return self.symbol + "_" if self.is_fortran() else self.symbol


def compile_c(source: str, *options: str) -> subprocess.CompletedProcess[str]:
    command = [*shlex.split(os.environ.get("CC", "cc")), "-std=gnu11", "-w", *options, "-xc", "-"]
    return subprocess.run(command, input=source, text=True, capture_output=True, check=False)


def installed_headers() -> str:
    includes = "".join(f"#include <{name}.h>\n" for name in ("cblas-netlib", "lapacke_utils"))
    done = compile_c(PREAMBLE + includes, "-E", "-P")
    if done.returncode:
        sys.exit(done.stderr)
    text = re.sub(r"LAPACK_[SDCZ]_SELECT\d\s+(?=\w)", "callback ", done.stdout)
    for mistake, repair in HEADER_REPAIRS.items():
        text = re.sub(mistake, repair, text)
    return "#define WIDE int64_t\ntypedef void *callback;\n" + text


def source_prototypes(sources: Path) -> str:
    folders = ("BLAS/SRC", "SRC", "SRC/DEPRECATED", "TESTING/MATGEN")
    paths = [path for folder in folders for path in sorted(sources.glob(f"{folder}/*.[fF]*"))]
    paths += sources.glob("INSTALL/[sd][lr][ao][mu][cn][hd]*.f")
    modules = [path for path in paths if path.name.startswith("la_")]
    with tempfile.TemporaryDirectory() as scratch:
        command = ["gfortran", "-w", "-fsyntax-only", "-fc-prototypes-external", "-J", scratch]
        files = [str(path) for path in modules + [each for each in paths if each not in modules]]
        text = subprocess.run(command + files, text=True, capture_output=True, check=False).stdout
    # gfortran shows a procedure argument as a pointer to its result.
    text = re.sub(r"(\*sort, )\w+ \*(select|selctg)\b", r"\1callback \2", text)
    return f"{PREAMBLE}#undef WIDE\n#define WIDE int\ntypedef void *callback;\n{text}"


def mismatches(declarations: str, signatures: list[Signature]) -> tuple[int, list[str]]:
    declared = set(re.findall(r"(\w+)\s*\(", declarations))
    checked = [each for each in signatures if each.c_name() in declared]
    assertions = "".join(
        f"_Static_assert(__builtin_types_compatible_p(__typeof__({each.c_name()}), "
        f'{each.c_type()}), "MISMATCH {each.symbol}");\n'
        for each in checked
    )
    done = compile_c(declarations + assertions, "-fsyntax-only")
    wrong = sorted(set(re.findall(r"MISMATCH (\w+)", done.stderr)))
    if done.returncode and not wrong:
        sys.exit(done.stderr)
    return len(checked), wrong


def main() -> None:
    signatures = []
    for line in sys.stdin:
        family, symbol, result, *arguments = line.split()
        signatures.append(Signature(family, symbol, result, arguments))
    headers = installed_headers()
    count, wrong = mismatches(headers, signatures)
    problems = [f"{each} differs from its header" for each in wrong]
    catalogued = {each.c_name() for each in signatures}
    wanted = set(re.findall(r"^\w[\w ]* ((?:cblas|LAPACKE)_\w+|[a-z]\w+_)\s*\(", headers, re.M))
    problems += [f"{name} is not in the catalog" for name in sorted(wanted - catalogued)]
    print(f"{count} signatures held against the headers")
    if len(sys.argv) > 1:
        fortran = [each for each in signatures if each.is_fortran()]
        count, wrong = mismatches(source_prototypes(Path(sys.argv[1])), fortran)
        problems += [f"{each} differs from its source" for each in wrong]
        print(f"{count} signatures held against the sources")
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
