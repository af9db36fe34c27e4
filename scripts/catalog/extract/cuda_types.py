"""Turns NVIDIA's prototypes into catalog functions. The preload follows every argument that is
passed by reference, so only those named here are; any other pointer is an array or opaque."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import ClassVar

from clang_ast import CType, Declarations, Prototype
from model import Argument, Function

NUMBERS = {
    "char": "char",
    "signed char": "char",
    "unsigned char": "u8",
    "unsigned short": "u16",
    "int": "i32",
    "unsigned int": "u32",
    "long": "i64",
    "long long": "i64",
    "unsigned long": "u64",
    "unsigned long long": "u64",
    "float": "f32",
    "double": "f64",
    "struct float2": "c32",
    "struct double2": "c64",
}
HANDLE = re.compile(r"(cublas(Lt|Xt)?|cusolver(Dn|Sp|Rf|Mg)|cusparse|cudnn)Handle_t|ncclComm_t")
ADDRESS = re.compile(
    r"CU(stream|event|context|greenCtx|function|kernel|graphExec|deviceptr)"
    r"|cuda(Stream|Event|Function|Kernel|GraphExec)_t"
)
# The driver's and the runtime's void pointers that name memory or a kernel.
ADDRESS_NAME = re.compile(r"(dst|src)(host)?|devptr|ptr|p|phost|func")
SUFFIXES = re.compile(r"(_v\d)?(_64)?(_pt(ds|sz))?(_internal)?$")

# Functions that return an object through a pointer, and arguments that are lists even there.
MAKES_OBJECT = re.compile(
    r"Create|Alloc|Malloc|Load|Instantiate|Retain|Clone|EndCapture|cufftPlan"
    r"|ncclComm(InitRank|Split|Shrink)|(Get|Pop)Current"
    r"|Get(Function|Kernel|Module|Stream|FuncBySymbol)(_v2)?$"
)
LIST_NAME = re.compile(r".*(s|s_out|list)")
ALLOCATION_NAME = re.compile(r"pp|ptr|devptr|deviceptr|phost")

# Numbers that a library writes from the host: a pattern for the function, then for the argument.
HOST_OUTPUTS = [
    (r"_[bB]uffer(Size|Info)", r"lwork(_bytes)?|p?buffersize(inbytes)?|workspaceinbytes\w*"),
    (r"cudnnGet\w*Size", r"\w*size(inbytes)?"),
    (r"cufft\w*(MakePlan|GetSize|Estimate)", r"worksize"),
    (r"Version", r"\w*version"),
    (r"GetProperty$", r"value"),
    (r"Count$", r"count"),
    (r"ncclCommUserRank", r"rank"),
    (r"cublasLt", r"returnalgocount"),
    (r"MemGetInfo", r"free|total"),
    (r"AllocPitch|MallocPitch", r"p?pitch"),
    (r"cuMemAlloc", r"dptr"),
    (r"cudaGetDevice$|cuCtxGetDevice|cuDeviceGet$", r"device"),
    (r"EventElapsedTime", r"ms|pmilliseconds"),
    (r"cublasGet\w+Mode", r"mode"),
]
TAKES_NAME = re.compile(r"Get(Function|Kernel|Global|ProcAddress|DriverEntryPoint)")
STATUS_ARRAY = re.compile(r"(d_|h_|dev)?info(array)?")

# The scalars that follow cuBLAS's pointer mode, with their directions.
POINTER_MODE_SCALARS = [
    (r"[rR]otg(_v2|Ex)", {"a": "inout", "b": "inout", "c": "out", "s": "out"}),
    (r"[rR]otmg(_v2|Ex)", {"d1": "inout", "d2": "inout", "x1": "inout", "y1": "in"}),
    (r"[rR]ot(_v2|Ex)", {"c": "in", "s": "in"}),
    (r"cublasLt(Matmul|MatrixTransform)$", {"alpha": "in", "beta": "in"}),
    (r"cublas(?!Lt)", {"alpha": "in", "beta": "in", "result": "out"}),
]


class Unforwardable(Exception):
    """A prototype that the catalog's types cannot describe."""


