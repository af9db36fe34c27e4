"""Finds extents in the sentences of LAPACK's documentation. Whatever fits none of the known
phrasings stays unknown."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass

from model import CatalogError
from syntax import split_list

GROUP = r"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)"
TERM = rf"(?:(?:max|min|abs) ?{GROUP}|{GROUP}|\w+)"
FORMULA = rf"{TERM}(?: ?(?:\*\*|[-+*/]) ?{TERM})*"
LETTERS = r"'\w'(?:(?:,| or|, or) (?:(?P=option) ?= ?)?'\w')*"
CONDITION = (
    rf"\b(?:if|when) (?P<option>\w+) ?= ?(?P<letters>{LETTERS})(?! ?,? ?(?:and|or) \w+ ?[=<>])"
)
HEDGE = r"\b(?:if|when|unless|where|or)\b"


@dataclass
class Names:
    """The arguments that an extent may use."""

    integers: set[str]
    options: set[str]


def formula(text: str, names: Names) -> str | None:
    text = text.replace(" ", "").replace("/", "//")
    if not set(re.findall(r"[a-z_]\w*", text)) <= names.integers | {"min", "max", "abs"}:
        return None
    if not re.fullmatch(r"[\w+*/(),-]+", text) or re.search(r"(?<!min|max|abs)(?<=[\w)])\(", text):
        return None
    try:
        tree = ast.parse(text, mode="eval")
    except SyntaxError:
        return None
    if any(isinstance(node, ast.Tuple) for node in ast.walk(tree)):
        return None
    text = ast.unparse(tree)
    text = re.sub(r" (\*\*|\*|//) ", r"\1", text)
    return re.sub(r"^1 \+ \((\w+) - 1\)\*(?:abs\((\w+)\)|(inc\w*))$", r"strided(\1, \2\3)", text)


def without_floor(text: str) -> str:
    """max(1, n) is there only because Fortran 77 has no empty arrays."""
    match = re.fullmatch(r"max\((.*)\)", text)
    try:
        operands = split_list(match[1]) if match else []
    except CatalogError:
        return text
    if "1" not in operands or any(each.find(")") < each.find("(") for each in operands):
        return text
    operands.remove("1")
    return operands[0] if len(operands) == 1 else f"max({', '.join(operands)})"


def condition(match: re.Match[str], names: Names, is_negated: bool = False) -> str | None:
    if match["option"] not in names.options:
        return None
    letters = "".join(dict.fromkeys(re.findall(r"'(\w)'", match["letters"].upper())))
    operator = ("==", "!=")[is_negated] if len(letters) == 1 else ("in", "not in")[is_negated]
    return f"{match['option']} {operator} '{letters}'"


def cases(text: str, value: str, names: Names) -> list[tuple[str, str]] | None:
    """Pairs each value in the text with its condition. The default comes last, with none."""
    shape = ""
    values, conditions = [], []
    pattern = rf"{CONDITION}|{value}|(?P<otherwise>\b(?:otherwise|else)\b)|{HEDGE}"
    for match in re.finditer(pattern, text):
        test = condition(match, names) if match["option"] else None
        if test:
            shape += "C"
            conditions.append(test)
        elif match["value"]:
            shape += "V"
            values.append(match["value"])
        elif match[0] != "or":
            shape += "O" if match["otherwise"] else "?"
    if re.fullmatch(r"V(CV)+", shape) and values[0] == "1":
        values.append(values.pop(0))
    elif not re.fullmatch(r"V|((CV)+|(VC)+)(OV|VO)|(CV){2,}|(VC){2,}", shape):
        return None
    return list(zip([*conditions, ""], values))


def chain(choices: list[tuple[str, str]]) -> str:
    if len({value for _, value in choices}) == 1:
        return choices[0][1]
    tests = {test[-3:] for test, _ in choices}
    if len(choices) == 2 and tests in ({"'L'", "'R'"}, {"'C'", "'R'"}, {"'U'", "'L'"}):
        choices = [choices[0], ("", choices[1][1])]
    elif choices[-1][0]:
        choices = [*choices, ("", "unknown")]
    return " else ".join(f"{value} if {test}" if test else value for test, value in choices)


def least_leading_dimension(name: str, text: str, names: Names) -> str | None:
    bound = rf"(?:\b{name} ?(?:>=|\.ge\.)|\bmust be at least) ?(?P<value>{FORMULA})"
    found = cases(text, bound, names) or []
    values = [formula(value, names) for _, value in found]
    if not found or None in values:
        return None
    rows = chain([(test, without_floor(value or "")) for (test, _), value in zip(found, values)])
    return None if rows == "1" else f"({rows})" if " if " in rows else rows


def dimension_list(text: str, names: Names) -> list[str] | None:
    try:
        texts = split_list(text[1:-1] if re.fullmatch(GROUP, text) else text)
    except CatalogError:
        return None
    found = [formula(each, names) for each in texts]
    known = [each for each in found if each]
    if len(known) < len(found):
        return None
    # A workspace query writes to the first element, so there the floor matters.
    return [each if "work" in each else without_floor(each) for each in known]


def dimensions(text: str, names: Names) -> list[str] | None:
    """Reads what follows the word 'dimension', up to the description of the contents."""
    start = re.match(r"[^.]{0,60}?\b(?:dimensions?|length|size)\b:? ?(?:is |at least )?", text)
    start = start or re.match(r"[^.]{0,40}? array,? (?=\()", text)
    if not start:
        return None
    text = text[start.end() :]
    bare = CONDITION.replace("?P<option>", "?:").replace("?P<letters>", "?:")
    bare = bare.replace("(?P=option)", r"\w+")
    listed = re.match(rf"(?:{GROUP},? ?(?:{bare}|otherwise)(?:[ ,;.]|or\b|and\b|at least)*)+", text)
    found = cases(listed[0], f"(?P<value>{GROUP})", names) if listed else None
    if not found:
        single = re.match(FORMULA, text)
        # A condition on the same line qualifies the extent; on a later line it starts a sentence.
        if not single or re.match(rf"[ ,]*(?:{HEDGE}|\(|by\b|x\b)", text[single.end() :]):
            return None
        found = [("", single[0])]
    lists = [dimension_list(value, names) or [] for _, value in found]
    if len({len(each) for each in lists}) != 1 or not lists[0]:
        return None
    tests = [test for test, _ in found]
    return [chain(list(zip(tests, column))) for column in zip(*lists)]


def use_condition(name: str, text: str, names: Names) -> str:
    """When the array is touched at all, if the text says that it sometimes is not."""
    subject = (
        rf"(?:(?:the )?array )?(?:{name}|it|this array) (?:is not|will not be) (?:referenced|used)"
    )
    for pattern in (
        rf"(?:^|[.;] ){CONDITION},? (?:then )?{subject}(?:[.;]| and|$)",
        rf"(?:{subject}|[.;] not referenced) {CONDITION}(?:[.;]|$)",
    ):
        match = re.search(pattern, text)
        if match:
            return condition(match, names, is_negated=True) or ""
    return ""


def describe(name: str, texts: dict[str, str], declared: str, names: Names) -> tuple[str, str]:
    """An array's dimensions and the condition for its use, from the text on each argument."""
    flat = {key: " ".join(text.lower().split()) for key, text in texts.items()}
    lines = [" ".join(line.lower().split()) for line in texts.get(name, "").splitlines()]
    # A capital at the start of a line ends the sentence before it, full stop or not.
    marks = [
        ". " if re.match(r"\s*(If|When|Where)\b", line) else " "
        for line in texts.get(name, "").splitlines()
    ]
    text = "".join(mark + line for mark, line in zip(marks, lines) if line).strip()
    text = text.replace("..", ".")
    found = dimensions(text, names) or dimension_list(declared.lower(), names)
    stride = re.match(r"\( ?(\w+) ?,", declared.lower())
    if not found or (stride and stride[1] in names.integers and found[0] != stride[1]):
        return "", ""
    if len(found) == 2 and found[0].startswith("ld") and found[0] in flat:
        rows = least_leading_dimension(found[0], flat[found[0]], names)
        if rows:
            found[0] += f" >= {rows}"
    return ", ".join(found), use_condition(name, text, names)
