"""Layers that PyTorch gives to the oneDNN inside it."""

import torch

torch.manual_seed(0)
torch.set_num_threads(1)

model = torch.nn.Sequential(
    torch.nn.Conv2d(8, 16, 3, groups=2, padding=1), torch.nn.ConvTranspose2d(16, 8, 2, stride=2)
)
images = torch.randn(4, 8, 32, 32, requires_grad=True)
for _ in range(3):
    result = model(images)
result.sum().backward()
volumes = torch.nn.Conv3d(4, 8, 3)(torch.randn(2, 4, 9, 10, 11))
print("sums", result.sum().item(), images.grad.sum().item(), volumes.sum().item())
