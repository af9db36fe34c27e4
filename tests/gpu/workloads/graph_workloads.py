"""usage: graph_workloads.py FRAMEWORK REPLAYS [PROFILE.json]

Replays a small model as a CUDA graph. With a third argument, torch.profiler watches the replays.
"""

import contextlib
import os
import sys

LAYERS = 4


def with_torch(replays, profile_path=None):
    import torch

    weights = torch.randn(1024, 1024, device="cuda") / 32
    batch = torch.randn(2048, 1024, device="cuda")

    def model():
        features = batch
        for _ in range(LAYERS):
            features = torch.tanh(features @ weights)
        return features

    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        model()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        model()
    torch.cuda.synchronize()
    with torch.profiler.profile() if profile_path else contextlib.nullcontext() as profile:
        for _ in range(replays):
            graph.replay()
        torch.cuda.synchronize()
    if profile_path:
        profile.export_chrome_trace(profile_path)


def with_jax(replays):
    os.environ["XLA_FLAGS"] = "--xla_gpu_autotune_level=0 --xla_gpu_graph_min_graph_size=1"
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax
    import jax.numpy as jnp

    @jax.jit
    def model(features, weights):
        for _ in range(LAYERS):
            features = jnp.tanh(features @ weights)
        return features

    weights = jnp.ones((1024, 1024)) / 1024
    batch = jnp.ones((2048, 1024))
    for _ in range(1 + replays):
        model(batch, weights).block_until_ready()


{"torch": with_torch, "jax": with_jax}[sys.argv[1]](int(sys.argv[2]), *sys.argv[3:])
