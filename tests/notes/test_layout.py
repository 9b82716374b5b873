from datetime import date

import pytest

from memorykit.notes.layout import log_date, why_tags_are_not_filed


@pytest.mark.parametrize(
    "path",
    [
        "memory/2026/03/2026-03-04.md",
        "memory/2026-03/2026-03-04.md",
        "memory/2026/03/04.md",
        "memory/2026-03/04.md",
        "memory/2026年/3月/2026-03-04.md",
        "memory/archives/2026-03-04.md",
        "memory/daily-notes/2026-03-04.md",
        "journals/2026_03_04.md",
        "Daily Notes/2026-03-04.md",
        "Calendar/10 Journal/2026/03-March/2026-03-04 Wed.md",
        "日记/2026-03-04.md",
    ],
)
def test_logs_are_found_where_people_keep_them(path):
    assert (log_date(path), why_tags_are_not_filed(path)) == (date(2026, 3, 4), None)


@pytest.mark.parametrize(
    "folder", ["memory/briefings", "memory/reports/daily", "_posts", "archive", "."]
)
def test_a_dated_file_elsewhere_is_a_log_only_by_the_setting(folder):
    path = f"{folder}/2026-03-04.md".removeprefix("./")
    assert log_date(path) is None and f'"{folder}"' in why_tags_are_not_filed(path)
    assert log_date(path, [folder]) and not why_tags_are_not_filed(path, [folder])
