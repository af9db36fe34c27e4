"""The products that PyTorch gives to MKL's batched, low-precision and packed routines."""

import torch

torch.set_num_threads(1)
torch.backends.mkldnn.enabled = False
print(torch.bmm(torch.ones(6, 30, 40), torch.ones(6, 40, 50)).sum().item())

query = torch.ones(1, 1, 32, 16, dtype=torch.bfloat16)
print(torch.nn.functional.scaled_dot_product_attention(query, query, query).sum().item())

weight = torch.ones(48, 24)
packed = torch.ops.mkl._mkl_reorder_linear_weight(weight, 8)
print(torch.ops.mkl._mkl_linear(torch.ones(8, 24), packed, weight, None, 8).sum().item())
