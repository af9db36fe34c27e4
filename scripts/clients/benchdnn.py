"""Extracts the options of benchdnn's matmul and convolution drivers from oneDNN's documents."""

from __future__ import annotations

import re

from client_data import Client, Option, Source, main

DRIVERS = ["conv", "matmul"]
SHARED = ["knobs_common", "knobs_attr"]


def options_in(source: Source, document: str) -> set[str]:
    (path,) = source.paths(rf"tests/benchdnn/doc/{document}\.md")
    if source.revision:
        text = source.git("show", f"{source.revision}:{path}")
    else:
        text = (source.root / path).read_text()
    return set(re.findall(r"^(?: - `|#+ )(--[\w-]+)", text, re.MULTILINE))


def extract(source: Source) -> Client:
    shared = set().union(*(options_in(source, document) for document in SHARED))
    options = [Option([name], "text") for name in sorted(shared)]
    for driver in DRIVERS:
        own = options_in(source, f"driver_{driver}") - shared
        options += [Option([name], "text", groups=[driver]) for name in sorted(own)]
    return Client(options, dict.fromkeys(DRIVERS, ""))


if __name__ == "__main__":
    main("benchdnn", extract)
