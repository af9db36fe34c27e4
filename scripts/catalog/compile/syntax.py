"""Splits the catalog's text into statements, clauses and lists."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from model import CatalogError

BRACES = re.compile(r"\{([^{}]*)\}")


@contextmanager
def blaming(place: str) -> Iterator[None]:
    try:
        yield
    except CatalogError as error:
        raise CatalogError(f"{place}: {error}") from None


def expect(pattern: str | re.Pattern[str], text: str, what: str) -> re.Match[str]:
    match = re.fullmatch(pattern, text)
    if not match:
        raise CatalogError(f"cannot read '{text}' as {what}")
    return match


def statements(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Yields each statement's place and its clauses."""
    found: list[tuple[int, list[str]]] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        words = line.partition("#")[0].split()
        if words and line[0].isspace() and found:
            found[-1][1].extend(words)
        elif words:
            found.append((number, words))
    for number, words in found:
        yield f"{path}:{number}", [clause.strip() for clause in " ".join(words).split(";")]


def split_list(text: str) -> list[str]:
    """Splits at the commas that are outside all brackets."""
    items = []
    pending = ""
    for piece in text.split(",") if text else []:
        pending += piece
        if pending.count("(") == pending.count(")") and pending.count("[") == pending.count("]"):
            items.append(pending.strip())
            pending = ""
        else:
            pending += ","
    if pending:
        raise CatalogError(f"unbalanced brackets in '{pending}'")
    return items


def expand_braces(pattern: str) -> list[str]:
    match = BRACES.search(pattern)
    if not match:
        return [pattern]
    head, tail = pattern[: match.start()], pattern[match.end() :]
    return [name for each in match[1].split(",") for name in expand_braces(head + each + tail)]
