"""What the pages' forms do. Each is posted to `/do/NAME`, with its fields as a JSON object."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from memorykit.config.schema import SETTINGS
from memorykit.entries.correct_log import correct_log
from memorykit.entries.receipts import Receipt
from memorykit.errors import BadInput, NotFound, Refused
from memorykit.features.suggest.suggestions import Suggestions
from memorykit.features.synthesis.pages import delete_page
from memorykit.home import folders
from memorykit.surfaces.web.pages import is_locked, known_backup
from memorykit.surfaces.web.rendering import as_typed
from memorykit.surfaces.web.visit import SESSION, Visit
from memorykit.vault import Vault

if TYPE_CHECKING:
    from memorykit.features.tasks.threads.api import ThreadReceipt


class Form(dict[str, str]):
    def __missing__(self, name: str) -> str:
        raise BadInput(f"The form has no {name}. Load the page again.")

    def filled(self, *names: str) -> dict[str, str]:
        return {name: self[name] for name in names if self.get(name)}


@dataclass(frozen=True)
class Done:
    message: str
    #: The address to post to, to take it back.
    undo: str | None = None
    #: What changes in the page's address; or a page to go to.
    ref: str | None = None
    location: str | None = None


def edit(visit: Visit, form: Form) -> Done:
    """Fields that are not in the form stay as they are."""
    if not form["version"]:
        raise BadInput("An edit needs the entry's version. Load the page again.")
    if form.keys() <= {"ref", "version"}:
        return Done(visit.messages.term("done", "unchanged"))
    try:
        importance = float(form["importance"]) if "importance" in form else None
    except ValueError:
        raise BadInput("Importance must be a number from 0 to 1.") from None
    names = ("text", "title", "problem", "solution", "domain", "expires", "version")
    given: dict[str, Any] = {name: form[name] for name in names if name in form}
    if "applies_to" in form:
        given["applies_to"] = [
            line.strip() for line in form["applies_to"].splitlines() if line.strip()
        ]
    receipt = visit.memory.revise(
        form["ref"], importance=importance, session=SESSION, nearest=False, **given
    )
    return _with_entry(visit, receipt)


def add(visit: Visit, form: Form) -> Done:
    receipt = visit.memory.remember(
        form["new_type"], form["new_text"], scope=visit.scope.name, session=SESSION, nearest=False
    )
    return _with_entry(visit, receipt)


def correct(visit: Visit, form: Form) -> Done:
    scope, within = visit.scopes.route(form["ref"], writing=True)
    change = correct_log(scope.workspace, within, form["text"], form["version"])
    return _done(visit, "corrected" if change else "unchanged", change, scope.name)


def status(visit: Visit, form: Form) -> Done:
    details = form.filled("reason", "replacement", "version")
    return _with_entry(visit, visit.memory.set_status(form["ref"], form["status"], **details))


def forget(visit: Visit, form: Form) -> Done:
    visit.memory.forget(form["ref"], confirm=form["token"])
    return Done(visit.messages.term("done", "forgotten"), location=visit.url("/memories"))


def undo(visit: Visit, _: Form) -> Done:
    visit.vault.history.undo(visit.number("change"))
    return Done(visit.messages.term("done", "undone"))


def decide(visit: Visit, form: Form) -> Done:
    details: dict[str, Any] = form.filled(
        "text", "type", "replacement", "replacement_version", "reason"
    )
    review = visit.memory.review
    receipt = review.decide(form["ref"], form["decision"], version=form["version"], **details)
    return _done(visit, receipt.action, receipt.change, receipt.scope)


def keep_all(visit: Visit, _: Form) -> Done:
    kept = visit.vault.review.keep_all(visit.request.query_params.getlist("skip"))
    message = visit.messages("Kept {n} entries", n=int(kept))
    return replace(_done(visit, "kept", kept.change), message=message)


def tag(visit: Visit, form: Form) -> Done:
    suggestions = Suggestions(visit.scope.workspace, [form["log"]])
    return _if_changed(visit, "tagged", suggestions.accept([form["id"]], type=form["type"]).change)


def dismiss(visit: Visit, form: Form) -> Done:
    suggestions = Suggestions(visit.scope.workspace, [form["log"]])
    return _if_changed(visit, "dismissed", suggestions.dismiss([form["id"]]).change)


def fix(visit: Visit, _: Form) -> Done:
    return _if_changed(visit, "fixed", visit.vault.check(fix=True).change)


def load_model(visit: Visit, _: Form) -> Done:
    index = visit.opened.full.index
    index.embed(["warm"])
    index.warm()
    return _done(visit, "loaded")


def thread(visit: Visit, form: Form) -> Done:
    threads, id, text = visit.vault.threads, form["id"], form.get("text", "")
    moves: dict[str, Callable[[], ThreadReceipt]] = {
        "advance": lambda: threads.advance(id, text, by="dashboard", session=SESSION),
        "interrupt": lambda: threads.interrupt(id, text, by="dashboard"),
        "resume": lambda: threads.resume(id, by="dashboard"),
        "archive": lambda: threads.archive(id, text or None, by="dashboard"),
    }
    if form["move"] not in moves:
        raise NotFound(f"There is no such move. Use one of {', '.join(moves)}.")
    return _if_changed(visit, "saved", moves[form["move"]]().change)


def create_page(visit: Visit, form: Form) -> Done:
    page = Vault(visit.opened.full).pages.create(form["question"])
    return Done(page.notice or visit.messages.term("done", "saved"))


def refresh_page(visit: Visit, form: Form) -> Done:
    page = Vault(visit.opened.full).pages.refresh(form["name"])
    return Done(page.notice or visit.messages.term("done", "refreshed"))


def remove_page(visit: Visit, form: Form) -> Done:
    return _done(visit, "removed", delete_page(visit.scope.workspace, form["name"]))


def back_up(visit: Visit, form: Form) -> Done:
    made = visit.vault.backups.create(form.get("label", ""))
    return Done(" ".join([visit.messages.term("done", "backed_up"), *made.problems[:3]]))


def restore(visit: Visit, form: Form) -> Done:
    restored = visit.vault.backups.restore(known_backup(visit, form["id"]))
    done = _done(visit, "restored", restored.change)
    return Done(done.message, done.undo, location=visit.url("/backups"))


def configure(visit: Visit, form: Form) -> Done:
    config, key = visit.vault.config, form["key"]
    if key in SETTINGS and is_locked(SETTINGS[key]):
        raise Refused(f"{key} leads outside the vault. Set it with `memorykit config set`.")
    if "unset" in form:
        config.unset(key, user=f"{folders.config_file()}: {key} " in (visit.opened.fault or ""))
    else:
        config.set(key, form["value"])
    project = visit.scopes.project
    if project and project is not visit.scope:
        project.workspace.refresh_config()
        own, changed = (scope.workspace.config.value(key) for scope in (project, visit.scope))
        if own != changed:
            return Done(
                visit.messages(
                    "Applied to the global vault. The project keeps its own value: {value}.",
                    value=as_typed(own),
                )
            )
    return _done(visit, "applied")


def _with_entry(visit: Visit, receipt: Receipt) -> Done:
    undo = receipt.change and visit.url("/do/undo", scope=receipt.scope, change=receipt.change)
    message = visit.messages.term("done", receipt.action, visit.messages.term("done", "saved"))
    return Done(message, undo or None, ref=receipt.ref)


def _done(visit: Visit, action: str, change: int | None = None, scope: str = "") -> Done:
    undo = visit.url("/do/undo", scope=scope or visit["scope"], change=change) if change else None
    return Done(visit.messages.term("done", action), undo)


def _if_changed(visit: Visit, action: str, change: int | None) -> Done:
    return _done(visit, action if change else "unchanged", change)


ACTIONS: dict[str, Callable[[Visit, Form], Done]] = {
    action.__name__: action
    for action in (
        *(add, edit, correct, status, forget, undo, decide, keep_all, tag, dismiss, fix),
        *(load_model, thread, create_page, refresh_page, remove_page, back_up, restore, configure),
    )
}
