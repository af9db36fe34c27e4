"""Says where the threads of a hung program are, on a machine that has no debugger."""

from __future__ import annotations

import struct
from collections import Counter
from pathlib import Path

STACK_BYTES = 16384
MOST_ADDRESSES = 30


def code_ranges(process: Path) -> list[tuple[int, int, str, int]]:
    """The start and end of each, with its file's name and load address."""
    bases: dict[str, int] = {}
    ranges = []
    for line in (process / "maps").read_text().splitlines():
        span, permissions, *_, path = line.split(maxsplit=5)
        start, end = (int(number, 16) for number in span.split("-"))
        base = bases.setdefault(path, start)
        if "x" in permissions and path.startswith("/"):
            ranges.append((start, end, Path(path).name, base))
    return ranges


def scan_stack(task: Path, ranges: list[tuple[int, int, str, int]]) -> str:
    """Gives each word on the stack that points into code. Some are left from earlier calls."""
    try:
        pointer, counter = (int(word, 16) for word in (task / "syscall").read_text().split()[-2:])
        with open(task / "mem", "rb", buffering=0) as memory:
            memory.seek(pointer - pointer % 8)
            data = memory.read(STACK_BYTES)
    except (OSError, ValueError) as error:
        return f"unknown ({error})"
    words = [counter, *struct.unpack_from(f"{len(data) // 8}Q", data)]
    places = [f"{n}+{w - base:#x}" for w in words for a, b, n, base in ranges if a <= w < b]
    return " ".join(places[:MOST_ADDRESSES])


def describe_process(pid: int) -> str:
    """The process must be stopped."""
    process = Path(f"/proc/{pid}")
    try:
        command = (process / "cmdline").read_text(errors="replace").replace("\0", " ")
        ranges = code_ranges(process)
        stacks = Counter(scan_stack(task, ranges) for task in process.glob("task/*"))
    except OSError as error:
        return f"process {pid}: {error}"
    lines = [f"  {count} of its threads at {stack}" for stack, count in stacks.items()]
    return "\n".join([f"still running: {command[:200]}", *lines])
