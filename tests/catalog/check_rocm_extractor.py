"""Runs extract_rocm.py on small headers, laid out in each way that it accepts."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

EXTRACTOR = Path(__file__).resolve().parents[2] / "scripts/catalog/extract/extract_rocm.py"

ROCBLAS = """#pragma once
#include <stdint.h>
#include "rocblas-export.h"
typedef struct _rocblas_handle *rocblas_handle;
typedef int32_t rocblas_int;
typedef struct { double x, y; } rocblas_double_complex;
typedef enum rocblas_status_ { rocblas_status_success, %s } rocblas_status;
typedef enum rocblas_fill_ { rocblas_fill_upper = 121, rocblas_fill_lower } rocblas_fill;
/* rocblas_status rocblas_in_a_comment(int n); */
ROCBLAS_EXPORT rocblas_status rocblas_create_handle(rocblas_handle *handle);
ROCBLAS_EXPORT rocblas_status rocblas_any_number(rocblas_handle handle, ...);
%s
"""
NEW_ROCBLAS = ROCBLAS % (
    "rocblas_status_renamed, rocblas_status_added = 7",
    """
#ifdef ROCBLAS_BETA_FEATURES_API
rocblas_status rocblas_beta(rocblas_handle handle, const void *alpha, const float *const A[]);
#endif
rocblas_status rocblas_grew(rocblas_handle handle, rocblas_int n, int64_t stride, int a, int b,
                            int c, int d, int e);
""",
)
OLD_ROCBLAS = ROCBLAS % (
    "rocblas_status_first_name, rocblas_status_dropped",
    """
rocblas_status rocblas_dropped(rocblas_handle handle, float x);
rocblas_status rocblas_grew(rocblas_handle handle, rocblas_int n, const void *alpha);
""",
)
ROCSOLVER = """#include <rocblas/rocblas.h>
#include "rocsolver-export.h"
ROCSOLVER_EXPORT rocblas_status rocsolver_dfoo_64(rocblas_handle handle, const rocblas_fill uplo,
    const int64_t n, double *A, const double *W, int64_t *info);
ROCSOLVER_EXPORT rocblas_status rocsolver_zfoo_64(rocblas_handle handle, const rocblas_fill uplo,
    const int64_t n, rocblas_double_complex *A, const double *W, int64_t *info);
"""
MIOPEN = """#include <miopen/config.h>
#include <miopen/export.h>
#include <hip/hip_runtime_api.h>
extern "C" {
typedef struct miopenHandle *miopenHandle_t;
typedef struct miopenTensorDescriptor *miopenTensorDescriptor_t;
typedef enum { miopenStatusSuccess = 0 } miopenStatus_t;
typedef enum { miopenConvolutionAlgoGEMM = 0 } miopenConvAlgorithm_t;
MIOPEN_EXPORT miopenStatus_t miopenFoo(miopenHandle_t handle, const miopenTensorDescriptor_t xDesc,
    hipStream_t stream, double epsilon, bool keep = false);
}
"""

EXPECTED = {
    "rocblas.api": """from rocBLAS 5.2.0, 4.0.1. # Corrections go in *.notes. in rocblas
        rocblas_beta(handle handle, scalar ?alpha, pointer a) -> rocblas_status
        rocblas_create_handle(out handle *handle) -> rocblas_status
        rocblas_grew(handle handle, i32 n, pointer unknown3, pointer unknown4, pointer unknown5,
            pointer unknown6, pointer unknown7, pointer unknown8) -> rocblas_status
        rocblas_dropped(handle handle, f32 x) -> rocblas_status""",
    "rocsolver.api": """from rocSOLVER 5.2.0. # Corrections go in *.notes. in rocsolver
        rocsolver_{d,z}foo_64(handle handle, rocblas_fill uplo, i64 n, inout T a[], R w[],
            out i64 info[]) -> rocblas_status; name rocsolver_@foo""",
    "miopen.api": """from MIOpen 5.2.0. # Corrections go in *.notes. in miopen
        miopenFoo(handle handle, pointer xdesc, address stream, f64 epsilon, u8 keep)
            -> miopenStatus_t""",
    "rocm-enums.def": """enum miopenConvAlgorithm_t miopenConvolutionAlgoGEMM=0
        enum miopenStatus_t miopenStatusSuccess=0
        enum rocblas_fill U=121 L=122
        enum rocblas_status rocblas_status_success=0 rocblas_status_first_name=1
            rocblas_status_dropped=2 rocblas_status_added=7""",
}


def write(root: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def installed(version: str, **headers: str) -> dict[str, str]:
    files = {}
    for family, text in headers.items():
        parts = zip(("MAJOR", "MINOR", "PATCH"), version.split("."))
        files[f"include/{family}/{family}.h"] = text
        files[f"include/{family}/internal/{family}-version.h"] = "".join(
            f"#define {family.upper()}_VERSION_{part} {number}\n" for part, number in parts
        )
    return files


def checkouts(rocblas: str, rocsolver: str, miopen: str) -> dict[str, str]:
    return {
        f"{rocblas}/CMakeLists.txt": 'set ( VERSION_STRING "5.2.0" )',
        f"{rocblas}/library/include/rocblas.h": NEW_ROCBLAS,
        f"{rocsolver}/CMakeLists.txt": 'set(VERSION_STRING "5.2.0")',
        f"{rocsolver}/library/include/rocsolver/rocsolver.h": ROCSOLVER,
        f"{miopen}/CMakeLists.txt": "rocm_setup_version(VERSION 5.2.0)",
        f"{miopen}/include/miopen/miopen.h": MIOPEN,
    }


def extract(*releases: dict[str, str]) -> tuple[subprocess.CompletedProcess[str], dict[str, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "catalog")
        folder.mkdir()
        roots = [write(Path(scratch, str(n)), files) for n, files in enumerate(releases)]
        command = [sys.executable, "-B", EXTRACTOR, folder, *roots]
        done = subprocess.run(command, text=True, capture_output=True, check=False)
        return done, {each.name: each.read_text(encoding="utf-8") for each in folder.iterdir()}


def main() -> None:
    whole = installed("5.2.0", rocblas=NEW_ROCBLAS, rocsolver=ROCSOLVER, miopen=MIOPEN)
    older = installed("4.0.1", rocblas=OLD_ROCBLAS)
    for newest in (
        whole,
        checkouts("projects/rocblas", "projects/rocsolver", "projects/miopen"),
        checkouts("rocBLAS", "rocSOLVER", "MIOpen"),
    ):
        done, written = extract(newest, older)
        assert done.stdout == "rocblas_grew differs between releases after 2 arguments\n", done
        for name, expected in EXPECTED.items():
            text = written[name]
            assert " ".join(text.split()).endswith(" ".join(expected.split())), text

    by_value = NEW_ROCBLAS + "struct pair { long a, b; }; int rocblas_odd(struct pair p);"
    for files, complaint in (
        ({"README": ""}, "has no headers of rocBLAS, rocSOLVER or MIOpen"),
        (older, "has no headers of rocSOLVER"),
        (whole | {"include/rocblas/rocblas.h": by_value}, "rocblas_odd takes the unknown type"),
        (whole | {"include/miopen/miopen.h": "int broken("}, "error: "),
    ):
        done, written = extract(files)
        assert done.returncode == 1 and complaint in done.stderr and not written, done


if __name__ == "__main__":
    main()
