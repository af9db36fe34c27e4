"""The table of figures and their targets."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    label: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    def verdict(self) -> str:
        if self.at_most is not None:
            target, met = f"at most {self.at_most:g}", self.value <= self.at_most
        elif self.at_least is not None:
            target, met = f"at least {self.at_least:g}", self.value >= self.at_least
        else:
            return ""
        return f"{target:<12} {'met' if met else 'MISSED'}"


Section = tuple[str, list[Row]]


def print_section(title: str, rows: Iterable[Row]) -> None:
    print(f"\n{title}")
    for row in rows:
        line = f"  {row.label:<52} {row.value:>9.2f} {row.unit:<7} {row.verdict()}"
        print(line.rstrip(), flush=True)
