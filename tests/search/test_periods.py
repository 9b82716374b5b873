from datetime import date

import pytest

from memorykit.search.periods import find_periods

WEDNESDAY = date(2026, 3, 4)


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
    ],
)
def test_a_period_is_read(first, last, spellings):
    for spelling in spellings.split("|"):
        periods = find_periods(f"deploy {spelling}?", WEDNESDAY).periods
        assert [(str(one.first), str(one.last)) for one in periods] == [(first, last)], spelling


@pytest.mark.parametrize(
    "question",
    [
        "may I deploy",
        "port 2024",
        "version 2024.15",
        "February 30, 2025",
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
