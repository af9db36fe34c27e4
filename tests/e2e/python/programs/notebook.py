"""%%diagtrace, in a Jupyter kernel and in a terminal's IPython."""

import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

from cases import run_named_case

FIRST_CELL = """

import numpy as np
def fit(a):
    return np.linalg.svd(a)
%load_ext diagtrace
"""

HOSTILE_CELL = """%%diagtrace
import diagtrace
script = b = 1
with diagtrace.region("</pre><img src=x onerror=alert(1)>"):
    np.linalg.svd(a), b <script> b
"""

SECRET_CELL = """%%diagtrace t
key = 'it\\'s hunter2', "#", f"hunter2{b}"  # it's hunter2
text = '''hunter2
hunter2 ' hunter2'''
!true hunter2
found = !true hunter2
np.linalg.eigvals(a)
if not key:
    %alias_magic hunter2
    %time len('hunter2')
"""


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def outputs_of(client, cell):
    """The contents of the kernel's messages, by their type."""
    outputs = {}
    client.execute_interactive(
        cell, timeout=40, output_hook=lambda m: outputs.update({m["msg_type"]: m["content"]})
    )
    assert "stream" not in outputs, outputs
    return outputs


def page_of(outputs, key="display_data"):
    assert key in outputs, outputs
    return Page(outputs[key]["data"]["text/html"])


def check_cells(client):
    assert "error" not in outputs_of(client, FIRST_CELL)

    cell = "%%diagtrace t\n\na = np.random.rand(200, 200)\nnp.linalg.eigvals(a)\nfit(a)\n6 * 7"
    outputs = outputs_of(client, cell)
    text = page_of(outputs).text
    assert re.search(r"In\[2\]:4 +np.linalg.eigvals\(a\)", text), text
    assert re.search(r"In\[1\]:5 in fit +return np.linalg.svd\(a\)", text), text
    assert "ipykernel" not in text, text
    assert len(outputs["display_data"]["data"]["text/html"]) < 10000
    assert outputs["execute_result"]["data"] == {"text/plain": "42"}
    assert page_of(outputs_of(client, "t"), "execute_result").text == text

    page = page_of(outputs_of(client, HOSTILE_CELL))
    assert page.tags <= {"div", "pre", "b", "details", "summary"}
    assert "b <script> b" in page.text and "</pre><img src=x" in page.text, page.text

    outputs = outputs_of(client, "\n%%diagtrace\nnp.linalg.eigvals(a)\n1 / 0")
    assert re.search(r"In\[5\]:3 +np.linalg.eigvals", page_of(outputs).text)
    assert outputs["error"]["ename"] == "ZeroDivisionError"
    assert "line 4" in "".join(outputs["error"]["traceback"])

    outputs = outputs_of(client, "with diagtrace.trace() as t:\n    np.linalg.eigvals(a)\nt")
    assert re.search(r"In\[6\]:2 +np.linalg.eigvals", page_of(outputs, "execute_result").text)

    assert "execute_result" not in outputs_of(client, "%%diagtrace\n6 * 7;")

    # This is how joblib sends a function to a worker.
    outputs_of(client, "from cloudpickle import dumps, loads")
    outputs_of(client, "%%diagtrace t\nloads(dumps(fit))(a);")
    cell = "[(row['file'][-5:], row['line']) for row in t.lines if row['function'] == 'fit']"
    assert outputs_of(client, cell)["execute_result"]["data"] == {"text/plain": "[('In[1]', 5)]"}

    cell = "%%diagtrace\nimport asyncio\nawait asyncio.sleep(0)\nnp.linalg.eigvals(a)\n"
    outputs = outputs_of(client, cell + "await asyncio.sleep(0, 42)")
    assert re.search(r"\]:4 +np.linalg.eigvals", page_of(outputs).text)
    assert outputs["execute_result"]["data"] == {"text/plain": "42"}

    outputs_of(client, SECRET_CELL)
    outputs_of(client, "print(t.path, end='', file=open('../path', 'w'), flush=True)")
    cells = Path(Path("../path").read_text(), "cells")
    saved = "".join(path.read_text() for path in cells.glob("*/*"))
    assert "hunter2" not in saved and "%alias_magic ***" in saved, saved
    assert "%time len('***')" in saved, saved
    text = page_of(outputs_of(client, "t"), "execute_result").text
    assert re.search(r"\]:7 +np.linalg.eigvals\(a\)", text), text


def cells_in_a_kernel():
    from jupyter_client import KernelManager

    manager = KernelManager(transport="ipc", ip="../kernel")
    manager.start_kernel(stderr=subprocess.DEVNULL)
    client = manager.client()
    client.start_channels()
    try:
        client.wait_for_ready(timeout=40)
        check_cells(client)
    finally:
        client.stop_channels()
        manager.shutdown_wait_time = 20
        manager.shutdown_kernel()


def text_in_a_terminal():
    typed = (
        "import numpy as np\n%load_ext diagtrace\n"
        "%%diagtrace\na = np.random.rand(200, 200)\nw = np.linalg.eigvals(a)\n\n\n"
    )
    command = [sys.executable, "-m", "IPython", "--simple-prompt", "--no-banner"]
    text = subprocess.run(command, input=typed, capture_output=True, text=True).stdout

    assert re.search(r"In\[3\]:3 +w = np.linalg.eigvals\(a\)", text), text
    assert "<pre" not in text


run_named_case(globals())
