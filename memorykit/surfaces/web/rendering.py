"""Templates, and what they may use."""

from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from rich.filesize import decimal
from starlette.responses import HTMLResponse

from memorykit.errors import MemorykitError
from memorykit.notes.labels import STATUSES
from memorykit.notes.lines import version_of
from memorykit.notes.tags import TYPES
from memorykit.surfaces.web import prose
from memorykit.surfaces.web.visit import Visit
from memorykit.text.secrets import mask
from memorykit.workspace.scopes import GLOBAL


def render(visit: Visit, template: str, values: dict[str, Any], status: int = 200) -> HTMLResponse:
    def markdown(text: str, path: str = "", prefix: str = "") -> Markup:
        return prose.markdown(text, lambda to: visit.url("/memories", ref=prefix + to, beside=path))

    theme = visit.request.cookies.get("memorykit-theme")
    html = _TEMPLATES.get_template(f"{template}.html").render(
        values,
        visit=visit,
        url=visit.url,
        _=visit.messages,
        term=visit.messages.term,
        markdown=markdown,
        translate=visit.messages.translate,
        theme=theme if theme in ("light", "dark") else "",
    )
    # A file's name can hold bytes that are no text.
    return HTMLResponse(html.encode("utf-8", "replace"), status)


def frame(visit: Visit) -> dict[str, Any] | None:
    """What surrounds every page. None if the project cannot be opened; Projects works even so."""
    try:
        project, stamp = visit.scopes.project, visit.stamp
    except (MemorykitError, OSError):
        return None
    names = {known.vault: known.name for known in visit.vaults.projects()}
    root = project.workspace.root if project else None
    return {
        "stamp": stamp,
        "project_name": names.get(root, root.name) if root else None,
        "is_global": visit.scope.name == GLOBAL,
        "fault": visit.opened.fault,
        "mode": visit.scope.workspace.config.controls.mode,
    }


def _size(amount: float) -> str:
    return decimal(round(amount))


def _when(moment: date | str | None) -> str:
    if isinstance(moment, str) and ":" in moment:
        with suppress(ValueError):
            moment = datetime.fromisoformat(moment)
    return f"{moment:%Y-%m-%d %H:%M}" if isinstance(moment, datetime) else str(moment or "")


def as_typed(value: object) -> str:
    """A setting as `config set` takes it."""
    if isinstance(value, tuple | list):
        return ", ".join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(TYPES=list(TYPES), STATUSES=list(STATUSES), word_diff=prose.word_diff)
_TEMPLATES.filters.update(
    excerpt=prose.excerpt,
    plain_words=prose.plain_words,
    mask=mask,
    as_id=version_of,
    size=_size,
    when=_when,
    as_typed=as_typed,
    number="{:,}".format,
)
