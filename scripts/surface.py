"""List all that is promised to programs: `python -m scripts.surface` adds what is new to the list.

It never takes a line out. What has been released has to stay.
"""

import dataclasses
import inspect
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from memorykit import Memory, Vault
from memorykit.config.schema import SETTINGS
from memorykit.surfaces.cli import cli
from memorykit.surfaces.serialize import is_public
from memorykit.surfaces.tools import TOOLS

LISTING = Path(__file__).resolve().parents[1] / "tests" / "surfaces" / "promised.txt"


def all_commands(
    group: click.Group = cli, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], click.Command]]:
    context = click.Context(group)
    for name in group.list_commands(context):
        if command := group.get_command(context, name):
            yield (*path, name), command
            if isinstance(command, click.Group):
                yield from all_commands(command, (*path, name))


def surface() -> dict[str, list[str]]:
    """Each command, tool, method and result, with its options, arguments or fields."""
    found = {"command": list(_options(cli))}
    for path, command in all_commands():
        own = (word for word in _options(command) if word not in found["command"])
        found[f"command {' '.join(path)}"] = list(own)
    for name, tool in TOOLS.items():
        found[f"tool {name}"] = list(_arguments(tool.schema["properties"]))
    with (
        tempfile.TemporaryDirectory() as folder,
        Vault.open(folder) as vault,
        Memory.open(folder) as memory,
    ):
        members = dict([*_members("vault", vault), *_members("memory", memory)])
    results: dict[str, list[str]] = {}
    for name, member in members.items():
        found[f"python {name}"] = list(_parameters(member)) if callable(member) else []
        results |= _results(name, member) if callable(member) else {}
    return found | results | {"config": list(SETTINGS)}


def promised() -> dict[str, list[str]]:
    lines = LISTING.read_text(encoding="utf-8").splitlines() if LISTING.exists() else []
    return {name: words.split() for name, _, words in (line.partition(":") for line in lines)}


def _options(command: click.Command) -> Iterator[str]:
    for parameter in command.params:
        if isinstance(parameter, click.Argument):
            yield parameter.human_readable_name.strip("[].")
        else:
            yield from (*parameter.opts, *parameter.secondary_opts)
        choices = getattr(parameter.type, "choices", ())
        yield from (f"{parameter.opts[0]}={choice}" for choice in choices)


def _arguments(properties: dict[str, Any]) -> Iterator[str]:
    for name, schema in properties.items():
        yield name
        yield from (f"{name}={choice}" for choice in schema.get("enum", ()))


def _members(name: str, owner: object) -> Iterator[tuple[str, Any]]:
    for attribute in (found for found in dir(owner) if not found.startswith("_")):
        member = getattr(owner, attribute)
        if type(member).__module__.startswith("memorykit"):
            yield from _members(f"{name}.{attribute}", member)
        else:
            yield f"{name}.{attribute}", member


def _parameters(method: Any) -> Iterator[str]:
    """One that may be given by position has that position: `1=query`."""
    for number, found in enumerate(inspect.signature(method).parameters.values(), 1):
        if found.kind is not found.VAR_KEYWORD:
            yield found.name if found.kind is found.KEYWORD_ONLY else f"{number}={found.name}"


def _results(name: str, method: Any) -> dict[str, list[str]]:
    """The fields of what a method returns, and of what those hold: `hits.ref`."""
    fields = list(_fields(method.__annotations__.get("return"), method.__module__, ""))
    return {f"result {name}": list(dict.fromkeys(fields))} if fields else {}


def _fields(
    annotation: object, module: str, prefix: str, outer: tuple[object, ...] = ()
) -> Iterator[str]:
    """`outer` are the classes that hold this one: a memory may hold other memories."""
    written = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    for name in re.findall(r"\b[A-Z]\w+", written):
        result = _class_named(name, module)
        if dataclasses.is_dataclass(result) and result not in outer:
            for field in dataclasses.fields(result):
                if is_public(field):
                    yield prefix + field.name
                    inner = f"{prefix}{field.name}."
                    yield from _fields(field.type, result.__module__, inner, (*outer, result))


def _class_named(name: str, module: str) -> Any:
    """Many are imported for the type checker only, so the import is looked up in the source."""
    if hasattr(sys.modules[module], name):
        return getattr(sys.modules[module], name)
    source = inspect.getsource(sys.modules[module])
    origin = re.search(rf"from (memorykit\S+) import .*\b{name}\b", source)
    return origin and getattr(__import__(origin[1], fromlist=[name]), name)


def main() -> None:
    listed = promised()
    for name, words in surface().items():
        listed[name] = list(dict.fromkeys([*listed.get(name, ()), *words]))
    lines = (" ".join([f"{name}:", *words]) for name, words in listed.items())
    LISTING.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
