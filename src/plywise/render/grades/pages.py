"""The page of a class, and that of one hand-in, which names no other."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from html import escape
from urllib.parse import quote

from plywise.arena.grading.results import Grade, Grades, LostGame
from plywise.core.game import CHANCE, Game
from plywise.core.notation import name_of
from plywise.render import pages
from plywise.render.boards.drawing import as_html
from plywise.render.grades import text
from plywise.render.pages import Html, table, tag
from plywise.support.errors import PlywiseError

MARK = '<meta name="generator" content="Plywise grade">'
_MOST_FRAMES = 120
_STYLE = """
a { color: #2b6cb0 } figure { margin: 0 } figcaption { min-height: 3em; margin: 8px 0 }
pre { white-space: pre-wrap; font-size: 14px } .error, .warning { padding: 10px 14px }
.error { background: #fff1f0; border-left: 4px solid #c0392b }
.warning { background: #fff8e6; border-left: 4px solid #d69e2e }
.said { display: block; min-width: 20em; text-align: left; white-space: normal }
.cross th, .cross td { padding: 3px 5px; text-align: center; min-width: 1.6em }
.cross tr > :first-child { text-align: left; white-space: nowrap; position: sticky; left: 0;
  background: #fff }
nav { display: flex; gap: 8px; max-width: 420px } nav input { flex: 1 }
nav button { font: inherit; padding: 4px 14px }
"""
_REPLAY = """<script>
const frames = [...document.querySelectorAll("figure")], bar = document.querySelector("nav");
bar.innerHTML = `<button>Back</button><input type=range aria-label=Move max=${frames.length - 1}
  value=0><button>Next</button>`;
const [back, slider, next] = bar.children;
const show = () => frames.forEach((frame, n) => { frame.hidden = n != slider.value; });
back.onclick = () => { slider.stepDown(); show(); };
next.onclick = () => { slider.stepUp(); show(); };
slider.oninput = show;
show();
</script>"""


def _link(label: str, address: str) -> Html:
    return Html(f'<a href="{quote(address)}">{escape(text.printable(label))}</a>')


def _cross_table(grades: Grades) -> Iterator[str]:
    met = {name for name, _ in grades.cross_table}
    names = [each.name for each in grades if each.name in met]
    yield tag("h2", "Against each other")
    said = f"The row's score against the column, in percent, over {grades.cross_games} games."
    yield tag("p", f"{said} These games have no bearing on the marks.", "aside")
    header = "".join(tag("th", str(number)) for number in range(1, len(names) + 1))
    yield f'<div class="table cross"><table><tr><th></th><th>All</th>{header}</tr>'
    for number, name in enumerate(names, 1):
        scores = [grades.cross_table.get((name, other)) for other in names]
        known = [each for each in scores if each is not None]
        cells = [
            "<td></td>"
            if each is None
            else f'<td style="background:hsl({210 if each > 0.5 else 25} 70% '
            f'{100 - 50 * abs(each - 0.5):.0f}%)">{100 * each:.0f}</td>'
            for each in scores
        ]
        label = tag("td", f"{number}. {text.printable(name)}")
        yield f"<tr>{label}<th>{100 * sum(known) / len(known):.0f}</th>{''.join(cells)}</tr>"
    yield "</table></div>"


def body(grades: Grades, stems: Mapping[str, str] | None = None) -> str:
    """With `stems`, each name leads to its page."""
    parts: list[str] = [tag("h1", f"Marks for {type(grades.game).__name__}")]
    parts.append(tag("p", text.method(grades), "aside"))
    rows = [
        [
            _link(each.name, f"pages/{stems[each.name]}.html") if stems else each.name,
            *text.figures(each).values(),
            Html("".join(tag("span", line, "said") for line in text.headlines(each))),
        ]
        for each in grades
    ]
    parts += [table([["Hand-in", *text.figures(grades.grades[0]), ""], *rows])] if rows else []
    return "\n".join([*parts, *(_cross_table(grades) if grades.cross_table else ())])


def of_class(grades: Grades, stems: Mapping[str, str]) -> str:
    title, style = f"Marks for {type(grades.game).__name__}", _STYLE + "body { max-width: 1100px }"
    return pages.page(MARK, title, body(grades, stems), style)


def _frames(game: Game, lost: LostGame) -> Iterator[tuple[Game, str]]:
    caption, choices = "The start.", 0
    for move, estimate in zip(lost.moves, lost.estimates, strict=True):
        yield game, caption + (f" Your evaluation: {estimate:+g}." if estimate is not None else "")
        name, mover = name_of(game, move), game.to_move()
        choices += mover != CHANCE
        caption = f"{'You play' if mover == lost.seat else f'Player {mover + 1} plays'} {name}"
        caption = f"{choices}. {caption}" + ", at random" * (choices <= lost.opening) + "."
        caption, game = f"Chance gives {name}." if mover == CHANCE else caption, game.after(move)
    yield game, f"{caption} The game is over."


def _replay(game: Game, lost: LostGame, record: str | None) -> Iterator[str]:
    yield tag("h2", "A game that you lost")
    said = escape(f"As player {lost.seat + 1}, against {lost.opponent}.")
    saved = f" It is saved as {_link(record, record)}, which the board opens." if record else ""
    yield f"<p class=aside>{said}{saved}</p><nav></nav>"
    for position, caption in list(_frames(game, lost))[-_MOST_FRAMES:]:
        yield f"<figure>{tag('figcaption', caption)}{as_html(position)}</figure>"
    yield _REPLAY


def _sections(grades: Grades, grade: Grade, record: str | None) -> Iterator[str]:
    facts = text.figures(grade)
    facts["Solved"] += f" of {grades.solved_positions} positions kept their value" * bool(
        facts["Solved"]
    )
    facts["A call"] += " in Python" * bool(facts["A call"])
    yield tag("h1", text.printable(grade.name)) + tag("p", text.method(grades), "aside")
    yield f"<dl>{''.join(tag('dt', n) + tag('dd', own) for n, own in facts.items() if own)}</dl>"
    for problem in grade.problems:
        yield tag("pre", text.labelled(problem), "error" if problem.is_error else "warning")
        with suppress(PlywiseError):  # The page is worth more than its picture.
            yield as_html(grades.game.after(*problem.moves)) if problem.moves else ""
    if grade.by_opponent:
        yield tag("h2", "Against each opponent")
        yield table(
            [["Opponent", "Score"], *([n, f"{s:.0%}"] for n, s in grade.by_opponent.items())]
        )
    if grade.lost:
        with suppress(PlywiseError):
            yield from list(_replay(grades.game, grade.lost, record))


def of_hand_in(grades: Grades, grade: Grade, record: str | None) -> str:
    return pages.page(MARK, grade.name, "\n".join(_sections(grades, grade, record)), _STYLE)
