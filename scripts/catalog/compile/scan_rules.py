"""Compiles which elements a call reads and writes; scan_rules.h describes the rules."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, replace

from bytecode import UNKNOWN, Code, Compiler, choose, fold, negate, number, parse
from model import COMPLEX_TYPES, Argument, Catalog, CatalogError, Function
from resolve import stride_of

FLOATING_TYPES = ("f32", "f64", *COMPLEX_TYPES)
CLAUSE = re.compile(r"(?:(in|out) )?([\w ]+) = (.+?)(?: when (.+))?")
TRIANGLE = re.compile(r"(triangle|hermitian)(?:_(band|packed))?")
ZERO, ONE = number(0), number(1)


@dataclass(frozen=True)
class ScanRule:
    when: Code = ONE
    rows: Code = ONE
    columns: Code = ONE
    step: Code = ONE
    below: Code = ()
    above: Code = ()
    stored_below: Code = ()
    stored_above: Code = ()
    members: Code = ()
    stride: Code = ()
    storage: str = "VECTOR"
    real_diagonal: bool = False
    direction: str = ""
    arg: int = 0

    def expressions(self) -> dict[str, Code]:
        return {name: code for name, code in vars(self).items() if isinstance(code, tuple)}


class ScanCompiler(Compiler):
    """A complex scalar can be compared with 0 and 1 here."""

    def scalar(self, name: str) -> Argument:
        argument = self.function.argument(self.renamed.get(name, name))
        if argument and argument.type in COMPLEX_TYPES and argument.passing != "array":
            return argument
        return super().scalar(name)

    def declared(self, array: Argument) -> ScanRule:
        """All of an argument, as far as its extent tells."""
        if array.passing != "array":
            return ScanRule(storage="SCALAR")
        if not array.dimensions:
            return ScanRule(when=UNKNOWN)
        rule = ScanRule(when=self.text(array.used_if or "1"))
        node = parse(array.dimensions)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "strided":
            return replace(rule, rows=self.compile(node.args[0]), step=self.compile(node.args[1]))
        if not isinstance(node, ast.Tuple):
            return replace(rule, rows=self.compile(node))
        leading, columns = node.elts
        if not isinstance(leading, ast.Compare):
            return ScanRule(when=UNKNOWN)
        return replace(
            rule,
            storage="FULL",
            rows=self.compile(leading.comparators[0]),
            columns=self.compile(columns),
            step=self.compile(leading.left),
        )

    def band_storage(self) -> str:
        return "BAND_ARRAY" if self.function.family == "lapacke" else "BAND"

    def triangle(self, whole: ScanRule, storage: str | None, sizes: list[Code]) -> ScanRule:
        is_upper = self.text("uplo == 'U'")
        near = self.text("-1 if diag == 'U' else 0") if self.function.argument("diag") else ZERO
        if storage:
            whole = replace(whole, rows=self.text("n"), columns=self.text("n"))
        far = sizes[0] if storage == "band" else fold("MAX", [whole.rows, whole.columns])
        rule = replace(whole, below=choose(is_upper, near, far), above=choose(is_upper, far, near))
        if storage == "band":
            return replace(
                rule,
                storage=self.band_storage(),
                stored_below=choose(is_upper, ZERO, far),
                stored_above=choose(is_upper, far, ZERO),
            )
        return replace(rule, storage="PACKED") if storage else rule

    def part(self, whole: ScanRule, text: str) -> ScanRule:
        node = parse(text)
        name = text.partition("(")[0]
        sizes = [self.compile(each) for each in node.args] if isinstance(node, ast.Call) else []
        triangle = TRIANGLE.fullmatch(name)
        if triangle and len(sizes) == (triangle[2] == "band"):
            rule = self.triangle(whole, triangle[2], sizes)
            return replace(rule, real_diagonal=triangle[1] == "hermitian")
        members = {
            ("all", 0): (),
            ("first", 1): ("rows",),
            ("block", 2): ("rows", "columns"),
            ("diagonals", 4): ("rows", "columns", "below", "above"),
            ("band", 4): ("rows", "below", "above", "stored_above"),
        }.get((name, len(sizes)))
        if members is None:
            raise CatalogError(f"cannot read '{text}' as a part of an array")
        rule = replace(whole, **dict(zip(members, sizes)))  # type: ignore[arg-type]
        if name == "band":
            return replace(rule, storage=self.band_storage(), stored_below=rule.below)
        return rule

    def fits(self, whole: ScanRule, is_band: bool) -> Code:
        """Whether the leading dimension is legal."""
        row_major = None if is_band else self.row_major()
        least = choose(row_major, whole.columns, whole.rows) if row_major else whole.rows
        is_short = fold("LESS", [whole.step, fold("MAX", [least, ONE])])
        return negate(fold("AND", [whole.when, is_short]))


def read_clauses(source: Function) -> tuple[dict[tuple[str, str], tuple[str, str]], list[str]]:
    """Gives each argument's part and condition, by name and direction, and the call's own."""
    parts = {}
    conditions = []
    for clause in filter(None, source.scan):
        if clause.startswith("when "):
            conditions.append(clause[len("when ") :])
            continue
        match = CLAUSE.fullmatch(clause)
        if not match:
            raise CatalogError(f"cannot read '{clause}' as a scan clause")
        for name in match[2].split():
            if not source.argument(name):
                raise CatalogError(f"{name} is not an argument")
            for direction in [match[1]] if match[1] else ["in", "out"]:
                parts[name, direction] = (match[3], match[4])
    return parts, conditions


def legal_values(catalog: Catalog, function: Function) -> list[Code]:
    own = ScanCompiler(catalog, function)
    return [
        own.text(f"legal_{each.name}()")
        for each in function.arguments
        if f"legal_{each.name}" in catalog.macros and each.direction == "in"
    ]


def is_scanned(function: Function) -> bool:
    """A batch is, unless it has a status for each member or an array of a type that is not read."""
    if not function.batch:
        return not function.variant_if
    arrays = [each for each in function.arguments if each.passing == "array"]
    return function.variant_if == "1" and all(each.type in FLOATING_TYPES for each in arrays)


def scan_rules_for(catalog: Catalog, function: Function) -> tuple[ScanRule, ...]:
    source = catalog.functions.get(function.like, function)
    if not source.scan or not is_scanned(function) or catalog.families[function.family].gpu:
        return ()
    compiler = ScanCompiler(catalog, function, function.renamed)
    parts, conditions = read_clauses(source)
    legal = legal_values(catalog, function) + [compiler.text(each) for each in conditions]
    if function.batch:
        legal.append(ScanCompiler(catalog, function).text(f"({function.batch}) > 0"))
    their_names = {ours: theirs for theirs, ours in function.renamed.items()}
    rules = []
    for position, ours in enumerate(function.arguments):
        if ours.type not in FLOATING_TYPES or "work" in ours.name:
            continue
        theirs = source.argument(their_names.get(ours.name, ours.name))
        theirs = theirs or replace(ours, dimensions="")
        whole = compiler.declared(theirs)
        if function.batch and ours.passing == "array":
            own, stride = ScanCompiler(catalog, function), stride_of(function, ours)
            step = own.text(stride.name) if stride else ()
            whole = replace(whole, members=own.text(function.batch), stride=step)
        found = {}
        for direction in ("in", "out"):
            text, condition = parts.get((theirs.name, direction), ("all", ""))
            if direction in theirs.direction and text != "none":
                rule = replace(compiler.part(whole, text), arg=position)
                when = [rule.when, compiler.text(condition)] if condition else [rule.when]
                found[direction] = replace(rule, when=fold("AND", when))
        if whole.storage == "FULL":
            is_band = any(rule.storage == "BAND" for rule in found.values())
            legal.append(compiler.fits(whole, is_band))
        if "in" in found and found["in"] == found.get("out"):
            found = {"inout": found["in"]}
        rules += [replace(rule, direction=direction) for direction, rule in found.items()]
    rules.insert(0, ScanRule(when=fold("AND", legal or [ONE]), storage="CALL"))
    return tuple(rules)
