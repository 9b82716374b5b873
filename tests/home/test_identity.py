import pytest

from memorykit.home.identity import Identity, read_origin


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/acme/shop.git",
        "https://ana:hunter2@Example.com/Acme/shop/",
        "git@example.com:acme/shop.git",
        "example.com:/acme/shop",
        "ssh://git@example.com:2222/acme/shop.git",
        "git+ssh://example.com/acme/shop",
    ],
)
def test_every_spelling_of_a_remote_is_one_origin_without_credentials(url, repository):
    assert read_origin(repository("shop", url) / ".git") == ("example.com/acme/shop", True)


def test_the_origin_is_never_the_remote_that_a_project_was_started_from(repository, git):
    shop = repository("shop")
    git("remote", "add", "template", "https://example.com/starter")
    assert read_origin(shop / ".git") == (shop.as_posix(), False)
    git("remote", "add", "work", "https://example.com/shop")
    assert read_origin(shop / ".git") == ("example.com/shop", True)


def test_every_spelling_of_a_local_remote_is_that_repositorys_origin(repository, git):
    first, second = repository("the first"), repository("second", "none yet")
    for url in (first, first / ".git", first.as_uri(), "../the first/"):
        git("remote", "set-url", "origin", url)
        assert read_origin(second / ".git")[0] == read_origin(first / ".git")[0]


def test_without_remotes_the_first_commit_decides_between_machines():
    here = Identity("1", ("abc",), "/home/ana/shop")
    assert here.matches(Identity("2", ("abc",), "/Users/ana/shop"))
    assert not here.matches(Identity("2", ("def",), "/home/ana/shop"))
    assert not Identity("1", (), "/shop").matches(Identity("2", (), "/shop"))
