"""Skip what Wine cannot run, though Windows should. scripts/wine.py loads this plugin."""

import os

import pytest

#: Under each reason, names of tests: with parameters for one case, without for all.
SKIPPED = {
    "Wine ignores a rename that only changes case": [
        "test_a_rename_that_only_changes_case_asks_for_a_scan",
    ],
    "Wine reports no change inside a folder that was renamed": [
        "test_search_follows_saves_renames_and_deletes[false]",
    ],
    "under Wine, imports use up the time of a hook that has no listener": [
        "test_it_answers_alone_then_starts_a_listener_that_takes_over",
        "test_it_answers_while_the_vault_is_locked",
    ],
}


class NoLinks(OSError):
    pass


def pytest_configure():
    """Wine's `symlink` does nothing, in silence. Have it fail, as for most users of Windows."""

    def refuse(*arguments, **options):
        raise NoLinks("Wine makes no symbolic links")

    os.symlink = refuse


def pytest_itemcollected(item):
    for reason, names in SKIPPED.items():
        if item.name in names or item.originalname in names:
            item.add_marker(pytest.mark.skip(reason=reason))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except NoLinks as error:
        pytest.skip(str(error))
