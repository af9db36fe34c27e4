"""Reads the catalog's text. preload/common/catalog/README describes the format."""

from __future__ import annotations

import fnmatch
import re
from dataclasses import replace
from pathlib import Path

import libraries
from model import (
    LOW_PRECISIONS,
    PRECISIONS,
    TYPES,
    Argument,
    Catalog,
    CatalogError,
    Enumeration,
    Family,
    Function,
    Generation,
    Macro,
    Status,
)
from syntax import BRACES, blaming, expand_braces, expect, split_list, statements

FLAGS = ("off", "nobench", "variadic", "device-work", "polls", "joins-job", "waits")
VERSION_CLAUSES = (
    "version-by-property",
    "version-as-number",
    "version-as-text",
    "version-in-parts",
)
DIRECTION = r"(?:(?P<direction>in|out|inout) )?"
EXTENT = r"(?:\[(?P<dimensions>[^]]*)\](?: if (?P<used_if>.+))?)?"
ARGUMENT = re.compile(DIRECTION + r"(?P<type>\w+) (?P<mark>[*?])?(?P<name>[a-z]\w*)" + EXTENT)
REVISION = re.compile(DIRECTION + r"(?P<name>[a-z]\w*)" + EXTENT)
DECLARATION = re.compile(r"([\w{},]+)\((.*)\)(?: -> (\w+))?")


def read_status(text: str) -> Status:
    form = r"([a-z]\w*|enum-result)(?: as (code|info|success|signed))?"
    source, kind = expect(form, text, "a status").groups("code")
    if source == "none":
        return Status()
    if source == "enum-result":
        return Status("result", kind, only_if_enum=True)
    return Status(source, kind)


def read_family(catalog: Catalog, clauses: list[str]) -> None:
    name = expect(r"family (\w+)", clauses[0], "a family")[1]
    if name in catalog.families:
        raise CatalogError(f"family {name} is defined twice")
    family = catalog.families[name] = Family(name, parent=name, group=name, built_on=name)
    for clause in clauses[1:]:
        keyword, _, rest = clause.partition(" ")
        if keyword in ("parent", "group") and rest in catalog.families:
            setattr(family, keyword, rest)
        elif keyword == "abi" and rest in ("c", "fortran"):
            family.abi = rest
        elif clause in ("decorated", "gpu"):
            setattr(family, clause, True)
        elif keyword in VERSION_CLAUSES and rest:
            setattr(family, keyword.replace("-", "_"), rest)
        elif keyword == "version-scale" and rest.isdigit() and int(rest) >= 100:
            family.version_scale = int(rest)
        elif keyword == "sonames":
            family.sonames += libraries.word_list(rest).split()
        elif keyword == "sonames-of" and rest in catalog.families:
            family.sonames += catalog.families[rest].sonames
        elif keyword == "built-on" and rest in catalog.families and rest != name:
            family.built_on = rest
        elif keyword == "status":
            family.status = read_status(rest)
        else:
            libraries.apply_clause(libraries.FAMILY, family.clauses, clause)


def read_generation(catalog: Catalog, text: str) -> None:
    form = r"generation (\w+);sonames ([^;]+);exports (\w+)"
    name, sonames, exports = expect(form, text, "a generation").groups()
    if name in catalog.generations:
        raise CatalogError(f"generation {name} is defined twice")
    catalog.generations[name] = Generation(libraries.word_list(sonames).split(), exports)


def read_enumeration(catalog: Catalog, clauses: list[str]) -> None:
    name, body = expect(r"enum (\w+) (.+)", clauses[0], "an enumeration").groups()
    if name in catalog.enumerations or name in TYPES:
        raise CatalogError(f"type {name} is defined twice")
    enumeration = catalog.enumerations[name] = Enumeration(name, {})
    for word in body.split():
        enumerator, value = expect(r"(\w+)=(-?\d+)", word, "an enumerator").groups()
        if enumerator in enumeration.values or not -(2**31) <= int(value) < 2**31:
            raise CatalogError(f"{word} is repeated or does not fit in 32 bits")
        enumeration.values[enumerator] = int(value)
    for clause in clauses[1:]:
        if clause == "bit-set":
            enumeration.is_bit_set = True
            continue
        choices = "|".join(enumeration.values)
        enumeration.row_major = expect(f"row-major ({choices})", clause, "a layout")[1]


def read_macro(catalog: Catalog, text: str) -> None:
    name, parameters, body = expect(r"define (\w+)\((.*?)\) = (.+)", text, "a macro").groups()
    if name in catalog.macros:
        raise CatalogError(f"macro {name} is defined twice")
    catalog.macros[name] = Macro(split_list(parameters), body)


