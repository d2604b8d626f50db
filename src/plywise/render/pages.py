"""The parts of a report in HTML, which needs no other file."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #24292f; background: #fff; margin: 0 auto;
  max-width: 860px; padding: 16px 20px 60px; overflow-wrap: anywhere }
h1 { margin-bottom: 0 } h2 { margin: 1.8em 0 .3em; border-bottom: 1px solid #dfe3e8 }
svg { max-width: 100%; height: auto } .aside { color: #57606a; font-size: 14px }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 8px 18px; background: #f6f8fa;
  padding: 16px; border-radius: 8px }
dt { font-weight: 600 } dd { margin: 0; white-space: pre-wrap }
.table { overflow-x: auto } summary { cursor: pointer; margin: 10px 0; font-weight: 600 }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 4px 9px; text-align: right; white-space: nowrap;
  border-bottom: 1px solid #eaeef2 }
th:first-child, td:first-child { text-align: left; white-space: normal; min-width: 10em }
"""


class Html(str):
    """Markup, where any other text is escaped."""


def tag(name: str, text: str, kind: str = "") -> Html:
    inner = text if isinstance(text, Html) else escape(text)
    return Html(f"<{name}{f' class={kind}' * bool(kind)}>{inner}</{name}>")


def table(rows: Sequence[Sequence[str]]) -> str:
    cells = ("".join(tag("td" if n else "th", cell) for cell in row) for n, row in enumerate(rows))
    return f"<div class=table><table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table></div>"


def folded(title: str, inner: str) -> str:
    return f"<details>{tag('summary', title)}{inner}</details>"


def page(mark: str, title: str, body: str, style: str = "") -> str:
    """By its `mark` a file is known for ours."""
    head = f'<meta charset="utf-8">{mark}<meta name="viewport" content="width=device-width">'
    head += f"{tag('title', title)}<style>{_STYLE}{style}</style>"
    return f'<!doctype html>\n<html lang="en">{head}\n{body}\n</html>\n'
