"""The dashboard's addresses, and how a failure at each is answered."""

import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from memorykit.errors import BadInput, MemorykitError, NotFound
from memorykit.search import drop_idle_models
from memorykit.surfaces import tools
from memorykit.surfaces.serialize import error_as_json, to_plain
from memorykit.surfaces.web.actions import ACTIONS, Form
from memorykit.surfaces.web.guard import Guard, Keys
from memorykit.surfaces.web.pages import PAGES
from memorykit.surfaces.web.rendering import frame, render
from memorykit.surfaces.web.vaults import OpenVaults
from memorykit.surfaces.web.visit import Visit

MAX_BODY_BYTES = 1_000_000

_STATUS_OF_CODE = {"not_found": 404, "conflict": 409, "too_large": 413, "busy": 503}


class TooLarge(MemorykitError):
    code = "too_large"


class _Assets(StaticFiles):
    """Windows takes a file's type from its registry, where a script is often plain text."""

    def file_response(self, full_path: Any, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        if str(full_path).endswith(".js"):
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


def build_app(vaults: OpenVaults, keys: Keys) -> ASGIApp:
    app = Starlette(
        routes=[
            *(Route(path, _page) for path in PAGES),
            Route("/pulse", _pulse),
            Route("/do/{name}", _posted(_act), methods=["POST"]),
            Route("/rpc", _posted(_call), methods=["POST"]),
            Mount("/static", _Assets(directory=Path(__file__).parent / "static")),
        ],
        exception_handlers={404: _no_such_page},
    )
    app.state.vaults = vaults
    return Guard(app, keys)


def _page(request: Request) -> Response:
    visit, page = Visit(request, request.app.state.vaults), PAGES[request.url.path]
    surroundings = frame(visit)
    try:
        return render(visit, page.__name__, {"frame": surroundings, **page(visit)})
    except (MemorykitError, OSError) as error:
        message = visit.messages.translate(error_as_json(error)["error"]["message"])
        return render(visit, "failure", {"frame": surroundings, "error": message}, _status(error))


def _no_such_page(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    visit = Visit(request, request.app.state.vaults)
    message = visit.messages("There is no such page.")
    return render(visit, "failure", {"frame": None, "error": message}, error.status_code)


def _pulse(request: Request) -> Response:
    """An open page asks for this, and draws itself anew when it differs."""
    visit = Visit(request, request.app.state.vaults)
    try:
        if minutes := visit.scope.workspace.config.listener.idle_model_minutes:
            drop_idle_models(60 * minutes)
        return _json({"stamp": visit.stamp})
    except (MemorykitError, OSError) as error:
        return _json({"stamp": str(error)})


def _act(visit: Visit, fields: dict[str, Any]) -> Response:
    action = ACTIONS.get(visit.request.path_params["name"])
    if action is None:
        raise NotFound("There is no such action. Load the page again.")
    if not all(isinstance(value, str) for value in fields.values()):
        raise BadInput("A form's fields must be texts.")
    try:
        return _json(to_plain(action(visit, Form(fields))))
    except (MemorykitError, OSError) as error:
        # The page shows it. A browser would log any other status as a fault of ours.
        failure = error_as_json(error)
        failure["error"]["message"] = visit.messages.translate(failure["error"]["message"])
        return _json(failure)


def _call(visit: Visit, body: dict[str, Any]) -> Response:
    name, arguments = body.get("tool"), body.get("args")
    if not isinstance(name, str) or body.keys() - {"tool", "args"}:
        raise BadInput('Send {"tool": NAME, "args": {…}}.')
    reply = tools.call(visit.memory_with_models, name, {} if arguments is None else arguments)
    return _json(reply.result)


def _posted(
    answer: Callable[[Visit, dict[str, Any]], Response],
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            body = await _read_object(request)
            return await run_in_threadpool(answer, Visit(request, request.app.state.vaults), body)
        except (MemorykitError, OSError) as error:
            return _json(error_as_json(error), _status(error))

    return endpoint


async def _read_object(request: Request) -> dict[str, Any]:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > MAX_BODY_BYTES:
            raise TooLarge(f"The body is over {MAX_BODY_BYTES:,} bytes. Send less at a time.")
    try:
        body = json.loads(data)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise BadInput("The body is no JSON object. Send one, in UTF-8.")
    return body


def _json(value: object, status: int = 200) -> Response:
    data = json.dumps(value, ensure_ascii=False).encode("utf-8", "replace")
    return Response(data, status, media_type="application/json")


def _status(error: Exception) -> int:
    return _STATUS_OF_CODE.get(error.code, 400) if isinstance(error, MemorykitError) else 500
