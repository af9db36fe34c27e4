"""Has the C++ compiler describe the prototypes in NVIDIA's headers: C cannot take a function's type
apart, and is not shown the half-precision functions. Nothing here is shared with the extractor."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

# What the graphics interop headers need from the system.
STAND_IN_HEADERS = {
    "GL/gl.h": "typedef unsigned int GLuint; typedef unsigned int GLenum;",
    "EGL/egl.h": "typedef int EGLint;",
    "EGL/eglext.h": "typedef void *EGLImageKHR, *EGLStreamKHR, *EGLSyncKHR;",
    "vdpau/vdpau.h": "typedef unsigned VdpDevice, VdpVideoSurface, VdpOutputSurface;"
    "typedef int VdpGetProcAddress(VdpDevice, unsigned, void **);",
}

# A type is printed as a * for each pointer, `const:` if it is, its class and its size in bytes.
DESCRIBER = r"""
extern "C" int printf(const char *, ...);
namespace probe {
typedef const char *text;
template <class T> T make();
template <class T> constexpr auto size(int) -> decltype(sizeof(T)) { return sizeof(T); }
template <class T> constexpr unsigned long size(...) { return 0; }
template <class T> constexpr auto sign(int) -> decltype(T(1) % 2, text()) {
    return T(-1) < T(0) ? "signed" : "unsigned";
}
template <class T> constexpr const char *sign(...) { return "other"; }
template <class T> constexpr auto pair(int) -> decltype(make<T>().x * 1.0, make<T>().y, text()) {
    return decltype(make<T>().x)(0.5) > 0 ? "complex" : "struct";
}
template <class T> constexpr const char *pair(...) { return "struct"; }
template <class T> char identity;
template <class T> struct type {
    static void show() {
        if (__is_enum(T))
            printf("enum@%p:", (void *)&identity<T>);
        else
            printf("%s:", __is_class(T) || __is_union(T) ? pair<T>(0) : sign<T>(0));
        printf("%lu", (unsigned long)size<T>(0));
    }
};
template <class T> struct type<T *> { static void show() { printf("*"); type<T>::show(); } };
template <class T> struct type<const T> {
    static void show() { printf("const:"); type<T>::show(); }
};
template <class R, class... A> struct type<R(A...)> { static void show() { printf("code:0"); } };
template <> struct type<void> { static void show() { printf("void:0"); } };
template <> struct type<float> { static void show() { printf("real:4"); } };
template <> struct type<double> { static void show() { printf("real:8"); } };
template <class... T> void types(const char *name) {
    printf("%s", name);
    int in_order[] = {(printf(" "), type<T>::show(), 0)...};
    printf("\n");
}
template <class R, class... A> void function(const char *name, R (*)(A...)) {
    types<R, A...>(name);
}
}
"""


@dataclass
class Described:
    functions: dict[str, list[str]]  # the result, then the arguments
    enumerations: dict[str, str]
    enumerators: dict[str, int]


def compile_cxx(source: str, *options: str) -> str:
    # Once preprocessed, the C++ library's headers lose the leniency that clang shows the system's.
    quiet = ["-w", "-Wno-invalid-constexpr"]
    command = [*shlex.split(os.environ.get("CXX", "c++")), "-std=c++14", *quiet, *options]
    done = subprocess.run(
        [*command, "-xc++", "-"], input=source, text=True, capture_output=True, check=False
    )
    if done.returncode:
        sys.exit(done.stderr[:5000])
    return done.stdout


def preprocess(include: Path, source: str, scratch: str) -> str:
    """Macros such as cuMemAlloc would hide the old symbols, so the probes come after this."""
    for name, content in STAND_IN_HEADERS.items():
        path = Path(scratch, name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#pragma once\n{content}\n", encoding="utf-8")
    text = compile_cxx(source, "-E", "-P", f"-I{include}", f"-I{scratch}")
    # An inline overload would make a function's address ambiguous.
    return re.sub(r"(static inline cublasStatus_t\s+)(cublas(?!Migrate))", r"\1overload_\2", text)


def declared_functions(text: str, prefix: str) -> list[str]:
    pattern = rf"(?:^|[;{{}}])([^;{{}}]*?[\w*)]\s*)\b({prefix}\w*)\s*\([^;{{}}]*\)\s*(?=;)"
    found = re.findall(pattern, text)
    not_prototype = re.compile(r"\b(return|typedef|static)\b|=")
    return sorted({name for start, name in found if not not_prototype.search(start)})


def describe(
    include: Path, source: str, prefix: str, enumerations: list[str], enumerators: list[str]
) -> Described:
    """Covers every function with the prefix, and those of the other names that the headers have."""
    with tempfile.TemporaryDirectory() as scratch:
        text = preprocess(include, source, scratch)
        words = set(re.findall(r"\w+", text))
        functions = declared_functions(text, prefix)
        enumerations = [each for each in enumerations if each in words]
        enumerators = [each for each in enumerators if each in words]
        probes = [
            *(f'probe::function("{each}", (decltype(&{each}))0);' for each in functions),
            *(f'probe::types<{each}>("{each}");' for each in enumerations),
            *(f'printf("{each} %d\\n", (int){each});' for each in enumerators),
        ]
        program = f"{scratch}/describe"
        compile_cxx("\n".join([text, DESCRIBER, "int main() {", *probes, "}"]), "-o", program)
        lines = subprocess.check_output([program], text=True).splitlines()
    rows = {name: rest for name, *rest in map(str.split, lines)}
    return Described(
        {each: rows[each] for each in functions},
        {each: rows[each][0] for each in enumerations},
        {each: int(rows[each][0]) for each in enumerators},
    )