def read_argument(text: str, abi: str, precision: dict[str, str]) -> Argument:
    match = expect(ARGUMENT, text, "an argument")
    kind = precision.get(match["type"], match["type"])
    if match["dimensions"] is not None:
        passing = "array"
    elif match["mark"] == "?":
        passing = "device"
    elif match["mark"] or kind == "string" or (abi == "fortran" and kind != "pointer"):
        passing = "reference"
    else:
        passing = "value"
    direction = match["direction"] or "in"
    argument = Argument(
        match["name"], kind, passing, direction, match["dimensions"] or "", match["used_if"] or ""
    )
    if passing == "array" and match["mark"] == "*":
        argument.grouping = "per_member"
    if re.fullmatch(r"struct\d+", kind):
        argument.type, argument.struct_size = "struct", int(kind[len("struct") :])
    return argument


def revise_argument(function: Function, clause: str) -> None:
    match = expect(REVISION, clause, "a clause")
    argument = function.argument(match["name"])
    if not argument or (match["direction"] is None and match["dimensions"] is None):
        raise CatalogError(f"'{clause}' revises no argument of {function.symbol}")
    argument.direction = match["direction"] or argument.direction
    if match["dimensions"] is not None:
        if argument.passing != "array":
            raise CatalogError(f"{argument.name} of {function.symbol} is not an array")
        argument.dimensions = match["dimensions"]
        argument.used_if = match["used_if"] or ""


def rename_argument(function: Function, text: str) -> None:
    old, new = expect(r"(\w+) = (\w+)", text, "a renaming").groups()
    argument = function.argument(old)
    if not argument or function.argument(new):
        raise CatalogError(f"{function.symbol} lacks {old}, or has {new} already")
    argument.name = new


def set_state_rule(function: Function, purpose: str, text: str) -> None:
    name, state_rule = expect(r"(?:(\w+) = )?(.+)", text, "a state rule").groups()
    chosen = [
        argument
        for argument in function.arguments
        if name in (None, argument.name)
        and (argument.passing == "device" if purpose == "host" else argument.type == "scalar")
    ]
    if name and not chosen:
        raise CatalogError(f"{name} of {function.symbol} cannot have a {purpose} clause")
    for argument in chosen:
        setattr(argument, purpose, state_rule)


def set_groups(function: Function) -> None:
    count = function.argument("group_count")
    if not count or not function.argument("group_size"):
        raise CatalogError(f"{function.symbol} lacks group_count or group_size")
    for argument in function.arguments:
        if argument.passing == "reference":
            argument.grouping = "per_group"
    count.grouping = "group_count"
    function.batch = "group_count*group_size if group_count > 0 else 0"


def set_model(function: Function, keyword: str, text: str) -> None:
    text, _, condition = text.partition(" when ") if keyword == "variant" else (text, "", "")
    function.like, pairs = expect(r"(\w+)(?:\((.+)\))?", text, "a function").groups("")
    for pair in split_list(pairs):
        theirs, ours = expect(r"(\w+)=(\w+)", pair, "a renaming").groups()
        function.renamed[theirs] = ours
    if keyword == "variant":
        function.variant_if = condition or "1"


def apply_clause(function: Function, clause: str) -> None:
    keyword, _, rest = clause.partition(" ")
    if clause in FLAGS:
        function.flags.add(clause)
    elif clause == "on":
        function.flags.discard("off")
    elif clause == "bench":
        function.flags.discard("nobench")
    elif keyword in ("flops", "query", "name", "batch") and rest:
        setattr(function, keyword, rest)
    elif keyword == "name-without" and rest and function.symbol.startswith(rest):
        function.name = function.symbol[len(rest) :]
    elif keyword == "times" and rest:
        function.flops = function.flops and f"({rest})*({function.flops})"
    elif clause == "complex":
        function.is_complex = True
    elif keyword == "replaces":
        function.replaces, function.generation = expect(r"(\w+) in (\w+)", rest, "a form").groups()
    elif keyword in ("host", "format"):
        set_state_rule(function, keyword, rest)
    elif keyword in ("default", "values", "dominant"):
        name, text = expect(r"(\w+) = (.+)", rest, "a rule").groups()
        function.rules[keyword, name] = text
    elif keyword in ("compare", "residual"):
        name, text = expect(r"(\w+) = (.+)", rest, "a check").groups()
        function.rules[keyword, name] = text
    elif keyword == "refuse" and rest:
        reason, _, condition = rest.partition(" when ")
        function.refusals[reason] = condition or "1"
    elif keyword == "status":
        function.status = read_status(rest)
    elif keyword == "means" and rest:
        meaning, _, condition = rest.partition(" when ")
        function.statuses.append(("MEANS", meaning, condition or "1"))
    elif keyword == "tolerate" and rest:
        function.statuses.append(("TOLERATE", "", rest))
    elif keyword == "complains" and not rest:
        function.statuses.append(("COMPLAINS", "", "1"))
    elif keyword == "before" and rest:
        function.before.append(rest)
    elif keyword == "gpu" and rest:
        function.gpu.append(rest)
    elif keyword == "scan":
        function.scan.append(rest)
    elif keyword == "with":
        form = r"(?:(out) )?(\w+) (\w+) = (.+)"
        direction, kind, name, value = expect(form, rest, "a derived value").groups("in")
        function.arguments.append(Argument(name, kind, "derived", direction, value=value))
    elif keyword in ("on-entry", "on-success") and rest:
        getattr(function, keyword.replace("-", "_")).append(rest)
    elif keyword in ("like", "variant"):
        set_model(function, keyword, rest)
    elif clause == "grouped":
        set_groups(function)
    elif keyword == "rename":
        rename_argument(function, rest)
    elif keyword == "sized":
        name, sizer = expect(r"(\w+) = (\w+)", rest, "a size").groups()
        function.sized[name] = sizer
    else:
        revise_argument(function, clause)


