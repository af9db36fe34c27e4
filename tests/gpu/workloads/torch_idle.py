"""usage: torch_idle.py DEVICE KIND [PROFILE]

A loop of products. KIND is healthy, item, backward, float32 or unaligned. With PROFILE,
torch.profiler records the loop and exports its trace there.
"""

import sys
import time

import torch

device, kind = sys.argv[1:3]
size = (4096 if device == "cuda" else 64) + (kind == "unaligned")
dtype = torch.float32 if kind == "float32" else torch.float16
a, b, c = (torch.zeros(size, size, dtype=dtype, device=device) for _ in range(3))
weight = torch.ones((), device=device, requires_grad=True)
# The first backward pass starts its thread and loads its kernels, which is no part of the loop.
for _ in range(2 if kind == "backward" else 0):
    (weight * weight).backward()


def loop():
    for _ in range(50):
        for _ in range(20):
            torch.mm(a, b, out=c)
        if kind == "item":
            c[0, 0].item()  # blamed
            time.sleep(0.002)
        if kind == "backward":
            loss, gradient = weight * weight, torch.ones_like(weight)
            loss.item()  # blamed
            time.sleep(0.002)
            loss.backward(gradient)
    c[0, 0].item()


if sys.argv[3:]:
    with torch.profiler.profile() as profile:
        loop()
    profile.export_chrome_trace(sys.argv[3])
else:
    loop()
