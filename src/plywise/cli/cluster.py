"""`--scheduler`: a Dask cluster as an executor."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from plywise.cli.common import err
from plywise.support.errors import FormatError, Unsupported

Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers."),
]
_CONNECTING_SECONDS = 10


@contextmanager
def executor_at(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise Unsupported("--scheduler needs Dask: pip install 'plywise[cluster]'") from None
    if not address.strip():
        raise FormatError("--scheduler takes an address, such as tcp://127.0.0.1:8786.")
    try:
        client = Client(address.strip(), timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FormatError(f"There is no Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            err.print(f"Waiting for a worker to join {address}", style="dim")
            client.wait_for_workers(1)
        yield client.get_executor(pure=False)
