"""What a check uses: it runs programs with and without the tracer, and reads their traces."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from fnmatch import fnmatchcase
from pathlib import Path

from machine import library_path

KIT = Path(__file__).resolve().parent
PRELOAD = KIT / "lib/libdiagtrace.so"
ANALYZER = KIT / "bin/diag-analyze"
BENCH = KIT / "bin/diag-bench"

LAUNCH = "cuLaunch*Kernel*"
TORCH_PROFILE = "torch-profile.json"
CRASHES = signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGILL, signal.SIGFPE
HAS_GPU = {
    "torch": "torch.cuda.is_available()",
    # CuPy compiles each kernel, for which it needs CUDA's headers.
    "cupy": "cupy.arange(3).sum() == 3",
    "jax": "jax.default_backend() == 'gpu'",
}


class Failed(Exception):
    pass


class Skipped(Exception):
    pass


class Mode(Enum):
    UNTRACED = "untraced"
    TRACED = "traced"
    DEVICE_TIME = "with device time"


def check(seconds: int) -> Callable:
    """Marks a function of a file in checks/ as a check, which is killed after `seconds`. It takes
    a Harness, and returns a line that says what it measured."""

    def mark(function: Callable[[Harness], str]) -> Callable[[Harness], str]:
        function.seconds = seconds
        return function

    return mark


def expect(holds: object, complaint: str) -> bool:
    """Fails the check but lets it go on, so that one fault does not hide the next. Put the values
    that were seen in the complaint."""
    if not holds:
        # Each check has a process of its own, which works in the check's folder.
        with open("complaints", "a") as file:
            print(complaint, file=file)
    return bool(holds)


def require(holds: object, complaint: str) -> None:
    """Fails the check and ends it. It is for what the rest of the check depends on."""
    if not holds:
        raise Failed(complaint)


@dataclass(frozen=True)
class Profile:
    nodes: list[dict]

    def walk(self) -> Iterator[dict]:
        for node in self.nodes:
            yield node
            yield from Profile(node["children"]).walk()

    def named(self, glob: str) -> list[dict]:
        return [node for node in self.walk() if fnmatchcase(node["name"], glob)]

    def beneath(self, glob: str) -> Profile:
        return Profile([child for node in self.named(glob) for child in node["children"]])

    def total(self, glob: str, key: str) -> int:
        return sum(node.get(key) or 0 for node in self.named(glob))


@dataclass(frozen=True)
class Kernel:
    """One run of a kernel, as CUPTI or torch.profiler saw it."""

    name: str
    ns: float


@dataclass(frozen=True)
class Run:
    harness: Harness
    folder: Path
    status: int
    output: str
    errors: str

    @property
    def warnings(self) -> list[str]:
        return [line for line in self.errors.splitlines() if line.startswith("diagtrace:")]

    def text(self, *arguments: object, statuses: Sequence[int] = (0,)) -> str:
        """What diag-analyze prints about this run's traces."""
        return self.harness.execute([ANALYZER, *arguments, self.folder], statuses=statuses).output

    def analyze(self, *arguments: object) -> str:
        """The same, in JSON. `check` exits with 1 when it finds an error."""
        statuses = (0, 1) if arguments[0] == "check" else (0,)
        return self.text(*arguments, "--format", "json", statuses=statuses)

    def profile(self) -> Profile:
        return Profile(json.loads(self.analyze("profile"))["profile"])

    def calls(self, *arguments: object) -> list[dict]:
        return [json.loads(line) for line in self.analyze("calls", *arguments).splitlines()]

    def cupti_kernels(self) -> list[Kernel]:
        """For a run by Harness.run_with_cupti. The names are mangled."""
        lines = (self.folder / "kernels.txt").read_text().splitlines()
        return [Kernel(name, int(ns)) for ns, name in (line.split(" ", 1) for line in lines)]

    def torch_events(self) -> list[dict]:
        """For a workload that exported torch.profiler's trace to TORCH_PROFILE."""
        return json.loads((self.folder / TORCH_PROFILE).read_text())["traceEvents"]

    def torch_kernels(self) -> list[Kernel]:
        events = [event for event in self.torch_events() if event.get("cat") == "kernel"]
        return [Kernel(event["name"], 1000 * event["dur"]) for event in events]

    def keep(self, name: str) -> None:
        """Saves this run's files, if they are small, in fixtures.zip beside the results."""
        (self.folder / "keep").write_text(name)


