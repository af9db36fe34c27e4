"""PyTorch's cuDNN calls have the shapes of its layers, and diag-bench repeats the convolutions."""

from __future__ import annotations

import json

from checks.replays import replay
from harness import BENCH, LAUNCH, TORCH_PROFILE, Harness, Mode, Run, check, expect, require

# These are the layers of cudnn_layers.py.
CONVOLUTION = {
    **{"n": 16, "c": 128, "in_h": 56, "in_w": 48, "k": 256, "fil_h": 3, "fil_w": 5},
    **{"out_h": 28, "out_w": 48, "pad_h": 1, "pad_w": 2, "stride_h": 2, "stride_w": 1},
    **{"group_count": 2, "datatype": "CUDNN_DATA_BFLOAT16", "in_layout": "NHWC"},
}
IMAGES = {"n": 8, "c": 32, "in_h": 20, "in_w": 30}
HEADS = {"batch": 2, "heads": 8, "seq_q": 512, "seq_kv": 512, "head_dim": 64, "v_dim": 64}
LAYERS = [
    *((f"cudnn_conv_{direction}", CONVOLUTION) for direction in ("fprop", "dgrad", "wgrad")),
    ("cudnnBatchNormalizationForwardTrainingEx", IMAGES),
    ("cudnnBatchNormalizationBackwardEx", IMAGES),
    *((name, {**HEADS, "mask": "none"}) for name in ("cudnn_sdpa", "cudnn_sdpa_backward")),
    *((name, HEADS) for name in ("cudnn_sdpa", "cudnn_sdpa_backward")),
]
DIRECTIONS = ("Forward", "BackwardData", "BackwardFilter")
SMALL = {"n": 4, "c": 16, "in_h": 14, "in_w": 12, "k": 32, "fil_h": 3, "fil_w": 3, "pad_h": 1}
KINDS = [
    {"datatype": "CUDNN_DATA_FLOAT"},
    {"datatype": "CUDNN_DATA_DOUBLE", "stride_h": 2},
    {"datatype": "CUDNN_DATA_HALF", "in_layout": "NHWC", "group_count": 16},
    {"datatype": "CUDNN_DATA_BFLOAT16", "in_layout": "NHWC", "in_d": 6, "fil_d": 3},
]


def calls_of(run: Run, name: str, args: dict) -> int:
    shapes = json.loads(run.analyze("shapes"))["shapes"]
    return sum(
        shape["calls"]
        for shape in shapes
        if shape["name"] == name and args.items() <= shape["args"].items()
    )


def kernels_under(events: list[dict], operator: str) -> list[dict]:
    """torch.profiler gives a kernel the external id of the operator that launched it."""
    ids = {event["args"]["External id"] for event in events if event.get("name") == operator}
    kernels = [event for event in events if event.get("cat") == "kernel"]
    return [event for event in kernels if event["args"].get("External id") in ids]


@check(seconds=150)
def torch_layers(harness: Harness) -> str:
    command = harness.python("torch", "cudnn_layers.py", "cuda")
    run = harness.run(command, Mode.DEVICE_TIME)
    run.keep("cudnn-layers")
    rounds = int(run.output)
    for name, args in LAYERS:
        expected = rounds * (2 if args is HEADS else 1)
        calls = calls_of(run, name, args)
        expect(calls == expected, f"{calls} calls and not {expected} of {name} with {args}")
    profile = run.profile()
    expect(not profile.named("cudnnBackendExecute"), "some plans have no shape")

    events = harness.run([*command, TORCH_PROFILE], Mode.UNTRACED).torch_events()
    theirs = kernels_under(events, "aten::cudnn_convolution")
    launches = profile.beneath("cudnn_conv_fprop").total(LAUNCH, "calls")
    expect(launches == len(theirs) > 0, f"{launches} launches, but {len(theirs)} kernels")

    lines = [each["command"] for each in json.loads(run.analyze("bench"))["bench"]]
    results = replay(harness, list(filter(None, lines)), Mode.UNTRACED, iterations=20)[1]
    for result in results:
        expect(not result["message"], f"{result['name']}: {result['message']}")
    forward = [each for each in results if each["name"] == "cudnnConvolutionForward"]
    require(len(forward) == 1, f"{len(forward)} lines for the forward convolution")
    require(theirs and forward[0]["median_ns"], "there are no times to compare")
    ratio = forward[0]["median_ns"] / (1000 * sum(each["dur"] for each in theirs) / rounds)
    expect(1 / 3 < ratio < 3, f"the replay takes {ratio:.2f} times as long as PyTorch's kernels")
    return f"{launches} launches in the convolutions; the replay takes {ratio:.2f} times as long"


@check(seconds=120)
def replays(harness: Harness) -> str:
    """The trace of diag-bench also shows that the older descriptors are followed."""
    cases = [(f"cudnnConvolution{way}", {**SMALL, **kind}) for way in DIRECTIONS for kind in KINDS]
    script = harness.folder / "lines.sh"
    script.write_text(
        "".join(
            f"diag-bench {name} {' '.join(f'--{key} {value}' for key, value in args.items())}\n"
            for name, args in cases
        )
    )
    command = [BENCH, "-f", script, "--iters", 2, "--warmup", 1]
    run = harness.run(command, Mode.TRACED, statuses=None)
    expect(run.status == 0, f"diag-bench gave status {run.status}:\n{run.output}{run.errors}")
    for name, args in cases:
        calls = calls_of(run, name, args)
        expect(calls == 3, f"{calls} calls and not 3 of {name} with {args}")
    return f"{len(cases)} convolutions"
