"""What calls to a model's server have in common, whether it embeds or chats."""

from collections.abc import Callable

import httpx

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def client_for(host: str | None, key: str) -> httpx.Client:
    """Raises ConnectError where the environment lets no connection be made."""
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    try:
        # Notes meant for a server on this machine must not go out to a proxy.
        return httpx.Client(headers=headers, trust_env=host not in _THIS_MACHINE)
    except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
        unusable = "the proxy or certificates that the environment names cannot be used"
        raise httpx.ConnectError(unusable) from error


def complaint_in(body: str, key: str, mask: Callable[[str], str]) -> str:
    """The start of a server's refusal, on one line and without secrets."""
    said = body.replace(key, "[key]") if key else body
    return " ".join(mask(said[:2000]).split())[:120]
