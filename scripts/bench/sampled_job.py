"""Usage: sampled_job.py FRAMES THREADS

Computes under that many frames of a library, beside that many idle threads. Prints as JSON the CPU
time of a step, and the share of a core that the parent process used meanwhile."""

import functools
import json
import os
import statistics
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

STEPS = 100


def parent_cpu_ns() -> int:
    return int(Path(f"/proc/{os.getppid()}/schedstat").read_text().split()[0])


def step(frames: int) -> int:
    # The frames of the standard library stand in for those of any package.
    nested: Callable[[], object] = functools.partial(statistics.fmean, range(1_000_000))
    for _ in range(frames):
        nested = threading.Thread(target=nested).run
    start = time.thread_time_ns()
    nested()
    return time.thread_time_ns() - start


def main() -> None:
    frames, threads = map(int, sys.argv[1:])
    for _ in range(threads):
        threading.Thread(target=threading.Event().wait, daemon=True).start()
    start_ns, parent_start_ns = time.monotonic_ns(), parent_cpu_ns()
    step_ns = statistics.median(step(frames) for _ in range(STEPS))
    parent_share = (parent_cpu_ns() - parent_start_ns) / (time.monotonic_ns() - start_ns)
    print(json.dumps({"step_ns": step_ns, "parent_share": parent_share}))


if __name__ == "__main__":
    main()
