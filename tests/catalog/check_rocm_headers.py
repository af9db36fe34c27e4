"""Usage: check_rocm_headers.py < SIGNATURES

Has GCC hold the built catalog against the installed HSA and HIP headers, and those of rocBLAS,
rocSOLVER and MIOpen if it finds them; CPATH may name their folder. Each line of SIGNATURES is a
symbol and a word for each argument, as printed by tests/unit/catalog_rocm.c: its size in bytes,
after f for a real, or after * for what the preload reads through a pointer. Nothing here is shared
with the extractor.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from pathlib import Path

HEADERS = """
#define __HIP_PLATFORM_AMD__
#include <stdbool.h>
#include <hip/hip_runtime_api.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ext_image.h>
#if __has_include(<rocsolver/rocsolver.h>)
#define ROCBLAS_BETA_FEATURES_API
#include <rocsolver/rocsolver.h>
#endif
#if __has_include(<miopen/miopen.h>)
typedef struct miopenTensorArgument_t miopenTensorArgument_t; /* it is written for C++ */
#include <miopen/miopen.h>
#endif
"""
REAL_TYPE_CLASS = 8
FEWEST_CHECKED = 500


def run_gcc(source: str, *options: str) -> subprocess.CompletedProcess[str]:
    command = ["gcc", "-w", "-fsyntax-only", *options, "-xc", "-"]
    return subprocess.run(command, input=source, text=True, capture_output=True, check=False)


def prototypes() -> dict[str, list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        listing = Path(scratch, "prototypes")
        done = run_gcc(HEADERS, "-aux-info", str(listing))
        if done.returncode:
            sys.exit(done.stderr)
        # A callback's own parameters would upset the split at commas.
        text = re.sub(r"\(\*\) \([^()]*\)", "*", listing.read_text(encoding="utf-8"))
    found = re.findall(r"extern .*?\b((?:__hip|hip|hsa_|roc|miopen)\w+) \((.*)\);", text)
    return {
        name: [] if listed in ("void", "/* ??? */") else listed.split(",") for name, listed in found
    }


def condition(c_type: str, word: str) -> str:
    value = f"*(__typeof__({c_type}) *)0"
    if word.startswith("*"):
        value = f"*{value}"
    is_real = f"(__builtin_classify_type({value}) == {REAL_TYPE_CLASS})"
    return f"sizeof({value}) == {word.lstrip('*f')} && {is_real} == {int('f' in word)}"


def main() -> None:
    declared = prototypes()
    assertions = []
    for symbol, *words in map(str.split, sys.stdin):
        if symbol in declared:
            types = declared[symbol]
            tests = [f"{len(types)} == {len(words)}", *map(condition, types, words)]
            assertions.append(f'_Static_assert({" && ".join(tests)}, "{symbol}");\n')
    done = run_gcc(HEADERS + "".join(assertions))
    if done.returncode or len(assertions) < FEWEST_CHECKED:
        sys.exit(f"{done.stderr}{len(assertions)} of {len(declared)} prototypes are catalogued")
    print(f"{len(assertions)} of {len(declared)} ROCm prototypes held against the catalog")


if __name__ == "__main__":
    main()
