"""Calls from each kind of frame. The argument names the case."""

import asyncio
import atexit
import dataclasses
import gc
import os
import sys
import threading
from pathlib import Path

import library
from witness import arguments, ddot, ddot_with_gil, here

TOOLS = {"ddot": ddot, "here": here}


class Model:
    def __init__(self):
        ddot(*here())

    @property
    def score(self):
        return ddot(*here())


def größe_行列_𠮷():
    ddot(*here())


def functions():
    # Enough turns for the interpreter to specialise the code, and for the tracer's fast path.
    for _ in range(100):
        ddot(*here())
        ddot_with_gil(*here())
        assert Model().score
        (lambda: ddot(*here()))()
        [ddot(*here()) for _ in range(2)]
    try:
        raise KeyError
    except KeyError:
        ddot(*here())
    finally:
        ddot(*here())
    # Steps of every size in the line table, both down and up.
    gaps = [0, 1, 2, 3, 31, 32, 127, 128, 255, 256, 5000]
    body = "".join("\n" * gap + " ddot(*here()); x = [" + "x, " * gap + "]\n" for gap in gaps)
    exec("x = 0\nwhile ddot(*here()) and not x:\n" + body, dict(TOOLS))
    sys.settrace(lambda *_: lambda *_: None)
    Model()
    sys.settrace(None)


def generators():
    def inner():
        for _ in range(20):
            yield ddot(*here())
            ddot(*here())

    def outer():
        yield from inner()
        yield sum(ddot(*here()) for _ in range(3))

    async def task():
        for _ in range(20):
            ddot(*here())
            await asyncio.sleep(0)
            library.call(2, ddot, *here())

    async def tasks():
        await asyncio.gather(task(), task())
        ddot(*here())

    for _ in zip(outer(), outer()):
        ddot(*here())
    asyncio.run(tasks())


def threads():
    def work(first):
        together.wait()
        for n in range(first, first + 300, 2):
            ddot(*here(n))
            library.call(3, ddot, *here(n + 1))

    together = threading.Barrier(4)
    started = [threading.Thread(target=work, args=[1 + 300 * i]) for i in range(4)]
    started.append(threading.Thread(target=library.call_with_no_user, args=[2000]))
    for thread in started:
        thread.start()
    for thread in started:
        thread.join()


def libraries():
    for depth in 0, 20, 900:
        library.call(depth, ddot, *here())
    library.call(5, Model)
    library.run_text("ddot(*a)", "<string>", ddot=ddot, a=here())
    library.run_text("def f(): ddot(*a)\nf()", "<string>", ddot=ddot, a=here())
    made = library.run_text("def f(a): ddot(*a)", "<string>", ddot=ddot)["f"]
    library.call(1, made, here())
    library.run_text("def f(a): ddot(*a)", "<lambdifygenerated-1>", ddot=ddot)["f"](here())

    # The factory is written in C, so the innermost frame is the __init__ that dataclasses wrote.
    pending = []
    field = dataclasses.field(default_factory=map(ddot, *[iter(pending)] * 5).__next__)
    record = dataclasses.make_dataclass("Record", [("value", float, field)])
    pending.extend(here()), record()


def imports():
    folder = Path("site-packages").resolve()
    folder.mkdir(exist_ok=True)
    sys.path.append(str(folder))
    for i in range(200):
        (folder / f"link{i}.py").write_text(f"exec('import link{i + 1}')")
    (folder / "link200.py").write_text("import sys, witness\nwitness.ddot(*sys.pending)")
    sys.setrecursionlimit(5000)
    sys.pending = here(); __import__("link0")  # noqa: E702  # fmt: skip


def strings():
    exec("\nddot(*here())", dict(TOOLS))
    eval("ddot(*here())", dict(TOOLS))
    exec("def f():\n ddot(*here())\nf()\nlibrary.call(2, f)", dict(TOOLS, library=library))
    exec(compile("exec('ddot(*here())')\nddot(*here())", "<mine>", "exec"), dict(TOOLS))
    # As IPython, Jupyter and the prompt name what is typed.
    for cell in "<ipython-input-3-9f2c>", "/tmp/ipykernel_7/41.py", "<python-input-0>", "<stdin>":
        library.run_text("\ndef f(): ddot(*here())\nddot(*here())\nf()", cell, **TOOLS)
    library.run_text("\nddot(*here())", "<timed exec>", **TOOLS)
    library.run_text("ddot(*a)", "<timed exec>", ddot=ddot, a=here())


def reused_code():
    addresses = set()
    for i in range(1000):
        code = compile("\n" * (i % 7) + "ddot(*here())", f"/none/{i % 11}.py", "exec")
        addresses.add(id(code))
        exec(code, dict(TOOLS))
        del code
        if i % 50 == 0:  # Only this frees code in a free-threaded build.
            gc.collect()
    assert len(addresses) < 900


def names():
    größe_行列_𠮷()
    for name in "/none/é.py", "/none/行列.py", "/none/😀.py", '/none/a "b"\n.py':
        exec(compile("def naïve(): ddot(*here())\nnaïve()", name, "exec"), dict(TOOLS))


def fork():
    def both(n):
        ddot(*here(n))

    both(1)
    if os.fork() == 0:
        both(2)
        ddot(*here(3))
        os._exit(0)
    os.wait()
    both(4)


def shutdown():
    def spin():
        ddot(*here(1))
        started.release()
        while True:
            library.call(30, list, map(ddot, *([value] * 2000 for value in arguments(0))))

    class Last:
        def __del__(self, ddot=ddot, here=here):
            ddot(*here(3))

    started = threading.Semaphore(0)
    threading.Thread(target=spin, daemon=True).start()
    started.acquire()
    atexit.register(lambda: ddot(*here(2)))
    # A cycle, which is collected after the interpreter has begun to free its threads.
    last = Last()
    last.cycle = last


def repeats():
    for _ in range(500):
        ddot(*here(1))
        ddot(*here(2))
        library.call(2, ddot, *here(3))


for case in sys.argv[1:]:
    globals()[case]()
