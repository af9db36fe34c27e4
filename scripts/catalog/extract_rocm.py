"""Usage: extract_rocm.py FOLDER TABLES

Rewrites rocm-enums.def, rocblas.api, rocsolver.api and miopen.api in FOLDER. TABLES is a folder of
tab-separated files with no heading. A row of rocblas.tsv, rocsolver.tsv or miopen.tsv is a result
type, a symbol and a `type name` for each parameter. One of enums.tsv is a type, a name and a value.
"""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from model import Argument, Function
from writer import ROCM_PRECISION_LETTER, declarations, enumerations_text

BANNER = "# Made by scripts/catalog/extract_rocm.py.\n# Corrections go in *.notes.\n"
FAMILIES = ("rocblas", "rocsolver", "miopen")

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
    "int": "i32",
    "int32_t": "i32",
    "rocblas_int": "i32",
    "uint32_t": "u32",
    "rocblas_layer_mode_flags": "u32",
    "int64_t": "i64",
    "rocblas_stride": "i64",
    "size_t": "u64",
    "uint64_t": "u64",
    "float": "f32",
    "double": "f64",
    "rocblas_float_complex": "c32",
    "rocblas_double_complex": "c64",
}
OBJECTS = {
    "rocblas_handle|miopenHandle_t": "handle",
    "hip(Stream|Event)_t|miopenAcceleratorQueue_t": "address",
    r"miopen\w+(Descriptor_t|Function)|rocsolver_rfinfo": "pointer",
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
    enumerations: dict[str, dict[str, int]]

    def value_type(self, spelling: str) -> str:
        if spelling in self.enumerations:
            return spelling
        objects = (kind for pattern, kind in OBJECTS.items() if re.fullmatch(pattern, spelling))
        return next(objects, NUMBERS.get(spelling, ""))

    def scalar_direction(self, name: str) -> str:
        chosen = (directions for pattern, directions in SCALARS if re.match(pattern, self.symbol))
        return next(chosen, {}).get(name, "")

    def is_host_output(self, name: str) -> bool:
        return any(
            re.match(function, self.symbol) and re.fullmatch(argument, name)
            for function, argument in HOST_OUTPUTS
        )

    def by_pointer(self, name: str, target: str, is_const: bool) -> Argument:
        if target in OBJECTS.values() and "create" in self.symbol.lower():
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

    def argument(self, parameter: str) -> Argument:
        *words, name = parameter.replace("*", " ").split()
        name = name.lower()
        target = self.value_type(next(word for word in words if word != "const"))
        if parameter.count("*") > 1:
            return Argument(name, "pointer")
        if "*" in parameter:
            return self.by_pointer(name, target, "const" in words)
        if not target:
            sys.exit(f"extract_rocm.py: {self.symbol} takes '{parameter}', whose type is unknown")
        return Argument(name, target)

    def function(self, family: str, result: str, parameters: list[str]) -> Function:
        kind = "pointer" if "*" in result else self.value_type(result) or result
        function = Function(self.symbol, family, list(map(self.argument, parameters)), kind)
        if self.symbol.endswith("_64"):
            function.name = self.symbol.removesuffix("_64")
        return function


def rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    folder, tables = map(Path, sys.argv[1:])
    enumerations: dict[str, dict[str, int]] = {}
    for kind, name, value in rows(tables / "enums.tsv"):
        enumerations.setdefault(kind, {})[name] = int(value)
    everything = []
    for family in FAMILIES:
        functions = []
        for result, symbol, *parameters in rows(tables / f"{family}.tsv"):
            if "..." in parameters:
                print(f"left out {symbol}: it is variadic")
                continue
            functions.append(Translator(symbol, enumerations).function(family, result, parameters))
        everything += functions
        text = f"{BANNER}in {family}\n\n" + declarations(functions, "c", ROCM_PRECISION_LETTER)
        (folder / f"{family}.api").write_text(text, encoding="utf-8")
    text = enumerations_text(everything, enumerations, LETTERS, INDIRECT_ENUMERATIONS)
    (folder / "rocm-enums.def").write_text(f"{BANNER}\n{text}", encoding="utf-8")


if __name__ == "__main__":
    main()
