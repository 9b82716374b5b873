"""The paths, globs and commands that a text names, and whether a file is one of those paths."""

import re
from functools import lru_cache

from memorykit.text.words import CJK

#: Programs that are rarely ordinary words, so that they are recognised outside backticks too.
_PROGRAMS = (
    "git|gh|npm|npx|pnpm|yarn|bun|deno|pip|uv|poetry|pytest|tox|ruff|mypy|cargo|rustup|gradle"
    "|gradlew|mvn|dotnet|docker|podman|kubectl|helm|terraform|psql|alembic|bazel|cmake|rake"
)
_EXTENSIONLESS = "Dockerfile|Makefile|Gemfile|Procfile|Jenkinsfile|Justfile|Rakefile|CODEOWNERS"

_URL = re.compile(
    r"(?<![\w+.-])[a-z][\w+.-]{0,30}://\S+|(?<![\w.+-])[\w.+-]{1,64}@[\w./-]+|(?<!/)@[\w./-]+", re.I
)
_PLACEHOLDER = re.compile(r"<[\w-]{1,40}>|\{[\w-]{1,40}\}")
# Chinese is written without spaces, so outside backticks it ends a path.
_PROSE_TOKEN = re.compile(rf"(?:[^\W{CJK}]|[./\\*~+-]|(?<=/)(?:@|\[[\w.]+\]|\([\w.-]+\)(?=/)))+")
_CODE_SPAN = re.compile(r"(?<!`)`([^`\n]{1,300})`(?!`)")
_FILE_NAME = re.compile(
    rf"(?:\.?[\w*+-]+(?:\.[\w*+-]+)*)?\.(?:[a-z][a-z0-9-]{{0,14}}|\*|[CHRS])|{_EXTENSIONLESS}"
)
_NOT_A_FILE = re.compile(
    r"e\.g|i\.e|a\.m|p\.m|[\d.]+x?|v\d[\w.]*|(?:node|next|vue|nuxt|three|express)\.js"
    r"|[\w.-]+\.(?:com|org|net|io|dev|cn|ai)(?:/.*)?|and/or|n/a|w/o?|i/o|ci/cd|[\d/.*-]+",
    re.IGNORECASE,
)
_SPAN_COMMAND = re.compile(rf"(?:\$ )?((?:\./)?[a-z][\w./-]* +[^=:\s].*|{_PROGRAMS})")
_PROSE_COMMAND = re.compile(
    rf"(?<![a-z0-9_./-])(?:(?:{_PROGRAMS})|(?<=run )(?:make|go)) -{{0,2}}[a-z][a-z0-9:_-]*"
)
_NOT_A_SUBCOMMAND = re.compile(
    r" (?:a|an|and|are|as|at|but|by|for|from|has|in|instead|is|not|of|on|or|the|to|was|with)$"
)


@lru_cache(maxsize=20_000)
def named_paths(text: str) -> tuple[str, ...]:
    """The files, folders and globs that `text` names, in order, with `/` and without `./`.

    A placeholder such as `<name>` becomes `*`, and a folder keeps its final `/` if it has one.
    Only the form is judged, so `up/down` and `os.path` are listed too. No file will match them.
    """
    text = _PLACEHOLDER.sub("*", _URL.sub(" ", text))
    spans = [span for span in _CODE_SPAN.findall(text) if re.fullmatch(r"[\w./\\*-]+", span)]
    prose = _CODE_SPAN.sub(lambda span: " " if span[1] in spans else span[0], text)
    tokens = [_without_emphasis(token.rstrip(".")) for token in _PROSE_TOKEN.findall(prose)]
    paths = map(normal_path, [*spans, *tokens])
    return tuple(dict.fromkeys(filter(_looks_like_a_path, paths)))


def named_commands(text: str) -> tuple[str, ...]:
    """The commands that `text` names: whole if in backticks, else a known program and one word."""
    spans = (_SPAN_COMMAND.fullmatch(span.strip()) for span in _CODE_SPAN.findall(text))
    in_prose = _PROSE_COMMAND.findall(_CODE_SPAN.sub(" ", text))
    commands = [found[1] for found in spans if found]
    commands += [command for command in in_prose if not _NOT_A_SUBCOMMAND.search(command)]
    return tuple(dict.fromkeys(commands))


def normal_path(path: str) -> str:
    return re.sub(r"^(?:\./)+", "", path.replace("\\", "/"))


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def path_matches(pattern: str, path: str) -> bool:
    """Whether `path` is the file that `pattern` names, or lies in the folder that it names.

    People leave out leading folders, so a pattern matches at any depth unless it starts with `/`.
    `*` stays within one name and `**` crosses folders. Brackets are literal, as in `app/[id]`.
    """
    return bool(_compile(pattern).search(f"/{normal_path(path).lstrip('/')}/"))


@lru_cache(maxsize=4096)
def _compile(pattern: str) -> re.Pattern[str]:
    pattern = normal_path(pattern)
    parts = ["^/" if pattern.startswith("/") else "/"]
    for name in re.sub(r"(?:\*\*/)+", "**/", pattern.strip("/")).split("/"):
        parts.append("(?:[^/]+/)*" if name == "**" else f"{_name_expression(name)}/")
    return re.compile("".join(parts))


def _name_expression(name: str) -> str:
    def literal(part: str) -> str:
        escaped = re.escape(part).replace(r"\?", "[^/]")
        return re.sub(r"\\\{([^{}]*)\\\}", lambda both: f"(?:{both[1].replace(',', '|')})", escaped)

    first, *rest = map(literal, re.split(r"\*+", name))
    # Atomic groups take the earliest match of each middle part, so many stars cannot blow up.
    middle = "".join(f"(?>[^/]*?{part})" for part in rest[:-1])
    return first + middle + (f"[^/]*{rest[-1]}" if rest else "")


def _without_emphasis(token: str) -> str:
    emphasised = re.fullmatch(r"(\*{1,2})([^*/.].*?)\1", token)
    return emphasised[2] if emphasised else token


def _looks_like_a_path(token: str) -> bool:
    if len(token) > 260 or token.startswith("-") or _NOT_A_FILE.fullmatch(token):
        return False
    if not any(map(str.isalpha, token)):
        return False
    return "/" in token or bool(_FILE_NAME.fullmatch(token))
