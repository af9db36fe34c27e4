"""Checks a function and compiles its expressions, with those that it takes through `like`."""

from __future__ import annotations

import ast
from contextlib import suppress
from dataclasses import dataclass

from bytecode import Code, Compiler, MissingArgument, at_least_zero, choose, fold, number, parse
from model import INTEGER_TYPES, TYPES, Argument, Catalog, CatalogError, Function


@dataclass
class Expressions:
    """An empty piece of code stands for no expression."""

    flops: Code
    query: Code
    extents: list[Code]


def check_signature(catalog: Catalog, function: Function) -> None:
    if function.result not in (*TYPES, "void") and function.result not in catalog.enumerations:
        raise CatalogError(f"unknown result type {function.result}")
    if function.abi == "fortran":
        if function.result in ("char", "string"):
            raise CatalogError("a CHARACTER result has hidden leading arguments")
        if function.symbol != function.symbol.lower():
            raise CatalogError("a Fortran symbol is written in lower case")
    if function.replaces and function.replaces not in catalog.functions:
        raise CatalogError(f"it replaces {function.replaces}, which is not declared")
    if function.replaces and function.generation not in catalog.generations:
        raise CatalogError(f"{function.generation} is not a generation")
    names = [argument.name for argument in function.arguments]
    for argument in function.arguments:
        if argument.type not in TYPES and argument.type not in catalog.enumerations:
            raise CatalogError(f"{argument.name} has the unknown type {argument.type}")
        if names.count(argument.name) > 1:
            raise CatalogError(f"two arguments are called {argument.name}")
        if argument.type == "struct" and (argument.passing != "value" or not argument.struct_size):
            raise CatalogError(f"{argument.name} must be a struct by value, with its size")
        if argument.passing == "value" and argument.direction != "in":
            raise CatalogError(f"{argument.name} is passed by value and cannot be an output")
        if argument.grouping == "per_member" and not function.batch:
            raise CatalogError(f"{argument.name} is a list, and the function is no batch")
        if argument.type in ("e5m2", "e4m3") and argument.passing != "array":
            raise CatalogError(f"{argument.name} has a type that only an array can have")
        if argument.type == "list" and argument.passing != "derived":
            raise CatalogError(f"{argument.name} has a type that only a `with` value can have")
        if argument.used_if and not argument.dimensions:
            raise CatalogError(f"{argument.name} has a condition but no extent")
    for name in function.renamed.values():
        if name not in names:
            raise CatalogError(f"{name} is not an argument")


def check_status(catalog: Catalog, function: Function) -> None:
    """A family's clause passes over the functions that lack its output. A function's own cannot."""
    status = function.status
    if not status or not status.source:
        return
    argument = function.argument(status.source)
    is_output = argument and argument.direction == "out" and argument.passing != "array"
    if status.source != "result" and not is_output:
        raise CatalogError(f"{status.source} is not a scalar output, so it cannot be the status")
    kind = argument.type if argument else function.result
    allowed = [*catalog.enumerations]
    if not status.only_if_enum:
        allowed += [each for each in INTEGER_TYPES if each.startswith("i")]
        allowed += ["address"] if status.kind == "success" else []
    if kind not in allowed:
        raise CatalogError(f"a status of this kind cannot have the type {kind}")


def model_of(catalog: Catalog, function: Function) -> Function | None:
    if not function.like:
        return None
    model = catalog.functions.get(function.like)
    if not model or model.like:
        raise CatalogError(f"{function.like} is not declared, or is itself like another function")
    return model


def inherited_query(compiler: Compiler, text: str) -> Code:
    """Drops the tests of workspaces that a wrapper allocates itself, and so does not take."""
    node = parse(text)
    is_list = isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or)
    kept = []
    for alternative in node.values if is_list and isinstance(node, ast.BoolOp) else [node]:
        with suppress(MissingArgument):
            kept.append(compiler.compile(alternative))
    return fold("OR", kept) if kept else ()


def inherited_extent(compiler: Compiler, model: Function, array: Argument) -> Code:
    for theirs in model.arguments:
        if theirs.dimensions and compiler.renamed.get(theirs.name, theirs.name) == array.name:
            with suppress(MissingArgument):
                return compiler.extent(theirs)
    return ()


def resolve_member(catalog: Catalog, function: Function) -> Expressions:
    """The function's expressions or, if it is a batch, those of one member."""
    check_signature(catalog, function)
    check_status(catalog, function)
    own = Compiler(catalog, function)
    flops = own.text(function.flops) if function.flops else ()
    query = own.text(function.query) if function.query else ()
    extents = [own.extent(each) if each.dimensions else () for each in function.arguments]

    model = model_of(catalog, function)
    if model:
        borrowed = Compiler(catalog, function, function.renamed)
        if model.flops and not flops:
            flops = borrowed.text(model.flops)
        if model.query and not query:
            query = inherited_query(borrowed, model.query)
        for index, argument in enumerate(function.arguments):
            if argument.passing == "array" and not extents[index]:
                extents[index] = inherited_extent(borrowed, model, argument)

    flops = flops and at_least_zero(flops)
    return Expressions(flops, query, extents)


def stride_of(function: Function, array: Argument) -> Argument | None:
    if not function.batch or array.passing != "array":
        return None
    return function.argument(f"stride{array.name}") or function.argument(f"stride_{array.name}")


def resolve(catalog: Catalog, function: Function) -> Expressions:
    whole = resolve_member(catalog, function)
    if not function.batch:
        return whole
    own = Compiler(catalog, function)
    count = at_least_zero(own.text(function.batch))

    def unless_empty(code: Code) -> Code:
        """An empty batch gives 0, even though its members' sizes are unknown."""
        return code and choose(count, code, number(0))

    whole.flops = whole.flops and unless_empty(fold("MULTIPLY", [count, whole.flops]))
    for index, array in enumerate(function.arguments):
        stride, member = stride_of(function, array), whole.extents[index]
        if array.grouping == "per_member":
            whole.extents[index] = ()
        elif stride and member:
            last = own.text(f"(({function.batch}) - 1)*max({stride.name}, 0)")
            whole.extents[index] = unless_empty(fold("ADD", [member, last]))
    return whole
