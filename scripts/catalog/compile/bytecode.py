"""Compiles extents, flop counts and queries for the stack machine in expression.c."""

# The build must work on Python 3.8, which lacks tuple[...] and functools.cache.
# ruff: noqa: UP006, UP033, UP035

from __future__ import annotations

import ast
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Tuple, Union

from model import (
    COMPLEX_TYPES,
    POINTER_TYPES,
    Argument,
    Catalog,
    CatalogError,
    Enumeration,
    Function,
)

# An operation's name from tables.h, then its operand if it has one.
Instruction = Union[Tuple[str], Tuple[str, float]]
Code = Tuple[Instruction, ...]

STACK_DEPTH = 16
INDEX_SLOT = 63
UNKNOWN: Code = (("UNKNOWN",),)
ARITHMETIC = {
    ast.Add: "ADD",
    ast.Sub: "SUBTRACT",
    ast.Mult: "MULTIPLY",
    ast.Div: "DIVIDE",
    ast.FloorDiv: "QUOTIENT",
}


class MissingArgument(CatalogError):
    """An expression names something that the function does not take."""


@lru_cache(maxsize=None)
def parse(text: str) -> ast.expr:
    try:
        return ast.parse(text, mode="eval").body
    except SyntaxError:
        raise CatalogError(f"cannot read '{text}' as an expression") from None


def number(value: float) -> Code:
    return (("NUMBER", value),)


def fold(operation: str, operands: list[Code]) -> Code:
    code = operands[0]
    for operand in operands[1:]:
        code += (*operand, (operation,))
    return code


def choose(condition: Code, if_true: Code, if_false: Code) -> Code:
    return if_true if if_true == if_false else (*condition, *if_true, *if_false, ("CHOOSE",))


def negate(condition: Code) -> Code:
    return fold("EQUAL", [condition, number(0)])


def at_least_zero(code: Code) -> Code:
    return fold("MAX", [code, number(0)])


def stack_depth(code: Code) -> int:
    effects = {"NUMBER": 1, "ARGUMENT": 1, "UNKNOWN": 1, "LOG2": 0, "CHOOSE": -2}
    depth = deepest = 0
    for instruction in code:
        depth += effects.get(instruction[0], -1)
        deepest = max(deepest, depth)
    return deepest


