"""Run the dashboard, on loopback only."""

import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing, suppress

import uvicorn

from memorykit.errors import MemorykitError
from memorykit.surfaces.web.app import build_app
from memorykit.surfaces.web.guard import LOOPBACK, Keys
from memorykit.surfaces.web.vaults import OpenVaults


class Dashboard:
    """Listens from the start, so that its address is good as soon as it is known."""

    def __init__(self, vaults: OpenVaults, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            message = f"Port {port} cannot be used. Choose another with --port."
            raise MemorykitError(message) from error
        # asyncio leaves this off for a socket that it is given, which delays an answer by 40 ms.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.keys = Keys(self._socket.getsockname()[1])
        self.url = self.keys.address(self.keys.token)
        # An access log would hold the token, and what was searched for.
        config = uvicorn.Config(
            build_app(vaults, self.keys),
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def serve(
    chosen_vault: str | None, port: int, announce: Callable[[str], None], *, open_browser: bool
) -> None:
    with closing(OpenVaults(chosen_vault)) as vaults:
        dashboard = Dashboard(vaults, port)
        announce(dashboard.url)
        if open_browser:
            # Other users can read a browser's command line, so it gets a token that works once.
            address = dashboard.keys.address(dashboard.keys.single_use_token())
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            dashboard.run()
