"""usage: cudnn_layers.py DEVICE [PROFILE.json]

Runs layers of known shapes forwards and backwards, ROUNDS times. With a second argument
torch.profiler watches.
"""

import contextlib
import sys

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

ROUNDS = 3


def convolve(device):
    def tensor(*sizes):
        values = torch.randn(*sizes, device=device, dtype=torch.bfloat16)
        return values.contiguous(memory_format=torch.channels_last).requires_grad_()

    x, w = tensor(16, 128, 56, 48), tensor(256, 64, 3, 5)
    y = functional.conv2d(x, w, stride=(2, 1), padding=(1, 2), groups=2)
    y.backward(torch.ones_like(y))


def normalise(device):
    x = torch.randn(8, 32, 20, 30, device=device, requires_grad=True)
    y = torch.nn.BatchNorm2d(32).to(device)(x)
    y.backward(torch.ones_like(y))


def attend(device, is_causal):
    q, k, v = (
        torch.randn(2, 8, 512, 64, device=device, dtype=torch.bfloat16, requires_grad=True)
        for _ in range(3)
    )
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION if device == "cuda" else SDPBackend.MATH):
        y = functional.scaled_dot_product_attention(q, k, v, is_causal=is_causal)
    y.backward(torch.ones_like(y))


def main(device, profile=None):
    with torch.profiler.profile() if profile else contextlib.nullcontext() as profiler:
        for _ in range(ROUNDS):
            convolve(device)
            normalise(device)
            attend(device, is_causal=False)
            attend(device, is_causal=True)
        if device == "cuda":
            torch.cuda.synchronize()
    if profile:
        profiler.export_chrome_trace(profile)
    print(ROUNDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
