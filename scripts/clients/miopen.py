"""Extracts MIOpenDriver's base names, and the options of the operations that we know.

The folder may hold MIOpen's source, or a program named MIOpenDriver, whose --help is then read.
That gives no types, and the defaults that its texts state, of which a few are out of date.
"""

from __future__ import annotations

import re
import subprocess

from client_data import STRING, Client, Option, Source, main, plain_default

DRIVERS = {
    "conv": "conv",
    "bnorm": "bn",
    "pool": "pool",
    "activ": "activ",
    "softmax": "softmax",
    "rnn": "rnn",
    "rnn_seq": "rnn_seq",
}
SUFFIXES = ["", "fp16", "bfp16", "fp32", "fp64", "int8", "fp8", "bfp8", "fp16fp32", "bfp16fp32"]
KINDS = {"int": "integer", "float": "real", "double": "real"}


def group_of(base: str) -> str:
    return next((stem for stem in DRIVERS if base in [stem + end for end in SUFFIXES]), "")


def from_source(source: Source) -> Client:
    bases = re.findall(r'arg [!=]= "(\w+)"', source.read_all(r"driver/driver\.hpp"))
    declaration = re.compile(
        rf'Add(?:Input|Tensor)Flag\(\s*"(\w+)",\s*\'(.)\',\s*"([^"]*)"'
        rf'(?:,(?:\s*{STRING})+,\s*"(\w+)")?',
        re.DOTALL,
    )
    options = [
        Option(
            [f"-{letter}", f"--{name}"],
            KINDS.get(kind, "text"),
            plain_default(default, {}) or default,
            groups=[group],
        )
        for group, stem in DRIVERS.items()
        for name, letter, default, kind in declaration.findall(
            source.read_all(rf"driver/{stem}_driver\.hpp")
        )
    ]
    return Client(options, {base: group_of(base) for base in bases})


def from_program(source: Source) -> Client:
    def output(*arguments: str) -> str:
        command = [str(source.root / "MIOpenDriver"), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout

    listed = re.sub(r"\[.*?\]", "", output().partition("Base Arguments:")[2])
    bases = [stem + end for stem in {*re.findall(r"\w+", listed), *DRIVERS} for end in SUFFIXES]
    options = []
    for group in DRIVERS:
        for entry in re.split(r"^ +--", output(group, "--help"), flags=re.MULTILINE)[1:]:
            name, letter = entry.split()[:2]
            stated = re.search(r"\(Default ?[-=] ?(-?[\w.]+)\)", entry)
            default = (plain_default(stated[1], {}) or stated[1]) if stated else ""
            if name != "help":
                options.append(Option([letter, f"--{name}"], "text", default, groups=[group]))
    return Client(options, {b: group_of(b) for b in bases if "Input Flags" in output(b, "--help")})


def extract(source: Source) -> Client:
    return from_program(source) if (source.root / "MIOpenDriver").exists() else from_source(source)


if __name__ == "__main__":
    main("MIOpenDriver", extract)
