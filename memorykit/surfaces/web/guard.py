"""Who may ask: whoever has the token, at our own address, and not from another site's page."""

import secrets
from collections.abc import Iterable

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memorykit.errors import Refused
from memorykit.surfaces.serialize import error_as_json

LOOPBACK = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_NO_TOKEN = (
    "Open the address that `memorykit dashboard` printed, or send its token as a bearer token.\n"
    "请打开 `memorykit dashboard` 打印的地址。"
)


class Keys:
    """The secrets of one run."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.token = secrets.token_urlsafe(32)
        #: A host's ports share its cookies, so two dashboards must not share a name.
        self.cookie_name = f"memorykit-{port}"
        self.cookie = secrets.token_urlsafe(32)
        self._single_use: set[str] = set()

    @property
    def hosts(self) -> set[str]:
        names = {LOOPBACK, "localhost"}
        return {f"{name}:{self.port}" for name in names} | (names if self.port == 80 else set())

    def address(self, token: str) -> str:
        return f"http://{LOOPBACK}:{self.port}/?token={token}"

    def single_use_token(self) -> str:
        token = secrets.token_urlsafe(32)
        self._single_use.add(token)
        return token

    def redeem(self, token: str) -> bool:
        is_good = _is_among(token, [self.token, *self._single_use])
        self._single_use.discard(token)
        return is_good


class Guard:
    def __init__(self, app: ASGIApp, keys: Keys) -> None:
        self._app, self._keys = app, keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        respond = self._intercept(Request(scope)) or self._app
        return await respond(scope, receive, send_hardened)

    def _intercept(self, request: Request) -> Response | None:
        keys, headers = self._keys, request.headers
        host = headers.get("host", "").lower()
        if host not in keys.hosts:
            return _refusal(request, 403, f"The dashboard answers only at {LOOPBACK}:{keys.port}.")
        if _is_from_elsewhere(request, f"http://{host}"):
            return _refusal(request, 403, "Another site's page may not use the dashboard.")
        if request.method == "GET" and keys.redeem(request.query_params.get("token", "")):
            return self._exchange(request)
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and _is_among(bearer.strip(), [keys.token]):
            return None
        if _is_among(request.cookies.get(keys.cookie_name, ""), [keys.cookie]):
            return None
        return _refusal(request, 401, _NO_TOKEN)

    def _exchange(self, request: Request) -> Response:
        """Take the token out of the address bar, and so out of bookmarks and screenshots."""
        response = RedirectResponse(request.url.remove_query_params("token"), 303)
        keys = self._keys
        response.set_cookie(keys.cookie_name, keys.cookie, httponly=True, samesite="strict")
        return response


def _is_from_elsewhere(request: Request, own_origin: str) -> bool:
    """Following a link is harmless, since no GET changes anything."""
    headers = request.headers
    if headers.get("origin", own_origin).lower() != own_origin:
        return True
    follows_a_link = request.method == "GET" and headers.get("sec-fetch-mode") == "navigate"
    return headers.get("sec-fetch-site") in ("same-site", "cross-site") and not follows_a_link


def _is_among(given: str, known: Iterable[str]) -> bool:
    sent = given.encode("utf-8", "replace")
    return any(secrets.compare_digest(sent, key.encode()) for key in known)


def _refusal(request: Request, status: int, message: str) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if request.method == "GET":
        return PlainTextResponse(message, status, headers)
    return JSONResponse(error_as_json(Refused(message.partition("\n")[0])), status, headers)
