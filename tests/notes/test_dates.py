from datetime import date

import pytest

from memorykit.notes.dates import read_date, read_day_title, without_versions


@pytest.mark.parametrize(
    "text",
    [
        "Home Assistant 2024.10.3",
        "2024.10.3 broke the thermostat",
        "Upgraded to 2024.10.13, finally",
        "v2024.10.03",
        "2024.10.3-beta: notes",
        "2024.10.3.1",
        "Blender 2024.10 is out",
    ],
)
def test_a_version_is_no_date(text):
    assert read_date(without_versions(text)) is None


@pytest.mark.parametrize(
    "text",
    ["2024.10.3", "2024.10.3: moved", "2024.10.3 搬家", "Moved (2024.10.3)", "Moved 2024.10.03"],
)
def test_a_dotted_date_is_one(text):
    assert read_date(without_versions(text)) == date(2024, 10, 3)


@pytest.mark.parametrize(
    "title", ["Mar 4th, 2026", "4th March 2026", "Wed, Mar 4, 2026", "2026_03_04"]
)
def test_the_titles_of_a_journal_day(title):
    assert read_day_title(title) == date(2026, 3, 4)
    assert read_day_title(f"{title} review") is read_day_title("March 2026") is None
