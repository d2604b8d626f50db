"""`plywise serve`."""

from __future__ import annotations

import socket
import webbrowser
from typing import Annotated

import typer

from plywise.cli.common import FeatureWeights, MemorySize, err, open_game, read_weights
from plywise.support.errors import FormatError
from plywise.support.limits import MIN_MEMORY
from plywise.support.options import memory_budget

_USUAL_PORT, _USUAL_MEMORY = 8642, "768MB"


def _listening(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, _USUAL_PORT if port is None else port), family=family)
    except (OSError, OverflowError) as error:
        if port is None:
            return _listening(host, 0)
        raise FormatError(f"Cannot listen on {host}, port {port}: {error}.") from None


def serve(
    games: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[GAME...]",
            help="Names or rules files. By default, the built-in games.",
            show_default=False,
        ),
    ] = None,
    port: Annotated[
        int | None, typer.Option(help=f"{_USUAL_PORT} if that is free, else any.")
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    opens: Annotated[
        bool, typer.Option("--open/--no-open", help="Whether to open a browser.")
    ] = True,
    memory: MemorySize = _USUAL_MEMORY,
    weights: FeatureWeights = None,
) -> None:
    """Play and analyse in the browser. Edits to a rules file show at once."""
    import uvicorn

    from plywise.web.app import Service, application

    if weights is not None:
        from plywise.engines.searching import prepare

        if not games or len(games) > 1:
            raise FormatError("--weights is for one game: name it, and no other.")
        prepare(open_game(games[0], "", None, None), weights=read_weights(weights))
    service = Service(
        games or [], max(memory_budget(memory), 3 * MIN_MEMORY), read_weights(weights)
    )
    for offer in service.registry.offers.values():
        _ = offer.version  # A missing file is a mistake in the command.
    with _listening(host, port) as listener:
        name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(
            host, f"[{host}]" if ":" in host else host
        )
        address = f"http://{name}:{listener.getsockname()[1]}/"
        print(address, flush=True)
        err.print("Ctrl-C ends the server.", style="dim")
        if opens:
            webbrowser.open(address)
        config = uvicorn.Config(
            application(service, host),
            log_level="warning",
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=1,
        )
        uvicorn.Server(config).run([listener])
