"""Usage: extract_rocm.py FOLDER RELEASE [OLDER_RELEASE...]

Rewrites rocm-enums.def, rocblas.api, rocsolver.api and miopen.api in FOLDER from AMD's headers.
Each RELEASE is an installation's prefix, such as /opt/rocm, a checkout of rocm-libraries, or a
folder with checkouts of rocBLAS, rocSOLVER and MIOpen side by side. It adds what only the older
releases declare, and narrows a signature on which they disagree to what is safe under all. Needs
Python 3.9 and clang.
"""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "compile"))

from clang_ast import CType, Enum, Prototype
from cuda_drift import find_drift, narrowed
from model import Argument, Function
from rocm_headers import LIBRARIES, Headers, read_headers
from writer import ROCM_PRECISION_LETTER, declarations, enumerations_text

BANNER = "# Made by extract_rocm.py{}.\n# Corrections go in *.notes.\n"

# These only describe a graph, and would bring in hundreds of enumerators.
LEFT_OUT = re.compile(r"miopenBackend(?!Execute)")

# No prototype takes it by value.
INDIRECT_ENUMERATIONS = ("miopenConvAlgorithm_t",)

LETTERS = {
    "rocblas_(operation_none|diagonal_non_unit)": "N",
    "rocblas_operation_transpose": "T",
    "rocblas_operation_conjugate_transpose": "C",
    "rocblas_(fill_upper|diagonal_unit)": "U",
    "rocblas_(fill_lower|side_left)": "L",
    "rocblas_fill_full": "F",
    "rocblas_side_right": "R",
    "rocblas_side_both": "B",
}
NUMBERS = {
    "bool": "u8",
    "_Bool": "u8",
    "int": "i32",
    "unsigned int": "u32",
    "long": "i64",
    "long long": "i64",
    "unsigned long": "u64",
    "unsigned long long": "u64",
    "float": "f32",
    "double": "f64",
    "rocblas_float_complex": "c32",
    "rocblas_double_complex": "c64",
}
OBJECTS = {
    "rocblas_handle|miopenHandle_t": "handle",
    "hip(Stream|Event)_t|miopenAcceleratorQueue_t": "address",
}

# The scalars that may be on a device: a pattern for the function, and their directions. A batch
# has one result or rotation for each member, so those are arrays.
SCALARS = [
    (r"rocblas_.rotg(_64)?$", {"a": "inout", "b": "inout", "c": "out", "s": "out"}),
    (r"rocblas_.rotmg(_64)?$", {"d1": "inout", "d2": "inout", "x1": "inout", "y1": "in"}),
    (r"rocblas_.{0,2}rot(_|$)", {"c": "in", "s": "in"}),
    (r"rocblas_\w+_batched", {"alpha": "in", "beta": "in"}),
    (r"rocblas_", {"alpha": "in", "beta": "in", "result": "out", "results": "out"}),
    (
        r"miopen(?!Get)",
        dict.fromkeys(("alpha", "alpha1", "alpha2", "alphadatadiff", "alphaparamdiff"), "in")
        | dict.fromkeys(("beta", "betadatadiff", "betaparamdiff"), "in"),
    ),
]

# Numbers that a library writes from the host: a pattern for the function, then for the argument.
HOST_OUTPUTS = [
    (r"rocblas_\w+_size(_query)?$", r"size|len"),
    (r"rocblas_get_\w+_mode", r"\w+_mode"),
    (r"miopen", r"workspacesize|numbytes|solutioncount|returnedalgocount|major|minor|patch"),
]


