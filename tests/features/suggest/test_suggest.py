import io
from datetime import date

import pytest

from benchmarks import suggest as benchmark
from memorykit.config import load_config
from memorykit.errors import BadInput, NotFound
from memorykit.features.suggest.classify import WEIGHTS, load_weights
from memorykit.features.suggest.features import SHAPE, features_of
from memorykit.home import folders

LOG = "memory/2026-02-01.md"
TEXT = """\
# 2026-02-01

## 09:15 Work
- Checked the inbox
* Ana prefers short answers
- [K] Tea steeps at 80 °C

## 教训
1. 大文件要流式读取，否则内存会爆
   - 上次是 4 GB

## Notes
- Lessons:
  - Relay the webhooks through Tokyo
"""


@pytest.fixture
def suggestions(vault, write):
    write(LOG, TEXT.replace("\n", "\r\n"))
    return vault.suggestions


def listed(suggestions, **options):
    return sorted((item.line, item.type) for item in suggestions.list(**options).suggestions)


def test_they_come_best_first_and_say_that_no_model_was_used(suggestions, vault):
    found = suggestions.list()
    assert listed(suggestions) == [(5, "P"), (9, "S"), (14, "S")]
    assert found.suggestions[0].confidence > found.suggestions[-1].confidence >= 0.6
    assert found.degraded == "index.vectors is false"
    assert any(notice.startswith("3 untagged log items") for notice in vault.heartbeat().notices)


@pytest.mark.parametrize(
    "text",
    [
        "- user: I always prefer tabs\n- Ben: I never use them, I prefer spaces",
        "- Ana: I prefer tea\n- Ben: I never drink it\n- Ana: I always do",
        "assistant: Here is what I learned:\n\n- Always pin your versions",
        "**用户**：记一下\n- 以后都要先跑测试",
        "## Conversation Summary\n- Always pin your versions",
        "## Lessons\n- HEARTBEAT_OK, nothing to do\n- 09:00 ✅ 心跳正常\n- Status: all good",
        "## Lessons\n- [ ] Always pin your versions",
        "## Lessons\n```\n- Always pin your versions\n```\n> - Always quote",
        "## Lessons\n- Always log in with password: hunter2-x9",
        "### [S] Pinning\n- Always pin your versions",
    ],
)
def test_chat_pings_tasks_code_and_secrets_never_come(vault, write, text):
    write(LOG, text + "\n")
    assert listed(vault.suggestions, above=0) == []


def test_accepting_writes_only_the_tag_and_old_logs_are_not_trimmed(suggestions, vault, read, root):
    suggestions.accept(above=0.6)
    tagged = TEXT.replace("* ", "* [P] ").replace("1. ", "1. [S] ").replace("- Rel", "- [S] Rel")
    assert read(LOG) == tagged.replace("\n", "\r\n")
    assert load_config(root).distill.trim_from == date(2026, 3, 4)
    report = vault.distill()
    assert (len(report.filed), report.trimmed, listed(suggestions)) == (4, 0, [])


@pytest.mark.parametrize("section", ["教训", f"{LOG}#教训"])
def test_accepting_by_section(suggestions, section):
    assert [one.line for one in suggestions.accept(section=section).suggestions] == [9]


def test_an_id_outlasts_an_edit_and_the_type_can_be_overruled(suggestions, write, read):
    wanted = next(item.id for item in suggestions.list().suggestions if item.line == 5)
    write(LOG, TEXT.replace("- Checked", "- Woke up\n- Checked"))
    suggestions.accept([wanted], type="behavior")
    assert "* [B] Ana prefers" in read(LOG)
    with pytest.raises(NotFound):
        suggestions.accept([wanted])


def test_a_dismissed_item_stays_away_and_the_log_is_untouched(suggestions, read):
    before = read(LOG)
    suggestions.dismiss([f"{LOG}:5"])
    assert (listed(suggestions), read(LOG)) == ([(9, "S"), (14, "S")], before)


@pytest.mark.parametrize("options", [{}, {"above": 90}, {"ids": ["a"], "above": 1}])
def test_accepting_needs_one_clear_choice(suggestions, options):
    with pytest.raises(BadInput):
        suggestions.accept(**options)


def test_one_by_one(suggestions, cli, read, monkeypatch):
    answers = [
        {9: "y\n", 5: "d\n", 14: "k\n"}[item.line] for item in suggestions.list().suggestions
    ]
    monkeypatch.setattr("sys.stdin", io.StringIO("".join(answers)))
    assert "Tagged 2 items" in cli("suggest", "--interactive").out
    assert "1. [S] 大" in read(LOG) and "- [K] Relay" in read(LOG)
    assert cli("suggest", "--json").json["suggestions"] == []


def test_a_model_that_cannot_be_loaded_is_named(write, cli, tmp_path):
    write(LOG, TEXT)
    folders.config_file().write_text(f"[index]\nmodel = '{tmp_path}'\n")
    done = cli("suggest")
    assert done.code == 0 and "Ana prefers" in done.out and "goes by words alone" in done.err


def test_the_model_finds_what_words_alone_do_not(vectors, vault, write):
    write(LOG, "- Had lunch, then back to work\n- 发票的税率是百分之六，按季度申报\n")
    assert vault.suggestions.list().degraded is None
    assert [line for line, _ in listed(vault.suggestions)] == [2]


