"""with diagtrace.trace(), in one process."""

import ctypes
import gc
import itertools
import os
import pickle
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time
import uuid
import warnings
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


def an_adopted_sampler_leaves_no_zombie():
    pr_set_child_subreaper = 36
    assert ctypes.CDLL(None).prctl(pr_set_child_subreaper, 1, 0, 0, 0) == 0
    empty_block()
    error_of(os.wait, ChildProcessError)


def a_block_that_cannot_be_recorded_still_runs():
    os.environ["DIAGTRACE_LOG_LEVEL"] = "quiet"
    empty_block()
    for limit in (resource.RLIMIT_FSIZE, resource.RLIMIT_NOFILE):
        usual = resource.getrlimit(limit)
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            resource.setrlimit(limit, (0, usual[1]))
            with diagtrace.trace() as result:
                resource.setrlimit(limit, usual)
                answer = factor(5)

        assert answer == 1 and said[0].filename == __file__, said[0]
        assert "was not traced" in str(said[0].message) and "was not traced" in str(result)
        assert "was not traced" in error_of(lambda failed=result: failed.shapes)
        assert "LD_PRELOAD" not in os.environ
        del result
    with diagtrace.trace() as result:
        factor(6)
    assert factored(result) == {6: 1}


def a_block_may_close_every_descriptor():
    with diagtrace.trace() as result:
        factor(5)
        os.closerange(3, 1000)
        pipes = [os.pipe() for _ in range(8)]
        factor(6)
    gc.collect()

    for reading, writing in pipes:
        os.write(writing, b"mine")
        assert os.read(reading, 9) == b"mine"
    assert factored(result) == {5: 1, 6: 1}


def a_block_may_set_its_own_preloads():
    with diagtrace.trace():
        os.environ["LD_PRELOAD"] += " libm.so.6"
    assert os.environ["LD_PRELOAD"] == "libm.so.6"
    with diagtrace.trace():
        del os.environ["LD_PRELOAD"]
    assert "LD_PRELOAD" not in os.environ


def a_pickled_result_outlives_the_original():
    with diagtrace.trace() as result:
        factor(5)
    pickled = pickle.dumps(result)
    del result
    gc.collect()
    assert factored(pickle.loads(pickled)) == {5: 1}


def count_choices_of_ptracer():
    lookups = []
    sys.addaudithook(lambda event, args: event == "ctypes.dlsym" and lookups.append(args[1]))
    empty_block()
    return lookups.count("prctl")


def the_programs_choice_of_ptracer_stays():
    pr_set_ptracer, anyone = 0x59616D61, ctypes.c_ulong(-1)
    ctypes.CDLL(None).prctl(pr_set_ptracer, anyone, 0, 0, 0)
    assert count_choices_of_ptracer() == 0


def a_sampler_that_may_not_read_is_named_as_ptracer():
    assert count_choices_of_ptracer() == 1


def a_block_displaces_an_attach():
    pr_set_ptracer, anyone = 0x59616D61, ctypes.c_ulong(-1)
    ctypes.CDLL(None).prctl(pr_set_ptracer, anyone, 0, 0, 0)
    attach = subprocess.Popen(
        [ANALYZER, "attach", str(os.getpid()), "--for", "500"],
        env={"DIAGTRACE_OUTPUT": "../attached.bin"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        assert "recording" in attach.stderr.readline()
        assert ctypes.CDLL(None).diagtrace_stop() != 0
        factor(4)
        with diagtrace.trace() as result:
            factor(5)
            attach.terminate()
            said = attach.stderr.read()
            factor(6)
    finally:
        attach.terminate()

    assert attach.wait() == 0 and "began a trace of its own" in said, said
    assert factored(result) == {5: 1, 6: 1}
    assert factored(diagtrace.load("../attached.bin")) == {4: 1}


run_named_case(globals())
