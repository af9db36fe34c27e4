"""Checks diag-bench on the GPU."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Sequence

from bench_lines import all_lines
from harness import TIMEOUT_S, Harness, Mode, Run, execute, require


def own_calls(run: Run) -> list[dict]:
    lines = json.loads(run.analyze("bench", "--levels", "1"))["bench"]
    return [line for line in lines if line["name"].startswith(("cublas", "cusolverDn"))]


def repeats(original: dict, replayed: dict) -> bool:
    """A value that the trace lacked may be anything."""
    known = {name: value for name, value in original["args"].items() if value is not None}
    return original["name"] == replayed["name"] and known.items() <= replayed["args"].items()


def round_trip(harness: Harness, command: Sequence[object]) -> str:
    """Each of the program's lines, run under the tracer, makes the call that it came from."""
    lines = own_calls(harness.run(command, Mode.TRACED))
    require(lines, "the program has no bench line")
    script = harness.scratch / "line.sh"
    for line in lines:
        script.write_text(line["command"] + "\n")
        replay = [harness.build / "diag-bench", "-f", script, "--all", "--iters", 2]
        again = own_calls(harness.run(replay, Mode.TRACED))
        require(
            any(repeats(line, each) for each in again),
            f"{line['command']} made {[each['command'] for each in again]}",
        )
    return f"{len(lines)} lines make the calls that they came from"


def every_routine(harness: Harness) -> str:
    """A library may lack a routine or a combination of types; all else must succeed."""
    script = harness.scratch / "routines.sh"
    script.write_text("\n".join(all_lines()) + "\n")
    options = ["--all", "--iters", "2", "--format", "json"]
    command = [harness.build / "diag-bench", "-f", script, *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S)
    require(done.returncode in (0, 1), done.stderr[-3000:])
    results = json.loads(done.stdout)["results"]
    messages = [f"{each['name']}: {each['message']}" for each in results if each["message"]]
    excuses = ("cannot be replayed", "this release of the library has no", "NOT_SUPPORTED")
    wrong = [text for text in messages if not any(excuse in text for excuse in excuses)]
    require(not wrong, "\n".join(wrong))
    return f"{len(results) - len(messages)} of {len(results)} routines ran"


def emitted_program(harness: Harness) -> str:
    name = "cusolverDnDpotrs"
    source = execute([harness.build / "diag-bench", name, "--n", 512, "--emit-c"]).stdout
    (harness.scratch / f"{name}.c").write_text(source)
    build = source.split("// Build ")[1].splitlines()[0]
    execute(["sh", "-c", build], cwd=harness.scratch)
    output = execute([harness.scratch / name]).stdout
    require("devinfo=0\n" in output, output)
    return " ".join(output.split())
