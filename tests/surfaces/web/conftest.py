import os
import ssl
import sys

import httpx2
import pytest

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


@pytest.fixture
def dashboard(root, clock):
    with browsers.running_dashboard(root, clock) as running:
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


@pytest.fixture(scope="module")
def browser():
    if not browsers.find_chromium():
        give_up = pytest.fail if sys.platform == "linux" and os.environ.get("CI") else pytest.skip
        give_up("needs chromium, chromium-browser or google-chrome on PATH")
    with browsers.chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, notes, dashboard, address):
    """Signed in. The test fails if the console complains, or a request goes elsewhere."""
    faults = []

    def stop(route):
        faults.append(route.request.url)
        route.abort()

    context = browser.new_context(base_url=address, locale="en-US")
    context.set_default_timeout(30_000)
    context.route(lambda url: not url.startswith(f"{address}/"), stop)
    opened = context.new_page()
    opened.on("console", lambda said: said.type == "error" and faults.append(said.text))
    opened.on("pageerror", faults.append)
    opened.goto(dashboard.url)
    yield opened
    context.close()
    assert faults == []
