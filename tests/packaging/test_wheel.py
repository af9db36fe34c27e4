"""The wheel of `make wheel`, as someone with no compiler and no libraries would use it."""

import os
import re
import shutil
import unittest
from pathlib import Path

from environment import BLAS, REPLAY, REPLAYED, VERSION, Environment, check_installation

WHEEL = Path(os.environ["WHEELS"], f"diagtrace-{VERSION}-py3-none-manylinux_2_28_x86_64.whl")
SYSROOT = Path(os.environ["TOOLS"], "manylinux/x86_64-conda-linux-gnu/sysroot")
GLIBC = {"libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "ld-linux-x86-64.so.2"}

# The names need the demangler, and the line needs libdw and, being compressed, zlib.
PROGRAM = """\
extern "C" double cblas_ddot(int, const double *, int, const double *, int);
namespace model { double fit(const double *x) { return cblas_ddot(2, x, 1, x, 1); } }
int main() { const double x[] = {3, 4}; return model::fit(x) != 25; }
"""


class Wheel(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.environment = Environment(cls.addClassCleanup)
        cls.environment.pip("install", "--no-index", WHEEL)
        cls.prefix = cls.environment.prefix

    def test_works(self):
        check_installation(self, self.environment)

    def test_needs_glibc_alone_and_adds_no_search_path(self):
        for name in ("bin/diag-analyze", "bin/diag-bench", "bin/libdiagtrace.so"):
            headers = self.environment.run("objdump", "-p", self.prefix / name)
            needed = set(re.findall(r"NEEDED +(\S+)", headers))
            self.assertIn("libc.so.6", needed)
            self.assertEqual(needed - GLIBC, set())
            self.assertNotRegex(headers, "RPATH|RUNPATH")

    def test_no_bundled_symbol_can_reach_a_loaded_library(self):
        for name in ("diag-analyze", "diag-bench"):
            symbols = self.environment.run("nm", "-D", "--defined-only", self.prefix / "bin" / name)
            self.assertIn("stderr@GLIBC", symbols)
            others = [line for line in symbols.splitlines() if not re.search("@GLIBC|xerbla", line)]
            self.assertEqual(others, [])

    def test_a_traced_program_gets_nothing_of_ours_but_the_preload(self):
        files = ("/proc/self/maps", "/proc/self/environ")
        output = self.environment.run(
            "diag-analyze", "run", "--", "cat", *files, DIAGTRACE_OUTPUT="cat.bin"
        )
        ours = set(re.findall(re.escape(str(self.prefix)) + r"[\w/.-]*", output))
        self.assertEqual(ours, {f"{self.prefix}/bin/libdiagtrace.so", f"{self.prefix}/bin"})

    def test_carries_the_licences(self):
        (folder,) = self.prefix.glob("lib/*/site-packages/diagtrace-*.dist-info/licenses/bundled")
        for pattern, words in {
            "elfutils-*/*": "GNU LESSER GENERAL PUBLIC LICENSE",
            "GPL-3": "Version 3, 29 June 2007",
            "GCC-exception": "GCC RUNTIME LIBRARY EXCEPTION",
            "cjson/*": "Dave Gamble",
            "libffi-*/*": "Anthony Green",
            "zlib-*/*": "Mark Adler",
            "zstd-*/*": "Zstandard",
            "bzip2-*/*": "Seward",
            "liblzma-*/*": "0BSD",
            "NOTICE": "elfutils",
        }.items():
            self.assertIn(words, "".join(path.read_text() for path in folder.glob(pattern)))

    def test_works_where_there_is_only_glibc_2_28(self):
        environment = self.environment
        isolate = ["bwrap", "--ro-bind", SYSROOT / "lib64", "/lib64", "--proc", "/proc"]
        isolate += ["--dev", "/dev", "--bind", environment.folder, environment.folder]
        if environment.attempt("bwrap", "--ro-bind", "/", "/", "true").returncode != 0:
            self.assertFalse(os.environ.get("TEST_STRICT"), "TEST_STRICT forbids this skip")
            self.skipTest("bubblewrap may not make namespaces here")
        self.assertIn("version 2.28", environment.run(*isolate, "/lib64/libc.so.6"))

        blas = shutil.copy(BLAS, environment.folder / "libblas.so.3")
        (environment.folder / "fit.cc").write_text(PROGRAM)
        old_glibc = (f"--sysroot={SYSROOT}", f"-B{SYSROOT}/usr/lib64", f"-L{SYSROOT}/lib64")
        environment.run(
            "gcc", *old_glibc, "-g", "-gz", "-o", "fit", "fit.cc", blas, "-Wl,-rpath,$ORIGIN"
        )

        report = environment.run(
            *isolate, "diag-analyze", "run", "--", "./fit", DIAGTRACE_OUTPUT="old.bin"
        )
        self.assertRegex(report, r"fit\.cc:2 in model::fit")
        self.assertEqual(environment.calls_in("old.bin"), [("cblas_ddot", 2)])
        self.assertRegex(environment.run(*isolate, *REPLAY, blas), REPLAYED)

    def test_traces_a_block_wherever_pip_puts_it(self):
        environment = Environment(self.addCleanup)
        script = "import diagtrace\nwith diagtrace.trace() as t:\n    import dot\nprint(t)"
        for option, site in (("--target", "."), ("--prefix", "lib/python*/site-packages")):
            with self.subTest(option):
                place = environment.folder / option.strip("-")
                environment.pip("install", "--no-index", option, place, WHEEL)
                (package,) = place.glob(f"{site}/diagtrace")
                path = str(package.parent)
                report = environment.run("python", "-c", script, BLAS, PYTHONPATH=path)
                self.assertRegex(report, r"cblas_ddot .* 3 calls")

    def test_uninstalls_wholly(self):
        environment = Environment(self.addCleanup)
        before = {path for path in environment.prefix.rglob("*") if path.is_file()}
        environment.pip("install", "--no-index", WHEEL)
        environment.pip("uninstall", "--yes", "diagtrace")
        self.assertEqual({path for path in environment.prefix.rglob("*") if path.is_file()}, before)
