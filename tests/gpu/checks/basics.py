"""What every other check depends on."""

from __future__ import annotations

from harness import Harness, Mode, check, same_count

ORDER = 0


@check(seconds=30)
def launches(harness: Harness) -> str:
    run = harness.run_with_cupti([harness.program("gemm_loop"), 7], Mode.TRACED)
    return same_count(run, run.cupti_kernels(), "CUPTI")
