"""A step of a search, in words."""

from __future__ import annotations

from collections.abc import Sequence

from plywise.engines.explain import nodes, uct
from plywise.engines.explain.nodes import Node, Step
from plywise.render.trees.shown import kind_name, number, tally

_MOVES_NAMED = 30


def _selection(node: Node, parent: Node) -> str:
    if parent.kind == nodes.CHANCE:
        return f"Chance gives {node.name}."
    ucb = uct.Ucb.of(node, parent)
    formula = f"{tally(node)} + √(2 ln {parent.visits} / {node.visits})"
    terms = f"{ucb.mean:.2f} + {ucb.bonus:.2f} = {sum(ucb):.2f}"
    return f"Move {node.name} has the highest UCB: {formula} = {terms}."


def _playout(step: uct.SimulationStep) -> str:
    names, ending = step.simulation.playout(), f"pays the root's player {number(step.value or 0)}"
    if not names:
        return f"The game is over here, and {ending}."
    more = f" and {len(names) - _MOVES_NAMED} more" * (len(names) > _MOVES_NAMED)
    return f"At random: {', '.join(names[:_MOVES_NAMED])}{more}. That {ending}."


def _simulating(step: uct.SimulationStep, steps: Sequence[Step]) -> str:
    path, wins = step.simulation.path, step.simulation.wins
    if step.event == "select":
        now = uct.tree_after(path[0], steps, 0)
        return "selection. " + _selection(now[step.node], now[path[path.index(step.node) - 1]])
    if step.event == "expand":
        what = "Chance gives" if path[-2].kind == nodes.CHANCE else "The first untried move is"
        return f"expansion. {what} {step.node.name}, which gets a node."
    if step.event == "playout":
        return f"playout. {_playout(step)}"
    paid = zip(path[1:], wins[1:], strict=True)
    gains = ", ".join(f"{node.name} gains {number(won)}" for node, won in paid)
    return "backup. Each node of the path gets a visit." + f" In wins, move {gains}." * bool(gains)


def narration(steps: Sequence[Step]) -> str:
    """Of the last of these steps."""
    step = steps[-1]
    if isinstance(step, uct.SimulationStep):
        return f"Simulation {step.simulation.number}, {_simulating(step, steps)}"
    node, value = step.node, "" if step.value is None else number(step.value)
    if step.event == "deepen":
        again = ", with the best moves found so far first" * (step.value != 1)
        return f"Search to depth {value}{again}."
    if step.event == "prune":
        return "This branch cannot change the result, so it is pruned."
    if step.event == "hit":
        bound = {"exact": "", "lower": "at least ", "upper": "at most "}[node.bound]
        return f"The table has this position from other moves: it is worth {bound}{value}."
    if node.kind == nodes.LEAF:
        return "Reach a leaf." if step.event == "enter" else f"The leaf is worth {value}."
    name = f"the {kind_name(node)} node"
    return {
        "enter": f"Enter {name}.",
        "update": f"The best so far at {name} is {value}.",
        "leave": f"Leave {name} with {value}.",
    }[step.event]
