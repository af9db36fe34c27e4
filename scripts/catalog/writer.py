"""Writes functions as catalog text, with one declaration for all the precisions that agree."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable

from model import PRECISIONS, Argument, Function

PRECISION_LETTER = re.compile(r"((?:cblas_|LAPACKE_)?(?:ila|i)?)([sdcz])(\w+)")


def argument_text(argument: Argument, abi: str, aliases: dict[str, str]) -> str:
    direction = "" if argument.direction == "in" else f"{argument.direction} "
    is_starred = argument.passing == "reference" and abi == "c" and argument.type != "string"
    kind = aliases.get(argument.type, argument.type)
    text = f"{direction}{kind} {'*' if is_starred else ''}{argument.name}"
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
    if function.query:
        text += f"; query {function.query}"
    return text + "".join(f"; {flag}" for flag in sorted(function.flags))


def expand(body: str, letter: str) -> str:
    return re.sub(r"(?<!')\b[TR]\b(?!')", lambda match: PRECISIONS[letter][match[0]], body)


def fold_precisions(variants: dict[str, Function], abi: str) -> list[tuple[str, str]]:
    """Gives the letters that share each body."""
    folded = []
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
            folded.append(("".join(letters), body))
            for each in letters:
                del left[each]
    return folded[::-1]


def declarations(functions: Iterable[Function], abi: str) -> str:
    groups: dict[tuple[str, str], dict[str, Function]] = {}
    lines = []
    for function in functions:
        parts = PRECISION_LETTER.fullmatch(function.symbol)
        if parts:
            groups.setdefault((parts[1], parts[3]), {})[parts[2]] = function
        else:
            lines.append((function.symbol, function.symbol + body_text(function, abi, "", {})))
    for (prefix, stem), variants in groups.items():
        for letters, body in fold_precisions(variants, abi):
            if len(letters) == 1:
                only = variants[letters]
                lines.append((prefix + stem, only.symbol + body_text(only, abi, "", {})))
            else:
                lines.append((prefix + stem, f"{prefix}{{{','.join(letters)}}}{stem}{body}"))
    lines.sort(key=lambda line: line[0])
    return "".join(wrap(text) + "\n" for _, text in lines)


def wrap(text: str) -> str:
    """Breaks lines only between arguments and between clauses."""
    glued = re.sub(r"(?<![,;]) ", "~", text)
    glued = re.sub(r"\[[^]]*\]", lambda match: match[0].replace(" ", "~"), glued)
    filled = textwrap.fill(
        glued, 100, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
    return filled.replace("~", " ")
