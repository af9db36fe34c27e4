"""usage: array_workloads.py MODULE

Prints a hash of each result from a module with NumPy's interface, such as cupy or jax.numpy.
"""

import hashlib
import importlib
import os
import sys

import numpy

# Autotuning may choose other kernels in each run, and with them other roundings.
os.environ["XLA_FLAGS"] = "--xla_gpu_autotune_level=0"
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

arrays = importlib.import_module(sys.argv[1])

a = arrays.asarray(numpy.random.default_rng(1).standard_normal((512, 512), dtype=numpy.float32))
positive = a @ a.T + 512 * arrays.eye(512, dtype=a.dtype)
results = {
    "product": positive,
    "elementwise": arrays.tanh(a) * 2,
    "solve": arrays.linalg.solve(positive, a),
    "cholesky": arrays.linalg.cholesky(positive),
    "eigenvalues": arrays.linalg.eigh(positive)[0],
    "fft": arrays.fft.fft(a),
}
for name, result in results.items():
    print(name, hashlib.sha256(repr(result.tolist()).encode()).hexdigest())
