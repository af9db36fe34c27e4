"""Usage: sampled_job.py FRAMES THREADS

Reads the clock in a loop, under that many frames of a library and beside that many idle threads.
Prints as JSON the share of its CPU time that it lost to interruptions, and the share of a core that
the parent process used meanwhile."""

import functools
import json
import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

CPU_NS = 2_000_000_000
# A longer gap between readings is another process's turn on the core.
SHORTEST_GAP_NS, LONGEST_GAP_NS = 2_000, 200_000


def parent_cpu_ns() -> int:
    return int(Path(f"/proc/{os.getppid()}/schedstat").read_text().split()[0])


def spin(gaps: list[int]) -> None:
    end = time.thread_time_ns() + CPU_NS
    while time.thread_time_ns() < end:
        last = time.monotonic_ns()
        for _ in range(100_000):
            now = time.monotonic_ns()
            if SHORTEST_GAP_NS < now - last < LONGEST_GAP_NS:
                gaps.append(now - last)
            last = now


def main() -> None:
    frames, threads = map(int, sys.argv[1:])
    for _ in range(threads):
        threading.Thread(target=threading.Event().wait, daemon=True).start()
    gaps: list[int] = []
    # The sampler walks up to the user's frame, so the loop must seem to be a library's.
    spin.__code__ = spin.__code__.replace(co_filename="/site-packages/spin.py")
    nested: Callable[[], None] = functools.partial(spin, gaps)
    for _ in range(frames - 1):
        nested = threading.Thread(target=nested).run
    start_ns, parent_start_ns = time.monotonic_ns(), parent_cpu_ns()
    nested()
    parent_share = (parent_cpu_ns() - parent_start_ns) / (time.monotonic_ns() - start_ns)
    print(json.dumps({"lost_share": sum(gaps) / CPU_NS, "parent_share": parent_share}))


if __name__ == "__main__":
    main()
