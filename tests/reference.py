"""The reference page, from the code. `python tests/reference.py` rewrites docs/reference.md."""

import dataclasses
import importlib
import inspect
import re
from pathlib import Path

import typer

import plywise as pw
from plywise import poker
from plywise.cli.main import app
from plywise.engines.search.settings import Settings

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
OPENING = """# Reference

Every public name and flag. Anything that is not here, such as a module inside `plywise`, may change
in any release. The topic pages say what they mean, and `plywise VERB --help` explains each flag.
This page is made by `python tests/reference.py`.
"""


RETURNED = {
    "arena.matches.results": "GameRecord Forfeit Standing SeatResult SequentialTest",
    "engines.access.compiled": "MoveLists",
    "engines.networks.encoding.symmetries": "Symmetry",
    "engines.endgames.building": "EndgameCounts",
    "checks.proving": "ProofProgress",
    "engines.explain.nodes": "Node Step",
    "engines.solve.book_building": "BookProgress",
    "engines.solve.graphs.solution": "PlyCount",
    "engines.equilibria.commitment": "Commitment",
    "engines.equilibria.normal_form": "Dominance",
    "engines.equilibria.subgames": "Threat",
    "engines.equilibria.watch": "EquilibriumProgress",
    "learn.results": "TrainingProgress Strength",
}
"""Classes that users are given, and never need to name."""


def signature(function, skipped=0):
    own = inspect.signature(function)
    parameters = [each.replace(annotation=each.empty) for each in own.parameters.values()]
    public = [each for each in parameters[skipped:] if not each.name.startswith("_")]
    text = str(own.replace(parameters=public, return_annotation=own.empty))
    return re.sub(r"=<[^>]*>", "=...", text)


def summary(item):
    return " ".join((item.__doc__ or "").strip().split("\n\n")[0].split()).replace("|", "\\|")


def set_in_init(cls):
    code = getattr(vars(cls).get("__init__"), "__code__", None)
    if code is None or dataclasses.is_dataclass(cls):
        return []
    targets = re.findall(
        r"^\s*([^=\n]*self\.[^=\n]*?)(?::[^=\n]*)? = ", inspect.getsource(code), re.MULTILINE
    )
    return re.findall(r"self\.(\w+)(?![\w.[])", " ".join(targets))


def members(cls):
    """Its own, and those of its bases that are not listed themselves."""
    listed = [getattr(pw, name) for name in pw.__all__]
    lineage = [
        cls,
        *(b for b in cls.__mro__[1:] if b.__module__.startswith("plywise") and b not in listed),
    ]
    found = {}
    for each in lineage:
        for name in (*inspect.get_annotations(each), *set_in_init(each), *vars(each)):
            is_method = inspect.isfunction(method := vars(each).get(name))
            found.setdefault(name, name + signature(method, 1) if is_method else name)
    return [f"`{text}`" for name, text in found.items() if not name.startswith("_")]


def table(title, columns, rows):
    lines = [columns, ["---"] * len(columns), *rows]
    return f"\n## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def names():
    own = {name: getattr(pw, name) for name in pw.__all__}
    return own | {f"poker.{name}": getattr(poker, name) for name in poker.__all__}


def flags(command):
    for each in command.params:
        is_option = each.opts[0].startswith("-")
        yield "/".join(each.opts + each.secondary_opts) if is_option else each.name.upper()


def page():
    functions = {name: item for name, item in names().items() if inspect.isfunction(item)}
    classes = {name: item for name, item in names().items() if inspect.isclass(item)}
    errors = {name: cls for name, cls in classes.items() if issubclass(cls, BaseException)}
    commands = typer.main.get_command(app).commands
    return OPENING + "".join(
        (
            table(
                "Functions",
                ["Call", "Gives"],
                [[f"`{n}{signature(f)}`", summary(f)] for n, f in functions.items()],
            ),
            "\nThe options of `search` and of players: "
            + ", ".join(sorted(f"`{each.name}`" for each in dataclasses.fields(Settings)))
            + ".\n",
            table(
                "Classes",
                ["Class", "Members"],
                [[f"`{n}`", ", ".join(members(c))] for n, c in classes.items() if n not in errors],
            ),
            table(
                "Inside results",
                ["Kind", "Members"],
                [
                    [
                        name,
                        ", ".join(
                            members(getattr(importlib.import_module(f"plywise.{home}"), name))
                        ),
                    ]
                    for home, own in RETURNED.items()
                    for name in own.split()
                ],
            ),
            table(
                "Errors and warnings",
                ["Class", "When"],
                [[f"`{n}`", summary(c)] for n, c in errors.items()],
            ),
            "\n## Constants\n\n"
            + ", ".join(f"`{n}`" for n in names() if n not in functions | classes)
            + "\n",
            table(
                "Commands",
                ["Verb", "Does", "Takes"],
                [
                    [f"`{n}`", summary(c.callback), " ".join(f"`{f}`" for f in flags(c))]
                    for n, c in commands.items()
                ],
            ),
        )
    )


if __name__ == "__main__":
    PAGE.write_text(page())
