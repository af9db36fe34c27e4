"""What the catalog knows about a function, apart from how it is written or compiled."""

# The build must work on Python 3.8, which lacks dict[...].
# ruff: noqa: UP006, UP035

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Dict

INTEGER_TYPES = ("int", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64")
POINTER_TYPES = ("pointer", "address", "handle", "handle32")
COMPLEX_TYPES = ("c32", "c64")
NARROW_REAL_TYPES = ("f16", "bf16", "e5m2", "e4m3")
OTHER_TYPES = ("char", "string", "list", "f32", "f64", "scalar", "struct")
TYPES = (*INTEGER_TYPES, *COMPLEX_TYPES, *NARROW_REAL_TYPES, *POINTER_TYPES, *OTHER_TYPES)

# What T and R stand for in each precision.
PRECISIONS = {
    "s": {"T": "f32", "R": "f32"},
    "d": {"T": "f64", "R": "f64"},
    "c": {"T": "c32", "R": "f32"},
    "z": {"T": "c64", "R": "f64"},
}

# The same for the products in low precision, where S is the type of the factors' elements.
LOW_PRECISIONS = {
    "h": {"S": "f16", "T": "f16"},
    "b": {"S": "bf16", "T": "bf16"},
    "sh": {"S": "f16", "T": "f32"},
    "sb": {"S": "bf16", "T": "f32"},
    "s8u8s32": {"S": "i8", "T": "i32"},
    "s16s16s32": {"S": "i16", "T": "i32"},
    **{f"{each}{each}f32": {"S": each, "T": "f32"} for each in NARROW_REAL_TYPES},
}


class CatalogError(Exception):
    """A mistake in the catalog's text."""


class Constant(str):
    """A C constant, as opposed to a text for the table of strings."""


# The members of one row of a C table, by name.
Clauses = Dict[str, str]


@dataclass(frozen=True)
class Status:
    """Which output reports failure, and how. The default is a function that has no status."""

    source: str = ""  # an argument's name, or "result"
    kind: str = "none"  # none, code, info, success or signed
    only_if_enum: bool = False


@dataclass
class Argument:
    name: str
    type: str
    passing: str = "value"  # value, reference, array, device or derived
    direction: str = "in"  # in, out or inout
    dimensions: str = ""  # the text between the brackets; empty when unknown
    used_if: str = ""
    struct_size: int = 0
    grouping: str = ""  # group_count, per_group or per_member
    # State rules: whether a `device` argument is on the host, a scalar's format, a derived value.
    host: str = ""
    format: str = ""
    value: str = ""


@dataclass
class Function:
    symbol: str
    family: str
    arguments: list[Argument]
    result: str = "void"
    abi: str = "c"
    name: str = ""
    flags: set[str] = field(default_factory=set)
    flops: str = ""
    query: str = ""
    like: str = ""
    renamed: dict[str, str] = field(default_factory=dict)  # from the names that `like` uses
    variant_if: str = ""  # when each member gives the results of the function that it is like
    batch: str = ""  # the count of members
    sized: dict[str, str] = field(default_factory=dict)  # the function that sizes each array
    rules: dict[tuple[str, str], str] = field(default_factory=dict)  # by clause and argument
    before: list[str] = field(default_factory=list)
    refusals: dict[str, str] = field(default_factory=dict)  # each reason's condition
    status: Status | None = None  # without one, its family's
    statuses: list[tuple[str, str, str]] = field(default_factory=list)  # kind, text, condition
    gpu: list[str] = field(default_factory=list)  # clauses for device_rules.py
    scan: list[str] = field(default_factory=list)  # clauses for scan_rules.py
    on_entry: list[str] = field(default_factory=list)
    on_success: list[str] = field(default_factory=list)
    is_complex: bool = False  # although no argument's type says so
    replaces: str = ""  # the symbol that a library of `generation` exports this function under
    generation: str = ""
    place: str = ""

    def argument(self, name: str) -> Argument | None:
        for each in self.arguments:
            if each.name == name:
                return each
        return None


@dataclass
class Family:
    name: str
    parent: str
    group: str
    built_on: str
    abi: str = "c"
    decorated: bool = False
    gpu: bool = False
    version_by_property: str = ""
    version_as_number: str = ""
    version_as_text: str = ""
    version_in_parts: str = ""
    version_scale: int = 1000
    sonames: list[str] = field(default_factory=list)
    status: Status = Status()
    clauses: Clauses = field(default_factory=dict)  # those that libraries.py reads


@dataclass
class Generation:
    """Releases of a library, known by a soname or by a symbol that only they export."""

    sonames: list[str]
    exports: str


@dataclass
class Enumeration:
    name: str
    values: dict[str, int]
    row_major: str = ""  # the enumerator under which a function's matrices are stored by rows
    is_bit_set: bool = False


@dataclass
class Macro:
    parameters: list[str]
    body: str


@dataclass
class Catalog:
    families: dict[str, Family] = field(default_factory=dict)
    generations: dict[str, Generation] = field(default_factory=dict)
    enumerations: dict[str, Enumeration] = field(default_factory=dict)
    macros: dict[str, Macro] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    definitions: dict[str, list[Clauses]] = field(default_factory=dict)  # by their keyword
    aliases: list[Clauses] = field(default_factory=list)
    lists: dict[str, str] = field(default_factory=dict)
