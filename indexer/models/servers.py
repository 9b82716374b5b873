"""What calls to a model's server have in common, whether it embeds or chats."""

import math
import ssl
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime

import httpx2

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def client_for(scheme: str, host: str | None, key: str) -> httpx2.Client:
    """An HTTP client that sends the key. Raises ConnectError if the environment forbids one."""
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    # Loading the system's certificates is slow, and plain HTTP needs none: that client trusts none.
    verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if scheme == "http" else True
    try:
        # Notes meant for a server on this machine must not go out to a proxy.
        return httpx2.Client(headers=headers, verify=verify, trust_env=host not in _THIS_MACHINE)
    except (ImportError, ValueError, OSError, httpx2.InvalidURL) as error:
        unusable = "the proxy or certificates that the environment names cannot be used"
        raise httpx2.ConnectError(unusable) from error


def complaint_in(body: str, key: str, mask: Callable[[str], str]) -> str:
    """The start of a server's error message, on one line and without secrets."""
    message = body.replace(key, "[key]") if key else body
    return " ".join(mask(message[:2000]).split())[:120]


def retry_after(response: httpx2.Response) -> float | None:
    """The seconds to wait that a Retry-After header asks for, as a number or as a date."""
    header = response.headers.get("Retry-After", "")
    try:
        seconds = float(header)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(header).timestamp() - time.time()
        except (ValueError, OverflowError):
            return None
    return seconds if math.isfinite(seconds) and seconds > 0 else None
