# For Spack 1.0 or later. It follows Spack's packaging guide, but has never been run.
#     spack repo add scripts/packaging/spack_repo/diagtrace && spack install diagtrace

from pathlib import Path

from spack.package import depends_on, license, requires, version
from spack_repo.builtin.build_systems.python import PythonPackage


class Diagtrace(PythonPackage):
    """Shows what a program asks of its BLAS, solver and GPU libraries, with no recompiling."""

    # No release is published, so the source is the checkout that holds this file.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("MIT")

    version("main", branch="main")

    requires("platform=linux")

    depends_on("c", type="build")
    depends_on("cxx", type="build")  # for the demangler in its runtime
    depends_on("gmake", type="build")
    depends_on("py-hatchling@1.27:", type="build")
    depends_on("python@3.8:", type=("build", "run"))

    depends_on("cjson")
    depends_on("elfutils")
    depends_on("libffi")
    depends_on("zlib-api")
