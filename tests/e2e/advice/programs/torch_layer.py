"""Usage: torch_layer.py TYPE. Applies a linear layer for a fixed CPU time."""

import sys
import time

import torch

torch.set_num_threads(1)
# oneDNN would take bfloat16 on a processor that has AVX-512.
torch.backends.mkldnn.enabled = False
dtype = getattr(torch, sys.argv[1])
layer = torch.nn.Linear(512, 512, dtype=dtype)
x = torch.ones(128, 512, dtype=dtype)
end = time.process_time() + 0.5
while time.process_time() < end:
    layer(x)
