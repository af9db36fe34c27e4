"""Runs commands, and samples rival measurements in turn."""

from __future__ import annotations

import os
import statistics
import subprocess
import sysconfig
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

Sample = dict[str, float]
Round = dict[str, Sample]

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "diagtrace"
LIBRARIES = Path("/usr/lib") / str(sysconfig.get_config_var("MULTIARCH"))
REFERENCE = {"LD_LIBRARY_PATH": f"{LIBRARIES}/lapack:{LIBRARIES}/blas"}
OPENBLAS = {"LD_LIBRARY_PATH": f"{LIBRARIES}/openblas-pthread"}
# Debian's, whose SciPy uses the system's libraries.
SYSTEM_PYTHON = "/usr/bin/python3"


class BenchError(Exception):
    """A measurement that cannot be taken, or whose figure would mislead."""


@dataclass(frozen=True)
class Bench:
    build: Path
    scratch: Path
    rounds: int
    loop_calls: int
    profile_calls: int

    @property
    def analyzer(self) -> Path:
        return self.build / "diag-analyze"

    @property
    def preload(self) -> dict[str, str]:
        return {"LD_PRELOAD": str(self.build / "libdiagtrace.so")}

    def fewer_rounds(self) -> Bench:
        """For rivals that each take seconds, which evens out the noise by itself."""
        return replace(self, rounds=min(self.rounds, 3))

    def run(
        self, command: Sequence[str | Path], env: Mapping[str, str] | None = None, text: str = ""
    ) -> str:
        """Returns the command's output. The caller's own tracer settings are left out."""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("DIAGTRACE_")}
        done = subprocess.run(
            command,
            cwd=self.scratch,
            env={**inherited, "OPENBLAS_NUM_THREADS": "1", **(env or {})},
            input=text,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            words = " ".join(map(str, command))
            raise BenchError(f"{words} exited with {done.returncode}\n{done.stderr}")
        return done.stdout

    def time_and_memory(self, command: Sequence[str | Path]) -> Sample:
        # A child of ours would inherit this interpreter's peak; one of time(1) starts small.
        peak = self.scratch / "peak"
        start = time.perf_counter()
        self.run(["time", "--format=%M", f"--output={peak}", *command])
        return {"seconds": time.perf_counter() - start, "mib": int(peak.read_text()) / 1024}

    def sample(self, rivals: Mapping[str, Callable[[], Sample]], times: int = 1) -> list[Round]:
        """Each round runs every rival once, so a slow spell of the machine falls on them all."""
        return [
            {name: measure() for name, measure in rivals.items()}
            for _ in range(self.rounds * times)
        ]

    def medians(self, rivals: Mapping[str, Callable[[], Sample]]) -> Round:
        rounds = self.sample(rivals)
        return {
            name: {key: statistics.median(each[name][key] for each in rounds) for key in sample}
            for name, sample in rounds[0].items()
        }
