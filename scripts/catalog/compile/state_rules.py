"""Compiles the state rules that the preload runs; state_rules.h describes the code."""

# The build must work on Python 3.8, which lacks tuple[...].
# ruff: noqa: UP006, UP035

from __future__ import annotations

import ast
from dataclasses import dataclass, field, replace
from typing import Tuple

from bytecode import parse
from model import COMPLEX_TYPES, Argument, Catalog, CatalogError, Function

# C constant expressions, one for each word.
StateRule = Tuple[str, ...]

ARITHMETIC = {ast.Add: "ADD", ast.Mult: "MULTIPLY"}
OPERAND_COUNTS = {
    "load": 3,
    "sum": 3,
    "shared": 3,
    "text": 1,
    "create": 1,
    "destroy": 1,
    "set": 3,
    "first_known": 2,
}
BUILTINS = (
    "redirect",
    "cuda_kernel_name",
    "cuda_initialised",
    "cupti_claimed",
    "cuda_capture_ending",
    "cuda_waited",
    "cuda_capture_began",
    "cuda_work_queued",
    "cuda_graph",
    "cuda_untimed_work_queued",
    "cudnn_attribute_set",
    "cudnn_attribute_got",
    "cudnn_layout",
    "petsc_rows",
    "petsc_columns",
    "petsc_nonzeros",
    "petsc_ksp_matrix",
    "petsc_pc_matrix",
    "petsc_outcome",
    "onednn_description",
    "onednn_attr_of",
    "onednn_attributes",
    "onednn_is_any",
    "onednn_is_quantized",
    "mpi_handle",
    "mpi_handle_at",
    "mpi_comm_made",
    "mpi_type_made",
    "mpi_type_size",
    "mpi_in_place",
    "mpi_root_kind",
    "fftw_requested",
    "fftw_planned",
    "dfti_configured",
    "cufft_lengths",
    "cufft_planned",
    "grouped_multiply_adds",
    "cusparse_nonzeros",
    "nccl_comm_count",
)


def node(operation: str, *operands: StateRule) -> StateRule:
    words = [word for operand in operands for word in operand]
    return (f"STATE_{operation} + {len(words) + 1} * STATE_LENGTH_UNIT", *words)


def number(value: int) -> StateRule:
    return node("NUMBER", (str(value),))


def negate(condition: StateRule) -> StateRule:
    return node("EQUAL", condition, number(0))


def minus(operand: StateRule) -> StateRule:
    return node("MULTIPLY", operand, number(-1))


def any_of(conditions: list[StateRule]) -> StateRule:
    first, *rest = conditions
    return node("CHOOSE", first, number(1), any_of(rest)) if rest else first


def all_of(conditions: list[StateRule]) -> StateRule:
    first, *rest = conditions
    return node("CHOOSE", first, all_of(rest), number(0)) if rest else first


def constants_of(catalog: Catalog) -> dict[str, int]:
    """The enumerators, less those such as N that stand for different values."""
    values: dict[str, set[int]] = {}
    for enumeration in catalog.enumerations.values():
        for name, value in enumeration.values.items():
            values.setdefault(name, set()).add(value)
    return {name: min(each) for name, each in values.items() if len(each) == 1}


