"""What lies on a table and is no grid: heaps, cards, and the points of backgammon."""

from __future__ import annotations

from collections.abc import Iterator

from plywise.core.view import Cards, Heaps, Piece, Points
from plywise.render.boards import paint
from plywise.render.boards.paint import INK, PAPER, UNIT, Painting, Spot
from plywise.render.svg import element

BAR, OFF = "bar", "off"
OBJECTS_DRAWN = 40
_RIM, _LABEL_SIZE, _MATCH = 0.3 * UNIT, 0.33 * UNIT, 0.55 * UNIT
_CARD_WIDTH, _CARD_HEIGHT = UNIT, 1.35 * UNIT
_NOTE_SIZE, _NOTE_STEP = 0.27 * UNIT, 0.31 * UNIT
_TALLEST_STACK = 5


def _margin(labels: list[str]) -> float:
    return _RIM + (0.6 * _LABEL_SIZE * max(map(len, labels)) + _RIM if labels else 0)


def _match(x: float, y: float) -> str:
    return element("rect", x=x - 4, y=y - 20, width=8, height=46, rx=2, fill="#d9b377") + element(
        "ellipse", cx=x, cy=y - 20, rx=6.5, ry=9, fill="#c8402f"
    )


def heaps(view: Heaps) -> Painting:
    labels, step = [view._label(heap) for heap in range(len(view.counts))], 1.2 * UNIT
    left, longest = _margin(labels), min(max([*view.counts, 7]), OBJECTS_DRAWN)
    length = 6 * UNIT if view.goal else longest * _MATCH
    painting = Painting(left + length + UNIT + _RIM, len(labels) * step + 2 * _RIM)
    painting.parts.append(
        element("rect", width=painting.width, height=painting.height, rx=10, fill=PAPER)
    )
    for heap, (label, count) in enumerate(zip(labels, view.counts, strict=True)):
        y = _RIM + (heap + 0.5) * step
        painting.parts += [
            paint.text(_RIM, y, label, _LABEL_SIZE, anchor="start"),
            paint.text(left + length + UNIT / 2, y, str(count), _LABEL_SIZE),
        ]
        if view.goal:
            for share, fill in (
                (1, "#e2d9c5"),
                (min(max(count / view.goal, 0), 1), paint.colour_of(view, heap)[0]),
            ):
                painting.parts.append(
                    element(
                        "rect", x=left, y=y - 14, width=share * length, height=28, rx=6, fill=fill
                    )
                )
            continue
        for place in range(min(count, OBJECTS_DRAWN)):
            spot = painting.spots[heap, place] = Spot(
                left + (place + 0.5) * _MATCH, y, _MATCH / 2, step / 2
            )
            painting.parts.append(_match(spot.x, y))
    return painting


def _card(
    view: Cards, card: Piece | None, spot: Spot, width: float, height: float
) -> Iterator[str]:
    shape = {"x": spot.x - width / 2, "y": spot.y - height / 2, "width": width, "height": height}
    fill = "#fffdf8" if card else "#35508f"
    yield element("rect", **shape, rx=7, fill=fill, stroke="#fff", stroke_width=3)
    if card is None:
        return
    ink = "#c8372d" if any(suit in card.glyph for suit in "♥♦") else INK
    ink = ink if card.owner is None else paint.colour_of(view, card.owner)[1]
    notes = _note_lines(card)
    top = spot.y - len(notes) * _NOTE_STEP / 2
    size = paint.fitted(card.glyph, 0.8 * width, (0.36 if len(notes) > 1 else 0.52) * UNIT)
    yield paint.text(spot.x, top, card.glyph, size, ink)
    for number, note in enumerate(notes, 1):
        yield paint.text(spot.x, top + size / 3 + number * _NOTE_STEP, note, _NOTE_SIZE, INK, 400)


def _note_lines(card: Piece | None) -> list[str]:
    return card.note.split(", ") if card and card.note else []


