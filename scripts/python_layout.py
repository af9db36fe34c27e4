"""Prints a row for preload/common/python/layout.c, from the headers of the Python that runs this.

It needs a C compiler, and a final release: the structures move during alphas and betas.
"""

import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

MINOR = sys.version_info.minor
IS_FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))


def offset(structure: str, member: str) -> str:
    return f"offsetof({structure}, {member})"


def frame_members() -> dict[str, str]:
    if MINOR < 11:
        return {
            "current_frame": offset("PyThreadState", "frame"),
            "previous": offset("PyFrameObject", "f_back"),
            "code": offset("PyFrameObject", "f_code"),
            "instruction": offset("PyFrameObject", "f_lasti"),
        }
    frame = "_PyInterpreterFrame"
    members = {
        "current_frame": offset("PyThreadState", "cframe" if MINOR < 13 else "current_frame"),
        "previous": offset(frame, "previous"),
        "code": offset(frame, "f_code" if MINOR < 13 else "f_executable"),
        "instruction": offset(frame, "prev_instr" if MINOR < 13 else "instr_ptr"),
        "owner": offset(frame, "owner"),
    }
    if MINOR < 13:
        members["frame_in_cframe"] = offset("_PyCFrame", "current_frame")
    if MINOR >= 14 and IS_FREE_THREADED:
        members["bytecode_copy"] = offset(frame, "tlbc_index")
        members["bytecode_copies"] = offset("PyCodeObject", "co_tlbc")
    return members


def code_members() -> dict[str, str]:
    names = {
        "file": "co_filename",
        "function": "co_name" if MINOR < 11 else "co_qualname",
        "first_line": "co_firstlineno",
        "line_table": "co_lnotab" if MINOR < 10 else "co_linetable",
    }
    if MINOR >= 11:
        names |= {"bytecode": "co_code_adaptive", "first_traceable": "_co_firsttraceable"}
    if MINOR >= 12:
        names["code_version"] = "co_version"
    return {key: offset("PyCodeObject", member) for key, member in names.items()}


def other_members() -> dict[str, str]:
    members = {
        "object_size": "sizeof(PyObject)",
        "ascii_size": "sizeof(PyASCIIObject)",
        "compact_size": "sizeof(PyCompactUnicodeObject)",
        "kind_bit": "__builtin_ctz(*(unsigned *)&(PyASCIIObject){.state.kind = 1}.state)",
        "thread_id": offset("PyThreadState", "thread_id"),
    }
    if MINOR < 13:  # Later releases state these three themselves.
        threads = "tstate_head" if MINOR < 11 else "threads.head"
        members["finalizing"] = offset("_PyRuntimeState", "_finalizing")
        members["interpreters"] = offset("_PyRuntimeState", "interpreters.head")
        members["threads"] = offset("PyInterpreterState", threads)
    return members


def main() -> None:
    members = frame_members() | code_members() | other_members()
    headers = ["Python", "frameobject", "stddef", "pycore_runtime", "pycore_interp"]
    headers += ["pycore_interpframe"] if MINOR >= 14 else ["pycore_frame"] if MINOR >= 11 else []
    prints = [f'printf(", .{key} = %d", (int)({value}));' for key, value in members.items()]
    program = [*(f"#include <{name}.h>" for name in headers), "int main(void) {", *prints, "}"]
    include = sysconfig.get_path("include")
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "layout")
        flags = ["-DPy_BUILD_CORE", f"-I{include}", f"-I{include}/internal", "-xc", "-"]
        subprocess.run(["cc", *flags, "-o", built], input="\n".join(program), text=True, check=True)
        row = subprocess.check_output([built], text=True)
    print(f"{{{MINOR}, {str(IS_FREE_THREADED).lower()}{row}}},")


if __name__ == "__main__":
    main()