@dataclass
class StateRuleCompiler:
    catalog: Catalog
    constants: dict[str, int]
    function: Function
    after_return: bool = False
    bound: dict[str, StateRule] = field(default_factory=dict)
    open_names: tuple[str, ...] = ()

    def text(self, text: str) -> StateRule:
        return self.compile(parse(text))

    def steps(self, texts: list[str]) -> StateRule:
        return node("SEQUENCE", *map(self.text, texts)) if texts else ()

    def for_argument(self, argument: Argument) -> StateRule:
        """A derived argument's value; for a scalar behind a pointer, 0 if it must not be read."""
        if argument.passing == "derived":
            return replace(self, after_return=argument.direction == "out").name(argument.name)
        if argument.type == "scalar":
            readable = self.text(argument.format) if argument.format else number(0)
        else:
            readable = number(1)
        if argument.passing != "device":
            return readable if argument.type == "scalar" else ()
        return all_of([self.text(argument.host), readable]) if argument.host else number(0)

    def compile(self, tree: ast.expr) -> StateRule:
        if isinstance(tree, ast.Constant) and isinstance(tree.value, int):
            return number(tree.value)
        if isinstance(tree, ast.Name):
            return self.name(tree.id)
        if isinstance(tree, ast.Tuple):
            return node("SEQUENCE", *map(self.compile, tree.elts))
        if isinstance(tree, ast.Subscript):
            # Python 3.8 wraps the subscript in an Index.
            index = tree.slice if isinstance(tree.slice, ast.expr) else tree.slice.value
            return node("GET", self.compile(tree.value), self.compile(index))
        if isinstance(tree, ast.BinOp) and type(tree.op) in ARITHMETIC:
            operands = self.compile(tree.left), self.compile(tree.right)
            return node(ARITHMETIC[type(tree.op)], *operands)
        if isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Sub):
            return node("ADD", self.compile(tree.left), minus(self.compile(tree.right)))
        if isinstance(tree, ast.UnaryOp) and isinstance(tree.op, ast.USub):
            return minus(self.compile(tree.operand))
        if isinstance(tree, ast.BoolOp):
            join = any_of if isinstance(tree.op, ast.Or) else all_of
            return join([self.compile(each) for each in tree.values])
        if isinstance(tree, ast.IfExp):
            return node("CHOOSE", *map(self.compile, (tree.test, tree.body, tree.orelse)))
        if isinstance(tree, ast.Compare) and len(tree.ops) == 1:
            return self.comparison(self.compile(tree.left), tree.ops[0], tree.comparators[0])
        if isinstance(tree, ast.Call) and isinstance(tree.func, ast.Name) and not tree.keywords:
            if tree.func.id == "opaque":
                return self.opaque(tree.args)
            return self.call(tree.func.id, [self.compile(each) for each in tree.args])
        raise CatalogError(f"a state rule cannot hold {ast.dump(tree)}")

    def name(self, name: str) -> StateRule:
        if name in self.bound:
            return self.bound[name]
        if name == "unknown":
            return node("UNKNOWN")
        argument = self.function.argument(name)
        if not argument and name == "result":
            return self.result()
        if not argument and name in self.constants:
            return number(self.constants[name])
        if not argument or name in self.open_names:
            raise CatalogError(f"{name} is no argument or enumerator, or depends on itself")
        if argument.passing == "derived":
            return replace(self, bound={}, open_names=(*self.open_names, name)).text(argument.value)
        is_number = argument.type not in ("f32", "f64", "scalar", *COMPLEX_TYPES)
        if argument.passing == "device" or (argument.passing != "array" and not is_number):
            raise CatalogError(f"a state rule cannot read {name}")
        is_output = argument.passing == "reference" and argument.direction == "out"
        if is_output and not self.after_return:
            raise CatalogError(f"{name} has no value until the call returns")
        return node("ARGUMENT", (str(self.function.arguments.index(argument)),))

    def result(self) -> StateRule:
        if not self.after_return:
            raise CatalogError("result has no value until the call returns")
        if self.function.result in ("void", "f32", "f64", *COMPLEX_TYPES):
            raise CatalogError("a state rule cannot read this function's result")
        return node("RESULT")

    def opaque(self, operands: list[ast.expr]) -> StateRule:
        """A double as the word that a trace stores, which a derived f64 takes as it is."""
        names = [each.id for each in operands if isinstance(each, ast.Name)]
        argument = self.function.argument(names[0]) if len(names) == len(operands) == 1 else None
        if not argument or (argument.type, argument.passing) != ("f64", "value"):
            raise CatalogError("opaque takes one f64 argument that is passed by value")
        return node("ARGUMENT", (str(self.function.arguments.index(argument)),))

    def comparison(self, left: StateRule, operator: ast.cmpop, right: ast.expr) -> StateRule:
        if isinstance(operator, ast.In) and isinstance(right, ast.Tuple):
            return any_of([node("EQUAL", left, self.compile(each)) for each in right.elts])
        if isinstance(operator, (ast.Eq, ast.NotEq)):
            equal = node("EQUAL", left, self.compile(right))
            return equal if isinstance(operator, ast.Eq) else negate(equal)
        if isinstance(operator, ast.Lt):
            return node("LESS", left, self.compile(right))
        if isinstance(operator, ast.Gt):
            return node("LESS", self.compile(right), left)
        raise CatalogError("a state rule compares with ==, !=, <, > and in")

    def call(self, name: str, operands: list[StateRule]) -> StateRule:
        macro = self.catalog.macros.get(name)
        if macro and len(macro.parameters) == len(operands) and name not in self.open_names:
            bound = dict(zip(macro.parameters, operands))
            return replace(self, bound=bound, open_names=(*self.open_names, name)).text(macro.body)
        if name == "integer" and len(operands) == 2:
            return node("INTEGER", *operands)
        if OPERAND_COUNTS.get(name) == len(operands):
            return node(name.upper(), *operands)
        if name in BUILTINS and len(operands) == 1:
            return node("BUILTIN", (f"BUILTIN_{name.upper()}",), *operands)
        raise CatalogError(f"a state rule cannot call {name} with {len(operands)} arguments")
