"""Runs commands, and samples rival measurements in turn."""

from __future__ import annotations

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Sample = dict[str, float]


class BenchError(Exception):
    """A measurement that cannot be taken, or whose figure would mislead."""


@dataclass(frozen=True)
class Bench:
    build: Path
    scratch: Path
    rounds: int
    loop_calls: int
    profile_calls: int

    def run(self, command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> str:
        """Returns the command's output. The caller's own tracer settings are left out."""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("DIAGTRACE_")}
        done = subprocess.run(
            command,
            cwd=self.scratch,
            env={**inherited, "OPENBLAS_NUM_THREADS": "1", **(env or {})},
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

    def medians(self, rivals: Mapping[str, Callable[[], Sample]]) -> dict[str, Sample]:
        """Each round runs every rival once, so a slow spell of the machine falls on them all."""
        samples: dict[str, list[Sample]] = {name: [] for name in rivals}
        for _ in range(self.rounds):
            for name, measure in rivals.items():
                samples[name].append(measure())
        return {
            name: {key: statistics.median(sample[key] for sample in taken) for key in taken[0]}
            for name, taken in samples.items()
        }
