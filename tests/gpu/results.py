"""Writes results.txt, failures.zip and fixtures.zip. Each is whole after every check."""

from __future__ import annotations

import textwrap
import zipfile
import zlib
from pathlib import Path

from supervisor import Outcome, read

# An archive stays small enough to attach to a bug report, and no one check may fill it.
ARCHIVE_BYTES = 15 << 20
FAILURE_BYTES = 1 << 20
FIXTURE_BYTES = 512 << 10
LARGEST_FILE = 16 << 20


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[{len(text) - limit} characters left out]\n{text[-limit // 2 :]}"


def add_files(archive: Path, prefix: str, root: Path, files: list[Path], room: int) -> list[str]:
    """Adds the files that fit in `room` bytes, in their order. Gives the names of the others."""
    room = min(room, ARCHIVE_BYTES - (archive.stat().st_size if archive.exists() else 0))
    left_out = []
    with zipfile.ZipFile(archive, "a", zipfile.ZIP_DEFLATED) as output:
        # A check that is run again must not hide what its last run left.
        taken = {name.partition("/")[0] for name in output.namelist()}
        while prefix in taken:
            prefix += "+"
        for path in files:
            name = f"{prefix}/{path.relative_to(root)}"
            data = path.read_bytes() if path.stat().st_size <= LARGEST_FILE else None
            size = room + 1 if data is None else len(zlib.compress(data)) + 2 * len(name) + 80
            if size > room:
                left_out.append(str(path.relative_to(root)))
            else:
                output.writestr(name, data)
                room -= size
    return left_out


def files_in(folder: Path) -> list[Path]:
    """The smallest come first, so that a large trace does not crowd out the messages."""
    return sorted(filter(Path.is_file, folder.rglob("*")), key=lambda path: path.stat().st_size)


def describe_commands(folder: Path) -> str:
    """The commands that failed or were cut short, or else those that printed an error."""
    failed, noisy = [], []
    for run in sorted(path.parent for path in folder.glob("*/command")):
        status, errors = read(run / "status") or "unknown", read(run / "stderr")
        if status != "0" or errors:
            lines = [f"$ {read(run / 'command')}", shorten(read(run / "stdout"), 600)]
            lines += [shorten(errors, 3000), f"{run.name} ended with status {status}"]
            (noisy if status == "0" else failed).append("\n".join(filter(None, lines)))
    return "\n".join(failed or noisy[:3])


class Results:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder

    def write(self, text: str, shown: str | None = None, end: str = "\n") -> None:
        with open(self.folder / "results.txt", "a", encoding="utf-8") as file:
            print(text, file=file, end=end)
        print(text if shown is None else shown, end=end, flush=True)

    def begin(self, name: str) -> None:
        """If the machine goes down, the file's last words name the check that was running."""
        self.write(f"{name:36} ", end="")

    def end(self, name: str, outcome: Outcome, folder: Path) -> None:
        self.write(f"{outcome.verdict} {outcome.seconds:5.1f} s  {outcome.summary}".rstrip())
        if outcome.verdict == "FAIL":
            details = [
                shorten(outcome.complaints, 20000),
                shorten(describe_commands(folder), 20000),
            ]
            text = textwrap.indent("\n".join(filter(None, details)), "    ")
            self.write(text, shown=shorten(text, 800))
            self.save("failures.zip", name.replace("/", "."), folder, FAILURE_BYTES)
        for mark in sorted(folder.glob("*/keep")):
            prefix = read(mark)
            mark.unlink()
            self.save("fixtures.zip", prefix, mark.parent, FIXTURE_BYTES)

    def save(self, archive: str, prefix: str, folder: Path, room: int) -> None:
        left_out = add_files(self.folder / archive, prefix, folder, files_in(folder), room)
        if left_out:
            self.write(f"    too large for {archive}: {shorten(' '.join(left_out), 400)}")
