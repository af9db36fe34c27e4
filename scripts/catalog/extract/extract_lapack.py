"""Usage: extract_lapack.py FOLDER

Rewrites blas.api, cblas.api, lapack.api and lapacke.api in FOLDER, which is data/cpu/extracted.
Needs Python 3.9, nm, and Debian's libblas-dev, liblapack-dev, liblapacke-dev and liblapack-doc.
"""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "compile"))

from c_headers import read_header
from fortran_docs import read_pages, to_function
from model import Catalog, Function
from reader import read_declarations
from writer import declarations

DOCUMENTATION = Path("/usr/share/doc/liblapack-dev/explore-html")
INCLUDE = Path("/usr/include")
BANNER = "# Made by extract_lapack.py from {}. Corrections go in *.notes.\nin {}\n\n"


def installed(folder: Path, pattern: str) -> Path:
    for path in sorted(folder.glob(pattern)):
        return path
    sys.exit(f"extract_lapack.py: {folder / pattern} is missing\n{__doc__}")


def fortran_exports(library: str) -> set[str]:
    path = installed(Path("/usr/lib"), f"*/{library}/lib{library}.so.3")
    listing = subprocess.check_output(["nm", "-D", "--defined-only", str(path)], text=True)
    return set(re.findall(r" T (\w+)_$", listing, re.MULTILINE))


def documented_routines() -> dict[str, Function]:
    """The documentation also covers the test programs, so a library or lapack.h must agree."""
    header = installed(INCLUDE, "lapack.h").read_text(encoding="utf-8")
    lapack = fortran_exports("lapack") | set(re.findall(r"LAPACK_GLOBAL\((\w+)", header))
    families = dict.fromkeys(lapack, "lapack")
    families.update(dict.fromkeys(fortran_exports("blas"), "blas"))
    routines: dict[str, Function] = {}
    for page in read_pages(installed(DOCUMENTATION.parent, DOCUMENTATION.name)):
        # A CHARACTER result is passed as hidden leading arguments, which the catalog lacks.
        if page.symbol in families and not page.result.startswith("character"):
            routines.setdefault(page.symbol, to_function(page, families[page.symbol]))
    return routines


def mark_helper(function: Function) -> None:
    if all(argument.passing != "array" for argument in function.arguments):
        function.flags |= {"off", "nobench"}


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    kept = Catalog()
    for name in ("linear-algebra.def", "lapack-undocumented.api"):
        read_declarations(kept, folder.resolve().parent / name)
    routines = documented_routines()
    models = {**routines, **kept.functions}
    headers = [
        ("cblas", installed(INCLUDE, "*/cblas-netlib.h")),
        ("lapacke", installed(INCLUDE, "lapacke.h")),
        ("lapacke", installed(INCLUDE, "lapacke_utils.h")),
    ]
    functions = dict(routines)
    for family, path in headers:
        functions.update((each.symbol, each) for each in read_header(path, family, models))

    for family, source in (
        ("blas", "liblapack-doc"),
        ("lapack", "liblapack-doc"),
        ("cblas", "cblas.h"),
        ("lapacke", "lapacke.h"),
    ):
        members = [each for each in functions.values() if each.family == family]
        if kept.families[family].parent == "lapack":
            for function in members:
                mark_helper(function)
        text = BANNER.format(source, family) + declarations(members, kept.families[family].abi)
        (folder / f"{family}.api").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
