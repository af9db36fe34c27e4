"""CuPy and JAX give the same results traced."""

from __future__ import annotations

from harness import LAUNCH, Harness, check, describe

ORDER = 80


def results(harness: Harness, framework: str, module: str) -> str:
    command = harness.python(framework, "array_workloads.py", module)
    run = harness.same_results(command, [LAUNCH, "cublas*", "cusolverDn*"])
    run.keep(framework)
    return describe(run.profile())


@check(seconds=140)
def cupy(harness: Harness) -> str:
    return results(harness, "cupy", "cupy")


@check(seconds=140)
def jax(harness: Harness) -> str:
    return results(harness, "jax", "jax.numpy")
