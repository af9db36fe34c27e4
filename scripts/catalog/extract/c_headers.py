"""Reads CBLAS and LAPACKE prototypes. C cannot tell a scalar's address from an array, nor give a
direction, so both come from the Fortran routine that the function wraps."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from pathlib import Path

from model import Argument, Function

TYPES = {
    "void": "void",
    "char": "char",
    "int": "i32",
    "float": "f32",
    "double": "f64",
    "lapack_int": "int",
    "lapack_logical": "int",
    "lapack_complex_float": "c32",
    "lapack_complex_double": "c64",
    "CBLAS_INT": "int",
    "CBLAS_INDEX": "u64",
    "CBLAS_LAYOUT": "cblas_layout",
    "CBLAS_TRANSPOSE": "cblas_transpose",
    "CBLAS_UPLO": "cblas_uplo",
    "CBLAS_DIAG": "cblas_diag",
    "CBLAS_SIDE": "cblas_side",
}
PROTOTYPE = re.compile(r"^\s*(\w+)\s+((?:cblas|LAPACKE)_\w+)\s*\(([^()]*)\)", re.MULTILINE)


def read_argument(text: str) -> Argument:
    words = re.findall(r"\w+", text)
    kind, name = [word for word in words if word != "const"]
    name = name.lower()
    if "SELECT" in kind:
        return Argument(name, "pointer")
    if name == "matrix_layout":
        return Argument(name, "lapacke_layout")
    if "*" not in text and "[" not in text:
        return Argument(name, TYPES[kind])
    return Argument(name, TYPES[kind], "array", "in" if "const" in words else "inout")


def counterparts(function: Function, model: Function) -> list[tuple[Argument, Argument]]:
    """Pairs arguments by name, and those whose names differ by their place between the others."""
    ours = [each for each in function.arguments if not each.type.endswith("_layout")]
    theirs = model.arguments
    if function.family == "cblas":
        return list(zip(ours, theirs))
    pairs = [(one, other) for one in ours for other in theirs if one.name == other.name]
    shared = {one.name for one, _ in pairs}
    names = [each.name for each in ours], [each.name for each in theirs]
    for tag, start, end, first, last in difflib.SequenceMatcher(None, *names).get_opcodes():
        if tag != "replace":
            continue
        for one, other in zip(ours[start:end], theirs[first:last]):
            # A workspace that LAPACKE allocates itself is no counterpart of what it copies out.
            is_hidden = "work" in other.name and not function.symbol.endswith("_work")
            if one.type == other.type and not is_hidden and not {one.name, other.name} & shared:
                pairs.append((one, other))
    return pairs


def adopt(function: Function, model: Function) -> None:
    function.like = model.symbol
    for ours, theirs in counterparts(function, model):
        if ours.name != theirs.name:
            function.renamed[theirs.name] = ours.name
        if ours.passing == "array":
            ours.type = theirs.type if ours.type == "void" else ours.type
            ours.passing = theirs.passing
            ours.direction = "in" if ours.direction == "in" else theirs.direction
    last = function.arguments[-1] if function.arguments else None
    if last and last.type == "void":
        last.type, last.passing, last.direction = model.result, "reference", "out"


def read_header(path: Path, family: str, fortran: dict[str, Function]) -> Iterator[Function]:
    text = re.sub(r"/\*.*?\*/", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    for result, symbol, listed in PROTOTYPE.findall(text):
        texts = [each.strip() for each in listed.split(",")]
        arguments = [read_argument(each) for each in texts if each not in ("", "void", "...")]
        function = Function(symbol, family, arguments, TYPES[result])
        if "..." in texts:
            function.flags.add("variadic")
        for argument in arguments:
            if (argument.type, argument.passing, argument.direction) == ("char", "array", "in"):
                argument.type, argument.passing = "string", "reference"
        model = fortran.get(re.sub(r"^(cblas|LAPACKE)_|_(sub|work)$", "", symbol))
        if model and not any(each.type == "string" for each in model.arguments):
            adopt(function, model)
        yield function
