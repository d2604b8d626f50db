"""What `explain` returns."""

from __future__ import annotations

from collections.abc import Callable

from plywise.engines.explain.nodes import Node, Step
from plywise.render.trees import drawing, labels, plain
from plywise.support import options
from plywise.support.errors import Unsupported


class Explanation:
    """A searched tree. It prints as text, and draws itself in a notebook."""

    def __init__(
        self,
        root: Node,
        method: str,
        conventions: str,
        steps: list[Step],
        names_moves: bool,
        leaves: int = 0,
        unpruned: Callable[[], Node] | None = None,
    ) -> None:
        self.root = root
        self.method = method
        self.conventions = conventions
        self.steps = steps
        self.leaves = leaves
        self._names_moves, self._unpruned = names_moves, unpruned
        self.value = root.value
        self.move = root.best and root.best.move
        self.nodes = sum(not node.pruned for node in root.walk())
        self.pruned = [node for node in root.walk() if node.pruned and not node.children]
        """The tips of what was pruned: in a typed tree, the leaves that were never read."""

    def _marked(self, worksheet: bool, step: int | None) -> tuple[Node, dict[Node, labels.Label]]:
        if worksheet:
            if self._unpruned is None:
                raise Unsupported(f"There is no worksheet for {self.method}.")
            root = self._unpruned()
            return root, labels.worksheet(root, self.method == "alphabeta")
        count = len(self.steps) if step is None else options.whole_number("step", step, 0)
        return self.root, labels.after_steps(
            self.root, self.steps[:count], count >= len(self.steps)
        )

    def text(self, *, worksheet: bool = False, step: int | None = None) -> str:
        """The answer key, or a blank `worksheet`, or the tree after so many of `steps`."""
        return (
            f"{plain.text(*self._marked(worksheet, step), self._names_moves)}\n\n{self.conventions}"
        )

    def dot(self, *, worksheet: bool = False, step: int | None = None) -> str:
        return plain.dot(*self._marked(worksheet, step), self._names_moves, self.conventions)

    def svg(self, *, worksheet: bool = False, step: int | None = None) -> str:
        """Text, which in a notebook shows as the picture."""
        root, marked = self._marked(worksheet, step)
        final = marked if worksheet or step is None else self._marked(False, None)[1]
        return drawing.svg(root, marked, final, self._names_moves, self.conventions)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return (
            f"Explanation(value={self.value:g}, move={self.move!r}, nodes={self.nodes}, "
            f"pruned={len(self.pruned)}, method={self.method!r})"
        )

    def _repr_svg_(self) -> str:
        return self.svg()
