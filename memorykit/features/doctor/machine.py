"""Checks of what all vaults share: the user's config, the model and the listener."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from memorykit.config import load_config
from memorykit.features.doctor.finding import Finding, Status, run_advice
from memorykit.home import folders
from memorykit.search.models import embedding_model

_FETCH = "Once a vault has notes, run `memorykit index` in it while online."
_WITHOUT_RUNTIME = "Set index.endpoint to an embedding server, or index.vectors to false."
_RESTART = "Run `memorykit listen --stop`; the next hook starts a new one."


def check_config() -> Iterator[Finding]:
    config, path = load_config(), folders.config_file()
    yield Finding("config", Status.OK, str(path) if path.exists() else f"Defaults: no {path}")
    for source in config.recall.sources:
        if not Path(source).is_dir():
            message = f"recall.sources names {source}, which is no folder, so recall skips it."
            yield Finding("config", Status.WARNING, message, f"Fix or remove it in {path}.")
    for folder in (folders.data_dir(), folders.cache_dir()):
        nearest = next(ancestor for ancestor in (folder, *folder.parents) if ancestor.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            fix = "Make it a writable folder, or set MEMORYKIT_HOME to one."
            yield Finding("config", Status.FAULT, f"{nearest} cannot be written to.", fix)


def check_model() -> Iterator[Finding]:
    config = load_config().index
    model = embedding_model(config)
    if not config.vectors:
        yield Finding("model", Status.OK, "Off by index.vectors: search goes by words alone.")
    elif config.endpoint and config.endpoint_key_env and not model.key:
        message = f"{config.endpoint_key_env}, which index.endpoint_key_env names, is not set."
        yield Finding("model", Status.FAULT, message, "Set it to the endpoint's key.")
    elif config.endpoint:
        yield Finding("model", Status.OK, f"{model.name} at {config.endpoint} (not contacted)")
    elif model.unsupported:
        message = f"Search goes by words alone: {model.unsupported}"
        yield Finding("model", Status.WARNING, message, _WITHOUT_RUNTIME)
    elif model.is_downloaded:
        yield Finding("model", Status.OK, f"{model.name} is in {model.models}")
    elif os.path.isabs(model.name) and not os.path.isdir(model.name):
        message = f"index.model names {model.name}, which is no folder."
        yield Finding("model", Status.FAULT, message, run_advice("config", "unset", "index.model"))
    else:
        message = f"{model.name} is not downloaded yet, so hooks go by words alone."
        yield Finding("model", Status.WARNING, message, _FETCH)


def check_listener(listener_status: Callable[[], dict[str, Any]]) -> Iterator[Finding]:
    status = listener_status()
    if status.get("running") is False:
        if load_config().listener.autostart:
            yield Finding("listener", Status.OK, "Not running; the next hook starts it.")
        else:
            message = "Not running, and listener.autostart is off: hooks go by words alone."
            yield Finding("listener", Status.WARNING, message, run_advice("listen"))
        return
    yield Finding("listener", Status.OK, f"Version {status['version']}, process {status['pid']}")
    unopened = [f"It cannot open {root}: {why}" for root, why in status.get("unopened", {}).items()]
    for problem in filter(None, (status.get("fault"), *unopened)):
        yield Finding("listener", Status.WARNING, problem, "Fix that; it tries again by itself.")
    for served in status["vaults"]:
        for job, fault in served.get("faults", {}).items():
            message = f"{job} fails in {served['vault']}: {fault}"
            yield Finding("listener", Status.FAULT, message, f"Fix that. {_RESTART}")
