"""Usage: torch_models.py transformer|bf16|convolutions. Times three passes of the model."""

import sys
import time

import torch
from torch import nn

torch.manual_seed(0)
torch.set_num_threads(1)
if sys.argv[1] == "convolutions":
    layers = [nn.Conv2d(3, 64, 3), nn.ReLU(), nn.Conv2d(64, 128, 3), nn.ReLU()]
    layers += [nn.Conv2d(128, 128, 3), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(128, 10)]
    model, x = nn.Sequential(*layers), torch.randn(16, 3, 64, 64)
else:
    layer = nn.TransformerEncoderLayer(384, 12, 1536, batch_first=True)
    model, x = nn.TransformerEncoder(layer, 6), torch.randn(8, 128, 384)
if sys.argv[1] == "bf16":
    model, x = model.bfloat16(), x.bfloat16()[:2]
model.eval()
with torch.no_grad():
    start = time.perf_counter()
    for _ in range(3):
        y = model(x)
print("seconds", time.perf_counter() - start)
print("result", y.float().abs().sum().item())
