"""What objects offer as methods, though it is done in a later layer.

`plywise/__init__.py` fills these in. So `print(strategy)` works, and imports still run one way.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

advance: Callable[..., Any]
class_for: Callable[..., Any]
weighted_sum: Callable[..., float]
sample: Callable[..., Any]
html: Callable[..., str]
chart_svg: Callable[..., str]
chart_text: Callable[..., Any]
equilibrium_svg: Callable[..., str]
equilibrium_text: Callable[..., Any]
normal_form_text: Callable[..., Any]
strategy_text: Callable[..., Any]
quick_race: Callable[..., str]
study_text: Callable[..., Any]
save_study: Callable[..., None]
grades_text: Callable[..., Any]
claim_grades: Callable[..., None]
save_grades: Callable[..., None]
plot_curve: Callable[..., Any]
plot_learning_curve: Callable[..., Any]


class Displayed:
    """Draws itself in a notebook."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return html(self)  # noqa: F821


remembered: Callable[..., Any]
"""Text that takes long to work out from some rules, and so is kept in the cache."""
