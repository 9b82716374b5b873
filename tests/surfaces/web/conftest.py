import os
import ssl
import sys
from contextlib import ExitStack

import httpx2
import pytest

from memorykit import MemorykitError
from scripts import browser as browsers

#: Spares each client the loading of the system's certificates.
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

LOG = """# 2026-03-03

- [K] The gateway times out after 30 seconds
- [S] Docker build hangs on ARM; fix: pin the base image → knowledge.md#The-gateway-times-out-after-30-seconds
- [B] 周五不上线，除非是紧急修复

## Lessons
- Always pin the Node version in CI, because the default changed without warning
"""  # noqa: E501

HOSTILE = """# <script>window.hacked = 1</script>

### [K] Trap <img src=x onerror="window.hacked = 1">
- **Note**: trap <script>window.hacked = 1</script> [run](javascript:window.hacked=1)
  ![pixel](https://example.invalid/p.png) [out](/do/undo) [[../../outside]]
  <a href="javascript:window.hacked=1">raw</a> <iframe src="https://example.invalid"></iframe>
  [data](data:text/html,x) [site](https://example.invalid/) </textarea><b id="escaped">
- **Domain**: "><svg onload="window.hacked = 1">
- **History**:
  - 2026-03-01: <style>body { display: none }</style> {{ 7 * 7 }}

| trap | table |
|:-:|--:|
| <u>a</u> | b |
"""


@pytest.fixture
def notes(vault, write):
    """Three entries, an untagged lesson, and a note that tries everything."""
    write("memory/2026-03-03.md", LOG)
    write("memory/trap & 'co'.md", HOSTILE)
    vault.distill()


@pytest.fixture(scope="package")
def ports():
    """Those used so far. A tab can serve the next test only at the same address."""
    return [0]


@pytest.fixture
def dashboard(root, clock, ports):
    with ExitStack() as stack:
        try:
            running = stack.enter_context(browsers.running_dashboard(root, clock, ports[-1]))
        except MemorykitError:  # another program has taken it
            running = stack.enter_context(browsers.running_dashboard(root, clock))
        ports.append(running.keys.port)
        yield running


@pytest.fixture
def address(dashboard):
    return dashboard.url.partition("/?")[0]


@pytest.fixture
def stranger(address):
    with httpx2.Client(base_url=address, trust_env=False, timeout=120, verify=NO_TLS) as client:
        yield client


@pytest.fixture
def client(stranger, dashboard):
    stranger.headers["Authorization"] = f"Bearer {dashboard.keys.token}"
    return stranger


@pytest.fixture(scope="package")
def browser():
    """Not for the session: while it is open, this thread can run no other event loop."""
    if not browsers.find_chromium():
        give_up = pytest.fail if sys.platform == "linux" and os.environ.get("CI") else pytest.skip
        give_up("needs chromium, chromium-browser or google-chrome on PATH")
    with browsers.chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def spare_tabs():
    """The tab that the last test left, by address. A new one costs more than most tests do."""
    return {}


@pytest.fixture
def page(browser, spare_tabs, notes, dashboard, address, request):
    """Signed in. The test fails if the console complains, or a request goes elsewhere.

    A test that changes the tab for good, as by setting its clock, closes it.
    """
    faults, failures = [], request.session.testsfailed
    tab = spare_tabs.pop(address, None) or browser.new_page(base_url=address, locale="en-US")
    tab.set_default_timeout(30_000)
    size = tab.viewport_size
    listeners = {
        "console": lambda said: said.type == "error" and faults.append(said.text),
        "pageerror": lambda error: faults.append(error),
        "request": lambda sent: sent.url.startswith(f"{address}/") or faults.append(sent.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.request.get(dashboard.url, max_redirects=0)
    yield tab
    if tab.is_closed() or request.session.testsfailed > failures:
        tab.close()
    else:
        tab.goto("/static/icon.svg")  # runs no script, and keeps the tab in its process
        for event, listener in listeners.items():
            tab.remove_listener(event, listener)
        tab.context.clear_cookies()
        tab.set_viewport_size(size)
        spare_tabs[address] = tab
    assert faults == []
