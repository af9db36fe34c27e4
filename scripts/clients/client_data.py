"""What the scripts for AMD's bench clients share. tests/clients/README describes their output."""

from __future__ import annotations

import argparse
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "tests" / "clients"
STRING = r'"(?:[^"\\]|\\.)*"'
KINDS = {
    "bool": "switch",
    "char": "letter",
    "float": "real",
    "double": "real",
    "std::string": "text",
}


@dataclass
class Option:
    names: list[str]
    kind: str
    default: str = ""
    values: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)


@dataclass
class Client:
    options: list[Option]
    functions: dict[str, str]  # the group of each, or "" if it is alone

    def option(self, name: str) -> Option:
        return next(option for option in self.options if name in option.names)


@dataclass
class Source:
    """A library's source: a folder as it stands, or one revision in its Git repository."""

    root: Path
    revision: str | None

    def git(self, *arguments: str) -> str:
        command = ["git", "-C", str(self.root), *arguments]
        return subprocess.check_output(command, text=True, errors="replace")

    def paths(self, pattern: str) -> list[str]:
        """Those that end in a match of the regular expression."""
        if self.revision:
            paths = self.git("ls-tree", "-r", "--name-only", self.revision).splitlines()
        else:
            paths = [str(path.relative_to(self.root)) for path in self.root.rglob("*")]
        return sorted(path for path in paths if re.search(f"(^|/)({pattern})$", path))

    def read(self, path: str) -> str:
        """The C++ of a file, without its comments."""
        if self.revision:
            text = self.git("show", f"{self.revision}:{path}")
        else:
            text = (self.root / path).read_text(errors="replace")
        pattern = rf"({STRING}|'(?:[^'\\]|\\.)')|//[^\n]*|/\*.*?\*/"
        return re.sub(pattern, lambda match: match[1] or "", text, flags=re.DOTALL)

    def read_all(self, pattern: str) -> str:
        paths = self.paths(pattern)
        if not paths:
            raise SystemExit(f"{self.root}: no file matches {pattern}")
        return "\n".join(self.read(path) for path in paths)


def plain_default(expression: str, constants: dict[str, str]) -> str:
    expression = constants.get(expression, expression)
    if product := re.fullmatch(r"(\d+) *\* *(\d+)", expression):
        return str(int(product[1]) * int(product[2]))
    if re.fullmatch(r"-?[\d.]+", expression):
        return re.sub(r"\.0*$", "", expression)
    is_literal = re.fullmatch(rf"{STRING}|'.'|true|false", expression)
    return expression.strip("\"'") if is_literal else ""


def program_options(text: str, constants: dict[str, str] | None = None) -> list[Option]:
    """The options of a client that declares them as ("name,n", value<T>(...), "help")."""
    declaration = re.compile(
        r'\(\s*"(?P<names>[\w, ]+)",\s*'
        r'(?:"|(?P<maker>value|valueVec|bool_switch)(?:<(?P<type>[\w: ]+)>)?\([^()]*\)'
        r"(?:\s*->default_value\((?P<default>[^()]*)\))?)"
    )
    start = text.index("add_options()")
    options = []
    for match in declaration.finditer(text, start, text.index("variables_map", start)):
        names = [("-" if len(n) == 1 else "--") + n for n in re.split(", *", match["names"])]
        kind = KINDS.get(match["type"] or "bool", "integer")
        kind += "+" if match["maker"] == "valueVec" else ""
        options.append(Option(names, kind, plain_default(match["default"] or "", constants or {})))
    return options


def write(program: str, release: str, origin: str, client: Client) -> None:
    rows = [[f"# {program} {release}, from {origin}"]]
    rows += [
        ["option", " ".join(o.names), o.kind, o.default, " ".join(o.values), " ".join(o.groups)]
        for o in client.options
    ]
    rows += [["function", name, group] for name, group in sorted(client.functions.items())]
    path = DATA / program / f"{release}.tsv"
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join("\t".join(row).rstrip("\t") + "\n" for row in rows))


def main(program: str, extract: Callable[[Source], Client]) -> None:
    parser = argparse.ArgumentParser(description=f"Writes tests/clients/{program}/RELEASE.tsv.")
    parser.add_argument("release", help="of ROCm, such as 6.2.2")
    parser.add_argument("source", type=Path, help="the library's folder or Git repository")
    parser.add_argument("--revision", help="read this tag or commit instead of the folder's files")
    parser.add_argument("--origin", help="what the source is, if no revision says")
    arguments = parser.parse_args()
    source = Source(arguments.source, arguments.revision)
    origin = arguments.origin or "commit " + source.git(
        "rev-parse", "--short=12", f"{source.revision or 'HEAD'}^{{commit}}"
    )
    write(program, arguments.release, origin.strip(), extract(source))
