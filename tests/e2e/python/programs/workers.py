"""The processes that a block starts, or uses."""

import multiprocessing
import os
import subprocess
import sys
import time

import diagtrace
from cases import factor, factored, is_sound, kinds, run_named_case


def multiprocessing_by_each_method():
    for n, method in enumerate(("fork", "spawn", "forkserver"), 20):
        with diagtrace.trace() as result, multiprocessing.get_context(method).Pool(1) as pool:
            pool.map(factor, [n] * 5)

        assert factored(result) == {n: 5}, method
        assert is_sound(result), result.findings


def a_subprocess():
    code = "import numpy; numpy.linalg.det(numpy.eye(17))"
    with diagtrace.trace() as result:
        subprocess.run([sys.executable, "-c", code], check=True)
    subprocess.run([sys.executable, "-c", code], check=True)

    assert factored(result) == {17: 1}


def variables_of_another_run_do_not_mislead_a_worker():
    os.environ.update(DIAGTRACE_START="paused", DIAGTRACE_RUN="earlier")
    a_subprocess()
    assert os.environ["DIAGTRACE_RUN"] == "earlier"


def joblib_reuses_its_pool():
    import joblib

    def work(n):
        factor(n)
        time.sleep(0.05 * (n == 33))
        return os.getpid()

    def in_parallel(n):
        return set(joblib.Parallel(2)(joblib.delayed(work)(n) for _ in range(6)))

    with diagtrace.trace() as first:
        pids = in_parallel(31)
    pids |= in_parallel(32)
    with diagtrace.trace() as second:
        pids |= in_parallel(33)
    pids |= in_parallel(34)

    assert len(pids) <= 2 and os.getpid() not in pids
    assert (factored(first), factored(second)) == ({31: 6}, {33: 6})
    assert any(row["wall_ns"] for row in second.lines if row["function"].endswith("work"))
    assert is_sound(first) and is_sound(second), first.findings + second.findings


def factor_for_a_while(n):
    end = time.process_time() + 0.05
    while time.process_time() < end:
        factor(n)


def an_older_pool_is_reported():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        pool.apply(factor, [3])
        with diagtrace.trace() as idle:
            factor(40)
        with diagtrace.trace() as busy:
            pool.apply(factor_for_a_while, [41])

    assert "incomplete-trace" not in kinds(idle)
    assert factored(busy) == {}
    assert "incomplete-trace" in kinds(busy)
    assert str(busy).startswith("Incomplete: 1 worker process was not traced")


if __name__ == "__main__":
    run_named_case(globals())
