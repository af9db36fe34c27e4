"""A new virtual environment outside the checkout, and the checks that every route must pass."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BLAS = Path(os.environ["SYSTEM_LIBDIR"], "blas/libblas.so.3").resolve()
VERSION = (SOURCE / "preload/common/base/version.h").read_text().split('"')[1]

# Three dot products of 2 elements. It prints 1*3 + 2*4.
SCRIPT = """\
import ctypes as c, sys
dot = c.CDLL(sys.argv[1]).cblas_ddot
dot.restype = c.c_double
for _ in range(3):
    product = dot(2, (c.c_double * 2)(1, 2), 1, (c.c_double * 2)(3, 4), 1)
print("product", product)
"""

# The operands are random, but the largest of one element is always the first.
REPLAY = ("diag-bench", "idamax", "--n", "1", "--iters", "1", "--lib")
REPLAYED = r"idamax n=1 .*-> result=1\n"


class Environment:
    def __init__(self, add_cleanup):
        self.folder = Path(tempfile.mkdtemp(prefix="diagtrace-")).resolve()
        add_cleanup(shutil.rmtree, self.folder)
        self.prefix = self.folder / "venv"
        # The make that runs the tests would pass on its own O= and job server.
        unwanted = ("MAKE", "MFLAGS", "DIAGTRACE_", "LD_", "PYTHONPATH")
        self.variables = {
            name: value
            for name, value in os.environ.items()
            if name != "O" and not name.startswith(unwanted)
        }
        self.variables["PATH"] = f"{self.prefix}/bin:{os.environ['PATH']}"
        self.run(sys.executable, "-m", "venv", "--without-pip", self.prefix)
        (self.folder / "dot.py").write_text(SCRIPT)

    def attempt(self, *argv, **variables):
        return subprocess.run(
            argv,
            cwd=self.folder,
            env={**self.variables, **variables},
            text=True,
            capture_output=True,
            timeout=1200,
        )

    def run(self, *argv, **variables):
        result = self.attempt(*argv, **variables)
        assert result.returncode == 0, f"{argv} failed:\n{result.stdout}{result.stderr}"
        return result.stdout

    def pip(self, *arguments):
        return self.run(
            sys.executable, "-m", "pip", "--python", self.prefix / "bin/python", *arguments
        )

    def calls_in(self, trace):
        output = self.run("diag-analyze", "calls", "--levels", "1", "--format", "json", trace)
        return [(call["name"], call["args"]["n"]) for call in map(json.loads, output.splitlines())]


def check_installation(test, environment):
    run, prefix = environment.run, environment.prefix
    dots = [("cblas_ddot", 2)] * 3

    for name in ("diag-analyze", "diag-bench"):
        test.assertEqual(run("sh", "-c", f"command -v {name}"), f"{prefix}/bin/{name}\n")
        test.assertEqual(run(name, "--version").split()[1], VERSION)
        completion = prefix / "share/bash-completion/completions" / name
        test.assertIn(name, run("bash", "-c", f"source {completion} && complete -p {name}"))
    test.assertIn("#compdef", (prefix / "share/zsh/site-functions/_diag-analyze").read_text())
    ask = "import importlib.metadata as m; print(m.version('diagtrace'))"
    test.assertEqual(run("python", "-c", ask).strip(), VERSION)
    test.assertTrue((prefix / "include/diagtrace.h").is_file())
    test.assertEqual(
        sorted(page.name for page in prefix.glob("share/man/man?/*")),
        sorted(page.name for page in SOURCE.glob("man/*.[1-8]")),
    )

    for command in (("diag-analyze", "run", "--", "python"), ("python", "-m", "diagtrace")):
        report = run(*command, "dot.py", BLAS)
        test.assertIn("product 11.0", report)
        test.assertEqual(environment.calls_in("trace.bin"), dots)
        (environment.folder / "trace.bin").unlink()

    preload = run("diag-analyze", "--preload-path").strip()
    test.assertEqual(preload, f"{prefix}/bin/libdiagtrace.so")
    run("python", "dot.py", BLAS, LD_PRELOAD=preload, DIAGTRACE_OUTPUT="by-hand.bin")
    test.assertEqual(environment.calls_in("by-hand.bin"), dots)

    test.assertRegex(run(*REPLAY, BLAS), REPLAYED)
