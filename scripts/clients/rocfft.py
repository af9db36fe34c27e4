"""Extracts rocfft-bench's options from rocFFT's source."""

from __future__ import annotations

import re

from client_data import STRING, Client, Option, Source, main, plain_default

LISTS = r"--(length|[io](stride|size|offset)|(in|out)grid)"
KINDS = {
    "--precision": "text",
    "--token": "text",
    "--auto_allocation": "text",
    "--scalefactor": "real",
}


def members(enumeration: str, text: str) -> list[str]:
    return re.findall(r"\w+", re.findall(rf"enum {enumeration}\s*{{(.*?)}}", text, re.DOTALL)[0])


def declarations(text: str) -> list[tuple[list[str], bool, str]]:
    """Each option's names, whether it takes a value, and the code that declares it."""
    if "add_options()" in text:
        found = re.finditer(
            r'\(\s*"([\w,]+)",\s*(po::value(?:[^"\n]|\n(?!\s*\(\s*"))*)?',
            text[text.index("add_options()") : text.index("variables_map")],
        )
        return [
            ([("-" if len(n) == 1 else "--") + n for n in m[1].split(",")], bool(m[2]), m[0])
            for m in found
        ]
    found = re.finditer(rf'add_(option|flag)\(\s*"([^"]+)"(?:{STRING}|[^;"])*', text)
    return [(re.split(", *!?", m[2]), m[1] == "option", m[0]) for m in found]


def extract(source: Source) -> Client:
    enums = source.read_all(r"shared/fft_(params|enums)\.h")
    arrays, transforms = members("fft_array_type", enums), members("fft_transform_type", enums)
    numbers = {name: str(i) for names in (arrays, transforms) for i, name in enumerate(names)}
    options = []
    for names, has_value, code in declarations(source.read_all(r"clients/bench/bench\.cpp")):
        kind = KINDS.get(names[0], "integer") if has_value else "switch"
        default = re.search(r"default_val(?:ue)?\(([^()]*)\)", code)
        kind += "+" if re.fullmatch(LISTS, names[0]) else ""
        options.append(Option(names, kind, plain_default(default[1], numbers) if default else ""))
    client = Client(options, {})
    client.option("--precision").values = [
        name.removeprefix("fft_precision_") for name in members("fft_precision", enums)
    ]
    client.option("-t").values = [numbers[name] for name in transforms]
    for flag in ("--itype", "--otype"):
        client.option(flag).values = [numbers[name] for name in arrays]
    return client


if __name__ == "__main__":
    main("rocfft-bench", extract)
