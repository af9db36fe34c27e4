"""Builds programs, runs them with and without the tracer, and reads their profiles."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from fnmatch import fnmatchcase
from pathlib import Path

HERE = Path(__file__).resolve().parent
TIMEOUT_S = 600
LAUNCH = "cuLaunch*Kernel*"


class Failed(Exception):
    pass


class Skipped(Exception):
    pass


class Mode(Enum):
    UNTRACED = "untraced"
    TRACED = "traced"
    DEVICE_TIME = "with device time"


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise Failed(complaint)


def execute(command: Sequence[object], **options) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, capture_output=True, text=True, timeout=TIMEOUT_S, **options)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failed(str(error)) from error
    require(
        done.returncode == 0,
        f"{' '.join(words)} gave status {done.returncode}\n{done.stderr[-3000:]}",
    )
    return done


@dataclass(frozen=True)
class Profile:
    nodes: list[dict]

    def walk(self) -> Iterator[dict]:
        for node in self.nodes:
            yield node
            yield from Profile(node["children"]).walk()

    def named(self, glob: str) -> list[dict]:
        return [node for node in self.walk() if fnmatchcase(node["name"], glob)]

    def beneath(self, glob: str) -> Profile:
        return Profile([child for node in self.named(glob) for child in node["children"]])

    def total(self, glob: str, key: str) -> int:
        return sum(node.get(key) or 0 for node in self.named(glob))


@dataclass(frozen=True)
class Run:
    folder: Path
    output: str
    warnings: list[str]
    analyzer: Path

    def analyze(self, *arguments: str) -> str:
        return execute([self.analyzer, *arguments, "--format", "json", self.folder]).stdout

    def profile(self) -> Profile:
        return Profile(json.loads(self.analyze("profile"))["profile"])


@dataclass(frozen=True)
class Harness:
    build: Path
    toolkit: Path
    scratch: Path
    rounds: int
    loop_calls: int

    def run(
        self,
        command: Sequence[object],
        mode: Mode,
        env: Mapping[str, str] | None = None,
        may_warn: bool = False,
    ) -> Run:
        """Each run has a folder of its own, and none of the caller's tracer settings."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        settings = {k: v for k, v in os.environ.items() if not k.startswith("DIAGTRACE_")}
        settings.pop("LD_PRELOAD", None)
        if mode != Mode.UNTRACED:
            settings["LD_PRELOAD"] = str(self.build / "libdiagtrace.so")
        if mode == Mode.DEVICE_TIME:
            settings["DIAGTRACE_GPU_TIME"] = "1"
        done = execute(command, cwd=folder, env={**settings, **(env or {})})
        warnings = [line for line in done.stderr.splitlines() if line.startswith("diagtrace:")]
        require(may_warn or not warnings, f"{mode.value}, the tracer printed {warnings}")
        return Run(folder, done.stdout, warnings, self.build / "diag-analyze")

    def compile(self, source: str, runtime: str, *libraries: str) -> Path:
        """`runtime` is nvcc's choice of cudart: shared, static or none."""
        program = self.scratch / f"{Path(source).stem}-{runtime}"
        nvcc = self.toolkit / "bin/nvcc"
        cupti = self.toolkit / "extras/CUPTI"
        if not nvcc.exists():
            raise Skipped(f"{nvcc} is missing; set CUDA_HOME")
        if program.exists():
            return program
        command = [nvcc, "-O2", "-cudart", runtime, "-o", program, f"-I{cupti}/include"]
        if source.endswith(".cu"):
            command.append("-arch=native")
        for folder in self.toolkit / "lib64", cupti / "lib64":
            command += [f"-L{folder}", "-Xlinker", f"--enable-new-dtags,-rpath={folder}"]
        command += [f"-L{self.toolkit}/lib64/stubs", HERE / source, HERE / "kernel_count.c"]
        execute([*command, "-lcupti", *libraries])
        return program

    def python(self, module: str, has_gpu: str, script: str, *arguments: str) -> list[object]:
        """The command for a script. Skips unless `module` imports and `has_gpu` is then true."""
        try:
            execute([sys.executable, "-c", f"import {module}; assert {has_gpu}, 'it has no GPU'"])
        except Failed as error:
            raise Skipped(f"{module}: {str(error).splitlines()[-1]}") from error
        return [sys.executable, HERE / script, *arguments]
