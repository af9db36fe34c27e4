"""Finds the GPU and the CUDA libraries of the machine that the kit runs on."""

from __future__ import annotations

import ctypes
import os
import platform
import subprocess
import sys
import time
from pathlib import Path


def toolkit() -> Path:
    return Path(os.environ.get("CUDA_HOME") or "/usr/local/cuda").resolve()


def library_path() -> str:
    """The caller's path, then the toolkit's libraries, then those in this Python's wheels, which
    are often the only cuDNN and NCCL that a machine has."""
    folders = [toolkit() / "lib64", toolkit() / "extras/CUPTI/lib64"]
    for entry in sys.path:
        folders += sorted(Path(entry).glob("nvidia/*/lib"))
    found = [str(folder) for folder in folders if folder.is_dir()]
    return ":".join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), *found]))


def describe_machine() -> str:
    return (
        f"{time.strftime('%Y-%m-%d %H:%M UTC', time.gmtime())}: {platform.platform()},"
        f" {os.cpu_count()} CPUs, Python {platform.python_version()}"
    )


def ask_driver() -> str:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        sys.exit(f"the driver does not load ({error})")
    name, version = ctypes.create_string_buffer(256), ctypes.c_int()
    status = driver.cuInit(0) or driver.cuDeviceGetName(name, len(name), 0)
    if status or driver.cuDriverGetVersion(ctypes.byref(version)):
        sys.exit(f"the driver gives error {status}")
    return f"{name.value.decode()}, CUDA {version.value // 1000}.{version.value % 1000 // 10}"


def find_gpu() -> str:
    """Another process asks, since a driver may hang, and the checks fork from this one."""
    done = subprocess.run([sys.executable, __file__], capture_output=True, text=True, timeout=60)
    if done.returncode != 0:
        raise LookupError(done.stderr.strip() or f"the driver ends with status {done.returncode}")
    return done.stdout.strip()


if __name__ == "__main__":
    print(ask_driver())
