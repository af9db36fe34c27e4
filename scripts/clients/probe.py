"""Writes the data of rocblas-bench or rocsolver-bench by running it, where its source is lacking.

The options and defaults come from --help. Their kinds and values, which that does not give, come
from an earlier release's data. Each function that either release names is tried on a tiny problem.
"""

from __future__ import annotations

import argparse
import re
import subprocess
from pathlib import Path

from client_data import DATA, Client, Option, write

SIZES = {"--vl": "0", "--side": "L", "--storev": "C"}


def output_of(command: list[str]) -> str:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=20)
    return result.stdout + result.stderr


def options_in(help_text: str, earlier: dict[str, Option]) -> list[Option]:
    options = []
    for entry in re.split(r"\n(?=--?\w)", help_text)[1:]:
        names = re.findall(r"--?\w+", re.split(r" <value>|  ", entry)[0])
        stated = re.search(r"\(Default value is: ([^)]*)\)", entry)
        default = stated[1].replace("\0", "0") if stated else ""  # an int8_t comes as a byte
        known = earlier.get(names[0], Option(names, "letter" if default.isalpha() else "integer"))
        names += [name for name in known.names if name not in names]
        options.append(Option(names, known.kind, default, known.values))
    return options


def probe_rocblas(command: list[str], client: Client, names: set[str]) -> None:
    start = [*command, "-f", "asum", "-n", "0"]
    types = client.option("-r").values
    refused = {word for word in types if "Invalid value" in output_of([*start, "-r", word])}
    for option in client.options:
        option.values = [word for word in option.values if word not in refused]
    for name in sorted(names):
        trials = (output_of([*command, "-f", name, "-r", r, "-m", "0", "-n", "0"]) for r in "sc")
        if any("Invalid combination" not in text for text in trials):
            client.functions[name] = ""


def probe_rocsolver(command: list[str], client: Client, names: set[str], earlier: Client) -> None:
    """Given every option, the client names those that the function did not read. A function that
    stops before that is taken to read what it read in the earlier release."""
    common = {option.names[0] for option in earlier.options if not option.groups}
    own = [option for option in client.options if option.names[0] not in common]
    flags = frozenset(option.names[0].lstrip("-") for option in own)
    words = ["--perf", "1"]
    for option in own:
        words += [option.names[0], option.default or SIZES.get(option.names[0], "1")]
    groups: dict[frozenset[str], str] = {}
    for name in sorted(names):
        trials = (output_of([*command, "-f", name, "-r", r, *words]) for r in "sc")
        text = next((text for text in trials if "Invalid combination" not in text), None)
        if text is None:
            continue
        if unread := re.search("Not all arguments were consumed: (.*)", text):
            read = flags - set(unread[1].split())
        else:
            takers = [o for o in earlier.options if earlier.functions.get(name) in o.groups]
            read = frozenset(option.names[0].lstrip("-") for option in takers)
        client.functions[name] = groups.setdefault(read, name)
    for option in own:
        flag = option.names[0].lstrip("-")
        option.groups = [name for read, name in groups.items() if flag in read] or ["none"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", help="of ROCm, such as 7.2.4")
    parser.add_argument("earlier", help="a release that has data")
    parser.add_argument("client", type=Path, help="the program's file")
    parser.add_argument("--launcher", help="a program to run it with")
    arguments = parser.parse_args()
    program = arguments.client.name
    command = [word for word in (arguments.launcher, str(arguments.client)) if word]
    lines = (DATA / program / f"{arguments.earlier}.tsv").read_text().splitlines()
    rows = [line.split("\t") + [""] * 5 for line in lines]
    earlier = {
        row[1].split()[0]: Option(row[1].split(), row[2], "", row[4].split(), row[5].split())
        for row in rows
        if row[0] == "option"
    }
    functions = {row[1]: row[2] for row in rows if row[0] == "function"}
    names = set(functions)
    imports = arguments.client.read_bytes().decode("latin-1")
    client = Client(options_in(output_of([*command, "--help"]), earlier), {})
    if program == "rocblas-bench":
        probe_rocblas(
            command, client, names | set(re.findall(r"\0rocblas_(\w+_ex)(?=\0)", imports))
        )
    else:
        names |= set(re.findall(r"\0rocsolver_[sdcz]((?!et_|reate|estroy)\w+)(?=\0)", imports))
        probe_rocsolver(command, client, names, Client(list(earlier.values()), functions))
    write(program, arguments.release, "runs of the client, by scripts/clients/probe.py", client)


if __name__ == "__main__":
    main()
