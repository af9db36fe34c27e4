"""Finding the preload and diag-analyze, and running the latter untraced."""

from __future__ import annotations

import os
from pathlib import Path

from ._error import Error

PRELOAD = "libdiagtrace.so"
ANALYZER = "diag-analyze"

_SITE = Path(__file__).resolve().parent.parent


def _find(name: str, *folders: str) -> str:
    """Looks in a checkout's build, in the folder of pip install --target, and in the prefix."""
    places = [_SITE / folder / name for folder in folders]
    if _SITE.parts[-2:] == ("scripts", "python"):
        places.insert(0, _SITE.parent.parent / "build" / name)
    libs = [path for path in (_SITE, *_SITE.parents) if path.name in ("lib", "lib64")]
    places += [lib.parent / folder / name for lib in libs[:1] for folder in folders]
    for place in places:
        if place.is_file():
            return str(place)
    raise Error(f"{name} is missing; it should be at " + " or ".join(map(str, places)))


def preload_path() -> str:
    return _find(PRELOAD, "bin", "lib")


def analyzer_path() -> str:
    return _find(ANALYZER, "bin")


def untraced_environment() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if name != "LD_PRELOAD" and not name.startswith("DIAGTRACE_")
    }
