"""What the catalog knows about a function, apart from how it is written or compiled."""

from __future__ import annotations

from dataclasses import dataclass, field

INTEGER_TYPES = ("int", "i32", "i64", "u32", "u64")
COMPLEX_TYPES = ("c32", "c64")
TYPES = (*INTEGER_TYPES, "char", "string", "f32", "f64", *COMPLEX_TYPES, "pointer")

# What T and R stand for in each precision.
PRECISIONS = {
    "s": {"T": "f32", "R": "f32"},
    "d": {"T": "f64", "R": "f64"},
    "c": {"T": "c32", "R": "f32"},
    "z": {"T": "c64", "R": "f64"},
}


class CatalogError(Exception):
    """A mistake in the catalog's text."""


@dataclass
class Argument:
    name: str
    type: str
    passing: str = "value"  # value, reference or array
    direction: str = "in"  # in, out or inout
    dimensions: str = ""  # the text between the brackets; empty when unknown
    used_if: str = ""


@dataclass
class Function:
    symbol: str
    family: str
    arguments: list[Argument]
    result: str = "void"
    name: str = ""
    flags: set[str] = field(default_factory=set)
    flops: str = ""
    query: str = ""
    like: str = ""
    renamed: dict[str, str] = field(default_factory=dict)  # from the names that `like` uses
    place: str = ""

    def argument(self, name: str) -> Argument | None:
        return next((each for each in self.arguments if each.name == name), None)


@dataclass
class Family:
    name: str
    parent: str
    group: str
    abi: str = "c"
    decorated: bool = False
    sonames: list[str] = field(default_factory=list)


@dataclass
class Enumeration:
    name: str
    values: dict[str, int]
    row_major: str = ""  # the enumerator under which a function's matrices are stored by rows


@dataclass
class Macro:
    parameters: list[str]
    body: str


@dataclass
class Catalog:
    families: dict[str, Family] = field(default_factory=dict)
    enumerations: dict[str, Enumeration] = field(default_factory=dict)
    macros: dict[str, Macro] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
