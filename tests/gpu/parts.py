"""Finds the checks. Each file in checks/ is a part, and its ORDER says how early it runs."""

from __future__ import annotations

import importlib
import traceback
from collections.abc import Callable
from dataclasses import dataclass

from harness import KIT, Failed, Harness

PART_SECONDS = 300
# What it takes to stop a check and save its files.
SPARE_SECONDS = 3
DEFAULT_ORDER = 50


@dataclass(frozen=True)
class Check:
    name: str  # PART/CHECK
    seconds: int
    function: Callable[[Harness], str]


def failing(name: str, reason: str) -> Check:
    def fail(_: Harness) -> str:
        raise Failed(reason)

    return Check(name, 1, fail)


def load_part(part: str) -> tuple[int, list[Check]]:
    """A file that does not load becomes a check that fails, so that the others still run."""
    try:
        module = importlib.import_module(f"checks.{part}")
    except Exception:
        return 0, [failing(f"{part}/invalid", traceback.format_exc())]
    checks = [
        Check(f"{part}/{name.replace('_', '-')}", function.seconds, function)
        for name, function in vars(module).items()
        if hasattr(function, "seconds") and function.__module__ == module.__name__
    ]
    seconds = sum(check.seconds + SPARE_SECONDS for check in checks)
    if seconds > PART_SECONDS:
        reason = f"it could take {seconds} s, over {PART_SECONDS}; split the file"
        checks.append(failing(f"{part}/invalid", reason))
    return getattr(module, "ORDER", DEFAULT_ORDER), checks


def all_checks() -> list[Check]:
    parts = [load_part(path.stem) for path in sorted((KIT / "checks").glob("*.py"))]
    return [check for _, checks in sorted(parts, key=lambda part: part[0]) for check in checks]
