"""The report as a piece of a notebook's page.

It has no script, style sheet or colour of its own, so it follows the notebook's theme. All the
report's text is inside <pre>, where MathJax leaves dollar signs alone.
"""

from __future__ import annotations

from html import escape

_FOLDED = ("Inside the calls", "To repeat the costliest calls")
_PRE = (
    '<pre style="margin:0 0 0.8em;padding:0;border:0;background:none;color:inherit;'
    'line-height:1.35;white-space:pre;overflow-x:auto">'
)


def _section(text: str) -> str:
    heading, _, body = text.partition("\n")
    if heading in _FOLDED:
        return (
            f'<details><summary style="cursor:pointer;display:list-item">{heading}</summary>'
            f"{_PRE}{escape(body)}</pre></details>"
        )
    if not body:
        return f"{_PRE}{escape(heading)}</pre>"
    return f"{_PRE}<b>{escape(heading)}</b>\n{escape(body)}</pre>"


def report_as_html(report: str) -> str:
    sections = "".join(_section(text) for text in report.split("\n\n"))
    return f'<div class="diagtrace">{sections}</div>'
