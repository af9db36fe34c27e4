"""Work that PyTorch gives to oneDNN and to MKL, which log it."""

import torch

torch.set_num_threads(1)

layer = torch.nn.Conv2d(8, 16, 3, groups=2, padding=1, stride=2, dilation=2)
images = torch.ones(2, 8, 12, 10, requires_grad=True)
for _ in range(3):
    result = layer(images)
assert result.shape == (2, 16, 5, 4)
result.sum().backward()

weights = torch.ops.onednn.qlinear_prepack(torch.ones(9, 8, dtype=torch.int8), [5, 8])
rows = torch.ones(5, 8, dtype=torch.uint8)
scales, zeros = torch.ones(9), torch.zeros(9, dtype=torch.long)
for _ in range(2):
    torch.ops.onednn.qlinear_pointwise(
        rows, 0.5, 3, weights, scales, zeros, torch.ones(9), 0.5, 1, None, "relu", [], ""
    )

for _ in range(4):
    torch.fft.fft2(torch.ones(6, 16, 32, dtype=torch.complex128))
torch.fft.irfft(torch.ones(10, 33, dtype=torch.complex64))
torch.bmm(torch.ones(5, 40, 30), torch.ones(5, 30, 20))
