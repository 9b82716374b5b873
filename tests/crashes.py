"""Crash a function at a chosen step, in this process and on any system.

At that step the folders are copied as they stand, and the function is stopped. Whatever its
handlers then tidy up is undone by putting the copy back, so the disk is as a kill leaves it.
"""

import os
import shutil
import stat
from itertools import count

import pytest

from memorykit.store import disk

#: The calls by which files appear, change places or go.
STEPS = [(os, name) for name in ("rename", "replace", "link", "unlink", "utime")]
STEPS += [(disk, "exchange"), (disk, "append")]


class Killed(BaseException):
    pass


def crash_at(step, function, folders, steps=STEPS):
    """Run `function` up to its call number `step`. False if it finishes before that call."""
    calls, copies = count(), []

    def fatal(original):
        def call(*arguments, **options):
            if not copies and next(calls) == step:
                copies.append(_copy(folders))
            if copies:
                raise Killed
            return original(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in steps:
            patch.setattr(owner, name, fatal(getattr(owner, name)))
        try:
            function()
        except Killed:
            pass
        else:
            assert not copies, "the crash was swallowed"
    if copies:
        _put_back(folders, copies[0])
    return bool(copies)


def _copy(folders):
    paths = [path for folder in folders if folder.exists() for path in (folder, *folder.rglob("*"))]
    # Windows lets nobody read a lock file that is held.
    return [
        (path, path.stat().st_ino, None if path.is_dir() else path.read_bytes())
        for path in sorted(paths)
        if path.suffix != ".lock"
    ]


def _put_back(folders, copy):
    for folder in filter(os.path.exists, folders):
        for path in folder.rglob("*"):
            path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder)
    first_names = {}
    for path, inode, content in copy:
        if content is None:
            path.mkdir(parents=True, exist_ok=True)
        elif first_names.setdefault(inode, path) != path:
            os.link(first_names[inode], path)
        else:
            path.write_bytes(content)
