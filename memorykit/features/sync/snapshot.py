"""A vault as the remote holds it: which files are carried, and in what form."""

import posixpath
import tomllib
from collections.abc import Iterable

from memorykit.config.files import accept, with_settings
from memorykit.entries.curated import CAPTURED
from memorykit.errors import BadConfig, MemorykitError
from memorykit.features.check.conflicts import HASH_LISTS
from memorykit.notes import layout
from memorykit.notes.generated import END, START, seal
from memorykit.notes.lines import Edit
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.store.draft import Draft
from memorykit.store.guard import CONFIG_PATH
from memorykit.store.mirror import Files
from memorykit.text.decode import decode
from memorykit.text.secrets import find_credentials
from memorykit.workspace.workspace import Workspace

#: The settings that decide how notes are written. The others may rightly differ between machines.
_CARRIED_SETTINGS = ("language", "link_style", "files.log_folders", "distill.trim_from")


def take_snapshot(
    workspace: Workspace, draft: Draft, remote_paths: Iterable[str]
) -> tuple[Files, set[str]]:
    """The files to carry; and the paths, here or on the remote, that must be left as they are."""
    listed = {*draft.paths(), *HASH_LISTS, CONFIG_PATH}
    files, skipped = {}, set()
    for path in sorted({*listed, *remote_paths}):
        try:
            is_carried = _is_allowed(workspace, path) and (
                # A file that is there but not listed is a link, or a name in another case.
                path in listed or (workspace.store.counts(path) and draft.read(path) is None)
            )
            if not is_carried:
                skipped.add(path)
            elif (content := _carried_form(path, draft.read(path))) is not None:
                files[path] = content
        except MemorykitError:
            skipped.add(path)
    return files, skipped


def carried_settings(config: bytes | None) -> dict[str, object]:
    """The valid values that a config file gives to the settings that are carried."""
    values = {}
    for key in _CARRIED_SETTINGS:
        section, _, name = key.rpartition(".")
        try:
            table = tomllib.loads(decode(config or b"").text)
            values[key] = accept(key, (table[section] if section else table)[name], in_vault=True)
        except (ValueError, KeyError, TypeError, BadConfig):
            continue
    return values


def new_credential(path: str, content: bytes, sent_before: bytes) -> Problem | None:
    """The first credential in a file that the remote does not have already."""
    text, known = decode(content).text, decode(sent_before).text
    for kind, start, end in find_credentials(text):
        if text[start:end] not in known:
            message = (
                f"Not sent: it holds a credential ({kind}), which would stay in the remote's "
                "history. Take the value out, or set sync.credentials."
            )
            return Problem(path, text.count("\n", 0, start) + 1, message)
    return None


def is_accounts(path: str) -> bool:
    """Whether `path` is an accounts.md, or a conflict copy of one."""
    name = posixpath.basename(path).lower()
    is_copy = name.startswith("accounts") and layout.is_conflict_copy(path)
    return is_copy or name == posixpath.basename(layout.ACCOUNTS)


def _is_allowed(workspace: Workspace, path: str) -> bool:
    allowed = workspace.config.sync
    if path.startswith(CAPTURED):
        return allowed.captured
    return allowed.accounts or not is_accounts(path)


def _carried_form(path: str, content: bytes | None) -> bytes | None:
    if path == CONFIG_PATH:
        settings = carried_settings(content)
        return with_settings(b"", settings) if settings else None
    if content and path == layout.DIGEST:
        return _without_generated_lines(Note(path, content))
    return content


def _without_generated_lines(digest: Note) -> bytes:
    """Each machine makes its own block, which also lists files that are not carried."""
    block = digest.managed_block
    if block is None or digest.unwritable:
        return digest.data
    by_hand = filter(None, digest.written[block.first : block.last])
    return digest.edited([Edit(*block, [START, *by_hand, seal([]), END])])
