"""Finds and reads the headers of rocBLAS, rocSOLVER and MIOpen, installed or in a checkout."""

from __future__ import annotations

import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from clang_ast import Declarations, read_declarations, run_clang


@dataclass
class Library:
    name: str
    in_checkout: str  # the folder of its main header
    language: str


@dataclass
class Headers:
    version: str
    declared: Declarations


LIBRARIES = {
    "rocblas": Library("rocBLAS", "library/include", "c"),
    "rocsolver": Library("rocSOLVER", "library/include/rocsolver", "c"),
    # Some of its prototypes have default arguments.
    "miopen": Library("MIOpen", "include/miopen", "c++"),
}

# A checkout lacks the headers that its build writes. Of HIP's, only these two types are needed.
MISSING_HEADERS = {
    "internal/rocblas-export.h": "",
    "internal/rocblas-version.h": "",
    "rocblas-export.h": "#define ROCBLAS_EXPORT\n",
    "rocsolver-export.h": "#define ROCSOLVER_EXPORT\n",
    "rocsolver-version.h": "",
    "miopen/export.h": "#define MIOPEN_EXPORT\n",
    "miopen/config.h": "#define MIOPEN_BACKEND_HIP 1\n",
    "hip/hip_runtime_api.h": "#include <stdint.h>\ntypedef struct ihipStream_t *hipStream_t;\n",
    "hip/hip_version.h": "",
}
MACROS = ["-DROCBLAS_BETA_FEATURES_API", "-DMIOPEN_BETA_API"]


def installed_version(folder: Path, family: str) -> str:
    text = "".join(each.read_text(encoding="utf-8") for each in folder.rglob("*version.h"))
    return ".".join(re.findall(rf"{family.upper()}_VERSION_(?:MAJOR|MINOR|PATCH) +(\d+)", text))


def checkout_version(checkout: Path) -> str:
    text = (checkout / "CMakeLists.txt").read_text(encoding="utf-8")
    stated = re.search(r'(?:VERSION_STRING|rocm_setup_version\( *VERSION) +"?([\d.]+)', text)
    return stated[1] if stated else ""


def locate(root: Path, family: str) -> tuple[Path, str] | None:
    """The folder of the library's main header, and its version."""
    for checkout in sorted([*root.glob("projects/*"), *root.glob("*")]):
        folder = checkout / LIBRARIES[family].in_checkout
        if (folder / f"{family}.h").exists() and (checkout / "CMakeLists.txt").exists():
            return folder, checkout_version(checkout)
    folder = root / "include" / family
    if (folder / f"{family}.h").exists():
        return folder, installed_version(folder, family)
    return None


def read_headers(root: Path) -> dict[str, Headers]:
    """By family, for each of the libraries that `root` has."""
    places = {family: place for family in LIBRARIES if (place := locate(root, family))}
    if not places:
        sys.exit(f"extract_rocm.py: {root} has no headers of rocBLAS, rocSOLVER or MIOpen")
    found = {}
    with tempfile.TemporaryDirectory() as scratch:
        linked, written = Path(scratch, "linked"), Path(scratch, "written")
        linked.mkdir()
        for family, (folder, _) in places.items():
            (linked / family).symlink_to(folder.resolve())
        for name, text in MISSING_HEADERS.items():
            (written / name).parent.mkdir(parents=True, exist_ok=True)
            (written / name).write_text(text, encoding="utf-8")
        preprocess = ["-E", "-P", *MACROS, f"-I{linked}", f"-I{written}"]
        for family, (_, version) in places.items():
            options = ["-x", LIBRARIES[family].language]
            source = f"#include <stdbool.h>\n#include <{family}/{family}.h>\n"
            # Clang would put every comment, and so the whole manual, into its syntax tree.
            source = run_clang(source, [*options, *preprocess])
            found[family] = Headers(version or "?", read_declarations(source, options, family))
    return found
