import pytest

from indexer import analysis, languages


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
        ("копии", "Резервная КОПИЯ"),
        ("Wann läuft die Sicherung?", "Sicherung läuft nachts"),
        ("हिन्दी", "हिन्दी भाषा"),
        ("FST_ERR_EMPTY_BODY", "fails with FST_ERR_EMPTY_BODY."),
        ("empty body", "FST_ERR_EMPTY_BODY"),
        ("getuserbyid", "getUserById()"),
        ("user id", "getUserById"),
        ("http server", "HTTPServer"),
        ("a/b.py", "see a/b.py, line 3"),
        ("b.py", "a/b.py"),
        ("py", "a/b.py"),
        ("max_retries", "config.max_retries"),
        ("foo_bar", "a/foo_bar.py"),
        ("C++", "用C++写的"),
        ("C#", "C#开发"),
        ("C++", "C++17"),
        ("notepad", "Notepad++"),
        ("vue", "前端用Vue3"),
        ("java 17", "Java17"),
        ("école", "à l’école"),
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
    assert languages.language_of("用 Nginx 反向代理 webhook") == languages.language_of("反向代理")
    assert (
        languages.language_of("We call the gateway 网关 in all of our notes") == languages.ENGLISH
    )


def test_languages_in_the_latin_script_are_told_apart_only_when_clear():
    pairs = [
        ("Wann läuft die Sicherung?", "Die Sicherung läuft jede Nacht um drei Uhr."),
        ("¿Cuándo se hace la copia?", "La copia se hace por la noche en el segundo disco."),
        ("Où est la sauvegarde ?", "La sauvegarde est sur le second disque."),
        ("Workers die in the war room", "Flew to Los Angeles and Las Vegas for the café"),
    ]
    found = [{languages.language_of(text) for text in pair} for pair in pairs]
    assert all(len(one) == 1 for one in found) and len(set().union(*found)) == len(pairs)
    assert found[-1] == {languages.ENGLISH}


def test_a_contraction_has_no_parts():
    assert analysis.terms("Don't, we've Ana's") == ["ana"]