def cards(view: Cards) -> Painting:
    notes = [_note_lines(card) for row in view.rows for card in row]
    longest = max((len(line) for lines in notes for line in lines), default=0)
    width = max(_CARD_WIDTH, 0.62 * _NOTE_SIZE * longest + _RIM)
    height = max(_CARD_HEIGHT, 0.75 * UNIT + _NOTE_STEP * max(map(len, notes), default=0))
    labels = [label.split(", ", 1) for label in view.labels]
    left = _margin([line for lines in labels for line in lines])
    across = width + 6
    down = height + 14
    painting = Painting(
        left + max([*map(len, view.rows), 5]) * across + _RIM, len(view.rows) * down + 2 * _RIM
    )
    painting.parts.append(
        element("rect", width=painting.width, height=painting.height, rx=10, fill="#2c7a4b")
    )
    for number, row in enumerate(view.rows):
        y = _RIM + (number + 0.5) * down
        for line, text in enumerate(lines := labels[number] if labels else []):
            middle = y + 1.3 * _LABEL_SIZE * (line - (len(lines) - 1) / 2)
            painting.parts.append(
                paint.text(_RIM, middle, text, _LABEL_SIZE, "#fff", anchor="start")
            )
        for place, card in enumerate(row):
            spot = Spot(left + (place + 0.5) * across, y, across / 2, down / 2)
            painting.spots[number, place] = spot
            painting.parts += _card(view, card, spot, width, height)
    return painting


def _stack(view: Points, x: float, base: float, way: int, count: int, owner: int) -> Iterator[str]:
    for place in range(min(count, _TALLEST_STACK)):
        number = str(count) if place == _TALLEST_STACK - 1 and count > _TALLEST_STACK else ""
        yield paint.disc(
            x,
            base + way * (place + 0.5) * 0.9 * UNIT,
            0.44 * UNIT,
            paint.colour_of(view, owner),
            number,
        )


def points(view: Points) -> Painting:
    half, rim = len(view.stacks) // 2, 0.5 * UNIT
    quarter, inside = half // 2, 10.2 * UNIT
    painting = Painting((half + 2) * UNIT + 2.5 * rim, inside + 2 * rim)
    parts, middle = painting.parts, painting.height / 2
    bar, tray = rim + (quarter + 0.5) * UNIT, painting.width - rim - UNIT / 2
    parts.append(
        element("rect", width=painting.width, height=painting.height, rx=10, fill="#5d3b22")
    )
    for left, count in ((rim, quarter), (bar + UNIT / 2, half - quarter), (tray - UNIT / 2, 1)):
        parts.append(
            element(
                "rect",
                x=left,
                y=rim,
                width=count * UNIT,
                height=inside,
                fill="#ecdcb8" if count > 1 else "#3f2716",
            )
        )
    for point, (count, owner) in enumerate(view.stacks):
        column, way = (half - 1 - point, -1) if point < half else (point - half, 1)
        x, base = rim + (column + 0.5 + (column >= quarter)) * UNIT, middle - way * inside / 2
        corners = f"{x - UNIT / 2},{base} {x + UNIT / 2},{base} {x},{base + way * 4.3 * UNIT}"
        parts.append(element("polygon", points=corners, fill=("#b5503c", "#5f7d6b")[point % 2]))
        parts += [
            *_stack(view, x, base, way, count, owner),
            paint.text(x, base - way * rim / 2, view.labels[point], 0.28 * UNIT, "#ecdcb8", 500),
        ]
        painting.spots[point] = Spot(x, base + way * inside / 4.4, UNIT / 2, inside / 4.4)
    for player, way in enumerate((-1, 1)):
        parts += _stack(view, bar, middle + way * UNIT / 2, way, view.bar[player], player)
        fill, edge, _ = paint.colour_of(view, player)
        for place in range(view.off[player]):
            y = middle - way * (inside / 2 - (place + 0.5) * 0.3 * UNIT)
            parts.append(
                element(
                    "rect",
                    x=tray - 0.44 * UNIT,
                    y=y - 8,
                    width=0.88 * UNIT,
                    height=16,
                    rx=4,
                    fill=fill,
                    stroke=edge,
                )
            )
    if view.cube is not None:
        value, holder = view.cube
        y = middle if holder is None else middle + (1 - 2 * holder) * (inside - UNIT) / 2
        parts.append(paint.die(bar, y, str(value)))
    painting.spots |= {
        BAR: Spot(bar, middle, UNIT / 2, inside / 2),
        OFF: Spot(tray, middle, UNIT / 2, inside / 2),
    }
    parts += [
        paint.die(bar + (3.5 + n - (len(view.dice) - 1) / 2) * UNIT, middle, value)
        for n, value in enumerate(view.dice)
    ]
    return painting
