"""python -m diagtrace: diag-analyze run, on this interpreter."""

from __future__ import annotations

import os
import signal
import subprocess
import sys

from ._error import Error
from ._programs import analyzer_path

USAGE = """\
Usage: python -m diagtrace [OPTIONS] SCRIPT [ARGUMENT...]
       python -m diagtrace [OPTIONS] -m MODULE [ARGUMENT...]
       python -m diagtrace [OPTIONS] -c CODE [ARGUMENT...]

Traces a Python program, prints its report and exits as it did.
The options are those of diag-analyze run --help, such as --check nan and -o FILE."""

# Every other option of diag-analyze run takes a value.
SWITCHES = ("--all", "--gpu-time", "--help", "--patch", "--redact", "--version")


def is_option(word: str) -> bool:
    return word.startswith("-") and word not in ("-", "--") and word[:2] not in ("-m", "-c")


def value_follows(option: str) -> bool:
    if not option.startswith("--"):
        return option == "-o"
    return "=" not in option and not any(switch.startswith(option) for switch in SWITCHES)


def split(words: list[str]) -> tuple[list[str], list[str]]:
    """Gives the options of diag-analyze, and the words for Python."""
    count = 0
    while count < len(words) and is_option(words[count]):
        count += 2 if value_follows(words[count]) else 1
    options, program = words[:count], words[count:]
    return options, program[1:] if program[:1] == ["--"] else program


def main() -> int:
    options, program = split(sys.argv[1:])
    if "-h" in options or "--help" in options:
        print(USAGE)
        return 0
    if not program and "--version" not in options:
        print(USAGE, file=sys.stderr)
        return 2
    # multiprocessing passes on flags such as -O and -W in the same way.
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        analyzer = analyzer_path()
        os.execv(analyzer, [analyzer, "run", *options, "--", sys.executable, *flags, *program])
    except (Error, OSError) as error:
        print(f"diagtrace: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
