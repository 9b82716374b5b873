"""Ask the listener that serves a folder. One connection carries three lines of JSON:

    client: {"nonce": …}   server: {"proof": …}   client: {"token": …, "request": …}

and then the answer. The greeting shows at once whether the listener is alive. Over TCP, where a
stale port may belong to anyone, its proof also shows that it is ours before anything is sent.
"""

from __future__ import annotations

import _socket  # `socket` builds enums, which takes longer than a whole request
import json
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
ADDRESS_FILE = "address.json"
LOOPBACK = "127.0.0.1"
MAX_LINE_BYTES = 64_000_000
if sys.platform == "win32":  # where Python has no Unix sockets
    LOCAL_FAMILY = _socket.AF_INET
else:
    LOCAL_FAMILY = _socket.AF_UNIX


class NoAnswer(Exception):
    """The listener is there, but gave no answer in time."""


class Absent(NoAnswer):
    """No listener serves the folder."""


def request(folder: str, message: object, *, greeting_seconds: float, seconds: float) -> Any:
    """The listener's answer to `message`, within `seconds` in all."""
    started = time.monotonic()
    greeted_by, answered_by = started + min(greeting_seconds, seconds), started + seconds
    address = read_address(folder)
    try:
        connection = _connect(address, greeting_seconds)
        try:
            nonce = os.urandom(16).hex() if "port" in address else ""
            send(connection, {"nonce": nonce}, greeted_by)
            if receive(connection, greeted_by) != {"proof": proof(address["token"], nonce)}:
                raise Absent("another program has the listener's address")
            send(connection, {"token": address["token"], "request": message}, answered_by)
            return receive(connection, answered_by)
        finally:
            connection.close()
    except (FileNotFoundError, ConnectionRefusedError) as error:
        raise Absent("the listener has gone") from error
    except (OSError, ValueError) as error:
        raise NoAnswer(str(error)) from error


def read_address(folder: str) -> dict[str, Any]:
    try:
        with open(os.path.join(folder, ADDRESS_FILE), "rb") as file:
            address = dict(json.loads(file.read()))
    except (OSError, ValueError, TypeError) as error:
        raise Absent("no listener has left its address") from error
    if address.get("format") != FORMAT:
        raise Absent("the listener's address is in another version's format")
    return address


def proof(token: str, nonce: str) -> str:
    if not nonce:
        return ""  # a socket in the user's private folder needs none
    import hmac

    return hmac.new(token.encode(), nonce.encode(), "sha256").hexdigest()


def send(connection: _socket.socket, value: object, deadline: float) -> None:
    _set_deadline(connection, deadline)
    connection.sendall(json.dumps(value).encode("ascii") + b"\n")


def receive(connection: _socket.socket, deadline: float, limit: int = MAX_LINE_BYTES) -> Any:
    line = bytearray()
    while not line.endswith(b"\n"):
        _set_deadline(connection, deadline)
        part = connection.recv(1 << 16)
        if not part:
            raise ConnectionResetError("the connection was closed")
        line += part
        if len(line) > limit:
            raise ValueError("the message is too long")
    return json.loads(line)


def _set_deadline(connection: _socket.socket, deadline: float) -> None:
    remaining = deadline - time.monotonic()
    if remaining <= 0:
        raise TimeoutError("timed out")
    connection.settimeout(remaining)


def _connect(address: dict[str, Any], seconds: float) -> _socket.socket:
    over_tcp = "port" in address
    connection = _socket.socket(_socket.AF_INET if over_tcp else LOCAL_FAMILY)
    try:
        connection.settimeout(seconds)
        connection.connect((LOOPBACK, address["port"]) if over_tcp else address["socket"])
    except OSError:
        connection.close()
        raise
    return connection
