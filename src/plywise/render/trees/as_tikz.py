"""A figure as a LaTeX document of one TikZ picture."""

from __future__ import annotations

import re

from plywise.render.svg import printable
from plywise.render.trees.shapes import Figure, Line, Point, Shape, Text

_POINTS_A_PIXEL, _WIDEST = 0.75, 16_000
"""TeX measures nothing over 16,383 points."""
_COMMANDS = {
    **{each: f"\\{each}" for each in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\^{}",
    "~": r"\~{}",
    '"': r'\texttt{"}',
    "`": "`{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "'": "'{}",
    "!": "!{}",
    "?": "?{}",
    "\u03b1": r"$\alpha$",
    "β": r"$\beta$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "∞": r"$\infty$",
    "♠": r"$\spadesuit$",
    "♥": r"$\heartsuit$",
    "♦": r"$\diamondsuit$",
    "♣": r"$\clubsuit$",
    "√": r"$\surd$",
    "…": r"\dots{}",
    "\u2013": "--",
    "-": "-{}",
    " ": r"\ ",
}
_PLAIN = re.compile(r"[!-~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]")


def _escaped(text: str) -> str:
    """A letter that pdfLaTeX may lack is given by its number."""
    return "".join(
        _COMMANDS.get(each) or (each if _PLAIN.match(each) else f"[U+{ord(each):04X}]")
        for each in printable(text)
    )


def _colour(code: str) -> str:
    digits = code[1:] if len(code) == 7 else "".join(2 * each for each in code[1:])
    return "{{rgb,255:red,{};green,{};blue,{}}}".format(*bytes.fromhex(digits))


def _at(point: Point) -> str:
    return "({:.1f},{:.1f})".format(*point)


def _text(text: Text, unit: float) -> str:
    font = rf"\fontsize{{{text.size * unit:.2f}}}{{0}}\selectfont"
    font += (r"\ttfamily" if text.is_typed else r"\sffamily") + r"\bfseries" * text.is_bold
    style = f"anchor=base{' west' * (not text.is_centred)}, text={_colour(text.colour)}"
    style += ", fill=white" * text.has_rim
    return rf"\node[{style}, font={font}] at {_at(text.at)} {{{_escaped(text.text)}}};"


def _shape(shape: Shape, unit: float) -> str:
    if isinstance(shape, Text):
        return _text(shape, unit)
    style = [f"fill={_colour(shape.fill)}"] if shape.fill else []
    if pen := shape.pen:
        style += [f"draw={_colour(pen.colour)}", f"line width={pen.width * unit:.2f}pt"]
        style += ["dash pattern=on {}pt off {}pt".format(*pen.dashes)] if pen.dashes else []
    if isinstance(shape, Line):
        path = " -- ".join([*map(_at, shape.points), *["cycle"] * bool(shape.fill)])
    else:
        path = "{} ellipse [x radius={:.1f}, y radius={:.1f}]".format(
            _at(shape.centre), *shape.radii
        )
    return rf"\path[{', '.join(style)}] {path};"


def tikz(figure: Figure) -> str:
    unit = min(_POINTS_A_PIXEL, _WIDEST / max(figure.width, figure.height))
    lines = [
        "% A search, drawn by Plywise.",
        r"\RequirePackage{fix-cm}",
        r"\documentclass[tikz]{standalone}",
        r"\begin{document}",
        rf"\begin{{tikzpicture}}[x={unit:.4f}pt, y=-{unit:.4f}pt, inner sep=0.5pt]",
        rf"\useasboundingbox (0,0) rectangle {_at((figure.width, figure.height))};",
        *(_shape(each, unit) for each in figure.shapes),
        r"\end{tikzpicture}",
        r"\end{document}",
    ]
    return "\n".join([*lines, ""])
