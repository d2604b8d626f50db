"""What every request must pass: its Host, its Origin and its size."""

from __future__ import annotations

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plywise.web.asking import MAX_BODY_BYTES, MAX_RECORD_BYTES, Refusal

_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-cache"),
]


class Guard:
    """A page elsewhere can reach this port only under a name of its own, or with its own Origin."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app, self._host = app, host.lower()

    def _is_ours(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name in ("localhost", self._host):
                return "@" not in host
            return (
                ipaddress.ip_address(name).is_loopback
                or ipaddress.ip_address(self._host).is_unspecified
            )
        except ValueError:
            return False

    async def _checked_body(self, scope: Scope, receive: Receive) -> bytes:
        headers = Headers(scope=scope)
        is_record = scope["path"] in ("/api/record", "/api/save")
        body, limit = bytearray(), MAX_RECORD_BYTES if is_record else MAX_BODY_BYTES
        host = headers.get("host", "")
        if not self._is_ours(host):
            raise Refusal(403, "This server does not answer to that Host.")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            raise Refusal(403, "This server does not answer pages of another Origin.")
        while True:
            message = await receive()
            body += bytes(message.get("body", b""))
            if len(body) > limit:
                raise Refusal(
                    413, f"A {'file' if is_record else 'request'} may have at most {limit:,} bytes."
                )
            if not message.get("more_body"):
                return bytes(body)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        try:
            unread = [await self._checked_body(scope, receive)]
        except Refusal as refusal:
            await JSONResponse({"error": str(refusal)}, refusal.status)(scope, receive, send)
            return

        async def replay() -> Message:
            return {"type": "http.request", "body": unread.pop()} if unread else await receive()

        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        await self._app(scope, replay, stamped)
