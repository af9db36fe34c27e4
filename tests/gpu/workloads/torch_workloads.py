"""usage: torch_workloads.py WORKLOAD DEVICE [PROFILE.json]

Prints a hash of each result. With a third argument torch.profiler watches the whole workload,
or the second of two runs of `late-WORKLOAD`, so that it starts once the GPU is in use.
"""

import hashlib
import os
import sys

os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"

import torch
from torch import nn


def show(name, *tensors):
    digest = hashlib.sha256()
    for tensor in tensors:
        digest.update(tensor.detach().cpu().double().numpy().tobytes())
    print(name, digest.hexdigest())


def perceptron(device):
    return nn.Sequential(nn.Linear(256, 512), nn.GELU(), nn.Linear(512, 256)).to(device)


def train(device):
    model = nn.Sequential(
        nn.Conv2d(3, 4, 3, padding=1), nn.ReLU(), nn.Flatten(), perceptron(device)
    ).to(device)
    optimizer = torch.optim.Adam(model.parameters())
    images = torch.randn(64, 3, 8, 8).to(device)
    for step in range(4):
        with torch.autocast(device, dtype=torch.bfloat16, enabled=step % 2 == 1):
            loss = model(images).float().square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        show(f"step {step}", loss, *model.parameters())


@torch.no_grad()
def capture(device):
    model = perceptron(device)
    batch = torch.randn(64, 256).to(device)
    warm_up = torch.cuda.Stream()
    warm_up.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(warm_up):
        model(batch)
    torch.cuda.current_stream().wait_stream(warm_up)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        output = model(batch)
    for replay in range(3):
        batch.copy_(torch.randn(64, 256))
        graph.replay()
        show(f"replay {replay}", output)


def compiled(device):
    model = perceptron(device)
    loss = torch.compile(lambda batch: model(batch).sin().square().mean())
    loss(torch.randn(64, 256).to(device)).backward()
    show("gradients", *(parameter.grad for parameter in model.parameters()))


def steady(device):
    """Most of its time is in long kernels, whose durations repeat from run to run."""
    a = torch.randn(2048, 2048).to(device)
    identity = torch.eye(2048, device=device)
    images = torch.randn(32, 32, 64, 64).to(device)
    filters = torch.randn(32, 32, 3, 3).to(device)
    for _ in range(20):
        positive = a @ a.T + 2048 * identity
        solution = torch.linalg.solve(positive, a)
        features = nn.functional.conv2d(images, filters)
        show("round", torch.linalg.cholesky(positive)[-1], solution[0], features[0, 0])


def main(name, device, profile_path=None):
    torch.manual_seed(1)
    torch.use_deterministic_algorithms(True)
    workloads = {work.__name__: work for work in (train, capture, compiled, steady)}
    workload = workloads[name.removeprefix("late-")]
    if name.startswith("late-"):
        workload(device)
    if not profile_path:
        workload(device)
        return
    with torch.profiler.profile() as profile:
        workload(device)
    profile.export_chrome_trace(profile_path)


main(*sys.argv[1:])
