"""with diagtrace.trace(), in one process."""

import gc
import itertools
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import uuid
from pathlib import Path

import diagtrace
import numpy as np
from cases import factor, factored, is_sound, kinds, run_named_case

ANALYZER = Path(diagtrace.__file__).parent.parent / "bin" / "diag-analyze"


def analyze(*arguments):
    return subprocess.check_output([ANALYZER, *arguments], text=True)


def error_of(function, kind=diagtrace.Error):
    try:
        function()
    except kind as error:
        return str(error)
    raise AssertionError(f"no {kind}")


def empty_block():
    with diagtrace.trace() as result:
        pass
    return result


def each_block_has_its_own_calls():
    assert "libdiagtrace" not in Path("/proc/self/maps").read_text()
    os.environ["LD_PRELOAD"] = "libm.so.6"
    variables = dict(os.environ), subprocess.check_output("env")
    descriptors = os.listdir("/proc/self/fd")
    results = []
    for n in (11, 12, 13):
        factor(5)
        with diagtrace.trace() as result:
            for _ in range(n):
                factor(n)
        results.append(result)
    factor(5)

    assert [factored(result) for result in results] == [{11: 11}, {12: 12}, {13: 13}]
    assert variables == (dict(os.environ), subprocess.check_output("env"))
    assert descriptors == os.listdir("/proc/self/fd")
    lines = [(Path(row["file"]).name, row["function"]) for row in result.lines if row["calls"]]
    assert lines == [("cases.py", "factor")]
    assert "return np.linalg.det(np.eye(n))" in str(result)
    assert "dgetrf --m 13" in analyze("bench", result.path)
    assert diagtrace.load(Path(result.path)).shapes == result.shapes
    empty = empty_block()
    assert empty.shapes == [] and is_sound(empty)
    assert "no call to a traced library" in str(empty)
    assert "missing" in error_of(lambda: diagtrace.load("missing"), FileNotFoundError)
    assert "cases.py" in error_of(lambda: str(diagtrace.load(sys.modules["cases"].__file__)))


def an_exception_passes_through():
    os.setpgid(0, 0)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    results = []

    def interrupted():
        with diagtrace.trace() as result:
            results.append(result)
            factor(21)
            os.killpg(0, signal.SIGINT)
            time.sleep(30)

    def singular():
        with diagtrace.trace() as result:
            results.append(result)
            np.linalg.inv(np.zeros((4, 4)))

    error_of(interrupted, KeyboardInterrupt)
    error_of(singular, np.linalg.LinAlgError)

    assert factored(results[0]) == {21: 1}
    assert '"python_samples"' in analyze("sysinfo", "--format", "json", results[0].path)
    assert [finding["name"] for finding in results[1].findings] == ["dgesv"]
    assert "LD_PRELOAD" not in os.environ


def one_block_is_open_at_a_time():
    errors = []

    def on_a_thread():
        errors.append(error_of(empty_block))
        factor(8)

    with diagtrace.trace() as result:
        errors.append(error_of(empty_block))
        thread = threading.Thread(target=on_a_thread)
        thread.start()
        thread.join()
        assert "after its with block" in error_of(lambda: result.shapes)
        factor(9)

    assert ["another block" in error for error in errors] == [True, True]
    assert factored(result) == {8: 1, 9: 1}


def lines_without_calls_have_wall_time():
    time.sleep(0.1)
    ids = itertools.repeat(uuid.uuid4())
    # A notebook's kernel has threads like this, which run none of the user's code.
    threading.Thread(target=sum, args=[map(uuid.UUID.__hash__, ids)], daemon=True).start()
    start = time.monotonic_ns()
    with diagtrace.trace() as result:
        line = time.sleep(0.3) or sys._getframe().f_lineno
    elapsed = time.monotonic_ns() - start

    [row] = [row for row in result.lines if row["line"] == line]
    assert 0.1e9 < row["wall_ns"] < elapsed, row
    assert {row["file"] for row in result.lines} == {__file__}


def a_trace_lasts_as_long_as_it_can_be_reached():
    temporary = Path(os.environ["TMPDIR"])
    result = empty_block()
    assert len(list(temporary.iterdir())) == 1
    del result
    gc.collect()
    assert list(temporary.iterdir()) == []

    path = empty_block().path
    gc.collect()
    assert diagtrace.load(path).shapes == []

    code = "import diagtrace\nwith diagtrace.trace('../100%p kept') as t: print(t.path)"
    kept = subprocess.check_output([sys.executable, "-c", code], text=True).strip()
    assert Path(kept).parent == temporary.parent / "100%p kept"
    assert diagtrace.load(kept).shapes == []


def only_a_crash_in_a_block_leaves_its_trace():
    def killed(indent):
        code = "import diagtrace, os\nwith diagtrace.trace() as t:\n print(t.path, flush=True)\n"
        code += indent + "os.kill(os.getpid(), 9)"
        return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout

    inside, after = Path(killed(" ").strip()), Path(killed("").strip())
    copy = shutil.copytree(after, after.with_name("diagtrace-copy"))
    alive = empty_block().path
    killed("")

    assert not after.exists() and copy.exists() and os.path.exists(alive)
    assert "ended by a signal" in str(diagtrace.load(inside))
    for folder in inside.parent.iterdir():
        shutil.rmtree(folder)


def regions_group_calls():
    @diagtrace.region("décor")
    def decorated():
        return factor(7)

    assert decorated() == 1
    assert "libdiagtrace" not in Path("/proc/self/maps").read_text()
    assert "255" in error_of(diagtrace.region("é" * 128).__enter__, ValueError)
    empty_block()
    with diagtrace.region("older"), diagtrace.trace() as result:
        with diagtrace.region("outer"):
            decorated()
            decorated()
        factor(6)

    folded = analyze("export", "--format=folded", "--weight=calls", "--no-lines", result.path)
    counts = {line for line in folded.splitlines() if "dgetrf" in line}
    assert counts == {"region:outer;region:décor;dgetrf 2", "dgetrf 1"}, folded
    assert {Path(row["file"]).name for row in result.lines} <= {"blocks.py", "cases.py"}


def advice_does_not_rerun_the_program():
    def fixes():
        with diagtrace.trace() as result, np.errstate(all="ignore"):
            np.full(9, np.nan) @ np.ones(9)
            error_of(lambda: np.linalg.inv(np.zeros((4, 4))), np.linalg.LinAlgError)
        return " ".join(finding.get("fix") or "" for finding in result.findings), kinds(result)

    text, unchecked = fixes()
    os.environ["DIAGTRACE_CHECK"] = "nan"
    _, checked = fixes()

    assert "DIAGTRACE_CHECK=nan" in text and "DIAGTRACE_CAPTURE=" in text, text
    assert "diag-analyze" not in text, text
    assert checked - unchecked, checked


def the_program_has_only_its_own_children():
    with diagtrace.trace() as result:
        child = os.fork()
        if child:
            assert os.wait() == (child, 0)
            error_of(os.wait, ChildProcessError)
        factor(15 if child else 16)
    if not child:
        factor(16)
        sys.exit()

    assert factored(result) == {15: 1, 16: 2}


run_named_case(globals())
