"""Reads Fortran routines from the Doxygen pages in liblapack-doc. The HTML edition is used because
the man pages, made from the same comments, drop each argument's direction."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import prose
from model import Argument, Function

TYPES = {
    "integer": "int",
    "logical": "int",
    "real": "f32",
    "double precision": "f64",
    "complex": "c32",
    "complex*16": "c64",
    "character": "char",
    "character*1": "char",
    "character(1)": "char",
    "external": "pointer",
}
DIRECTIONS = {"[in]": "in", "[out]": "out", "[in,out]": "inout"}
HEADING = re.compile(r'<td class="memname">(?:recursive )?(?:subroutine|([^<]*) function) (\w+)')
PARAMETER = re.compile(r'"paramtype">([^<]*)</td>\s*<td class="paramname"><em>(\w+)')
DESCRIPTION = re.compile(
    r'"paramdir">([^<]*)</td><td class="paramname">([^<]*)</td><td>(.*?)</td></tr>', re.DOTALL
)


@dataclass
class Page:
    symbol: str
    result: str
    declarations: dict[str, str]
    directions: dict[str, str] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)


def read_pages(folder: Path) -> Iterator[Page]:
    for path in sorted(folder.glob("*/*/*.html")):
        # These repeat a few routines under the same names, with other algorithms.
        if "variants" in path.name.lower():
            continue
        for item in path.read_text(encoding="utf-8").split('<div class="memitem">')[1:]:
            heading = HEADING.search(item)
            if not heading:
                continue
            declared = {name.lower(): html.unescape(kind) for kind, name in PARAMETER.findall(item)}
            page = Page(heading[2].lower(), heading[1] or "", declared)
            for direction, name, text in DESCRIPTION.findall(item):
                page.directions[name.lower()] = DIRECTIONS.get(direction, "in")
                page.texts[name.lower()] = html.unescape(re.sub(r"<[^>]*>", "", text))
            yield page


def catalog_type(symbol: str, declaration: str) -> str:
    # Doxygen shows CHARACTER NAME*(*) as an array.
    if re.match(r"character(\*|, dimension)\( ?\* ?\)", declaration):
        return "string"
    base = declaration.split(",")[0].strip()
    if base.endswith("(wp)"):
        return ("f" if base == "real(wp)" else "c") + ("32" if symbol[0] in "sc" else "64")
    return TYPES[base]


def query_of(function: Function, texts: dict[str, str]) -> str:
    alternatives = []
    for argument in function.arguments:
        text = " ".join(texts.get(argument.name, "").lower().split())
        is_size = argument.type == "int" and argument.passing != "array"
        if is_size and re.fullmatch(r"l\w*work|tsize|ltb|lhous2?", argument.name):
            if re.search(r"= ?-1\b", text) or "query" in text:
                alternatives.append(f"{argument.name} == -1")
            if re.search(r"(=|or) ?-2\b", text):
                alternatives.append(f"{argument.name} == -2")
    return " or ".join(alternatives)


def to_function(page: Page, family: str) -> Function:
    result = catalog_type(page.symbol, page.result) if page.result else "void"
    function = Function(page.symbol, family, [], result)
    for name, declaration in page.declarations.items():
        kind = catalog_type(page.symbol, declaration)
        is_array = "dimension" in declaration and kind != "string"
        passing = "array" if is_array else "value" if kind == "pointer" else "reference"
        intent = re.search(r"intent\((\w+)\)", declaration)
        direction = intent[1] if intent else page.directions.get(name, "in")
        function.arguments.append(Argument(name, kind, passing, direction))

    scalars = [each for each in function.arguments if each.passing != "array"]
    names = prose.Names(
        {each.name for each in scalars if each.type == "int"},
        {each.name for each in scalars if each.type == "char"},
    )
    for argument in function.arguments:
        declared = re.search(f"dimension ?({prose.GROUP})", page.declarations[argument.name])
        if declared and argument.passing == "array":
            argument.dimensions, argument.used_if = prose.describe(
                argument.name, page.texts, declared[1], names
            )
    function.query = query_of(function, page.texts)
    return function
