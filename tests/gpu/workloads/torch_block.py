"""usage: torch_block.py DEVICE

Traces five of seven products with diagtrace.trace(), once the device is in use. Prints the number
of the line that makes the five.
"""

import inspect
import sys

import diagtrace
import torch

a = torch.ones(96, 80, dtype=torch.float64, device=sys.argv[1])
b = torch.ones(80, 48, dtype=torch.float64, device=sys.argv[1])

assert (a @ b)[0, 0].item() == 80
with diagtrace.trace("block"):
    for _ in range(5):
        product, line = a @ b, inspect.currentframe().f_lineno
    assert product[0, 0].item() == 80
assert (a @ b)[0, 0].item() == 80
print(line)
