"""Compiles the rules for repeating a call; replay_rules.h describes them."""

from __future__ import annotations

import ast
import re
from contextlib import suppress
from dataclasses import dataclass, replace

from bytecode import Code, Compiler, MissingArgument, choose, fold, number, parse
from model import Argument, Catalog, CatalogError, Function
from resolve import resolve_member, stride_of
from syntax import split_list


@dataclass(frozen=True)
class Rule:
    kind: str
    arg: int = 0
    first: Code = ()
    second: Code = ()
    other: str | int = 0  # a function's symbol, or an argument's position
    reason: str = ""


class RuleCompiler:
    """Compiles what `source` says for `function`, which is the same or is like it."""

    def __init__(self, catalog: Catalog, function: Function, source: Function) -> None:
        self.catalog = catalog
        self.function = function
        self.source = source
        self.compiler = Compiler(catalog, function, {} if source is function else function.renamed)

    def argument(self, name: str) -> Argument:
        argument = self.function.argument(self.compiler.renamed.get(name, name))
        if not argument:
            raise MissingArgument(f"{name} is not an argument")
        return argument

    def position(self, name: str) -> int:
        return self.function.arguments.index(self.argument(name))

    def value_for(self, owner: Function, name: str, text: str) -> Code:
        """A quoted value is a letter or an enumerator of that argument."""
        tree = parse(text)
        if isinstance(tree, ast.Constant) and isinstance(tree.value, str):
            return Compiler(self.catalog, owner).option_values(ast.Name(name), [tree.value])[0]
        return self.compiler.compile(tree)

    def for_argument(self, kind: str, name: str, text: str) -> Rule:
        if kind == "default":
            value = self.value_for(self.function, self.argument(name).name, text)
            return Rule("DEFAULT", self.position(name), value)
        if self.argument(name).passing != "array":
            raise CatalogError(f"{name} is not an array")
        parts = [self.compiler.text(part) for part in split_list(text)]
        if len(parts) != (2 if kind == "dominant" else 1):
            raise CatalogError(f"cannot read '{text}' as a {kind} clause")
        return Rule(kind.upper(), self.position(name), parts[0], parts[-1])

    def packed(self, array: Argument) -> Rule | None:
        """The leading dimension that leaves no gap."""
        tree = parse(array.dimensions)
        if not (isinstance(tree, ast.Tuple) and isinstance(tree.elts[0], ast.Compare)):
            return None
        leading, columns = tree.elts[0], tree.elts[1]
        if not isinstance(leading.left, ast.Name):
            return None
        least = self.compiler.compile(leading.comparators[0])
        row_major = self.compiler.row_major()
        if row_major:
            least = choose(row_major, self.compiler.compile(columns), least)
        return Rule("DEFAULT", self.position(leading.left.id), fold("MAX", [least, number(1)]))

    def earlier_function(self, pattern: str) -> Function:
        """In an interface such as LAPACKE's, the earlier call goes through that interface too."""
        name = pattern.replace("?", self.source.symbol[0])
        prefix = self.function.symbol.partition(self.source.symbol)[0]
        earlier = self.catalog.functions.get(prefix + name)
        if not earlier:
            error = MissingArgument if prefix else CatalogError
            raise error(f"{prefix}{name} is not declared")
        return earlier

    def before(self, text: str) -> list[Rule]:
        match = re.fullmatch(r"([\w?]+)(?:\((.*)\))?(?: when (.+))?", text)
        if not match:
            raise CatalogError(f"cannot read '{text}' as an earlier call")
        earlier = self.earlier_function(match[1])
        given = dict(pair.split("=", 1) for pair in split_list(match[2] or ""))
        rules = [Rule("BEFORE", first=self.compiler.text(match[3] or "1"), other=earlier.symbol)]
        for position, theirs in enumerate(earlier.arguments):
            value = given.pop(theirs.name, None)
            if value is None:
                ours = self.function.argument(theirs.name)
                if not ours or "work" in theirs.name or (ours.direction, ours.passing) == OUTPUT:
                    continue
            if value == "own" or (theirs.direction, theirs.passing) == OUTPUT:
                continue
            if theirs.passing == "array":
                rules.append(Rule("SHARE", position, other=self.position(value or theirs.name)))
            elif theirs.type != "pointer":
                code = self.value_for(earlier, theirs.name, value or theirs.name)
                rules.append(Rule("BIND", position, code))
        if given and self.source is self.function:
            raise CatalogError(f"{earlier.symbol} has no argument {', '.join(given)}")
        return rules

    def members(self) -> list[Rule]:
        """The members of a list are put end to end, as strided ones are by default."""
        if not self.function.batch:
            return []
        rules = [Rule("BATCH", first=self.compiler.text(self.function.batch))]
        extents = resolve_member(self.catalog, self.function).extents
        for position, (array, extent) in enumerate(zip(self.function.arguments, extents)):
            stride = stride_of(self.function, array)
            if stride:
                rules.append(Rule("DEFAULT", self.position(stride.name), extent))
                rules.append(Rule("MEMBERS", position, extent, self.compiler.text(stride.name)))
            elif array.grouping == "per_member":
                rules.append(Rule("MEMBERS", position, extent, extent))
        return rules

    def sizes(self) -> list[Rule]:
        rules = []
        for name, sizer in self.function.sized.items():
            call, *bindings = self.before(sizer)
            rules += [replace(call, kind="SIZED", arg=self.position(name)), *bindings]
        return rules

    def variant(self) -> list[Rule]:
        """A CBLAS function is a variant of the CBLAS form of the one that it is like."""
        function = self.function
        if not function.variant_if:
            return []
        symbol = f"cblas_{function.like}" if function.family == "cblas" else function.like
        if symbol not in self.catalog.functions:
            raise CatalogError(f"{symbol} is not declared")
        rules = [Rule("VARIANT", first=self.compiler.text(function.variant_if), other=symbol)]
        plain = self.catalog.functions[symbol]
        fortran_names = {ours: theirs for theirs, ours in plain.renamed.items()}
        for position, theirs in enumerate(plain.arguments):
            name = fortran_names.get(theirs.name, theirs.name)
            ours = function.argument(function.renamed.get(name, name))
            if ours and (ours.passing == "array") == (theirs.passing == "array"):
                rules.append(Rule("SAME", position, other=function.arguments.index(ours)))
        return rules


