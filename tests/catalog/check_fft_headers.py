"""Usage: check_fft_headers.py fftw | check_fft_headers.py dfti FOLDER, with SIGNATURES on stdin

Holds the family fft against the installed fftw3.h, or against MKL's mkl_dfti.h and mkl_dfti.f90 in
FOLDER. Each line of SIGNATURES is `symbol result argument...`, with an argument as `type:name`.
FFTW has no header for its legacy Fortran interface, so that is held against the rule in its manual:
the C function's arguments by reference, the plan first, and three arrays for each array of iodims.
"""

import re
import subprocess
import sys
from pathlib import Path

ENUMERATIONS = {"fft_sign": "i32", "fftw_flags": "u32"}
C_TYPES = (
    (r"(fftwf?_plan|DFTI_DESCRIPTOR_HANDLE)\b ?\*", "handle*"),
    (r"fftwf?_plan|DFTI_DESCRIPTOR_HANDLE", "handle"),
    (r"(fftwf?_complex|double|float|void) ?\*", "pointer"),
    (r"fftwf?_iodim64 ?\*", "i64*"),
    (r"(fftwf?_iodim|fftwf?_r2r_kind|int) ?\*", "i32*"),
    (r"fftwf?_r2r_kind|int", "i32"),
    (r"unsigned", "u32"),
    (r"MKL_LONG", "i64"),
    (r"void", "void"),
    (r"\.\.\.", "..."),
)
# The preload reads a planner's arguments by name, so a name must be at the header's position.
OUR_NAMES = {"in": "input", "ri": "input", "ii": "input_imaginary", "out": "output", "ro": "output"}
OUR_NAMES |= {"io": "output_imaginary", "p": "plan"}


def our_type(declaration):
    text = declaration.replace("const ", "").strip()
    return next(ours for theirs, ours in C_TYPES if re.match(theirs, text))


def prototypes(text, names):
    for result, name, listed in re.findall(rf"(\w+)\s+({names})\s*\(([^;{{}}]*)\)\s*;", text):
        yield name, result, [" ".join(each.split()) for each in listed.split(",") if each != "void"]


def fftw_argument(function, declaration):
    kind, name = our_type(declaration), re.search(r"\w+$", declaration)[0]
    if name == "n":
        name = "lengths" if kind.endswith("*") else "n0"
    elif name == "kind":
        name = "kind0" if function.endswith("_1d") else "kinds"
    return f"{kind}:{OUR_NAMES.get(name, name)}"


def legacy_arguments(result, arguments):
    if result == "address":
        yield "address*:made"
    for argument in arguments:
        kind, name = argument.split(":")
        if name.endswith("dims"):
            stem = name.removesuffix("_dims")
            yield from (f"int*:{stem}_{part}" for part in ("n", "is", "os"))
        elif kind == "pointer":
            yield argument
        else:
            by_reference = "int" if kind.startswith("i32") and name != "sign" else kind
            yield f"{by_reference}*:{name}"


def fftw_signatures():
    command = ["cc", "-E", "-P", "-include", "fftw3.h", "-xc", "/dev/null"]
    text = subprocess.run(command, text=True, capture_output=True, check=True).stdout
    names = r"fftwf?_(?:plan_\w+|execute\w*|destroy_plan|cleanup\w*)"
    for name, result, listed in prototypes(text, names):
        result = "void" if result == "void" else "address"
        arguments = [fftw_argument(name, each) for each in listed]
        yield name, [result, *arguments]
        if "guru64" not in name:
            legacy = name.replace("fftwf_", "sfftw_") if "fftwf" in name else f"d{name}"
            yield legacy, ["void", *legacy_arguments(result, arguments)]


def dfti_signatures(folder):
    text = re.sub(r"/\*.*?\*/", "", Path(folder, "mkl_dfti.h").read_text(), flags=re.S)
    for name, result, listed in prototypes(text, r"Dfti(?:Compute\w+|(?:Commit|Copy|Free)\w+)"):
        yield name, [our_type(result), *map(our_type, listed)]
    text = Path(folder, "mkl_dfti.f90").read_text()
    for name, listed in re.findall(r"FUNCTION (dfti_(?:com|copy|free)\w+)\((.*)\)", text):
        kinds = ["handle*" if "desc" in each else "pointer" for each in listed.split(",")]
        yield name, ["int", *kinds]


def main():
    is_fftw = sys.argv[1] == "fftw"
    catalog = {}
    for line in sys.stdin:
        for enumeration, kind in ENUMERATIONS.items():
            line = line.replace(enumeration, kind)
        symbol, *types = (line if is_fftw else re.sub(r":\w+", "", line)).split()
        if ("fftw" in symbol) == is_fftw:
            catalog[symbol] = types
    declared = dict(fftw_signatures() if is_fftw else dfti_signatures(sys.argv[2]))
    problems = [
        f"{name} is {catalog.get(name)} in the catalog, and {declared.get(name)} in the header"
        for name in sorted({*catalog, *declared})
        if catalog.get(name) != declared.get(name)
    ]
    if problems or not declared:
        sys.exit("\n".join(problems) or "the headers were not understood")


if __name__ == "__main__":
    main()
