"""Usage: check_signatures.py SOURCE_FOLDER INCLUDE_FOLDER

Holds the oneDNN functions that the catalog declares, and those that the preload calls, against the
headers of one release. Each parameter must be a pointer in both, or an integer of the same width.
"""

import re
import subprocess
import sys
from pathlib import Path

POINTERS = re.compile(
    r"[*]|\bpointer\b|\bhandle\b|dnnl_(engine|stream|dims|post_ops|primitive(_desc|_attr)?)_t"
    r"|dnnl_memory_desc_t"
)


def kinds(parameters):
    listed = [each for each in parameters.split(",") if each.strip() not in ("", "void")]
    return [
        "pointer" if POINTERS.search(each) else 64 if re.search("size_t|64", each) else 32
        for each in listed
    ]


def catalog(source):
    text = (source / "preload/common/catalog/data/onednn/onednn.api").read_text()
    for start, choices, end, listed in re.findall(
        r"^(dnnl_\w*)(?:\{(.*?)\})?(\w*)\(([^)]*)\)", text, re.M
    ):
        for choice in choices.split(","):
            yield start + choice + end, kinds(listed)


def called(source, release):
    text = (source / "preload/features/onednn/onednn_abi.h").read_text().replace("\\\n", " ")
    for table in re.findall(rf"#define ONEDNN_(?:COMMON|{release})_FUNCTIONS\(X\)(.*)", text):
        for name, listed in re.findall(r"X\([^,]*,\s*(\w+),([^)]*)\)", table):
            yield "dnnl_" + name, kinds(listed)


def main():
    source = Path(sys.argv[1])
    header = subprocess.run(
        ["cc", "-E", "-P", "-I", sys.argv[2], "-x", "c", "-"],
        input="#include <dnnl.h>\n#include <dnnl_debug.h>\nrelease DNNL_VERSION_MAJOR",
        text=True,
        capture_output=True,
        check=True,
    ).stdout
    release = header.split()[-1]
    prototypes = re.findall(r"(dnnl_\w+)\(([^()]*)\);", header)
    theirs = {name: kinds(listed) for name, listed in prototypes}
    wrong = [name for name, ours in called(source, release) if theirs.get(name) != ours]
    declared = {name: ours for name, ours in catalog(source) if name in theirs}
    if release == "3":
        declared["dnnl_post_ops_get_params_eltwise"].pop()  # release 2 has one more
    else:
        del declared["dnnl_post_ops_get_params_sum"][3:]
    wrong += [name for name, ours in declared.items() if theirs[name] != ours]
    if wrong or len(declared) < 25:
        sys.exit(f"of {len(declared)} functions, these differ from the header: {wrong}")


if __name__ == "__main__":
    main()
