"""What `explain` returns."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plywise.core.game import Game
from plywise.core.history import advance
from plywise.core.overwriting import claim_picture
from plywise.engines.explain import uct
from plywise.engines.explain.nodes import Node, Step
from plywise.render.trees import as_svg, as_tikz, folding, plain, shown
from plywise.render.trees.drawing import Drawing
from plywise.render.trees.narration import narration
from plywise.render.trees.shapes import Figure
from plywise.render.trees.shown import Shown
from plywise.render.trees.thumbnails import Thumbnail
from plywise.support import options, storage
from plywise.support.errors import FormatError, LimitExceeded, Unsupported, unknown

FORMATS = {each: each for each in ("text", "svg", "dot", "tikz", "pdf", "png")}
FORMATS |= {"txt": "text", "gv": "dot", "tex": "tikz"}
_MOST_DRAWN = {"tikz": 2000, "pdf": 2000, "png": 2000}
_MOST_BOARDS = 500


def format_named(name: str) -> str:
    if name.lower() not in FORMATS:
        raise unknown("format", name, dict.fromkeys(FORMATS.values()))
    return FORMATS[name.lower()]


@dataclass(frozen=True)
class Look:
    """What to draw of an explanation."""

    worksheet: bool = False
    step: int | None = None
    branches: int | str | None = None
    boards: bool = False
    folds: Mapping[str, bool] = field(default_factory=dict)
    narrates: bool = True


class Explanation:
    """A searched tree. It prints as text, and draws itself in a notebook."""

    def __init__(
        self,
        root: Node,
        method: str,
        conventions: str,
        steps: list[Step],
        game: Game | None,
        depth: float,
        leaves: int = 0,
        unpruned: Callable[[], Node] | None = None,
    ) -> None:
        self.root = root
        self.method = method
        self.conventions = conventions
        self.steps = steps
        self.leaves = leaves
        self._game, self._depth, self._unpruned = game, depth, unpruned
        self.value = root.value
        self.move = root.best and root.best.move
        self.iterations = [step.node for step in steps if step.event == "deepen"] or [root]
        """The root of each depth's tree."""
        self.nodes = sum(not node.pruned for each in self.iterations for node in each.walk())
        self.pruned = [node for node in root.walk() if node.pruned and not node.children]
        """The tips of what was pruned: in a typed tree, the leaves that were never read."""

    def _count(self, step: int | None) -> int:
        if step is not None and not self.steps and self.root.children:
            raise Unsupported(
                "Only the textbook's Monte Carlo search has steps. Give no evaluation or weights, "
                "and fewer nodes."
            )
        count = len(self.steps) if step is None else options.whole_number("step", step, 0)
        return min(count, len(self.steps))

    def narration(self, step: int) -> str:
        """What the last of so many `steps` does, in words."""
        return narration(self.steps[:count]) if (count := self._count(step)) else ""

    def _simulated(self, first: uct.SimulationStep, count: int) -> Shown:
        if count == len(self.steps):
            return shown.simulated(self.root)
        start, last = first.simulation.path[0], self.steps[count - 1]
        now = uct.tree_after(start, self.steps[:count], int(self._depth))
        current = now[last.node] if count else None
        return shown.simulated(now[start], current, last.event == "select")

    def _whole(self, look: Look) -> Shown:
        if look.worksheet:
            if self._unpruned is None:
                what = "iterative deepening" if self.root.visits is None else self.method
                raise Unsupported(f"There is no worksheet for {what}.")
            return shown.worksheet(self._unpruned(), self.method == "alphabeta")
        count = self._count(look.step)
        if self.steps and isinstance(first := self.steps[0], uct.SimulationStep):
            return self._simulated(first, count)
        starts = [n for n, step in enumerate(self.steps) if step.event == "deepen"] or [0]
        turn = max(sum(start < count for start in starts) - 1, 0)
        own = self.steps[slice(*[*starts, None][turn : turn + 2])]
        return shown.after_steps(self.iterations[turn], own, count - starts[turn])

    def _boards(self, whole: Shown, look: Look) -> Callable[[Shown], Thumbnail | None]:
        if not options.switch("boards", look.boards):
            return lambda _: None
        if (game := self._game) is None:
            raise FormatError("A typed tree has no boards.")
        moves = {node.place: node.move for node in whole.walk()}

        @functools.cache
        def position(place: str) -> Game:
            return advance(position(place.rpartition(".")[0]), [moves[place]]) if place else game

        return functools.cache(lambda node: Thumbnail(position(node.place)))

    def _folded(self, whole: Shown, look: Look) -> Shown:
        if look.branches in (None, "all"):
            return folding.folded(whole, 1 << 30, {} if look.worksheet else look.folds)
        if look.worksheet:
            raise FormatError("A worksheet must show every leaf. Give less depth, not branches.")
        return folding.folded(whole, options.whole_number("branches", look.branches, 1), look.folds)

    def _figure(self, format: str, look: Look) -> Figure:
        whole = self._whole(look)
        board_of = self._boards(whole, look)
        if look.branches is None and self._game is not None and not look.worksheet:
            own = board_of(whole)  # The others are about as large, and slow to make.
            root = folding.fitted(whole, look.folds, lambda n: Drawing(n, lambda _: own).width)
        else:
            root = self._folded(whole, look)
        most = _MOST_BOARDS if look.boards else _MOST_DRAWN.get(format)
        if most and (count := sum(1 for _ in root.walk())) > most:
            raise LimitExceeded(
                f"Such a picture may have {most:,} nodes, not {count:,}. "
                "Give fewer branches, or less depth."
            )
        left_out = " +n stands for n more moves." * any(n.kind == folding.MORE for n in root.walk())
        is_told = look.step and look.narrates and not look.worksheet
        told = self.narration(look.step or 0) if is_told else ""
        return Drawing(root, board_of).figure(told, self.conventions + left_out)

    def _drawn(self, format: str, look: Look) -> Any:
        """Text, but for PDF and PNG."""
        if format in ("text", "dot"):
            if look.boards:
                raise FormatError(f"There are no boards in {format}. Use svg, pdf, png or tikz.")
            return getattr(plain, format)(self._folded(self._whole(look), look), self.conventions)
        figure = self._figure(format, look)
        if format in ("pdf", "png"):
            from plywise.render.trees.as_image import image

            return image(figure, format)
        return as_svg.svg(figure) if format == "svg" else as_tikz.tikz(figure)

    def text(
        self, *, worksheet: bool = False, step: int | None = None, branches: int | None = None
    ) -> str:
        """The answer key, or a blank `worksheet`, or the tree after so many of `steps`.

        `branches` is the most moves to show at a node.
        """
        return str(self._drawn("text", Look(worksheet, step, branches)))

    def dot(
        self, *, worksheet: bool = False, step: int | None = None, branches: int | None = None
    ) -> str:
        return str(self._drawn("dot", Look(worksheet, step, branches)))

    def svg(
        self,
        *,
        worksheet: bool = False,
        step: int | None = None,
        branches: int | str | None = None,
        boards: bool = False,
    ) -> str:
        """Text, which in a notebook shows as the picture.

        A game gets as many `branches` as fit a slide, unless given a number or `"all"`.
        """
        picture: str = self._drawn("svg", Look(worksheet, step, branches, boards))
        return picture

    def save(
        self,
        path: storage.FilePath,
        *,
        format: str | None = None,
        worksheet: bool = False,
        step: int | None = None,
        branches: int | str | None = None,
        boards: bool = False,
        force: bool = False,
    ) -> None:
        """As `.svg`, `.pdf`, `.png`, `.tex` (TikZ), `.dot` or `.txt`. The options are `svg`'s."""
        format = format_named(format or Path(path).suffix[1:] or "text")
        claim_picture(path, force)
        drawn = self._drawn(format, Look(worksheet, step, branches, boards))
        storage.replace(path, drawn if isinstance(drawn, bytes) else f"{drawn.rstrip()}\n".encode())

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return (
            f"Explanation(value={self.value:g}, move={self.move!r}, nodes={self.nodes}, "
            f"pruned={len(self.pruned)}, method={self.method!r})"
        )

    def _repr_svg_(self) -> str:
        return self.svg()