@dataclass
class Harness:
    folder: Path  # this check's own
    shared: Path  # lasts until the last check has ended
    rounds: int
    loop_calls: int
    order: int
    count: int = field(default=0, init=False)
    crashes: list[tuple[list[str], dict[str, str]]] = field(default_factory=list, init=False)

    def execute(
        self,
        command: Sequence[object],
        env: Mapping[str, str] | None = None,
        statuses: Sequence[int] | None = (0,),
    ) -> Run:
        """Runs a command in a new folder, and requires one of `statuses` unless that is None.
        Output goes straight to files, so that it outlives a check that is killed."""
        words = [str(word) for word in command]
        self.count += 1
        folder = self.folder / f"{self.count:03}-{Path(words[0]).name}"
        folder.mkdir()
        settings = dict(env or {})
        # Frameworks bring their own CUDA libraries, which others on the path would displace.
        if sys.executable not in words:
            settings.setdefault("LD_LIBRARY_PATH", library_path())
        assignments = [f"{name}={shlex.quote(value)}" for name, value in settings.items()]
        (folder / "command").write_text(" ".join([*assignments, shlex.join(words)]) + "\n")
        with open(folder / "stdout", "w") as out, open(folder / "stderr", "w") as err:
            status = subprocess.call(
                words, cwd=folder, env={**os.environ, **settings}, stdout=out, stderr=err
            )
        (folder / "status").write_text(f"{status}\n")
        if -status in CRASHES:
            self.crashes.append((words, settings))
        output, errors = ((folder / n).read_text(errors="replace") for n in ("stdout", "stderr"))
        require(statuses is None or status in statuses, f"{folder.name} gave status {status}")
        return Run(self, folder, status, output, errors)

    def first_crash(self) -> str:
        """Repeats the first command that crashed under a debugger, and gives its backtrace."""
        debugger = shutil.which("gdb") or shutil.which("cuda-gdb")
        if not debugger:
            return "there is no gdb or cuda-gdb to find where it crashed"
        words, settings = self.crashes[0]
        wrapper = shlex.join(["env", *(f"{name}={value}" for name, value in settings.items())])
        steps = f"set exec-wrapper {wrapper}", "set print thread-events off", "run", "backtrace 40"
        options = [word for step in steps for word in ("-ex", step)]
        run = self.execute([debugger, "-nx", "-batch", *options, "--args", *words], statuses=None)
        return f"again, under {debugger}:\n{(run.output or run.errors)[-5000:]}"

    def run(
        self,
        command: Sequence[object],
        mode: Mode,
        env: Mapping[str, str] | None = None,
        may_warn: bool = False,
        statuses: Sequence[int] | None = (0,),
    ) -> Run:
        settings = dict(env or {})
        if mode != Mode.UNTRACED:
            settings["LD_PRELOAD"] = str(PRELOAD)
        if mode == Mode.DEVICE_TIME:
            settings["DIAGTRACE_GPU_TIME"] = "1"
        run = self.execute(command, settings, statuses)
        expect(may_warn or not run.warnings, f"{mode.value}, the tracer printed {run.warnings}")
        return run

    def run_with_cupti(self, command: Sequence[object], mode: Mode = Mode.UNTRACED) -> Run:
        """For a program that calls start_counting and write_count. CUPTI serves one client, so
        the mode cannot be DEVICE_TIME."""
        return self.run(command, mode, {"KERNEL_LIST": "kernels.txt"})

    def program(self, name: str) -> Path:
        """The program made from workloads/NAME.c or NAME.cu. Skips if it lacks a library."""
        path = KIT / "programs" / name
        if not path.exists():
            raise Skipped(f"{name} was left out of this kit, for lack of nvcc or a library")
        listing = self.execute([path], {"LD_TRACE_LOADED_OBJECTS": "1"}, statuses=None).output
        missing = [line.split()[0] for line in listing.splitlines() if "=> not found" in line]
        if missing:
            raise Skipped(f"{name} needs {', '.join(missing)}; set CUDA_HOME or LD_LIBRARY_PATH")
        return path

    def python(self, module: str, script: str, *arguments: object) -> list[object]:
        """The command for workloads/SCRIPT. Skips unless the framework imports and has a GPU."""
        answer = self.shared / f"lacks-{module}"
        if not answer.exists():
            probe = f"import {module}; assert {HAS_GPU[module]}, 'it finds no GPU'"
            run = self.execute([sys.executable, "-c", probe], statuses=(0, 1))
            answer.write_text(run.errors.strip().rpartition("\n")[2] or "?" if run.status else "")
        if answer.read_text():
            raise Skipped(f"{module} in {sys.executable}: {answer.read_text()}")
        return [sys.executable, KIT / "workloads" / script, *arguments]

    def same_results(
        self,
        command: Sequence[object],
        expected: Sequence[str] = (LAUNCH,),
        env: Mapping[str, str] | None = None,
    ) -> Run:
        """Expects that tracing leaves the output alone, and sees device work beneath each of the
        expected calls. Gives the run with device time, which goes first so that any compiling is
        traced too."""
        runs = {mode: self.run(command, mode, env, statuses=None) for mode in reversed(Mode)}
        untraced = runs.pop(Mode.UNTRACED)
        require(untraced.status == 0 and untraced.output, "the program fails even untraced")
        for mode, run in runs.items():
            if not expect(run.status == 0, f"{mode.value}, the status is {run.status}"):
                continue
            if run.output != untraced.output:
                repeats = self.run(command, Mode.UNTRACED, env).output == untraced.output
                cause = "tracing changes the output" if repeats else "two untraced runs differ"
                expect(False, f"{cause}\nuntraced:\n{untraced.output}{mode.value}:\n{run.output}")
            profile = run.profile()
            nameless = [node for node in profile.named(LAUNCH) if not node.get("kernel")]
            expect(not nameless, f"{mode.value}, {len(nameless)} kinds of launch have no kernel")
            key = "device_ns" if mode == Mode.DEVICE_TIME else "calls"
            for glob in expected:
                expect(profile.total(glob, key) > 0, f"{mode.value}, {glob} has no {key}")
        return runs[Mode.DEVICE_TIME]


def describe(profile: Profile) -> str:
    launches = profile.total(LAUNCH, "calls")
    return f"{launches} launches, {profile.total(LAUNCH, 'device_ns') / 1e6:.3f} ms on the device"


def same_count(run: Run, kernels: Sequence[Kernel], judge: str) -> str:
    """Expects a launch in the trace for each kernel that the judge saw."""
    profile = run.profile()
    launches = profile.total(LAUNCH, "calls")
    summary = f"{launches} launches seen; {judge} counts {len(kernels)} kernels"
    ours: Counter[str] = Counter()
    for node in profile.named(LAUNCH):
        ours[node.get("kernel") or "?"] += node["calls"]
    theirs = Counter(kernel.name for kernel in kernels)
    differences = f"only ours: {dict(ours - theirs)}\nonly its: {dict(theirs - ours)}"
    expect(launches == len(kernels) > 0, differences)
    return summary
