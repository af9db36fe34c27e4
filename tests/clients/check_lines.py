"""Usage: check_lines.py [--defaults] [--since RELEASE] [--lacks RELEASE:WORD]... < LINES

Holds commands for AMD's bench clients against the data beside this file. Some release must have
a line's function, and every release that has it must accept the line.

--since RELEASE       Only this release and later ones.
--lacks RELEASE:WORD  That release need not take lines with this flag or value. It is an error if no
                      line needs the excuse. With the release left empty, WORD is a function that
                      no release has.
--defaults            Each value must instead be the default in every release that has its flag.
"""

from __future__ import annotations

import argparse
import re
import shlex
import sys
from collections import Counter
from functools import cache
from pathlib import Path

PATTERNS = {
    "integer": r"[-+]?\d+",
    "real": r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|nan)",
    "letter": r".",
    "text": r".*",
}


def version(release):
    return [int(number) for number in re.findall(r"\d+", release)]


def is_flag(word):
    return re.match(r"--?[A-Za-z]", word) and word not in ("-inf", "-nan")


class Release:
    def __init__(self, path):
        self.name = path.stem
        self.options = {}
        self.functions = {}
        for line in path.read_text().splitlines():
            row, names, *rest = line.split("\t") + [""] * 5
            if row == "function":
                self.functions[names] = rest[0] or names
            for name in names.split() if row == "option" else []:
                for group in rest[3].split() or [""]:
                    self.options[group, name] = rest[0], rest[1], rest[2].split()

    def option(self, function, flag):
        group = self.functions.get(function, "")
        return self.options.get((group, flag)) or self.options.get(("", flag))

    def function_of(self, first, flags):
        if first or not self.option("", "-f"):
            return " ".join(first)
        named = [values[0] for flag, values in flags if flag in ("-f", "--function") and values]
        return named[-1] if named else self.option("", "-f")[1]

    def refused_words(self, function, flags):
        for flag, values in flags:
            option = self.option(function, flag)
            if not option:
                yield flag
                continue
            kind, _, allowed = option
            if len(values) != (kind != "switch") and not (values and kind.endswith("+")):
                yield flag
                continue
            for value in values:
                fits = re.fullmatch(PATTERNS[kind.rstrip("+")], value)
                if not fits or (allowed and value not in allowed):
                    yield value


@cache
def releases_of(program):
    paths = sorted((Path(__file__).parent / program).glob("*.tsv"), key=lambda p: version(p.stem))
    return [Release(path) for path in paths] or sys.exit(f"no data for {program}")


def split(line):
    """The program, the words before its first flag, and each flag with the words after it."""
    program, *words = (
        shlex.split(line, comments=True) if "'" in line else line.split("#")[0].split()
    )
    flags = [("", [])]
    for word in words:
        if is_flag(word):
            flags.append((word, []))
        else:
            flags[-1][1].append(word)
    return Path(program).name, flags[0][1], flags[1:]


def refusals(releases, first, flags):
    functions = {release: release.function_of(first, flags) for release in releases}
    able = [r for r in releases if not r.functions or functions[r] in r.functions]
    if not able:
        yield f":{functions[releases[-1]]}"
    for release in able:
        for word in release.refused_words(functions[release], flags):
            yield f"{release.name}:{word}"


def wrong_defaults(releases, first, flags):
    for flag, values in flags:
        defaults = {
            (release.name, option[1])
            for release in releases
            for (group, name), option in release.options.items()
            if name == flag and (not first or group in ("", release.functions.get(first[0])))
        }
        if not defaults:
            yield f":{flag}"
        yield from (f"{name}:{flag}" for name, default in defaults if [default] != values)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--defaults", action="store_true")
    parser.add_argument("--since", default="0")
    parser.add_argument("--lacks", action="append", default=[])
    arguments = parser.parse_args()
    lines = [line for line in sys.stdin if line.strip() and not line.startswith("#")]
    counts, examples = Counter(), {}
    for line in lines:
        program, first, flags = split(line)
        releases = [r for r in releases_of(program) if version(r.name) >= version(arguments.since)]
        check = wrong_defaults if arguments.defaults else refusals
        for fault in check(releases, first, flags):
            counts[fault] += 1
            examples.setdefault(fault, line.strip())
    problems = [
        f"{fault} is wrong in {counts[fault]} lines, such as: {line}"
        for fault, line in examples.items()
        if fault not in arguments.lacks
    ]
    problems += [f"no line needs --lacks {fault}" for fault in arguments.lacks if not counts[fault]]
    problems += [] if lines else ["no lines to check"]
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
