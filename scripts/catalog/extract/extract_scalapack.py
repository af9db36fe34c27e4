"""Usage: extract_scalapack.py FOLDER SOURCES

Rewrites scalapack.api in FOLDER, which is data/scalapack/extracted. SOURCES is an unpacked release
of the reference ScaLAPACK. PBLAS and BLACS are written in C, and are declared by hand.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "compile"))

from fortran_docs import TYPES
from model import Argument, Function
from syntax import split_list
from writer import declarations

BANNER = "# Made by extract_scalapack.py from ScaLAPACK {}. Corrections go in *.notes.\n"
PRECISION_LETTER = re.compile(r"(p)([sdcz])(\w+)")
TYPE = r"(integer|logical|real|double precision|complex(?:\*16)?|character(?:\*1)?)"
HEADING = re.compile(rf"(?:recursive )?(?:subroutine|{TYPE} function) (\w+) ?\((.*)\)")

# The auxiliary routines are left out, but for those that programs call or that do much work.
AUXILIARY = re.compile(r"p[sdcz](la(?!uu)|[sdcz]?rscl|[sdcz]sum1|max1|rot)")
WANTED_AUXILIARY = re.compile(r"p[sdcz]la(brd|cpy|hqr|hrd|n[a-z]{2}|piv|rf[bt]|scl|set|swp|trd)")

# Only these scalars are outputs, whatever the comments say: some leave a direction out.
OUTPUTS = {"info": "out", "rcond": "out", "nz": "out", "nsplit": "out", "equed": "inout"}
FOUND_COUNT = re.compile(r"p[sdcz]((sy|he)[eg]v[xr]|stebz|trord|trsen|trevc)")


def statements(source: str) -> list[str]:
    """Fixed-form Fortran, without comments, and with continued lines joined."""
    found: list[str] = []
    for line in source.lower().splitlines():
        if not line.startswith("     ") or not line.strip():
            continue
        if line[5] == " ":
            found.append("")
        found[-1] += " " + line[6:72]
    return [" ".join(each.split()) for each in found]


def direction_of(symbol: str, name: str, is_array: bool, source: str) -> str:
    if not is_array and name in OUTPUTS:
        return OUTPUTS[name]
    if name == "m" and FOUND_COUNT.fullmatch(symbol):
        return "out"
    described = re.search(rf"^\* +{name} +\(([^)]*)\)", source, re.MULTILINE | re.IGNORECASE)
    words = described[1].lower() if described else "input"
    if not re.search("output|work", words) or name.startswith("desc"):
        return "in"
    if not is_array and re.fullmatch(r"l\w*work|laf", name):
        return "in"
    return "inout" if "input" in words else "out"


def read_routine(path: Path) -> Function:
    source = path.read_text(encoding="latin-1")
    first, *rest = statements(source)
    heading = HEADING.fullmatch(first)
    if not heading or heading[2] != path.stem:
        sys.exit(f"extract_scalapack.py: cannot read the first statement of {path}")
    declared = {}
    for statement in rest:
        declaration = re.fullmatch(rf"{TYPE} (.*)", statement)
        for item in split_list(declaration[2]) if declaration else []:
            assert declaration
            declared[item.split("(")[0].strip()] = TYPES[declaration[1]], "(" in item
    function = Function(path.stem, "scalapack", [], TYPES[heading[1]] if heading[1] else "void")
    for name in split_list(heading[3]):
        kind, is_array = declared[name]
        direction = direction_of(path.stem, name, is_array, source)
        passing = "array" if is_array else "reference"
        function.arguments.append(Argument(name, kind, passing, direction))
    sizes = [each.name for each in function.arguments if re.fullmatch(r"l\w*work", each.name)]
    function.query = " or ".join(f"{name} == -1" for name in sizes)
    return function


def version_of(sources: Path) -> str:
    text = (sources / "SRC/pilaver.f").read_text(encoding="latin-1")
    return ".".join(re.findall(r"VERS_\w+ = (\d+)", text))


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sources = Path(sys.argv[2])
    functions = [
        read_routine(path)
        for path in sorted(sources.glob("SRC/p[sdcz]*.f"))
        if not AUXILIARY.match(path.stem) or WANTED_AUXILIARY.fullmatch(path.stem)
    ]
    text = BANNER.format(version_of(sources)) + "in scalapack\n\n"
    text += declarations(functions, "fortran", PRECISION_LETTER)
    Path(sys.argv[1], "scalapack.api").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
