"""The tables that find a function by its symbol. They must agree with catalog.c."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from model import Catalog, CatalogError

FILTER_INDEX_BITS = 20


def symbol_hash(symbol: str) -> int:
    """FNV-1a."""
    value = 2166136261
    for byte in symbol.encode():
        value = (value ^ byte) * 16777619 % 2**32
    return value


def hash_slots(symbols: list[str]) -> list[int]:
    if len(symbols) >= 0xFFFF:
        raise CatalogError("too many functions for the hash table's 16-bit indices")
    slots = [0] * (1 << (2 * len(symbols)).bit_length())
    for index, symbol in enumerate(symbols):
        value = symbol_hash(symbol)
        slot = value % len(slots)
        while slots[slot]:
            slot = (slot + 1) % len(slots)
        slots[slot] = value & 0xFFFF0000 | index + 1
    return slots


def initials(catalog: Catalog) -> list[int]:
    letters = {symbol[0] for symbol in catalog.functions}
    for symbol, function in catalog.functions.items():
        if function.abi == "fortran":
            letters.add(symbol[0].upper())
    return [int(chr(code) in letters) for code in range(256)]


def letter_positions(catalog: Catalog) -> list[int]:
    positions = [0] * 256
    for spelling in spellings(catalog):
        if spelling.startswith("_"):
            for position, byte in enumerate(spelling.encode()[:8]):
                positions[byte] |= 1 << position
    return positions


def spellings(catalog: Catalog) -> Iterator[str]:
    for symbol, function in catalog.functions.items():
        family = catalog.families[function.family]
        if not family.decorated:
            yield symbol
            continue
        cases = [symbol, symbol.upper()] if function.abi == "fortran" else [symbol]
        for parts in product(("", "scipy_"), cases, ("", "_", "_64", "64_", "_64_")):
            yield "".join(parts)


def gnu_hash(symbol: str) -> int:
    value = 5381
    for byte in symbol.encode():
        value = value * 33 + byte
    return value % 2**32


def spelling_filter(catalog: Catalog) -> list[int]:
    words = [0] * 2 ** (FILTER_INDEX_BITS - 5)
    for spelling in spellings(catalog):
        index = (gnu_hash(spelling) | 1) * 0x9E3779B1 % 2**32 >> 32 - FILTER_INDEX_BITS
        words[index // 32] |= 1 << index % 32
    return words