OUTPUT = ("out", "reference")
UNPREPARED = "its interface lacks the routine that would prepare its operands"


def purpose(rule: Rule) -> str:
    """An argument has one rule for each purpose."""
    return rule.kind if rule.kind in ("DEFAULT", "COMPARE", "RESIDUAL") else "fill"


def rules_for(catalog: Catalog, function: Function) -> tuple[Rule, ...]:
    """A function's own clauses win over those that it takes through `like`."""
    model = catalog.functions.get(function.like)
    chosen: dict[tuple[str, int], Rule] = {}
    earlier: list[Rule] = []
    refusals: list[Rule] = []
    statuses: list[Rule] = []
    for source in filter(None, (model, function)):
        compiler = RuleCompiler(catalog, function, source)
        excused = () if source is function else (MissingArgument,)
        is_for_one_member = source is model and bool(function.batch)
        found: list[Rule | None] = []
        for array in source.arguments:
            if ">=" in array.dimensions:
                with suppress(MissingArgument):
                    found.append(compiler.packed(array))
        for (kind, name), text in source.rules.items():
            if is_for_one_member and kind in ("compare", "residual"):
                continue
            with suppress(*excused):
                found.append(compiler.for_argument(kind, name, text))
        chosen.update({(purpose(rule), rule.arg): rule for rule in found if rule})
        if source.before and not is_for_one_member:
            try:
                earlier = [rule for text in source.before for rule in compiler.before(text)]
            except excused:
                earlier = [Rule("REFUSE", first=number(1), reason=UNPREPARED)]
        for reason, condition in source.refusals.items():
            with suppress(*excused):
                code = compiler.compiler.text(condition)
                refusals.append(Rule("REFUSE", first=code, reason=reason))
        for kind, text, condition in source.statuses:
            with suppress(*excused):
                statuses.append(Rule(kind, first=compiler.compiler.text(condition), reason=text))
    own = RuleCompiler(catalog, function, function)
    forms = (*own.members(), *own.sizes(), *own.variant())
    return (*refusals, *statuses, *chosen.values(), *forms, *earlier)
