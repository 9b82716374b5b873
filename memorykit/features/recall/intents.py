"""Kinds of task, and how to tell the memories that are meant for each."""

from dataclasses import dataclass

from indexer.analysis import query_terms, terms

#: Relevance runs from 0 to 1, so these reorder close matches and leave clear ones alone.
_WORD_LIFT = 0.12
_TYPE_LIFT = 0.06


@dataclass(frozen=True)
class Intent:
    #: What the kind of task is called.
    names: str
    #: Other words that its memories tend to hold.
    cues: str = ""
    types: tuple[str, ...] = ()

    def lift(self, text: str, memory_type: str | None) -> float:
        """What this kind of task adds to a memory's relevance."""
        is_about_it = _holds_any(text, f"{self.names} {self.cues}")
        return _WORD_LIFT * is_about_it + _TYPE_LIFT * (memory_type in self.types)

    def is_named_in(self, text: str) -> bool:
        return _holds_any(text, self.names)


INTENTS = (
    Intent("debug troubleshoot 调试 排查", "bug error crash fail hang fix 报错 故障 修复", ("S",)),
    Intent("deploy release 部署 发布 上线", "rollback production staging 回滚 生产", ("S", "B")),
    Intent("test 测试", "fixture mock flaky coverage assert 用例 断言", ("B", "S")),
    Intent("review 评审 审查", "diff convention style lint 规范 风格", ("B",)),
    Intent("code implement refactor 编码 开发 重构", "convention style naming 规范 命名", ("B",)),
    Intent("design plan 设计 规划", "decision architecture tradeoff 决定 架构 取舍", ("K", "E")),
    Intent("docs document 文档 写作", "readme changelog tone wording 措辞 说明", ("B", "P")),
    Intent("commit 提交", "git branch merge rebase 分支 合并", ("B",)),
    Intent("research 调研 研究", "source compare benchmark 资料 对比", ("K",)),
)


def find_intent(name: str) -> Intent:
    """The intent of that name. One that is not in the table lifts memories that mention it."""
    return next((intent for intent in INTENTS if intent.is_named_in(name)), Intent(name))


def _holds_any(text: str, words: str) -> bool:
    text_terms = set(terms(text))
    wanted = (query_terms(word).keys() for word in words.split())
    return any(word_terms and text_terms >= word_terms for word_terms in wanted)
