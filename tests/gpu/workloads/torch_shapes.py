"""An FFT, a sparse product and, on a GPU that has them, FP8 products of known shapes."""

import torch

torch.fft.rfft2(torch.ones(5, 48, 64, device="cuda"))
torch.eye(300, 200, device="cuda").to_sparse_csr() @ torch.ones(200, 16, device="cuda")
if torch.cuda.get_device_capability() >= (8, 9):
    a = torch.ones(256, 512, device="cuda").to(torch.float8_e4m3fn)
    b = torch.ones(128, 512, device="cuda").to(torch.float8_e4m3fn).t()
    one = torch.ones((), device="cuda")
    for fast in False, True:
        torch._scaled_mm(a, b, one, one, out_dtype=torch.bfloat16, use_fast_accum=fast)
    print("fp8")
torch.cuda.synchronize()
