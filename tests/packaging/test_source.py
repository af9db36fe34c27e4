"""pip's routes from source. Each compiles everything, and fetches the build back end."""

import shutil
import sys
import unittest

from environment import SOURCE, VERSION, Environment, check_installation


class Routes(unittest.TestCase):
    def setUp(self):
        self.environment = Environment(self.addCleanup)
        self.checkout = self.environment.folder / "a checkout"
        shutil.copytree(SOURCE, self.checkout, ignore=shutil.ignore_patterns("build", ".git"))

    def install(self, requirement):
        self.environment.pip("install", "--no-cache-dir", requirement)
        shutil.rmtree(self.checkout)
        check_installation(self, self.environment)

    def test_checkout(self):
        self.install(self.checkout)

    def test_sdist(self):
        self.environment.run(sys.executable, "-m", "build", "--sdist", "-o", ".", self.checkout)
        self.install(f"diagtrace-{VERSION}.tar.gz")

    def test_git_url(self):
        git = ("git", "-C", self.checkout, "-c", "user.name=test", "-c", "user.email=test@invalid")
        for arguments in (("init",), ("add", "."), ("commit", "-m", "test")):
            self.environment.run(*git, *arguments)
        self.install(f"git+{self.checkout.as_uri()}")


class MissingHeaders(unittest.TestCase):
    def failure(self, environment, **variables):
        pip = (sys.executable, "-m", "pip", "wheel", "--no-build-isolation", "--no-index")
        result = environment.attempt(*pip, SOURCE, **variables)
        self.assertNotEqual(result.returncode, 0)
        self.assertNotIn("Traceback", result.stderr)
        return result.stderr

    def test_each_is_named_with_its_package(self):
        environment = Environment(self.addCleanup)
        headers = environment.folder / "include"
        headers.mkdir()
        for name in ("stdio.h", "gelf.h", "ffi.h", "zlib.h"):
            (headers / name).touch()
        message = self.failure(environment, CPPFLAGS=f"-nostdinc -I{headers}")
        self.assertIn("without cjson/cJSON.h, elfutils/libdwfl.h.", message)
        self.assertIn("apt install libcjson-dev libdw-dev\n", message)
        self.assertIn("dnf install cjson-devel elfutils-devel\n", message)

    def test_so_is_the_compiler(self):
        message = self.failure(Environment(self.addCleanup), CC="no-such-cc")
        self.assertIn("without no-such-cc.", message)
        self.assertIn("apt install gcc\n", message)
