"""PyTorch in a with block of diagtrace.trace(), and under torch.compile."""

from __future__ import annotations

import dataclasses
import os
import shutil

from checks.torch_basics import workload
from harness import KIT, LAUNCH, Harness, Mode, Skipped, check, describe, expect, require

ORDER = 70


@check(seconds=70)
def block(harness: Harness) -> str:
    """The tracer is loaded late, when the libraries have already looked up the driver."""
    command = harness.python("torch", "torch_block.py", "cuda")
    path = [str(KIT / "lib/python"), *filter(None, [os.environ.get("PYTHONPATH")])]
    env = {"PYTHONPATH": ":".join(path), "DIAGTRACE_GPU_TIME": "1"}
    run = harness.run(command, Mode.UNTRACED, env)
    folders = list(run.folder.glob("block/*"))
    require(len(folders) == 1, f"the block left {folders}")
    run.keep("torch-block")
    run = dataclasses.replace(run, folder=folders[0])
    products = [call for call in run.calls("--levels", 1) if "dgemm" in call["name"].lower()]
    # PyTorch's rows are cuBLAS's columns, so m and n change places.
    shapes = [tuple(call["args"][size] for size in "mnk") for call in products]
    expect(shapes == 5 * [(48, 96, 80)], f"the products are {shapes}")
    place = f"torch_block.py:{run.output.strip()}"
    expect(place in run.text("lines"), f"no call is credited to {place}")
    profile = run.profile()
    expect(profile.total("cublasDgemm", "device_ns"), "the products have no device time")
    expect(all(node.get("kernel") for node in profile.named(LAUNCH)), "a kernel has no name")
    return f"{len(products)} products; {describe(profile)}"


@check(seconds=200)
def compiled(harness: Harness) -> str:
    command = workload(harness, "compiled")
    if not any(map(shutil.which, [os.environ.get("CC", "gcc"), "clang"])):
        raise Skipped("torch.compile needs a C compiler")
    # With one cache, all three runs use the kernels that the first one's autotuning chose.
    env = {"TORCHINDUCTOR_CACHE_DIR": str(harness.shared / "inductor")}
    run = harness.same_results(command, env=env)
    run.keep("torch-compile")
    profile = run.profile()
    kernels = sorted({node.get("kernel") or "" for node in profile.named(LAUNCH)})
    expect(any(name.startswith("triton_") for name in kernels), f"none is Triton's: {kernels}")
    return describe(profile)
