"""Hatchling's hooks, which put what `make install` would into a wheel.

The commands go in as they are. A launcher in Python would change the signals and the locale that a
traced program inherits.
"""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

# `make wheel` sets this to a prefix that it has filled, so nothing is compiled here.
PREBUILT = os.environ.get("DIAGTRACE_PREBUILT")
BUNDLED_LICENCES = (
    "MIT AND LGPL-3.0-or-later AND GPL-3.0-or-later WITH GCC-exception-3.1 "
    "AND Zlib AND BSD-3-Clause AND bzip2-1.0.6 AND 0BSD"
)

# The packages that have each header: Debian's and Fedora's.
HEADERS = {
    "stdio.h": ("libc6-dev", "glibc-devel"),
    "cjson/cJSON.h": ("libcjson-dev", "cjson-devel"),
    "elfutils/libdwfl.h": ("libdw-dev", "elfutils-devel"),
    "gelf.h": ("libelf-dev", "elfutils-libelf-devel"),
    "ffi.h": ("libffi-dev", "libffi-devel"),
    "zlib.h": ("zlib1g-dev", "zlib-devel"),
}


def find_missing() -> dict[str, tuple[str, str]]:
    compiler = shlex.split(os.environ.get("CC") or "cc")
    programs = {"make": ("make", "make"), compiler[0]: ("gcc", "gcc")}
    missing = {name: packages for name, packages in programs.items() if not shutil.which(name)}
    if missing:
        return missing
    flags = shlex.split(os.environ.get("CPPFLAGS", "") + " " + os.environ.get("CFLAGS", ""))
    for header, packages in HEADERS.items():
        test = f"#if !__has_include(<{header}>)\nmissing_header\n#endif\n"
        command = [*compiler, *flags, "-E", "-x", "c", "-"]
        result = subprocess.run(command, input=test, text=True, stdout=subprocess.PIPE, check=True)
        if "missing_header" in result.stdout:
            missing[header] = packages
    return missing


def exit_if_anything_is_missing() -> None:
    missing = find_missing()
    if missing:
        debian, fedora = (" ".join(names) for names in zip(*missing.values()))
        sys.exit(
            f"diagtrace cannot be compiled without {', '.join(missing)}.\n"
            f"  On Debian or Ubuntu:          apt install {debian}\n"
            f"  On Fedora, or RHEL with EPEL: dnf install {fedora}\n"
            "Without root, set CPPFLAGS and LDFLAGS to your own copies, or install a wheel that\n"
            "`make wheel` built on another machine, which needs nothing else."
        )


def install_into(prefix: Path, source: str) -> None:
    exit_if_anything_is_missing()
    command = [
        "make",
        f"-j{min(len(os.sched_getaffinity(0)), 16)}",
        f"PYTHON={shlex.quote(sys.executable)}",
        f"DESTDIR={prefix}",
        "PREFIX=",
        "install-relocatable",
    ]
    if subprocess.run(command, cwd=source).returncode != 0:
        sys.exit("diagtrace did not compile; the compiler's message is above.")


class LicenceHook(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        metadata["license"] = BUNDLED_LICENCES if PREBUILT else "MIT"


class NativeFilesHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.staging = tempfile.TemporaryDirectory()
        prefix = Path(PREBUILT or self.staging.name).resolve()
        if not PREBUILT:
            install_into(prefix, self.root)

        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
        # The preload goes beside the commands, since pip install --target drops a wheel's lib.
        programs = [*prefix.glob("bin/*"), prefix / "lib/libdiagtrace.so"]
        build_data["shared_scripts"] = {str(path): path.name for path in programs}
        build_data["shared_data"] = {
            str(prefix / folder): folder for folder in ("include", "share")
        }
        if PREBUILT:
            licences = f"diagtrace-{self.metadata.version}.dist-info/licenses/bundled"
            build_data["force_include"][str(prefix / "licenses")] = licences

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.staging.cleanup()
