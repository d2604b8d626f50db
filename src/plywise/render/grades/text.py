"""A class's marks in words."""

from __future__ import annotations

from rich.text import Text

from plywise.arena.grading.results import Grade, Grades
from plywise.checks.report import Problem
from plywise.render.terminal import columns


def printable(text: str) -> str:
    """A hand-in's words must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def labelled(problem: Problem) -> str:
    return f"{'Error' if problem.is_error else 'Warning'}: {printable(problem)}"


def headlines(grade: Grade) -> list[str]:
    """Errors first."""
    problems = sorted(grade.problems, key=lambda each: not each.is_error)
    return [labelled(each).partition("\n")[0] for each in problems]


def method(grades: Grades) -> str:
    return (
        f"Each hand-in searches by {grades.search}, in {grades.games:,} games against "
        f"{', '.join(grades.opponents)}, on the same openings (seed {grades.seed}). "
        "A draw is half a win, and a file with an error scores 0."
        + f" This was interrupted, with {len(grades)} of {grades.planned} marked."
        * grades.interrupted
    )


def figures(grade: Grade) -> dict[str, str]:
    low, high = grade.score_interval
    return {
        "Score": f"{grade.score:.1%}",
        "95% interval": f"{low:.0%} to {high:.0%}" if grade.ok else "",
        "Solved": "" if grade.solved is None else f"{grade.solved:.0%}",
        "A call": "" if grade.call_seconds is None else f"{1e6 * grade.call_seconds:,.1f} µs",
    }


def progress(grades: Grades) -> str:
    if len(grades) == grades.planned:
        return "All are marked. Playing them against each other"
    return f"{len(grades)} of {grades.planned} marked"


def summary(grades: Grades) -> Text:
    """A lone file's problems are given in full."""
    if not len(grades):
        return Text("Nothing was marked.")
    rows = [[printable(each.name), *figures(each).values()] for each in grades]
    parts = [columns(["Hand-in", *figures(grades.grades[0])], rows, left=[0])]
    lines = [
        Text(line, "red" if line.startswith("Error") else "yellow")
        if len(grades) == 1
        else Text.assemble((printable(each.name), "bold"), f": {line}")
        for each in grades
        for line in (map(labelled, each.problems) if len(grades) == 1 else headlines(each))
    ]
    parts += [Text("\n").join(lines)] * bool(lines)
    return Text("\n\n").join([*parts, Text(method(grades), "dim")])
