"""press_tab.py SHELL BIN LOADING LINE...: prints each line as the shell completes it."""

import os
import pty
import sys
from pathlib import Path

END = "; echo en''ded"

shell, folder, loading, *lines = sys.argv[1:]
pid, terminal = pty.fork()
if pid == 0:
    os.environ.update(PATH=f"{folder}:/usr/bin:/bin", TERM="dumb", HOME=".", INPUTRC="/dev/null")
    os.execv(shell, [shell, "-f" if shell.endswith("zsh") else "--norc", "-i"])


def enter(keys):
    """Keys that arrive before the prompt would go to the terminal's own line editor."""
    seen = b""
    os.write(terminal, keys.encode() + b"\n")
    while b"ready>" not in seen.partition(b"ended")[2]:
        seen += os.read(terminal, 4096)


editing = "bindkey -e" if shell.endswith("zsh") else "set -o emacs"
enter(f"{editing}; {loading}; PS1=ready'>'{END}")
for line in lines:
    # Ctrl-A goes to the start of the line, which is then quoted and saved.
    enter(f"{line}\t' >>lines.txt{END}\x01printf '%s\\n' '")
for line in Path("lines.txt").read_text().splitlines():
    print(line.rstrip())
