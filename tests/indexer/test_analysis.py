import pytest

from indexer import analysis, scripts


def finds(query, text):
    return set(analysis.query_terms(query)) <= set(analysis.terms(text, keep_stop_words=True))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("deploying", "we deployed it"),
        ("buy", "she bought one"),
        ("cafe", "at the Café"),
        ("Ana", "Ana’s desk"),
        ("redis", "ＲＥＤＩＳ连接超时"),
        ("数据库", "数据库连接失败"),
        ("书", "周末去图书馆还书"),
        ("デプロイ", "デプロイは金曜日にしない"),
        ("копия", "Резервная КОПИЯ"),
        ("हिन्दी", "हिन्दी भाषा"),
        ("FST_ERR_EMPTY_BODY", "fails with FST_ERR_EMPTY_BODY."),
        ("empty body", "FST_ERR_EMPTY_BODY"),
        ("getuserbyid", "getUserById()"),
        ("user id", "getUserById"),
        ("http server", "HTTPServer"),
        ("a/b.py", "see a/b.py, line 3"),
        ("b.py", "a/b.py"),
        ("py", "a/b.py"),
        ("--force", "git push --force"),
        (".env", "the .env file"),
        ("to do", "things to do"),
        ("🚀", "shipped 🚀"),
    ],
)
def test_a_query_matches(query, text):
    assert analysis.query_terms(query)
    assert finds(query, text)


@pytest.mark.parametrize(
    ("query", "text"),
    [("C++", "C# and C"), ("doe", "it does"), ("1.10", "1.1"), ("getUserById", "get user by id")],
)
def test_a_query_tells_apart(query, text):
    assert not finds(query, text)


def test_the_words_of_asking_are_no_terms():
    assert analysis.query_terms("what is the timeout?") == {"timeout": 1.0}
    assert set(analysis.query_terms("为什么超时")) == {"超", "时", "超时"}


def test_matches_are_spans_of_the_text_as_written():
    text = "Deployed to 图书馆, not 书店"
    marked = [text[start:end] for start, end in analysis.matches(text, "deploy 图书馆")]
    assert marked == ["Deployed", "图书", "书馆"]


def test_latin_names_do_not_make_a_chinese_note_english():
    assert scripts.script_of("用 Nginx 反向代理 webhook") == scripts.script_of("反向代理")
    assert scripts.script_of("We call the gateway 网关 in all of our notes") == scripts.LATIN