@dataclass
class Compiler:
    """Compiles expressions over one function's arguments."""

    catalog: Catalog
    function: Function
    renamed: dict[str, str] = field(default_factory=dict)
    # Inside a macro: each parameter's expression, and the compiler for the place of the call.
    bound: dict[str, tuple[ast.expr, Compiler]] = field(default_factory=dict)
    open_macros: tuple[str, ...] = ()

    def text(self, text: str) -> Code:
        return self.compile(parse(text))

    def extent(self, array: Argument) -> Code:
        node = parse(array.dimensions)
        first, *rest = node.elts if isinstance(node, ast.Tuple) else [node]
        rows = UNKNOWN
        if isinstance(first, ast.Compare):
            if len(rest) != 1 or [type(each) for each in first.ops] != [ast.GtE]:
                raise CatalogError(f"expected [ld >= rows, columns] for {array.name}")
            rows = at_least_zero(self.compile(first.comparators[0]))
            first = first.left
        factors = [at_least_zero(self.compile(each)) for each in (first, *rest)]
        row_major = self.row_major()
        if rest and row_major:
            factors[1] = choose(row_major, rows, factors[1])
        code = fold("MULTIPLY", factors)
        return choose(self.text(array.used_if), code, number(0)) if array.used_if else code

    def row_major(self) -> Code | None:
        for index, argument in enumerate(self.function.arguments):
            layout = self.catalog.enumerations.get(argument.type)
            if layout and layout.row_major:
                value = number(layout.values[layout.row_major])
                return fold("EQUAL", [(("ARGUMENT", index),), value])
        return None

    def compile(self, node: ast.expr) -> Code:
        if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
            return number(node.value)
        if isinstance(node, ast.Name):
            return self.name(node.id)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return fold("SUBTRACT", [number(0), self.compile(node.operand)])
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return negate(self.compile(node.operand))
        if isinstance(node, ast.BinOp):
            return self.arithmetic(node)
        if isinstance(node, ast.BoolOp):
            operation = "OR" if isinstance(node.op, ast.Or) else "AND"
            return fold(operation, [self.compile(each) for each in node.values])
        if isinstance(node, ast.IfExp):
            return choose(*(self.compile(each) for each in (node.test, node.body, node.orelse)))
        if isinstance(node, ast.Compare) and len(node.ops) == 1:
            return self.comparison(node.left, node.ops[0], node.comparators[0])
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and not node.keywords:
            return self.call(node.func.id, node.args)
        raise CatalogError(f"an expression cannot hold {ast.dump(node)}")

    def name(self, name: str) -> Code:
        if name in self.bound:
            node, caller = self.bound[name]
            return caller.compile(node)
        if name == "unknown":
            return UNKNOWN
        if name == "row_major":
            return self.row_major() or number(0)
        if name == "index" and not self.function.argument(name):
            return (("ARGUMENT", INDEX_SLOT),)
        return (("ARGUMENT", self.function.arguments.index(self.scalar(name))),)

    def scalar(self, name: str) -> Argument:
        argument = self.function.argument(self.renamed.get(name, name))
        if not argument:
            raise MissingArgument(f"{name} is not an argument")
        not_numbers = ("string", "struct", "scalar", *POINTER_TYPES, *COMPLEX_TYPES)
        is_number = argument.passing == "derived" and argument.type == "address"
        if argument.passing == "array" or (argument.type in not_numbers and not is_number):
            raise CatalogError(f"{name} has no numeric value")
        return argument

    def arithmetic(self, node: ast.BinOp) -> Code:
        left = self.compile(node.left)
        if type(node.op) in ARITHMETIC:
            return fold(ARITHMETIC[type(node.op)], [left, self.compile(node.right)])
        power = node.right.value if isinstance(node.right, ast.Constant) else None
        if isinstance(node.op, ast.Pow) and isinstance(power, int) and power > 0:
            return fold("MULTIPLY", [left] * power)
        raise CatalogError(f"an expression cannot hold {ast.dump(node)}")

    def option_values(self, node: ast.expr, choices: list[str]) -> list[Code]:
        """What an option argument holds for each choice: a letter's code, or an enumerator."""
        if not isinstance(node, ast.Name):
            raise CatalogError(f"only an argument can be compared with {choices}")
        if node.id in self.bound:
            actual, caller = self.bound[node.id]
            return caller.option_values(actual, choices)
        kind = self.scalar(node.id).type
        letters = {chr(code): code for code in range(ord("0"), ord("Z") + 1)}
        known = Enumeration(kind, letters if kind == "char" else {})
        values = self.catalog.enumerations.get(kind, known).values
        if not choices or not set(choices) <= set(values):
            raise CatalogError(f"{node.id} cannot be one of {choices}")
        return [number(values[choice]) for choice in choices]

    def comparison(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Code:
        subject = self.compile(left)
        is_membership = isinstance(operator, (ast.In, ast.NotIn))
        if isinstance(right, ast.Constant) and isinstance(right.value, str):
            others = self.option_values(left, list(right.value) if is_membership else [right.value])
        elif is_membership:
            raise CatalogError("'in' needs a string of letters")
        else:
            others = [self.compile(right)]
        if is_membership or isinstance(operator, (ast.Eq, ast.NotEq)):
            code = fold("OR", [fold("EQUAL", [subject, other]) for other in others])
        elif isinstance(operator, (ast.Lt, ast.GtE)):
            code = fold("LESS", [subject, others[0]])
        elif isinstance(operator, (ast.Gt, ast.LtE)):
            code = fold("LESS", [others[0], subject])
        else:
            raise CatalogError("an expression cannot hold 'is'")
        is_opposite = isinstance(operator, (ast.NotIn, ast.NotEq, ast.GtE, ast.LtE))
        return negate(code) if is_opposite else code

    def call(self, name: str, nodes: list[ast.expr]) -> Code:
        macro = self.catalog.macros.get(name)
        if macro and len(macro.parameters) == len(nodes) and name not in self.open_macros:
            bound = {each: (node, self) for each, node in zip(macro.parameters, nodes)}
            inner = replace(self, bound=bound, open_macros=(*self.open_macros, name))
            return inner.text(macro.body)
        if name == "by_field" and len(nodes) == 2:
            is_complex = any(each.type in COMPLEX_TYPES for each in self.function.arguments)
            return self.compile(nodes[is_complex or self.function.is_complex])
        operands = [self.compile(node) for node in nodes]
        if name in ("min", "max") and len(operands) >= 2:
            return fold(name.upper(), operands)
        if name == "log2" and len(operands) == 1:
            return (*operands[0], ("LOG2",))
        if name == "abs" and len(operands) == 1:
            return fold("MAX", [operands[0], fold("SUBTRACT", [number(0), operands[0]])])
        raise CatalogError(f"cannot call {name} with {len(nodes)} arguments here")
