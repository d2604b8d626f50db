"""The routes."""

from __future__ import annotations

import asyncio
import mimetypes
import threading
import time
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response, StreamingResponse
from fastapi.staticfiles import StaticFiles
from pydantic import NonNegativeInt
from starlette.exceptions import HTTPException

from plywise.core.contract import player_count
from plywise.core.game import defines
from plywise.core.notation import as_plain_data
from plywise.core.payoffs import outcome
from plywise.engines.run.root import root_of
from plywise.support.errors import PlywiseError
from plywise.support.text import json_text
from plywise.support.timeouts import call_within
from plywise.support.tracebacks import user_traceback
from plywise.web import asking, choosing, dead_stones, positions, records, secrecy, trees
from plywise.web.analysis import ANALYSTS, Analysis, slices
from plywise.web.asking import (
    AnalysisAsk,
    ChoiceAsk,
    DrawingAsk,
    GlanceAsk,
    OpeningAsk,
    PositionAsk,
    Refusal,
    SavingAsk,
    SeatingAsk,
    TableAsk,
    TreeAsk,
)
from plywise.web.guard import Guard
from plywise.web.registry import Registry
from plywise.web.reviewing import reviewed
from plywise.web.tables import Table, Tables

_DRAWING_THREADS, _POLL_SECONDS, _COMPILING_SECONDS = 4, 0.05, 180
_WAITING_SECONDS = 20
_POSTED = (
    *("position", "line", "seats", "choose", "redeal", "reveal", "analyse", "review"),
    *("save", "open", "record", "explain", "tables", "table", "glance"),
)


def _json(data: Any, status: int = 200) -> Response:
    return Response(json_text(data, as_plain_data), status, media_type="application/json")


def _within(job: Callable[[], Any], seconds: float) -> Any:
    answer = call_within(job, seconds)
    if answer is None:
        raise Refusal(422, f"The rules gave no answer in {seconds:g} s. Does a loop never end?")
    succeeded, value = answer
    if succeeded:
        return value
    if isinstance(value, Refusal):
        raise value
    raise Refusal(422, str(value) if isinstance(value, PlywiseError) else user_traceback(value))


