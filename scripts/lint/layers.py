"""Checks that the C code's dependencies point one way, and that no folder is too full.

Usage: layers.py LAYERS_FILE [OBJECT_FOLDER], from the root of the source tree.

A module is the source and header files that share a path but for the extension. It depends on the
modules whose headers it includes and, given the objects, on those whose symbols it uses.
"""

import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from os.path import normpath
from pathlib import Path

INCLUDE_ROOTS = [Path("preload"), Path("analyzer")]
SHARED = Path("preload/common")
SUFFIXES = {".c", ".h", ".S", ".inc"}
MOST_FILES_IN_A_FOLDER = 40

Graph = defaultdict[Path, dict[Path, str]]


def read_layers(path: Path) -> dict[Path, int]:
    lines = [line.partition("#")[0].split() for line in path.read_text().splitlines()]
    return {Path(folder): rank for rank, line in enumerate(lines) for folder in line}


def add_includes(graph: Graph, sources: list[Path]) -> None:
    known = set(sources)
    for source in sources:
        uses = graph[source.with_suffix("")]
        for name in re.findall(r'^#\s*include ["<](.*?)[">]', source.read_text(), re.MULTILINE):
            for header in (Path(normpath(root / name)) for root in [source.parent, *INCLUDE_ROOTS]):
                if header in known:
                    uses[header.with_suffix("")] = f"includes {name}"


def current_objects(sources: list[Path], object_folder: Path) -> Iterator[tuple[str, Path]]:
    """Gives each object with its module. A build folder keeps the objects of sources that have
    since been moved or changed, so those are left out."""
    for source in (each for each in sources if each.suffix in {".c", ".S"}):
        built = object_folder / source.with_suffix(".o")
        if built.exists() and built.stat().st_mtime_ns >= source.stat().st_mtime_ns:
            yield str(built), source.with_suffix("")


def add_symbols(graph: Graph, sources: list[Path], object_folder: Path) -> None:
    definers = defaultdict(list)
    users = []
    modules = dict(current_objects(sources, object_folder))
    if not modules:
        sys.exit(f"{object_folder} has no objects")
    listing = subprocess.check_output(["nm", "-P", "-A", "-g", *modules], text=True)
    for line in listing.splitlines():
        path, _, entry = line.rpartition(": ")
        symbol, kind = entry.split()[:2]
        if kind in "Uvw":
            users.append((modules[path], symbol))
        else:
            definers[symbol].append(modules[path])
    for user, symbol in users:
        # The preload is never linked with the analyzer, though both may define a name.
        nearest = [each for each in definers[symbol] if each.parts[0] == user.parts[0]]
        shared = [each for each in definers[symbol] if each.is_relative_to(SHARED)]
        for definer in nearest or shared:
            graph[user].setdefault(definer, f"uses {symbol}")


def layer_of(module: Path, layers: dict[Path, int]) -> Path | None:
    return next((folder for folder in module.parents if folder in layers), None)


def wrong_directions(graph: Graph, layers: dict[Path, int]) -> Iterator[str]:
    for module, uses in sorted(graph.items()):
        own = layer_of(module, layers)
        if own is None:
            yield f"{module}: its folder is not in the list of layers"
            continue
        for used, how in uses.items():
            other = layer_of(used, layers)
            if other is None or other == own:
                continue
            is_shared = other.parts[0] == own.parts[0] or other.is_relative_to(SHARED)
            if layers[other] >= layers[own] or not is_shared:
                yield f"{module} {how}, but {own} may not depend on {other}"


def cycles(graph: Graph) -> Iterator[str]:
    edges = {module: set(uses) - {module} for module, uses in graph.items()}
    while True:
        try:
            TopologicalSorter(edges).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
        steps = (f"{a} {graph[a][b]}" for a, b in zip(cycle, cycle[1:], strict=False))
        yield "cycle: " + "; ".join(steps)
        edges[cycle[0]].remove(cycle[1])


def full_folders() -> Iterator[str]:
    roots = [*INCLUDE_ROOTS, Path("tests")]
    counts = Counter(path.parent for root in roots for path in root.rglob("*.[ch]"))
    for folder, count in sorted(counts.items()):
        if count > MOST_FILES_IN_A_FOLDER:
            yield f"{folder} has {count} C files; the limit is {MOST_FILES_IN_A_FOLDER}"


def main() -> int:
    layers = read_layers(Path(sys.argv[1]))
    graph: Graph = defaultdict(dict)
    paths = [path for root in INCLUDE_ROOTS for path in sorted(root.rglob("*"))]
    sources = [path for path in paths if path.suffix in SUFFIXES]
    add_includes(graph, sources)
    if len(sys.argv) > 2:
        add_symbols(graph, sources, Path(sys.argv[2]))
    problems = [*wrong_directions(graph, layers), *cycles(graph), *full_folders()]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
