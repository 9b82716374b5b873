"""A surface calls `Vault` or `Memory`, except where those offer nothing on purpose."""

import ast
from pathlib import Path

from memorykit import surfaces

#: Modules of `features` that a surface may call, and why no public method does their work.
CALLED_DIRECTLY = {
    "they set up the machine, not a vault": ("hosts", "doctor", "settings"),
    "the hook's turn": ("recall.injection", "recall.during_work", "capture"),
    "the listener's own work": ("timed_jobs", "history.originals", "history.overwritten"),
    "the dashboard's views and buttons": (
        "browse",
        "suggest.suggestions",
        "synthesis.pages",
        "tasks.checkpoints.resume",
    ),
    "text that features print too": (
        "tasks.checkpoints.render",
        "tasks.threads.render",
        "suggest.pending",
    ),
}


def imported(node):
    """The full names that are imported when the code runs, and not only for their types."""
    if isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{name.name}" for name in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported(child)


def test_no_surface_goes_around_the_public_api():
    files = Path(surfaces.__file__).parent.rglob("*.py")
    names = {name for path in files for name in imported(ast.parse(path.read_bytes()))}
    allowed = tuple(f"memorykit.features.{n}" for group in CALLED_DIRECTLY.values() for n in group)
    features = {name for name in names if name.startswith("memorykit.features.")}
    assert features and {name for name in features if not name.startswith(allowed)} == set()
