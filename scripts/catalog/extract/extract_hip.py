"""Usage: extract_hip.py FOLDER INCLUDE [OLDER_INCLUDE...]

Rewrites hip-enums.def, hip.api and hsa.api in FOLDER from the ROCm headers in INCLUDE. It adds what
only the older releases declare, and narrows a signature on which they disagree to what is safe
under all. Needs Python 3.9 and clang.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "compile"))

from clang_ast import CType, Prototype, read_declarations
from cuda_drift import find_drift, narrowed
from cuda_types import Translator
from extract_cuda import Release
from model import Argument, Function
from writer import declarations, enumerations_text

BANNER = "# Made by extract_hip.py from ROCm {}.\n# Corrections go in *.notes.\n"

HEADERS = {
    "hsa": "hsa/hsa.h hsa/hsa_ext_amd.h hsa/hsa_ext_image.h",
    "hip": "hip/hip_runtime_api.h",
}
SYMBOLS = {"hsa": "hsa_", "hip": "(__)?hip"}

ADDRESS = re.compile(
    r"hip(Stream|Event|Ctx|Function|GraphExec|Deviceptr)_t"
    # Each of these is a struct of one 64-bit number, which is passed as that number.
    r"|hsa_(agent|signal|region|executable|amd_memory_pool)_t"
)
ADDRESS_NAME = re.compile(r"(dst|src)(host|device)?|(dev|host)?_?ptr|f|function_address")

# What a runtime writes from the host: a pattern for the function, then for the argument.
HOST_OUTPUTS = [
    (r"Malloc|Alloc|_allocate$", r"(dev_?)?ptr|d?ptr|pitch"),
    (r"hip\w*(Stream|Event|Ctx)Create", r"stream|event|ctx"),
    (r"hipModuleGetFunction|hipGetFuncBySymbol", r"function(ptr)?"),
    (r"hsa_(amd_)?signal_create|queue_create", r"signal|queue"),
    (r"hip(Driver|Runtime)GetVersion", r"\w+version"),
    (r"hipGetDevice(Count)?$|hipMemGetInfo", r"count|deviceid|free|total"),
    (r"hipEventElapsedTime", r"ms"),
]
TAKES_NAME = re.compile(r"hipModule(Get|Load$)|hipGetProcAddress|hsa_executable_get_symbol_by_name")
SUFFIXES = re.compile(r"(_v\d)?(_spt)?(R0\d00)?$")


class RuntimeTranslator(Translator):
    host_outputs = HOST_OUTPUTS

    def value_type(self, kind: CType) -> str:
        if any(ADDRESS.fullmatch(name) for name in kind.names):
            return "address"
        return "u8" if kind.names[-1] in ("bool", "_Bool") else super().value_type(kind)

    def by_pointer(self, name: str, kind: CType) -> Argument:
        target = "address" if kind.stars == 2 else self.value_type(kind)
        if target and not kind.is_const and self.is_host_output(name):
            return Argument(name, target, "reference", "out")
        if target == "char" and kind.is_const and TAKES_NAME.search(self.symbol):
            return Argument(name, "string", "reference")
        is_address = kind.stars == 1 and kind.names[-1] == "void" and ADDRESS_NAME.fullmatch(name)
        return Argument(name, "address" if is_address else "pointer")

    def function(self, prototype: Prototype) -> Function:
        function = super().function(prototype)
        for argument in function.arguments:
            # One prototype calls the whole block by the name of its first side.
            if (argument.name, argument.type) == ("blockdimx", "struct"):
                argument.name = "blockdim"
        documented = SUFFIXES.sub("", self.symbol, count=1)
        function.name = documented if documented != self.symbol else ""
        return function


def returns_a_struct(prototype: Prototype) -> bool:
    result = prototype.result
    return not result.stars and not result.hides_pointer and result.names[-1].startswith("struct")


def read_release(include: Path) -> Release:
    release = Release()
    options = ["-x", "c", f"-I{include}", "-D__HIP_PLATFORM_AMD__"]
    for family, headers in HEADERS.items():
        text = "".join(f"#include <{name}>\n" for name in ["stdbool.h", *headers.split()])
        declared = read_declarations(text, options, SYMBOLS[family])
        release.enumerations.update((e.name, e.values) for e in declared.enumerations.values())
        for symbol, prototype in declared.prototypes.items():
            if not returns_a_struct(prototype):
                translator = RuntimeTranslator(family, symbol, declared)
                release.functions[symbol] = translator.function(prototype)
    return release


def version(include: Path) -> str:
    text = (include / "hip/hip_version.h").read_text(encoding="utf-8")
    return ".".join(re.findall(r"#define HIP_VERSION_M\w+OR (\d+)", text))


def merge(releases: list[Release]) -> Release:
    merged = Release()
    for release in reversed(releases):
        merged.functions.update(release.functions)
        merged.enumerations.update(release.enumerations)
    for symbol, function in merged.functions.items():
        forms = [each.functions[symbol] for each in releases if symbol in each.functions]
        drift = find_drift(function, forms)
        if drift:
            print(f"{symbol} differs between releases after {drift.agreed} arguments")
            merged.functions[symbol] = narrowed(function, drift)
    return merged


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folder, *includes = map(Path, sys.argv[1:])
    release = merge([read_release(each) for each in includes])
    banner = BANNER.format(" and ".join(map(version, includes)))
    functions = release.functions.values()
    for family in HEADERS:
        text = declarations((each for each in functions if each.family == family), "c")
        (folder / f"{family}.api").write_text(f"{banner}in {family}\n\n{text}", encoding="utf-8")
    text = enumerations_text(functions, release.enumerations, {})
    (folder / "hip-enums.def").write_text(f"{banner}\n{text}", encoding="utf-8")


if __name__ == "__main__":
    main()
