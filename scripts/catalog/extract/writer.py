"""Writes functions as catalog text, with one declaration for all the precisions that agree."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable
from dataclasses import replace

from model import PRECISIONS, Argument, Function

PRECISION_LETTER = re.compile(r"((?:cblas_|LAPACKE_)?(?:ila|i)?)([sdcz])(\w+)")
CUDA_PRECISION_LETTER = re.compile(
    r"(cublasI(?=[sdcz])|cublas(?:Xt)?|cusolver(?:Dn|Sp)|cusparse)([SDCZsdcz])([a-z]\w*)"
)
ROCM_PRECISION_LETTER = re.compile(
    r"(rocblas_i?|rocsolver_)(?!create|de|dotc?_(?:\w+_)?ex|scal|set|st(?:a|op))([sdcz])(\w+)"
)
STREAM_SUFFIX = re.compile(r"_pt(ds|sz)$")


def argument_text(argument: Argument, abi: str, aliases: dict[str, str]) -> str:
    direction = "" if argument.direction == "in" else f"{argument.direction} "
    is_starred = argument.passing == "reference" and abi == "c" and argument.type != "string"
    kind = aliases.get(argument.type, argument.type)
    mark = "?" if argument.passing == "device" else "*" if is_starred else ""
    text = f"{direction}{kind}{argument.struct_size or ''} {mark}{argument.name}"
    if argument.passing == "array":
        text += f"[{argument.dimensions}]"
    return f"{text} if {argument.used_if}" if argument.used_if else text


def body_text(function: Function, abi: str, letter: str, aliases: dict[str, str]) -> str:
    """Everything after the symbol."""
    text = "(" + ", ".join(argument_text(each, abi, aliases) for each in function.arguments) + ")"
    if function.result != "void":
        text += f" -> {aliases.get(function.result, function.result)}"
    if function.like:
        parts = PRECISION_LETTER.fullmatch(function.like)
        like = f"{parts[1]}@{parts[3]}" if parts and parts[2] == letter else function.like
        pairs = ", ".join(f"{theirs}={ours}" for theirs, ours in function.renamed.items())
        text += f"; like {like}({pairs})" if pairs else f"; like {like}"
    if function.name:
        parts = CUDA_PRECISION_LETTER.fullmatch(function.name)
        parts = parts or ROCM_PRECISION_LETTER.fullmatch(function.name)
        is_merged = parts and parts[2].lower() == letter
        text += (
            f"; name {parts[1]}@{parts[3]}" if parts and is_merged else f"; name {function.name}"
        )
    if function.query:
        text += f"; query {function.query}"
    return text + "".join(f"; {flag}" for flag in sorted(function.flags))


def expand(body: str, letter: str) -> str:
    return re.sub(r"(?<!')\b[TR]\b(?!')", lambda match: PRECISIONS[letter][match[0]], body)


def merge_precisions(variants: dict[str, Function], abi: str) -> list[tuple[str, str]]:
    """Gives the letters that share each body."""
    merged = []
    left = dict(variants)
    # A complex function goes first, since only it tells T from R.
    for letter in "zcds":
        if letter in left:
            aliases = {PRECISIONS[letter][name]: name for name in "RT"}
            body = body_text(left[letter], abi, letter, aliases)
            letters = [
                each
                for each in "sdcz"
                if each in left and expand(body, each) == body_text(left[each], abi, each, {})
            ]
            merged.append(("".join(letters), body))
            for each in letters:
                del left[each]
    return merged[::-1]


def merge_stream_forms(functions: list[Function], abi: str) -> list[tuple[str, str]]:
    """Gives a sort key and a line, which a function shares with its per-thread-stream twin."""
    twins: dict[tuple[str, str], list[Function]] = {}
    for function in functions:
        named = replace(function, name=function.name or function.symbol)
        key = STREAM_SUFFIX.sub("", function.symbol), body_text(named, abi, "", {})
        twins.setdefault(key, []).append(function)
    lines = []
    for (stem, body), members in twins.items():
        if len(members) == 1:
            lines.append(
                (members[0].symbol, members[0].symbol + body_text(members[0], abi, "", {}))
            )
        else:
            suffixes = ",".join(sorted(each.symbol[len(stem) :] for each in members))
            lines.append((stem, f"{stem}{{{suffixes}}}{body}"))
    return lines


def declarations(
    functions: Iterable[Function], abi: str, precision_letter: re.Pattern[str] = PRECISION_LETTER
) -> str:
    groups: dict[tuple[str, str], dict[str, Function]] = {}
    others = []
    for function in functions:
        parts = precision_letter.fullmatch(function.symbol)
        if parts:
            groups.setdefault((parts[1], parts[3]), {})[parts[2].lower()] = function
        else:
            others.append(function)
    lines = merge_stream_forms(others, abi)
    for (prefix, stem), variants in groups.items():
        for letters, body in merge_precisions(variants, abi):
            if len(letters) == 1:
                only = variants[letters]
                lines.append((prefix + stem, only.symbol + body_text(only, abi, "", {})))
            else:
                choices = ",".join(variants[each].symbol[len(prefix)] for each in letters)
                lines.append((prefix + stem, f"{prefix}{{{choices}}}{stem}{body}"))
    lines.sort(key=lambda line: line[0])
    return "".join(wrap(text) + "\n" for _, text in lines)


def enumeration_text(name: str, values: dict[str, int], letters: dict[str, str]) -> str:
    """An enumerator that matches a pattern in `letters` is written as its letter."""
    words = {}
    for enumerator, value in values.items():
        matches = (letter for each, letter in letters.items() if re.fullmatch(each, enumerator))
        words[next(matches, enumerator)] = (value + 2**31) % 2**32 - 2**31
    text = " ".join(["enum", name, *(f"{word}={value}" for word, value in words.items())])
    return textwrap.fill(text, 100, subsequent_indent="    ", break_long_words=False) + "\n"


def wrap(text: str) -> str:
    """Breaks lines only between arguments and between clauses."""
    glued = re.sub(r"(?<![,;]) ", "~", text)
    glued = re.sub(r"\[[^]]*\]", lambda match: match[0].replace(" ", "~"), glued)
    filled = textwrap.fill(
        glued, 100, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
    return filled.replace("~", " ")


def enumerations_text(
    functions: Iterable[Function],
    declared: dict[str, dict[str, int]],
    letters: dict[str, str],
    indirect: Iterable[str] = (),
) -> str:
    """The enumerations that the functions take or return, and the `indirect` ones."""
    names = set(indirect)
    for function in functions:
        names |= {function.result, *(each.type for each in function.arguments)} & set(declared)
    return "".join(enumeration_text(name, declared[name], letters) for name in sorted(names))