@dataclass
class Translator:
    symbol: str
    enumerations: dict[str, Enum]

    def value_type(self, kind: CType) -> str:
        if kind.names[-1] in self.enumerations:
            return self.enumerations[kind.names[-1]].name
        for spelling in kind.names:
            objects = (name for pattern, name in OBJECTS.items() if re.fullmatch(pattern, spelling))
            if known := next(objects, NUMBERS.get(spelling, "")):
                return known
        return "pointer" if kind.hides_pointer else ""

    def scalar_direction(self, name: str) -> str:
        chosen = (directions for pattern, directions in SCALARS if re.match(pattern, self.symbol))
        return next(chosen, {}).get(name, "")

    def is_host_output(self, name: str) -> bool:
        return any(
            re.match(function, self.symbol) and re.fullmatch(argument, name)
            for function, argument in HOST_OUTPUTS
        )

    def by_pointer(self, name: str, target: str, is_const: bool) -> Argument:
        if target in ("handle", "address", "pointer") and "create" in self.symbol.lower():
            return Argument(name, "handle" if target == "handle" else "address", "reference", "out")
        if self.scalar_direction(name):
            return Argument(name, target or "scalar", "device", self.scalar_direction(name))
        if self.is_host_output(name):
            return Argument(name, target, "reference", "out")
        if target not in NUMBERS.values():
            return Argument(name, "pointer")
        is_output = name in ("info", "result", "results")
        return Argument(
            name, target, "array", "in" if is_const else "out" if is_output else "inout"
        )

    def argument(self, name: str, kind: CType) -> Argument:
        target = self.value_type(kind)
        if kind.stars > 1:
            return Argument(name, "pointer")
        if kind.stars:
            return self.by_pointer(name, target, kind.is_const)
        if not target:
            sys.exit(f"extract_rocm.py: {self.symbol} takes the unknown type {kind.names[0]}")
        return Argument(name, target)

    def result(self, kind: CType) -> str:
        if kind.stars:
            return "pointer"
        return "void" if kind.names == ["void"] else self.argument("result", kind).type

    def function(self, family: str, prototype: Prototype) -> Function:
        arguments = [
            self.argument(name.lower() or f"unnamed{position}", kind)
            for position, (name, kind) in enumerate(prototype.parameters, 1)
        ]
        function = Function(self.symbol, family, arguments, self.result(prototype.result))
        if self.symbol.endswith("_64"):
            function.name = self.symbol.removesuffix("_64")
        return function


def merged_functions(family: str, releases: list[Headers]) -> list[Function]:
    forms: dict[str, list[Function]] = {}
    for release in releases:
        for symbol, prototype in release.declared.prototypes.items():
            if not prototype.variadic and not LEFT_OUT.match(symbol):
                translator = Translator(symbol, release.declared.enumerations)
                forms.setdefault(symbol, []).append(translator.function(family, prototype))
    functions = []
    for symbol, (newest, *older) in forms.items():
        drift = find_drift(newest, older)
        if drift:
            print(f"{symbol} differs between releases after {drift.agreed} arguments")
        functions.append(narrowed(newest, drift) if drift else newest)
    return functions


def merged_enumerations(releases: list[Headers]) -> dict[str, dict[str, int]]:
    """A renamed value keeps its oldest name, which is the one in traces and notes."""
    merged: dict[str, dict[str, int]] = {}
    for release in reversed(releases):
        for enumeration in release.declared.enumerations.values():
            values = merged.setdefault(enumeration.name, {})
            for name, value in enumeration.values.items():
                if value not in values.values():
                    values.setdefault(name, value)
    return {
        name: dict(sorted(values.items(), key=lambda pair: pair[1]))
        for name, values in merged.items()
    }


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folder, *roots = map(Path, sys.argv[1:])
    found = [read_headers(root) for root in roots]
    texts = {}
    everything = []
    for family, library in LIBRARIES.items():
        if family not in found[0]:
            sys.exit(f"extract_rocm.py: {roots[0]} has no headers of {library.name}")
        releases = [each[family] for each in found if family in each]
        functions = merged_functions(family, releases)
        everything += functions
        versions = ", ".join(each.version for each in releases)
        banner = BANNER.format(f" from {library.name} {versions}")
        text = declarations(functions, "c", ROCM_PRECISION_LETTER)
        texts[f"{family}.api"] = f"{banner}in {family}\n\n{text}"
    enumerations = merged_enumerations([headers for each in found for headers in each.values()])
    text = enumerations_text(everything, enumerations, LETTERS, INDIRECT_ENUMERATIONS)
    texts["rocm-enums.def"] = f"{BANNER.format('')}\n{text}"
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
