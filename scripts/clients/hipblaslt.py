"""Extracts hipblaslt-bench's options from hipBLASLt's source.

For a release whose source is not at hand, give a folder whose help.txt has what the client prints
for --help. That says neither which numbers are integers nor which words an option allows.
"""

from __future__ import annotations

import re

from client_data import Client, Option, Source, main, program_options

TYPE_OPTIONS = "--precision --a_type --b_type --c_type --d_type --bias_type --aux_type"
READERS = {
    "string_to_hip_datatype": TYPE_OPTIONS,
    "string_to_hipblas_computetype": "--compute_type",
    "string_to_hipblaslt_activation_type": "--activation_type",
    "string_to_hipblaslt_bias_source": "--bias_source",
}


def words_read_by(function: str, text: str) -> list[str]:
    body = re.search(rf"\b{function}\(const std::string& value\)(.*?)\n}}", text, re.DOTALL)
    if not body:
        raise SystemExit(f"the source has no {function}")
    return re.findall(r'value == "(\w+)"', body[1])


def options_in_help(text: str) -> list[Option]:
    options = []
    for name, letter, value, rest in re.findall(
        r"^(--[\w-]+)(?: \|(-\w))?( <value>)?(.*)", text, re.MULTILINE
    ):
        default = "".join(re.findall(r"\(Default value is: (.*)\)", rest))
        kind = "real" if re.fullmatch(r"-?[\d.]+", default) else "text"
        options.append(Option(f"{name} {letter}".split(), kind if value else "switch", default))
    return options


def extract(source: Source) -> Client:
    if source.paths(r"help\.txt"):
        return Client(options_in_help((source.root / "help.txt").read_text()), {})
    text = source.read_all(r"clients/bench(marks|/src)/client\.cpp")
    names = source.read_all(r"src/include/auxiliary\.hpp|hipblaslt_datatype2string\.hpp")
    client = Client(program_options(text), {})
    for option in client.options:
        for function, flags in READERS.items():
            if option.names[0] in flags.split():
                option.values = words_read_by(function, names)
        if option.names[0] in ("--scaleA", "--scaleB") and option.kind == "text":
            option.values = re.findall(r'if\(s == "(\w)"\)', text)
    return client


if __name__ == "__main__":
    main("hipblaslt-bench", extract)
