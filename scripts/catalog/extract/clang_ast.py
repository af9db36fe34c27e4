"""Reads C declarations as clang sees them, since a vendor's macros defeat any pattern."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

QUALIFIERS = re.compile(r"\b(const|volatile|restrict|__restrict)\b")


@dataclass
class CType:
    """A type as its innermost name and the pointers to it."""

    names: list[str]  # from the spelling in the prototype, through each typedef, to the real type
    stars: int  # those written in the prototype; a typedef may hide more
    is_const: bool  # what the outermost pointer points to

    @property
    def hides_pointer(self) -> bool:
        return "*" in self.names[-1]


@dataclass
class Prototype:
    result: CType
    parameters: list[tuple[str, CType]]
    variadic: bool


@dataclass
class Record:
    size: int
    alignment: int
    has_reals: bool


@dataclass
class Enum:
    name: str  # its first typedef, or else its tag
    values: dict[str, int]


@dataclass
class Declarations:
    prototypes: dict[str, Prototype] = field(default_factory=dict)
    # These two are keyed by the last of a CType's names.
    enumerations: dict[str, Enum] = field(default_factory=dict)
    records: dict[str, Record] = field(default_factory=dict)  # only those passed by value


def run_clang(source: str, options: list[str]) -> str:
    command = ["clang", "-w", *options, "-"]
    done = subprocess.run(command, input=source, text=True, capture_output=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def constant_value(node: dict[str, Any]) -> int | None:
    if node["kind"] == "ConstantExpr":
        return int(node["value"])
    values = (constant_value(each) for each in node.get("inner", []))
    return next((value for value in values if value is not None), None)


def enumerators(node: dict[str, Any]) -> dict[str, int]:
    values = {}
    value = -1
    for member in node.get("inner", []):
        if member["kind"] == "EnumConstantDecl":
            stated = constant_value(member)
            values[member["name"]] = value = value + 1 if stated is None else stated
    return values


def read_type(text: str, typedefs: dict[str, str]) -> CType:
    if "(" in text:
        return CType(["void (*)()"], 0, False)
    levels = text.split("*")
    names = [" ".join(QUALIFIERS.sub("", levels[0]).split())]
    while names[-1] in typedefs and typedefs[names[-1]] not in names:
        names.append(typedefs[names[-1]])
    return CType(names, len(levels) - 1, len(levels) > 1 and "const" in levels[-2].split())


def read_prototype(node: dict[str, Any], typedefs: dict[str, str]) -> Prototype:
    parameters = [
        (each.get("name", ""), read_type(each["type"]["qualType"], typedefs))
        for each in node.get("inner", [])
        if each["kind"] == "ParmVarDecl"
    ]
    result = read_type(node["type"]["qualType"].partition("(")[0], typedefs)
    return Prototype(result, parameters, node.get("variadic", False))


def measure_records(source: str, options: list[str], found: Declarations) -> dict[str, Record]:
    """Has clang compile a function that takes each struct, to see which registers it wants."""
    spellings = {
        kind.names[-1]: kind.names[0]
        for prototype in found.prototypes.values()
        for kind in (prototype.result, *(kind for _, kind in prototype.parameters))
        if not kind.stars and not kind.hides_pointer and re.match("struct |union ", kind.names[-1])
    }
    probes = "".join(
        f"int size{n} = sizeof({name}), align{n} = _Alignof({name}); void take{n}({name} x) {{}}\n"
        for n, name in enumerate(spellings.values())
    )
    if "c++" in options:
        probes = f'extern "C" {{\n{probes}}}\n'
    target = ["--target=x86_64-linux-gnu", "-S", "-emit-llvm", "-o", "-"]
    code = run_clang(source + probes, options + target)
    numbers = dict(re.findall(r"^@(\w+) = .*? i32 (\d+)", code, re.MULTILINE))
    takers = dict(re.findall(r"^define .*@take(\d+)\((.*)\)", code, re.MULTILINE))
    return {
        key: Record(
            int(numbers[f"size{n}"]),
            int(numbers[f"align{n}"]),
            bool(re.search(r"\b(float|double)\b", takers[str(n)])),
        )
        for n, key in enumerate(spellings)
    }


def top_level(parent: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for node in parent.get("inner", []):
        if node["kind"] == "LinkageSpecDecl":
            yield from top_level(node)
        else:
            yield node


def is_external_c_function(node: dict[str, Any]) -> bool:
    is_external = node["kind"] == "FunctionDecl" and node.get("storageClass") != "static"
    return is_external and node.get("mangledName") == node["name"]


def read_declarations(source: str, options: list[str], wanted: str) -> Declarations:
    """Keeps the functions with C linkage whose names match `wanted`. Options must include -x."""
    tree = json.loads(run_clang(source, [*options, "-fsyntax-only", "-Xclang", "-ast-dump=json"]))
    found = Declarations()
    typedefs: dict[str, str] = {}
    aliased = set()
    latest_values: dict[str, int] = {}
    for node in top_level(tree):
        name = node.get("name", "")
        if node["kind"] == "EnumDecl":
            latest_values = enumerators(node)
            if name:
                found.enumerations[f"enum {name}"] = Enum(name, latest_values)
                typedefs[name] = f"enum {name}"
        elif node["kind"] == "CXXRecordDecl" and name:
            typedefs[name] = f"{node['tagUsed']} {name}"
        elif node["kind"] == "TypedefDecl":
            meaning = typedefs[name] = node["type"]["qualType"]
            if re.fullmatch(r"enum \w+", meaning) and meaning not in aliased:
                aliased.add(meaning)
                # clang tags an anonymous enumeration with the typedef that follows it.
                found.enumerations.setdefault(meaning, Enum(name, latest_values)).name = name
        elif is_external_c_function(node) and re.match(wanted, name):
            found.prototypes.setdefault(name, read_prototype(node, typedefs))
    found.records = measure_records(source, options, found)
    return found
