from datetime import date

import pytest

from memorykit.search.periods import find_periods

WEDNESDAY = date(2026, 3, 4)
OPEN_START, OPEN_END = str(date.min), str(date.max)


@pytest.mark.parametrize(
    ("first", "last", "spellings"),
    [
        ("2025-05-08", "2025-05-08", "2025-05-08|8 May, 2025|May 8th|2025年5月8日|去年五月八号"),
        ("2025-05-08", "2025-05-08", "2025-05-08T10:00|on 8 may|8 may 2025|8th of may"),
        ("2024-05-01", "2024-05-31", "前年的五月|2024年的5月|二〇二四年五月|24年5月"),
        ("2025-03-01", "2025-03-31", "last March|in March last year|March of last year"),
        ("2026-05-01", "2026-05-31", "May this year|今年5月"),
        ("2027-03-01", "2027-03-31", "明年3月"),
        ("2025-05-01", "2025-05-31", "in May|May 2025|2025-05|五月份|２０２５年５月"),
        ("2025-01-01", "2025-12-31", "in 2025|last year|a year ago|去年|2025年"),
        ("2026-03-04", "2026-03-04", "today|this morning|今天"),
        ("2026-03-03", "2026-03-03", "Yesterday|last night|on Tuesday|昨天|周二"),
        ("2026-03-02", "2026-03-02", "the day before yesterday|two days ago|前天|两天前"),
        ("2026-02-27", "2026-02-27", "last Friday|查一下周五|新版本周五|上周五|上个星期五"),
        ("2026-02-23", "2026-03-01", "last week|a week ago|上周|上个礼拜|上一周"),
        ("2026-02-28", "2026-03-01", "last weekend|上周末"),
        ("2026-02-01", "2026-02-28", "last month|上个月|上一个月|一个月前"),
        ("2025-12-01", "2025-12-31", "3 months ago|十二月"),
        ("2026-03-01", "2026-03-04", "the past three days|last few days|最近三天|这几天"),
        (OPEN_START, "2026-01-31", "before February|prior to Feb 2026|before last month|2月之前"),
        (OPEN_START, "2026-01-31", "until January|up to 2026-01-31|截至1月|到一月为止|2月前"),
        (OPEN_START, "2026-03-03", "before today|before yesterday's release|今天以前|直到昨天"),
        (OPEN_START, "2024-12-31", "before 2025|till 2024|去年以前|早于2025年"),
        ("2026-03-02", OPEN_END, "after last week|since Monday|after March 1st|上周之后|周一以来"),
        ("2026-02-23", OPEN_END, "since last week|自从上周|从上周开始|自上周起|上周至今"),
        ("2026-03-03", OPEN_END, "since yesterday|after yesterday's deploy|从昨天到现在"),
        ("2025-03-01", "2025-05-31", "from March to May|between March and May 2025|3月到5月"),
        ("2023-11-01", "2024-02-29", "from November 2023 through February|2023年11月至2月"),
        ("2025-01-01", "2026-02-28", "从去年开始到今年二月"),
        ("2025-04-01", "2025-05-31", "after March 2025 and before June|4月和5月之间"),
        ("2025-06-02", "2025-06-08", "the week before 9 June 2025|seven days after June 1"),
        ("2026-03-03", "2026-03-03", "昨天前端挂了|昨天后台|从昨天的日志|昨天开始的项目"),
        ("2025-05-01", "2025-05-31", "notes from May|in May and march on"),
    ],
)
def test_a_period_is_read(first, last, spellings):
    for spelling in spellings.split("|"):
        periods = find_periods(f"deploy {spelling}?", WEDNESDAY).periods
        assert [(str(period.first), str(period.last)) for period in periods] == [(first, last)], (
            spelling
        )


@pytest.mark.parametrize(
    "question",
    [
        "may I deploy",
        "port 2024",
        "version 2024.15",
        "February 30, 2025",
        "after 2000 requests",
        "ready to march",
        "finish it before Friday",
        "run the tests before you commit",
        "每周三上课",
        "保留三个月",
        "this may break",
        "step 2 may fail",
        "每个周三上课",
        "一周三次",
        "下周五发布",
        "目前天气",
        "当前年度预算",
        "版本周期",
        "成本月报",
        "线上周报",
        "统一月报格式",
    ],
)
def test_what_is_no_date(question):
    assert find_periods(question, WEDNESDAY).periods == []


@pytest.mark.parametrize(
    "dated",
    ["since last week", "between March and May", "从上周开始", "3月之前", "today's", "昨天的"],
)
def test_the_qualifier_goes_with_its_date(dated):
    assert find_periods(f"deploys {dated}", WEDNESDAY).rest.strip() == "deploys"


@pytest.mark.parametrize(
    ("query", "days"),
    [
        ("deploy before February", {"2026-01-31"}),
        ("deploy after February", {"2026-03-01"}),
        ("deploy since February", {"2026-02-01", "2026-02-28", "2026-03-01"}),
        ("deploy 截至2月", {"2026-01-31", "2026-02-01", "2026-02-28"}),
    ],
)
def test_a_qualified_date_lifts_exactly_its_days(query, days, index, write):
    write("undated.md", "- deploy went well\n")
    for day in ("2026-01-31", "2026-02-01", "2026-02-28", "2026-03-01"):
        write(f"memory/{day}.md", "- deploy went well\n")
    hits = index.search(query).hits
    assert len(hits) == 5
    assert {hit.date for hit in hits if hit.scores["date"]} == days
    assert {hit.date for hit in hits[: len(days)]} == days


@pytest.mark.parametrize("when", ["last week", "上周"])
def test_a_busy_week_hides_no_match_from_another_and_costs_it_no_relevance(when, index, write):
    write("memory/2026-02-24.md", "".join(f"- [E] chore number{n}\n" for n in range(30)))
    write("memory/2025-11-03.md", "- [K] The webhook retries five times\n")
    plain, dated = (
        index.search(f"why did the webhook signature check fail {words}", limit=3).hits[0]
        for words in ("", when)
    )
    assert (dated.ref, dated.relevance) == (plain.ref, plain.relevance)