@dataclass
class Translator:
    family: str
    symbol: str
    declared: Declarations
    host_outputs: ClassVar = HOST_OUTPUTS

    def value_type(self, kind: CType) -> str:
        """The type that is left when the written stars are taken away, if the catalog has it."""
        if any(HANDLE.fullmatch(name) for name in kind.names):
            return "handle"
        if "cufftHandle" in kind.names:
            return "handle32"
        if any(ADDRESS.fullmatch(name) for name in kind.names):
            return "address"
        if kind.hides_pointer:
            return "pointer"
        if kind.names[-1] in self.declared.enumerations:
            return self.declared.enumerations[kind.names[-1]].name
        return NUMBERS.get(kind.names[-1], "")

    def by_value(self, name: str, kind: CType) -> Argument:
        if self.value_type(kind):
            return Argument(name, self.value_type(kind))
        record = self.declared.records[kind.names[-1]]
        if record.alignment > 8 or (record.has_reals and record.size <= 16):
            raise Unforwardable(f"{name} is an over-aligned struct, or one with reals in registers")
        return Argument(name, "struct", struct_size=record.size)

    def pointer_mode_direction(self, name: str) -> str:
        for pattern, directions in POINTER_MODE_SCALARS:
            if self.symbol.startswith("cublas") and re.search(pattern, self.symbol):
                return directions.get(name, "")
        return ""

    def is_host_output(self, name: str) -> bool:
        return any(
            re.search(function, self.symbol) and re.fullmatch(argument, name)
            for function, argument in self.host_outputs
        )

    def is_made_here(self, name: str, kind: CType) -> bool:
        if kind.is_const or not MAKES_OBJECT.search(self.symbol):
            return False
        if kind.stars == 2:
            return kind.names[-1] == "void" and bool(ALLOCATION_NAME.fullmatch(name))
        is_object = self.value_type(kind) in ("handle", "handle32", "address", "pointer")
        is_list = LIST_NAME.fullmatch(name) and name not in ("params", "infos")
        return kind.stars == 1 and is_object and not is_list and "(" not in kind.names[-1]

    def by_pointer(self, name: str, kind: CType) -> Argument:
        target = self.value_type(kind)
        if self.is_made_here(name, kind):
            made = target if target.startswith("handle") else "address"
            return Argument(name, made, "reference", "out")
        if kind.stars > 1:
            return Argument(name, "pointer")
        if self.pointer_mode_direction(name):
            return Argument(name, target or "scalar", "device", self.pointer_mode_direction(name))
        if target and not kind.is_const and self.is_host_output(name):
            return Argument(name, target, "reference", "out")
        if target == "char" and name in ("name", "symbol") and TAKES_NAME.search(self.symbol):
            return Argument(name, "string", "reference")
        if self.family in ("cuda", "cudart"):
            is_address = kind.names[-1] == "void" and ADDRESS_NAME.fullmatch(name)
            return Argument(name, "address" if is_address else "pointer")
        if target not in NUMBERS.values() or target == "char" or name in ("alpha", "beta"):
            return Argument(name, "pointer")
        direction = "in" if kind.is_const else "out" if STATUS_ARRAY.fullmatch(name) else "inout"
        return Argument(name, target, "array", direction)

    def result(self, kind: CType) -> str:
        if kind.stars:
            return "pointer"
        if kind.names[-1] != "void" and not self.value_type(kind):
            raise Unforwardable("it returns a struct")
        return self.value_type(kind) or "void"

    def function(self, prototype: Prototype) -> Function:
        if prototype.variadic:
            raise Unforwardable("it is variadic")
        function = Function(self.symbol, self.family, [], self.result(prototype.result))
        for position, (spelling, kind) in enumerate(prototype.parameters, 1):
            name = spelling.lower().lstrip("_") or f"arg{position}"
            if function.argument(name):
                name += str(position)
            translate = self.by_pointer if kind.stars else self.by_value
            function.arguments.append(translate(name, kind))
        # cuDNN documents each revision of a function under its own suffix.
        documented = SUFFIXES.sub("", self.symbol, count=1)
        if documented != self.symbol and self.family != "cudnn":
            function.name = documented
        return function
