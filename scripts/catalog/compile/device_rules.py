"""Compiles the `gpu` clauses; device_rules.h describes the rules that they become."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass

from bytecode import Code, Compiler, fold, number, parse
from model import Argument, Catalog, CatalogError, Function
from syntax import expect, split_list

ELEMENT_TYPES = {
    "f32": "CUDA_R_32F",
    "f64": "CUDA_R_64F",
    "c32": "CUDA_C_32F",
    "c64": "CUDA_C_64F",
    "i32": "CUDA_R_32I",
    "i64": "CUDA_R_64I",
}
DIRECTIONS = {"in": 1, "out": 2, "inout": 3}
PLACES = {"device": 0, "host": 4, "pointer-mode": 8}
IS_STATUS = 16
OPERAND = r"(in|out|inout) (\w+)\[(.+)\](?: on (host|pointer-mode))?"
ASSIGNMENTS = ("object", "mode", "element", "values", "dominant", "workspace")


@dataclass(frozen=True)
class DeviceRule:
    kind: str
    arg: int = 0
    first: Code = ()
    second: Code = ()
    other: str | int = 0  # a function's symbol, or a number
    text: str = ""


def plain(name: str) -> str:
    """NVIDIA spells one operand a, aarray or d_a, and another info or devinfo."""
    return re.sub(r"^[dh]_|^dev|array$|64$", "", name)


def position(function: Function, name: str) -> int | None:
    names = [argument.name for argument in function.arguments]
    if name in names:
        return names.index(name)
    return next((index for index, each in enumerate(names) if plain(each) == plain(name)), None)


def is_pointer(argument: Argument) -> bool:
    return argument.passing == "array" or argument.type in ("pointer", "handle")


class DeviceCompiler:
    """A later clause replaces an earlier one of its kind for the same argument."""

    def __init__(self, catalog: Catalog, function: Function) -> None:
        self.catalog = catalog
        self.function = function
        self.compiler = Compiler(catalog, function)
        self.operands: dict[int, tuple[str, str, str]] = {}
        self.assigned: dict[str, dict[int, str]] = {kind: {} for kind in ASSIGNMENTS}
        self.general: dict[str, str] = {}
        for clause in function.gpu:
            self.read(clause)

    def place_of(self, name: str) -> int:
        index = position(self.function, name)
        if index is None:
            raise CatalogError(f"{name} is not an argument")
        return index

    def read(self, clause: str) -> None:
        keyword, _, rest = clause.partition(" ")
        if keyword in ASSIGNMENTS:
            name, text = expect(r"(\w+) = (.+)", rest, "a gpu clause").groups()
            self.assigned[keyword][self.place_of(name)] = text
        elif keyword in ("elements", "batch", "before", "descriptors"):
            self.general[keyword] = rest
        else:
            direction, name, extent, place = expect(OPERAND, clause, "an operand").groups("device")
            self.operands[self.place_of(name)] = (direction, extent, place)

    def code(self, text: str) -> Code:
        types = self.catalog.enumerations["cudaDataType"].values
        return self.compiler.text(re.sub(r"\bCUDA_[RC]_\w+", lambda m: str(types[m[0]]), text))

    def declared(self, symbol: str) -> Function:
        if symbol not in self.catalog.functions:
            raise CatalogError(f"{symbol} is not declared")
        return self.catalog.functions[symbol]

    def element(self, index: int) -> Code:
        argument = self.function.arguments[index]
        name = plain(argument.name)
        named = filter(self.function.argument, (f"{name}type", f"datatype{name}"))
        text = (
            self.assigned["element"].get(index)
            or ELEMENT_TYPES.get(argument.type)
            or next(named, None)
            or self.general.get("elements")
        )
        if not text:
            raise CatalogError(f"the type of {argument.name} is not known")
        return self.code(text)

    def objects(self) -> list[DeviceRule]:
        rules = []
        for index, text in self.assigned["object"].items():
            c_type, create, destroy = split_list(text)
            rules.append(
                DeviceRule("OBJECT", index, other=self.declared(create).symbol, text=c_type)
            )
            rules.append(DeviceRule("DESTROY", index, other=self.declared(destroy).symbol))
        for index, text in self.assigned["mode"].items():
            setter, initial = split_list(text)
            name = ast.Name(self.function.arguments[index].name)
            value = self.compiler.option_values(name, [initial])[0]
            rules.append(DeviceRule("DEFAULT", index, value))
            rules.append(DeviceRule("MODE", index, value, other=self.declared(setter).symbol))
        return rules

    def operand(self, index: int, direction: str, dimensions: str, place: str) -> list[DeviceRule]:
        argument = self.function.arguments[index]
        extent = self.compiler.extent(Argument(argument.name, "", dimensions=dimensions))
        flags = DIRECTIONS[direction] | PLACES[place]
        flags |= IS_STATUS if plain(argument.name) == "info" else 0
        rules = []
        tree = parse(dimensions)
        leading = tree.elts[0] if isinstance(tree, ast.Tuple) else None
        if isinstance(leading, ast.Compare) and isinstance(leading.left, ast.Name):
            least = fold("MAX", [self.compiler.compile(leading.comparators[0]), number(1)])
            rules.append(DeviceRule("DEFAULT", self.place_of(leading.left.id), least))
            # cuBLASLt takes a leading dimension of 0 to repeat one column.
            extent = fold("MAX", [extent, least])
        rules.insert(0, DeviceRule("OPERAND", index, extent, self.element(index), flags))
        batch = self.general.get("batch")
        stride = f"stride{plain(argument.name)}"
        if batch and self.function.argument(stride):
            rules.append(DeviceRule("STRIDED", index, self.code(batch), self.code(stride)))
            rules.append(DeviceRule("DEFAULT", self.place_of(stride), extent))
        elif batch and argument.type == "pointer" and "descriptors" not in self.general:
            rules.append(DeviceRule("LISTED", index, self.code(batch)))
        return rules

    def contents(self) -> list[DeviceRule]:
        rules = []
        for kind in "values", "dominant":
            for index, text in self.assigned[kind].items():
                parts = [self.code(part) for part in split_list(text)]
                if index not in self.operands or len(parts) != (1 if kind == "values" else 2):
                    raise CatalogError(f"cannot read '{text}' as an operand's {kind} clause")
                rules.append(DeviceRule(kind.upper(), index, parts[0], parts[-1]))
        return rules

    def before(self, text: str) -> list[DeviceRule]:
        pattern, listed = expect(r"([\w?]+)(?:\((.*)\))?", text, "an earlier call").groups("")
        earlier = self.declared(pattern.replace("?", self.function.symbol[pattern.find("?")]))
        given = dict(pair.split("=", 1) for pair in split_list(listed))
        rules = [DeviceRule("BEFORE", other=earlier.symbol)]
        for index, theirs in enumerate(earlier.arguments):
            value = given.pop(theirs.name, None)
            is_own = re.search("work|buffer|info", theirs.name) or theirs.type == "address"
            if value is None and (is_own or position(self.function, theirs.name) is None):
                continue
            if is_pointer(theirs):
                rules.append(DeviceRule("SHARE", index, other=self.place_of(value or theirs.name)))
            else:
                rules.append(DeviceRule("BIND", index, self.code(value or theirs.name)))
        if given:
            raise CatalogError(f"{earlier.symbol} has no argument {', '.join(given)}")
        return rules

    def query(self) -> list[DeviceRule]:
        query = self.declared(f"{self.function.symbol}_bufferSize")
        rules = [DeviceRule("QUERY", other=query.symbol)]
        outputs = {}
        for index, theirs in enumerate(query.arguments):
            ours = position(self.function, theirs.name)
            if theirs.passing == "reference":
                outputs[theirs.name] = index
                rules += [] if ours is None else [DeviceRule("SIZE", ours, other=index)]
            else:
                rules.append(DeviceRule("PASS", index, other=self.place_of(theirs.name)))
        for index, text in self.assigned["workspace"].items():
            size, place = expect(r"(\w+)(?: on (host))?", text, "a workspace").groups("device")
            if size not in outputs:
                raise CatalogError(f"{query.symbol} has no output {size}")
            is_typed = self.function.arguments[index].passing == "array"
            element = self.element(index) if is_typed else self.code("CUDA_R_8U")
            flags = DIRECTIONS["out"] | PLACES[place]
            rules.insert(0, DeviceRule("OPERAND", index, number(0), element, flags))
            rules.append(DeviceRule("WORKSPACE", index, other=outputs[size]))
        return rules

    def rules(self) -> list[DeviceRule]:
        rules = self.objects()
        for index, argument in enumerate(self.function.arguments):
            if index in self.operands:
                rules += self.operand(index, *self.operands[index])
            elif argument.passing == "device":
                rules += self.operand(index, argument.direction, "1", "pointer-mode")[:1]
        rules += self.contents()
        rules += self.query() if self.assigned["workspace"] else []
        rules += self.before(self.general["before"]) if "before" in self.general else []
        return rules + ([DeviceRule("DESCRIPTORS")] if "descriptors" in self.general else [])


def device_rules_for(catalog: Catalog, function: Function) -> tuple[DeviceRule, ...]:
    if not function.gpu or "nobench" in function.flags:
        return ()
    return tuple(DeviceCompiler(catalog, function).rules())
