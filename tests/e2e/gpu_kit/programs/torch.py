"""As much of PyTorch as the kit's graph workload uses, on the stand-in libraries.

Its profiler reports what this module launched, in the form of the real one's export.
"""

import contextlib
import ctypes
import json
import types
from ctypes import byref, c_double, c_uint64, c_void_p

driver, blas = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL("libcublas.so.13")
context, module, brief, stream, handle, memory = (c_void_p() for _ in range(6))
driver.cuInit(0)
driver.cuDevicePrimaryCtxRetain(byref(context), 0)
driver.cuCtxSetCurrent(context)
driver.cuModuleLoadData(byref(module), b".version")
driver.cuModuleGetFunction(byref(brief), module, b"brief")
driver.cuStreamCreate(byref(stream), 0)
driver.cuMemAlloc_v2(byref(memory), c_uint64(8))
blas.cublasCreate_v2(byref(handle))
blas.cublasSetStream_v2(handle, stream)

events = []
captures = []


def report(api, microseconds):
    if captures:
        captures[-1].extend(microseconds)
        return
    args = {"correlation": len(events)}
    events.append({"cat": "cuda_runtime", "name": api, "args": args})
    events.extend({"cat": "kernel", "name": "k", "dur": us, "args": args} for us in microseconds)


class Tensor:
    def __truediv__(self, _):
        return tanh(self)

    def __matmul__(self, _):
        one = byref(c_double(1))
        blas.cublasDgemm_v2(handle, 0, 0, 1, 1, 1, one, memory, 1, memory, 1, one, memory, 1)
        report("cudaLaunchKernel", [2])
        return self


def tanh(tensor):
    driver.cuLaunchKernel(brief, 1, 1, 1, 1, 1, 1, 0, stream, None, None)
    report("cudaLaunchKernel", [1])
    return tensor


def randn(*_, device):
    return tanh(Tensor())


class CUDAGraph:
    def __init__(self):
        self.executable, self.kernels = c_void_p(), []

    def replay(self):
        """Some releases first set the random generator's state, with kernels outside the graph."""
        tanh(None)
        driver.cuGraphLaunch(self.executable, stream)
        report("cudaGraphLaunch", self.kernels)


@contextlib.contextmanager
def capture(graph):
    captured = c_void_p()
    driver.cuStreamBeginCapture_v2(stream, 0)
    captures.append(graph.kernels)
    yield
    captures.pop()
    driver.cuStreamEndCapture(stream, byref(captured))
    driver.cuGraphInstantiateWithFlags(byref(graph.executable), captured, c_uint64(0))


def export(path):
    with open(path, "w") as file:
        json.dump({"traceEvents": events}, file)


def profile():
    events.clear()
    return contextlib.nullcontext(types.SimpleNamespace(export_chrome_trace=export))


profiler = types.SimpleNamespace(profile=profile)
cuda = types.SimpleNamespace(
    CUDAGraph=CUDAGraph,
    Stream=lambda: types.SimpleNamespace(wait_stream=id),
    current_stream=lambda: None,
    graph=capture,
    is_available=lambda: True,
    stream=contextlib.nullcontext,
    synchronize=driver.cuCtxSynchronize,
)
