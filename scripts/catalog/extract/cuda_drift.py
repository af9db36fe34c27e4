"""Finds the symbols whose arguments differ between releases, and gives each a signature that is
safe under all of them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from cuda_types import Unforwardable
from model import TYPES, Argument, Function

INTEGER_REGISTERS = 6
VECTOR_REGISTERS = 8
VECTOR_WORDS = {"f32": 1, "f64": 1, "c32": 1, "c64": 2}
HEADING = """\
# Made by extract_cuda.py. These symbols take different arguments in different
# releases. Each keeps the leading arguments that all agree on, and is padded to the most stack
# words that any takes.
# The other releases compared:
{}
#
# symbol, arguments agreed on, stack words
"""


@dataclass
class Drift:
    agreed: int
    stack_words: int


def vector_words(argument: Argument) -> int:
    return VECTOR_WORDS.get(argument.type, 0) if argument.passing == "value" else 0


def stack_words(arguments: list[Argument]) -> int:
    """Under the System V convention for x86-64."""
    integers = vectors = stack = 0
    for argument in arguments:
        words = vector_words(argument) or max(1, (argument.struct_size + 7) // 8)
        if vector_words(argument) and vectors + words <= VECTOR_REGISTERS:
            vectors += words
        elif not vector_words(argument) and words <= 2 and integers + words <= INTEGER_REGISTERS:
            integers += words
        elif argument.type == "c64" and argument.passing == "value":
            raise Unforwardable(f"{argument.name} is aligned to 16 bytes on the stack")
        else:
            stack += words
    return stack


def layout_of(argument: Argument) -> tuple[str, str, int]:
    if argument.passing == "array" or (argument.type, argument.passing) == ("address", "value"):
        return "pointer", "value", 0
    return (
        argument.type if argument.type in TYPES else "i32",
        argument.passing,
        argument.struct_size,
    )


def agree(ours: Argument, theirs: Argument) -> bool:
    """An argument is the same one unless both its name and its type have changed."""
    is_related = ours.name == theirs.name or ours.type == theirs.type
    return is_related and layout_of(ours) == layout_of(theirs)


def find_drift(current: Function, others: list[Function]) -> Drift | None:
    forms = [current.arguments, *(each.arguments for each in others)]
    agreed = 0
    for ours, *theirs in zip(*forms):
        if not all(agree(ours, each) for each in theirs):
            break
        agreed += 1
    if all(len(form) == agreed for form in forms):
        return None
    # The preload saves the vector registers only for a function that is known to use them.
    saves_vectors = any(map(vector_words, current.arguments[:agreed]))
    if not saves_vectors and any(vector_words(each) for form in forms for each in form):
        raise Unforwardable("releases disagree on where its reals are")
    return Drift(agreed, max(map(stack_words, forms)))


def narrowed(function: Function, drift: Drift) -> Function:
    arguments = function.arguments[: drift.agreed]
    while stack_words(arguments) < drift.stack_words:
        arguments.append(Argument(f"unknown{len(arguments) + 1}", "pointer"))
    return replace(function, arguments=arguments)


def write_drifts(path: Path, drifts: dict[str, Drift], releases: list[str]) -> None:
    rows = (f"{name} {each.agreed} {each.stack_words}\n" for name, each in sorted(drifts.items()))
    path.write_text(
        HEADING.format("\n".join(f"#   {each}" for each in releases)) + "".join(rows),
        encoding="utf-8",
    )


def read_drifts(path: Path) -> dict[str, Drift]:
    lines = path.read_text(encoding="utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {symbol: Drift(int(agreed), int(words)) for symbol, agreed, words in rows}