class Service:
    def __init__(self, specs: Sequence[str], memory: int, weights: Any = None) -> None:
        self._weights = weights
        self.registry, self._memory = Registry(specs), memory // (ANALYSTS + 1)
        self._drawing, self._choosing = ThreadPoolExecutor(_DRAWING_THREADS), ThreadPoolExecutor(1)
        self._analysing = ThreadPoolExecutor(ANALYSTS)
        self._streams: set[threading.Event] = set()
        self._tables = Tables()

    async def _draw(self, job: Callable[[], Any]) -> Any:
        return await asyncio.wrap_future(self._drawing.submit(_within, job, asking.RULES_SECONDS))

    async def _think(
        self, pool: Executor, job: Callable[[], Any], request: Request, stop: threading.Event
    ) -> Any:
        future = asyncio.wrap_future(
            pool.submit(_within, job, asking.MAX_SECONDS + _COMPILING_SECONDS)
        )
        try:
            while not (await asyncio.wait([future], timeout=_POLL_SECONDS))[0]:
                if await request.is_disconnected():
                    raise Refusal(400, "The client has left.")
            return future.result()
        finally:
            if not future.done():
                stop.set()
                future.cancel()

    def _pool_for(self, is_dice: bool) -> Executor:
        """Dice need not wait for an engine."""
        return self._drawing if is_dice else self._choosing

    async def games(self) -> Response:
        offers, trained = self.registry.offers.values(), {"is_trained": self._weights is not None}
        return _json(await self._draw(lambda: [offer.describe() | trained for offer in offers]))

    async def version(self, name: str) -> Response:
        return _json({"version": await self._draw(lambda: self.registry.offer(name).version)})

    async def status(self) -> Response:
        return _json({"analyses": len(self._streams)})

    async def position(self, ask: DrawingAsk) -> Response:
        def describe() -> dict[str, Any]:
            before = self.registry.position(ask, back=1) if ask.moves else None
            game = self.registry.position(ask)
            with dead_stones.overruled(game, ask.overruled):
                return positions.describe(game, before, secrecy.viewer(game, ask), ask)

        return _json(await self._draw(describe))

    async def choose(self, ask: ChoiceAsk, request: Request) -> Response:
        game, stop = await self._draw(partial(self.registry.position, ask)), threading.Event()
        job = partial(
            choosing.choose, game, ask, self._memory, stop, self.registry.seals, self._weights
        )
        is_dice = await self._draw(lambda: (root := root_of(game, False)) and root.mover < 0)
        return _json(await self._think(self._pool_for(is_dice), job, request, stop))

    async def seats(self, ask: PositionAsk) -> Response:
        start = await self._draw(lambda: self.registry.offer(ask.game).start(ask.options))
        return _json({"seats": player_count(start)})

    async def redeal(self, ask: PositionAsk, request: Request) -> Response:
        game = await self._draw(partial(self.registry.position, ask))
        job = partial(choosing.redeal, game, secrecy.viewer(game, ask), self.registry.seals)
        return _json(await self._think(self._choosing, job, request, threading.Event()))

    async def analyse(self, ask: AnalysisAsk, request: Request) -> Response:
        if len(self._streams) >= asking.MAX_STREAMS:
            raise Refusal(429, f"{asking.MAX_STREAMS} analyses are running already.")
        game, stop = await self._draw(partial(self.registry.position, ask)), threading.Event()
        secrecy.refuse_if_hidden(game, ask, "Analysis")
        analysis = Analysis(game, self._memory, stop)

        async def lines() -> AsyncIterator[str]:
            self._streams.add(stop)
            try:
                for seconds in slices(ask.seconds):
                    found = await self._think(
                        self._analysing, partial(analysis.step, seconds), request, stop
                    )
                    yield json_text(found, as_plain_data) + "\n"
                    if found["is_final"]:
                        break
            except Refusal as refusal:
                yield json_text({"error": str(refusal)}) + "\n"
            finally:
                self._streams.discard(stop)

        return StreamingResponse(lines(), media_type="application/x-ndjson")

    async def line(self, ask: PositionAsk) -> Response:
        def entries() -> list[dict[str, Any]]:
            line = self.registry.line(ask)
            seen = positions.entries(line, secrecy.viewer(line[0], ask))
            return [{"move": said} | each for said, each in zip(ask.moves, seen, strict=True)]

        return _json({"line": await self._draw(entries)})

    async def reveal(self, ask: PositionAsk) -> Response:
        def entries() -> list[dict[str, Any]]:
            if outcome((line := self.registry.line(ask))[-1]) is None:
                raise Refusal(422, "A game is shown face up only once it is over.")
            return positions.entries(line, None)

        return _json({"line": await self._draw(entries)})

    async def review(self, ask: PositionAsk, request: Request) -> Response:
        if not ask.moves:
            raise Refusal(422, "There is no move to review.")
        before = await self._draw(partial(self.registry.position, ask, back=1))
        game, stop = await self._draw(partial(self.registry.position, ask)), threading.Event()
        secrecy.refuse_if_hidden(game, ask, "Analysis")
        job = partial(reviewed, before, game, memory=self._memory, stop=stop)
        return _json(await self._think(self._analysing, job, request, stop))

    async def tables(self, ask: SeatingAsk) -> Response:
        def set_up() -> Table:
            line = self.registry.line(ask.model_copy(update={"seat": None, "face_up": True}))
            if len(ask.seats) != player_count(line[0]):
                raise Refusal(422, f"The game has {player_count(line[0])} seats.")
            if ask.moves and defines(line[0], "observe"):
                raise Refusal(422, "A game with hidden information is dealt at the table.")
            return Table(ask, line)

        return _json({"keys": self._tables.add(await self._draw(set_up))})

    async def _move_for_computer(self, table: Table, request: Request) -> None:
        seat, stop = table.ask.seats[max(table.mover or 0, 0)], threading.Event()
        own = {} if seat.player in asking.PEOPLE else seat.model_dump()
        given = ChoiceAsk(game=table.ask.game, **own), self._memory, stop, self.registry.seals
        job = partial(choosing.choose, table.line[-1], *given, self._weights)
        chosen = await self._think(self._pool_for((table.mover or 0) < 0), job, request, stop)
        await self._draw(partial(table.play, chosen["move"]))

    async def table(self, ask: TableAsk, request: Request) -> Response:
        """Whoever waits for news also has the dice and the computers move."""
        table, seat = self._tables.seat_of(ask.key)
        async with table.busy:
            if "move" in ask.model_fields_set:
                await self._draw(partial(table.play_as, seat, ask.move, ask.version))
            elif ask.again and ask.version == table.version:
                offer = self.registry.offer(table.ask.game)
                await self._draw(lambda: table.deal_again(offer.start(table.ask.options)))
        deadline = time.monotonic() + _WAITING_SECONDS
        while table.version == ask.version and time.monotonic() < deadline:
            async with table.busy:
                if table.version == ask.version and table.awaits_the_server:
                    await self._move_for_computer(table, request)
                    break
            await asyncio.sleep(_POLL_SECONDS)
            if await request.is_disconnected():
                break
        async with table.busy:
            return _json(await self._draw(partial(table.seen_from, seat)))

    async def glance(self, ask: GlanceAsk) -> Response:
        table, seat = self._tables.seat_of(ask.key)
        return _json(await self._draw(partial(table.position, seat, ask)))

    async def record(
        self, request: Request, file: str = "", game: str = "", number: NonNegativeInt = 0
    ) -> Response:
        given = self.registry, await request.body(), file, game, number
        return _json(await self._draw(partial(records.whole, *given)))

    async def save(self, ask: SavingAsk) -> Response:
        game = await self._draw(partial(self.registry.position, ask))
        secrecy.refuse_if_hidden(game, ask, "A record")
        return _json({"text": await self._draw(partial(records.saved, game, ask))})

    async def open(self, ask: OpeningAsk) -> Response:
        return _json(await self._draw(partial(records.opened, self.registry, ask.text, ask.game)))

    async def explain(self, ask: TreeAsk, request: Request) -> Response:
        job = partial(trees.shown, self.registry, ask)
        if ask.method in ("uct", "mcts") or ask.format in ("pdf", "png"):
            return _json(await self._think(self._analysing, job, request, threading.Event()))
        return _json(await self._draw(job))


def _refused(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            return _json({"error": "The body is not JSON."}, 422)
        return _json(
            {"error": f"{'.'.join(map(str, first['loc'][1:])) or 'body'}: {first['msg']}"}, 422
        )
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    return _json({"error": str(error)}, getattr(error, "status", 422))


def application(service: Service, host: str) -> Guard:
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    for kind in (Refusal, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refused)
    for path, route in (
        ("games", service.games),
        ("games/{name}/version", service.version),
        ("status", service.status),
    ):
        app.get(f"/api/{path}")(route)
    for name in _POSTED:
        app.post(f"/api/{name}")(getattr(service, name))
    # Windows' registry may call scripts plain text, which a browser will not run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    return Guard(app, host)