def test_the_files_of_the_labelled_set_share_no_item():
    files = benchmark.SET.glob("*.txt")
    lines = [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    items = [line[2:].casefold() for line in lines if line[0] != "#"]
    assert len(items) == len(set(items)) > 600


def test_years_of_logs_are_counted_over_several_heartbeats(vault, write, clock, monkeypatch):
    monkeypatch.setattr("memorykit.features.suggest.suggestions._BYTES_A_HEARTBEAT", 1)
    for day in (1, 2):
        write(f"memory/2026-03-0{day}.md", f"## Lessons\n- Always pin Node {day}, because of CI\n")
    assert vault.heartbeat().notices[-1].startswith("At least 1 untagged log item looks")
    clock.advance(days=1)
    assert vault.heartbeat().notices[-1].startswith("2 untagged log items look")


@pytest.mark.parametrize(
    "line",
    [
        "Lesson: none today",
        "**Lessons**: nothing new.",
        "新的偏好：今天没有",
        "错误教训：无（今日无用户交互）",
        "`3f9a1c2` never cache the index, because it goes stale",
        "fix(cache): always clear it after a deploy",
    ],
)
def test_empty_reports_and_commit_subjects_never_come(vault, write, line):
    write(LOG, f"## Lessons\n- {line}\n")
    assert listed(vault.suggestions, above=0) == []


def test_lessons_are_told_from_status_lines_and_feature_lists(vault, write):
    write(
        LOG,
        "- ✅ Live in production\n"
        "- Lesson: none of the mirrors has the wheel, so build it from source\n"
        "- 教训：无法连接时先查代理\n"
        "## Features\n- Always shows the latest price\n- Remembers the user's favorite stops\n",
    )
    assert listed(vault.suggestions) == [(2, "S"), (3, "S")]


@pytest.mark.parametrize("bullet", ["- ", "* ", "1. "])
def test_a_lesson_and_its_reason_are_one_item_and_one_entry(vault, write, read, bullet):
    lines = ["Problem: uploads hang", "Only on the ferry", "Root cause: MTU 1500", "Fix: use 1280"]
    write(LOG, "".join(f"{bullet}{line}\n" for line in [*lines, "Went to lunch"]))
    [lesson] = vault.suggestions.list().suggestions
    assert (lesson.line, lesson.type, lesson.text) == (1, "S", "\n- ".join(lines))
    vault.suggestions.accept([f"{LOG}:3"])
    nested = "".join(f"{' ' * len(bullet)}{bullet}{line}\n" for line in lines[1:])
    assert read(LOG) == f"{bullet}[S] {lines[0]}\n{nested}{bullet}Went to lunch\n"
    assert len(vault.distill().filed) == 1
    skills = read("memory/skills.md")
    assert all(part in skills for part in ("uploads hang", "MTU 1500", "use 1280"))
    assert "lunch" not in skills


def test_a_reason_joins_the_bullet_above_and_two_problems_stay_apart(vault, write):
    write(
        LOG,
        "- Lesson: pin the base image\n- Why: latest broke the build twice\n"
        "- Problem: slow login\n- Fix: add an index\n\n"
        "## 下午\n- 导出总是超时\n- 原因：没有分页\n",
    )
    found = vault.suggestions.list(above=0).suggestions
    assert sorted((item.line, item.text.count("\n")) for item in found) == [(1, 1), (3, 1), (7, 1)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("memory/behaviors.md", "### [B] Main\n- **Note**: Never force-push to the main branch\n"),
        ("AGENTS.md", "Be careful, and never force-push to main.\n"),
        ("memory/2026-01-01.md", "- [B] Never force-push to main\n"),
    ],
)
def test_what_the_vault_has_already_is_not_suggested_or_counted(vault, write, path, text):
    write(path, text)
    write(LOG, "- Rule: never force-push to main\n")
    assert listed(vault.suggestions) == []
    assert not any("untagged" in notice for notice in vault.heartbeat().notices)


def test_another_figure_is_something_new(vault, write):
    write("USER.md", "- Always keep 30 days of database backups\n")
    write(LOG, "- Always keep 90 days of database backups\n")
    assert listed(vault.suggestions) == [(1, "B")]


def test_what_many_logs_repeat_comes_once_and_is_dismissed_once(vault, write):
    for day in (1, 2, 3):
        write(f"memory/2026-02-0{day}.md", "- Never force-push to main\n")
    [rule] = vault.suggestions.list().suggestions
    vault.suggestions.dismiss([rule.id])
    assert listed(vault.suggestions) == []


def test_a_private_part_is_never_suggested(vault, write):
    write(LOG, "- Never tell <private>Ben</private>\n<private>\n\n- Never call Bo\n\n</private>\n")
    assert listed(vault.suggestions, above=0) == []


def test_the_weights_fit_the_features():
    shapes = features_of("Problem: it fails because of DNS\n- Fix: never cache", ["Lessons"])
    for file in WEIGHTS.glob("*.tsv"):
        assert {name for name in shapes if name[0] == SHAPE} <= load_weights(file.stem).keys()


def test_a_line_that_comes_daily_with_a_new_figure_is_a_status(vault, write):
    for day in (1, 2, 3):
        write(
            f"memory/2026-02-0{day}.md", f"## Lessons\n- The board has been idle for {day} days\n"
        )
    assert listed(vault.suggestions, above=0) == []
