"""Writing SVG so that text stays text."""

from __future__ import annotations

from html import escape


class Picture(str):
    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(self)


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)


def words(text: str) -> str:
    return escape(printable(text))


def element(name: str, *inner: str, **attributes: object) -> str:
    """`inner` is markup. In attributes an underscore is a hyphen, and `None` is left out."""
    written = ""
    for key, value in attributes.items():
        text = f"{value:.6g}" if isinstance(value, float) else str(value)
        written += f' {key.replace("_", "-")}="{words(text)}"' * (value is not None)
    return f"<{name}{written}>{''.join(inner)}</{name}>" if inner else f"<{name}{written}/>"


def picture(width: float, height: float, *inner: str) -> str:
    size = {
        "width": round(width),
        "height": round(height),
        "viewBox": f"0 0 {width:.0f} {height:.0f}",
    }
    style = {"font_family": "system-ui, sans-serif", "text_anchor": "middle"}
    return Picture(
        element(
            "svg", "\n".join(inner), xmlns="http://www.w3.org/2000/svg", role="img", **size, **style
        )
    )
