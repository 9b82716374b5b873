"""Answer local requests: one server for a folder, and only for the folder's owner."""

import contextlib
import hmac
import json
import logging
import os
import secrets
import shutil
import socket
import socketserver
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from listener import client

logger = logging.getLogger(__name__)

#: macOS allows a socket's path 104 bytes, and Linux 108.
MAX_SOCKET_PATH = 100
CLIENT_SECONDS = 10.0


class AlreadyServed(Exception):
    """Another process is this folder's listener."""


class Server(contextlib.ExitStack):
    """Serves from `with` to its end. `answer` runs in a thread for each request.

    Where Python has no Unix sockets (Windows) it takes a loopback port, and the token in the
    address file, which only the owner can read, keeps other users out.
    """

    def __init__(
        self,
        folder: Path,
        answer: Callable[[Any], object],
        *,
        over_tcp: bool = client.LOCAL_FAMILY == socket.AF_INET,
    ) -> None:
        super().__init__()
        self._folder = folder
        self._answer = answer
        self._over_tcp = over_tcp
        self._token = secrets.token_hex(32)

    def __enter__(self) -> Self:
        try:
            self._lock_folder()
            sockets, address_fields = self._bind()
            # The poll only bounds a shutdown whose wake-up call is lost.
            threading.Thread(target=sockets.serve_forever, args=(5.0,), daemon=True).start()
            self.callback(sockets.stop)
            self._write_address(address_fields)
        except BaseException:
            self.close()
            raise
        return self

    @property
    def reachable(self) -> bool:
        """False once the folder or the socket has been deleted, or another server has them."""
        try:
            address = client.read_address(str(self._folder))
        except client.Absent:
            return False
        ours = address.get("token") == self._token
        return ours and (self._over_tcp or os.path.exists(address["socket"]))

    def _lock_folder(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._folder.chmod(0o700)
        try:
            # The short wait outlasts a listener that is on its way out, and `is_served`.
            self.enter_context(_lock(self._folder).acquire(timeout=0.3, poll_interval=0.01))
        except Timeout:
            raise AlreadyServed from None

    def _bind(self) -> tuple["_SocketServer", dict[str, object]]:
        if self._over_tcp:
            sockets = _SocketServer(socket.AF_INET, (client.LOOPBACK, 0), self._serve_connection)
            return sockets, {"port": sockets.socket.getsockname()[1]}
        path = self._folder / "socket"
        if len(os.fsencode(path)) > MAX_SOCKET_PATH:
            short = len(os.fsencode(tempfile.gettempdir())) < MAX_SOCKET_PATH - 30
            private = tempfile.mkdtemp(prefix="listener-", dir=None if short else "/tmp")
            self.callback(shutil.rmtree, private, ignore_errors=True)
            path = Path(private, "socket")
        path.unlink(missing_ok=True)
        return _SocketServer(client.LOCAL_FAMILY, str(path), self._serve_connection), {
            "socket": str(path)
        }

    def _write_address(self, address_fields: dict[str, object]) -> None:
        address = {
            "format": client.FORMAT,
            "pid": os.getpid(),
            "token": self._token,
            **address_fields,
        }
        # In place, since Windows will not replace a file that a client is reading. One who reads
        # half of it takes the listener for absent, which it was a moment ago.
        path = self._folder / client.ADDRESS_FILE
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        with open(descriptor, "w", encoding="ascii") as file:
            json.dump(address, file)
        self.callback(self._remove_address)

    def _remove_address(self) -> None:
        if self.reachable:
            with contextlib.suppress(OSError):  # a stale address misleads nobody
                (self._folder / client.ADDRESS_FILE).unlink()

    def _serve_connection(self, connection: socket.socket) -> None:
        deadline = time.monotonic() + CLIENT_SECONDS
        try:
            nonce = str(client.receive(connection, deadline, limit=1000)["nonce"])
            client.send(connection, {"proof": client.proof(self._token, nonce)}, deadline)
            message = client.receive(connection, deadline)
            if not hmac.compare_digest(message["token"], self._token):
                return
            request = message["request"]
        except (OSError, ValueError, KeyError, TypeError):
            return  # not one of our clients, or one that gave up
        answer = self._answer(request)
        with contextlib.suppress(OSError):
            client.send(connection, answer, time.monotonic() + CLIENT_SECONDS)


def is_served(folder: Path) -> bool:
    """Whether a live process holds the folder, even one that does not answer."""
    if not folder.is_dir():
        return False
    try:
        with _lock(folder).acquire(timeout=0):
            return False
    except Timeout:
        return True


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / "lock")


class _SocketServer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, family: int, address: Any, serve_connection: Callable[[Any], None]) -> None:
        self.address_family = family
        self._serve_connection = serve_connection
        super().__init__(address, socketserver.BaseRequestHandler)

    def finish_request(self, request: Any, client_address: Any) -> None:
        self._serve_connection(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        logger.exception("A request failed")

    def stop(self) -> None:
        stopping = threading.Thread(target=self.shutdown)
        stopping.start()
        while stopping.is_alive():  # a connection wakes the loop, which then sees the order
            with contextlib.suppress(OSError), socket.socket(self.address_family) as wake_up:
                wake_up.settimeout(0.1)
                wake_up.connect(self.socket.getsockname())
            stopping.join(0.02)
        self.server_close()
