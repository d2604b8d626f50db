"""Leaving branches out of a tree that is too wide to show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from plywise.render.trees.shown import Shown

MORE = "more"
"""The kind of a node that stands for those left out."""
SLIDE_WIDTH, _MOST_BRANCHES, _ROOT_SHARE = 1280, 12, 4


def folded(node: Shown, most: int, folds: Mapping[str, bool], most_here: int = 0) -> Shown:
    """The best move and the search's own path are kept, and then the heaviest or the first.

    `folds` says by place which nodes show none of their children, and which show all.
    """
    usual = most_here or most
    limit = {True: 0, False: len(node.children), None: usual}[folds.get(node.place)]
    ranked = sorted(node.children, key=lambda each: (not each.is_on_path, -each.weight))
    kept = set(ranked[: max(limit, any(each.is_on_path for each in ranked))])
    children = [folded(each, most, folds) for each in node.children if each in kept]
    left_out = Counter(each.is_pruned for each in node.children if each not in kept)
    for is_pruned, count in sorted(left_out.items()):
        children.append(Shown(MORE, f"+{count}", place=node.place, is_pruned=is_pruned))
    return replace(node, children=children)


def fitted(root: Shown, folds: Mapping[str, bool], width_of: Callable[[Shown], float]) -> Shown:
    """With as many branches as fit a slide, most of them at the root. `folds` may widen it."""
    limits = [(most, _ROOT_SHARE * most) for most in range(_MOST_BRANCHES, 1, -1)]
    limits += [(1, most) for most in range(2 * _ROOT_SHARE, 1, -1)]
    whole = sum(1 for _ in root.walk())
    for most, at_root in [(whole, whole)] * (whole < SLIDE_WIDTH) + limits:
        if width_of(folded(root, most, {}, at_root)) <= SLIDE_WIDTH:
            break
    return folded(root, most, folds, at_root)
