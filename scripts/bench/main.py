"""Measures diagtrace beside its floor and its peers, in one run. Started by `make bench`."""

from __future__ import annotations

import argparse
import os
import platform
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

from harness import Bench, BenchError
from sections import SECTIONS
from table import print_section
from workloads import PY_SPY


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("build", type=Path, help="the build folder, which also holds the traces")
    parser.add_argument("--rounds", type=count, default=7, help="samples of each figure")
    parser.add_argument("--loop-calls", type=count, default=1_000_000, help="calls in a timed loop")
    parser.add_argument("--profile-calls", type=count, default=10_000_000, help="calls to profile")
    parser.add_argument("--only", choices=SECTIONS, action="append", help="run this section")
    return parser.parse_args()


def print_conditions(bench: Bench) -> None:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    blas = re.search(r"libblas\S* => (\S+)", bench.run(["ldd", bench.build / "bench/call_loop"]))
    cores, load = len(os.sched_getaffinity(0)), os.getloadavg()[0]
    print(f"CPU      {model[1] if model else platform.machine()}, {cores} cores, load {load:.1f}")
    print(f"BLAS     {Path(blas[1]).resolve() if blas else 'unknown'}")
    print(f"Peer     {' '.join(bench.run(['uftrace', '--version']).split()[:2])}")
    print(f"Figures  medians of interleaved rounds, usually {bench.rounds} or more", flush=True)


def main() -> None:
    options = parse_arguments()
    for tool in ("uftrace", "ltrace", "time", "Rscript", "octave-cli", str(PY_SPY)):
        if not shutil.which(tool):
            sys.exit(f"bench: {tool} is missing; run scripts/setup bench")
    build = options.build.resolve()
    with tempfile.TemporaryDirectory(dir=build / "bench") as scratch:
        bench = Bench(
            build, Path(scratch), options.rounds, options.loop_calls, options.profile_calls
        )
        try:
            print_conditions(bench)
            for name in options.only or SECTIONS:
                start = time.perf_counter()
                print_section(*SECTIONS[name](bench))
                print(f"  (--only {name} took {time.perf_counter() - start:.0f} s)", flush=True)
        except BenchError as error:
            sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