def read_functions(catalog: Catalog, family: Family, place: str, clauses: list[str]) -> None:
    pattern, listed, result = expect(DECLARATION, clauses[0], "a declaration").groups("void")
    texts = split_list(listed)
    braces = BRACES.search(pattern)
    for choice in braces[1].split(",") if braces else [""]:
        symbol = expect(r"\w+", BRACES.sub(choice, pattern, count=1), "a symbol")[0]
        if symbol in catalog.functions:
            raise CatalogError(f"{symbol} is also declared at {catalog.functions[symbol].place}")
        precision = LOW_PRECISIONS.get(choice) or PRECISIONS.get(choice[:1].lower(), {})
        arguments = [read_argument(text, family.abi, precision) for text in texts]
        function = Function(symbol, family.name, arguments, precision.get(result, result))
        function.place, function.abi = place, family.abi
        for clause in clauses[1:]:
            apply_clause(function, clause.replace("@", choice))
        catalog.functions[symbol] = function


def read_declarations(catalog: Catalog, path: Path) -> None:
    family = None
    for place, clauses in statements(path):
        with blaming(place):
            keyword, _, rest = clauses[0].partition(" ")
            if keyword == "family":
                read_family(catalog, clauses)
            elif keyword == "generation":
                read_generation(catalog, ";".join(clauses))
            elif keyword in libraries.FORMS:
                libraries.read_definition(catalog, clauses)
            elif keyword == "list":
                libraries.read_list(catalog, ";".join(clauses))
            elif keyword == "alias":
                libraries.read_alias(catalog, ";".join(clauses))
            elif keyword == "enum":
                read_enumeration(catalog, clauses)
            elif keyword == "define":
                read_macro(catalog, ";".join(clauses))
            elif keyword == "in" and rest in catalog.families:
                family = catalog.families[rest]
                for clause in clauses[1:]:
                    family = replace(family, abi=expect(r"abi (c|fortran)", clause, "an ABI")[1])
            elif family and keyword != "in":
                read_functions(catalog, family, place, clauses)
            else:
                raise CatalogError("expected 'in' and a known family")


def meets(catalog: Catalog, function: Function, condition: str) -> bool:
    """A condition is an argument, a flag or a family, or - and one of those."""
    name = condition.lstrip("-")
    if name in catalog.families:
        holds = name == function.family
    else:
        holds = name in function.flags or bool(function.argument(name))
    return holds != condition.startswith("-")


def matching(catalog: Catalog, glob: str) -> list[str]:
    """One search for the glob's literal start is much faster than a match against each symbol."""
    if glob == "*":
        return list(catalog.functions)
    start = re.split(r"\W", glob)[0]
    candidates = re.findall(f"\n({start}.*)", "\n".join(["", *catalog.functions]))
    return fnmatch.filter(candidates, glob)


def select(catalog: Catalog, selector: str) -> list[Function]:
    pattern, *conditions = selector.split("/")
    symbols = []
    for glob in expand_braces(pattern):
        choices = expand_braces(glob.replace("?", "{s,d,c,z}"))
        if "*" in glob:
            found = [name for each in choices for name in matching(catalog, each)]
        else:
            found = [name for name in choices if name in catalog.functions]
        if not found:
            raise CatalogError(f"{glob} matches no function")
        symbols += found
    chosen = [catalog.functions[symbol] for symbol in dict.fromkeys(symbols)]
    for condition in conditions:
        chosen = [each for each in chosen if meets(catalog, each, condition)]
    if not chosen:
        raise CatalogError(f"{selector} matches no function")
    return chosen


def read_notes(catalog: Catalog, path: Path) -> None:
    for place, clauses in statements(path):
        with blaming(place):
            if clauses[0].startswith("define "):
                read_macro(catalog, ";".join(clauses))
                continue
            patterns, first = expect(r"([^:]+): (.+)", clauses[0], "a note").groups()
            for pattern in patterns.split():
                for function in select(catalog, pattern):
                    for clause in [first, *clauses[1:]]:
                        apply_clause(function, clause)


def files_under(folders: tuple[Path, ...], pattern: str) -> list[Path]:
    """In order of name, so that moving a file to another subfolder changes nothing."""
    paths = (path for folder in folders for path in folder.rglob(pattern))
    return sorted(paths, key=lambda path: (path.name, path))


def read_catalog(*folders: Path) -> Catalog:
    catalog = Catalog()
    for path in files_under(folders, "*.def") + files_under(folders, "*.api"):
        read_declarations(catalog, path)
    for path in files_under(folders, "*.notes"):
        read_notes(catalog, path)
    if not catalog.functions:
        raise CatalogError("the catalog declares no function")
    return catalog
