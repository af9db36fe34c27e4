"""usage: torch_loop.py DEVICE CALLS [profile]

Prints the microseconds per 64x64 product in the best of three rounds. With `profile`,
torch.profiler records the products and their shapes.
"""

import os
import sys
import time

import torch

device, calls = sys.argv[1], int(sys.argv[2])
a, b, c = (torch.zeros(64, 64, dtype=torch.float64, device=device) for _ in range(3))


def one_round():
    start = time.perf_counter()
    for _ in range(calls):
        torch.mm(a, b, out=c)
    c[0, 0].item()
    return 1e6 * (time.perf_counter() - start) / calls


is_profiled = sys.argv[3:] == ["profile"]
if is_profiled:
    profile = torch.profiler.profile(record_shapes=True)
    profile.start()
print(f"{min(one_round() for _ in range(3)):.4f}", flush=True)
if is_profiled:
    # Stopping the profiler would take many seconds, which are not counted against it anyway.
    os._exit(0)
