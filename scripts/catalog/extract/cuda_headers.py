"""Which of NVIDIA's headers declare each family, and how to make them show every form."""

from __future__ import annotations

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from clang_ast import Declarations, read_declarations

# The graphics interop headers want these from the system, and a compute node has none of them.
GRAPHICS_HEADERS = {
    "GL/gl.h": "typedef unsigned GLuint, GLenum;",
    "EGL/egl.h": "typedef int EGLint;",
    "EGL/eglext.h": "typedef void *EGLImageKHR, *EGLStreamKHR, *EGLSyncKHR;",
    "vdpau/vdpau.h": "typedef unsigned VdpDevice, VdpVideoSurface, VdpOutputSurface;"
    "typedef int VdpGetProcAddress(VdpDevice, unsigned, void **);",
}


@dataclass
class Source:
    family: str
    symbols: str  # a pattern for the start of its functions' names
    headers: str
    shows_old_forms: bool = False
    language: str = "c"  # the half-precision functions are hidden from C


SOURCES = [
    Source(
        "cuda",
        "cu[A-Z]",
        "vdpau/vdpau.h cuda.h cudaProfiler.h cudaGL.h cudaEGL.h cudaVDPAU.h",
        shows_old_forms=True,
    ),
    Source(
        "cudart",
        "cuda[A-Z]",
        "cuda_runtime_api.h cuda_profiler_api.h cuda_gl_interop.h cuda_egl_interop.h "
        "cuda_vdpau_interop.h",
        shows_old_forms=True,
    ),
    Source("cublas", "cublas", "cublas_v2.h cublasXt.h", language="c++"),
    Source("cublas", "cublas", "cublas.h"),
    Source("cublaslt", "cublasLt", "cublasLt.h"),
    Source(
        "cusolver",
        "cusolver",
        "cusolverDn.h cusolverSp.h cusolverSp_LOWLEVEL_PREVIEW.h cusolverRf.h cusolverMg.h",
    ),
    Source("cusparse", "cusparse", "cusparse.h", language="c++"),
    Source("cufft", "cufft", "cufft.h cufftXt.h"),
    Source("cudnn", "cudnn", "cudnn.h"),
    Source("nccl", "nccl", "nccl.h"),
]


def read_source(source: Source, include: Path) -> Declarations:
    """A header that the release lacks is passed over."""
    text = "".join(
        f"#include <{name}>\n"
        for name in source.headers.split()
        if name in GRAPHICS_HEADERS or (include / name).exists()
    )
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in GRAPHICS_HEADERS.items():
            path = Path(scratch, name)
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"#pragma once\n{content}\n", encoding="utf-8")
        options = ["-x", source.language, f"-I{include}", f"-I{scratch}"]
        if source.shows_old_forms:
            options.append("-D__CUDA_API_VERSION_INTERNAL")
        return read_declarations(text, options, source.symbols)


def versions(include: Path) -> str:
    """Such as `CUDA 13.0, cuDNN 9.19, NCCL 2.28`."""
    names = ("cuda.h", "cudnn_version.h", "nccl.h")
    paths = (include / name for name in names if (include / name).exists())
    text = "".join(path.read_text(encoding="utf-8", errors="replace") for path in paths)
    macros = dict(re.findall(r"^#define (\w+) +(\d+)\s*$", text, re.MULTILINE))
    cuda = int(macros["CUDA_VERSION"])
    found = [f"CUDA {cuda // 1000}.{cuda % 1000 // 10}"]
    for label, prefix in (("cuDNN", "CUDNN"), ("NCCL", "NCCL")):
        if f"{prefix}_MAJOR" in macros:
            found.append(f"{label} {macros[prefix + '_MAJOR']}.{macros[prefix + '_MINOR']}")
    return ", ".join(found)
