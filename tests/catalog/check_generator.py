"""Feeds the generator small catalogs, each with one mistake, and checks what it says."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

GENERATOR = Path(__file__).resolve().parents[2] / "scripts/catalog/compile/generate.py"
START = "family toy; abi fortran\nenum side L=1 R=2\nin toy\n{s,d}f(side s, int n, T x[n])\n"

# A further declaration, a note, and part of the message.
MISTAKES = [
    ("df(int n)", "", "toy.api:5: df is also declared at"),
    ("g(quad n)", "", "unknown type quad"),
    ("g(T n)", "", "unknown type T"),
    ("g(int n, int n)", "", "two arguments are called n"),
    ("g(int n, f32 x[m])", "", "m is not an argument"),
    ("g(int x[2], f32 y[x])", "", "x has no numeric value"),
    ("g(int n) -> char", "", "hidden leading arguments"),
    ("g(out pointer p)", "", "cannot be an output"),
    ("g(int n); like h", "", "h is not declared"),
    ("g(int k); like df", "df: flops n", "n is not an argument"),
    ("g(int n); replaces h in old", "", "h, which is not declared"),
    ("g(int n); replaces df in old", "", "old is not a generation"),
    ("generation old; sonames libtoy.so.1", "", "as a generation"),
    ("g(int n, f32 *x[n])", "", "x is a list, and the function is no batch"),
    ("g(int n); grouped", "", "g lacks group_count or group_size"),
    ("g(e4m3 x)", "", "only an array can have"),
    ("g(f32 x[unknown]); sized x = h", "", "h is not declared"),
    ("g(int n); status n", "", "n is not a scalar output"),
    ("g(int n) -> f64; status result", "", "cannot have the type f64"),
    ("g(int n) -> address; status result", "", "cannot have the type address"),
    ("g(int n) -> int; status result as truth", "", "as a status"),
    ("family more; interface fft", "", "cannot read 'interface fft'"),
    ("family more; built-on more", "", "cannot read 'built-on more'"),
    ("".join(f"family f{n}\n" for n in range(256)), "", "more than 256 families"),
    ("implementation X; threads-once never", "", "toy.api:5: cannot read 'threads-once never'"),
    ("implementation X; constant two words", "", "as a word or a quoted text"),
    ("implementation X; threads " + "f" * 96, "", "longer than 95 characters"),
    ("untraced X; sonames libx*\nuntraced X; sonames liby*", "", "X is defined twice"),
    ("convention X; sonames libx*", "", "needs a results clause"),
    ("list colours red", "", "no list called colours"),
    ('list packages a"b', "", "a character that a word cannot have"),
    ("alias value A = B; in gemm", "", "only an argument's alias"),
    ("in other", "", "a known family"),
    ("", "{s,z}f: off", "toy.notes:1: zf matches no function"),
    ("", "df: n[3]", "n of df is not an array"),
    ("", "df: y[3]", "revises no argument"),
    ("", "df: flops n +", "as an expression"),
    ("", "df: flops s == 'U'", "s cannot be one of"),
    ("", "define loop(a) = loop(a)\ndf: flops loop(n)", "cannot call loop"),
    ("", "df: flops " + "n + (" * 20 + "n" + ")" * 20, "nested too deeply"),
    ("", "df: default n = " + "n + (" * 20 + "n" + ")" * 20, "df: an expression is nested too"),
]


def generate(declaration: str, note: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "toy.api").write_text(START + declaration)
        Path(folder, "toy.notes").write_text(note)
        command = [sys.executable, "-B", str(GENERATOR), folder]
        return subprocess.run(command, text=True, capture_output=True, check=False)


def main() -> None:
    sound = generate("", "?f: flops n if s == 'L' else 0")
    problems = [f"a sound catalog was refused: {sound.stderr}"] if sound.returncode else []
    for declaration, note, message in MISTAKES:
        done = generate(declaration, note)
        if done.returncode != 1 or done.stdout or message not in done.stderr:
            problems.append(f"expected '{message}', got '{done.stderr.strip()}'")
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
