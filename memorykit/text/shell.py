"""Read a shell line: the commands in it, the files that they open, and the texts that name them.

Nothing is run or expanded. A line that cannot be parsed gives the commands before the flaw.
"""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import groupby, pairwise
from typing import NamedTuple

from memorykit.text.mentions import normal_path
from memorykit.text.words import CJK

_CHARACTERS_READ = 2000
_SEPARATORS = "();|&\n"
_HERE_DOCUMENT = re.compile(r"<<-? ?(['\"]?)(\w+)\1([^\n]*)\n.*?(?:^\s*\2$|\Z)", re.S | re.M)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
#: What stands before the program that does the work.
_WRAPPER = re.compile(
    r"(?:sudo|env|time|nohup|exec|xargs|do|then|if|npx|bunx|uvx|timeout \S+|(?:python[\d.]*|py) -m"
    r"|(?:uv|poetry|pipenv|pdm|hatch) run|(?:pnpm|npm|yarn|bundle)(?: -\S+ \S+)? (?:exec|dlx))"
    r"(?: -\S+)* "
)
_SHELLS = frozenset(["sh", "bash", "zsh", "fish", "pwsh", "powershell"])
_INTERPRETERS = _SHELLS | {"python", "python3", "node", "ruby", "source"}
#: Programs that show or change the files that they are given. Some agents read files no other way.
_FILE_TOOLS = frozenset(
    ["cat", "bat", "head", "tail", "less", "nl", "sed", "tee", "touch", "rm", "mv", "get-content"]
)
_SEARCH_TOOLS = frozenset(["grep", "rg", "ls", "find", "echo", "printf", "wc", "cd", "which"])
#: Subcommands that only introduce the next word, as in `docker compose down` and `npm run build`.
_GROUPS = frozenset(["compose", "run", "exec", "pr", "issue", "mod", "pip", "db", "manage.py"])
#: `pnpm run build` is `pnpm build`.
_SCRIPT_RUNNERS = frozenset(["npm", "pnpm", "yarn", "bun"])
_WORD = re.compile(r"[A-Za-z][\w:.-]*")
_CLAUSE_END = re.compile(rf"[`,;()'\"\n，。；：（）、{CJK}]|[.:](?!\S)")


class Command(NamedTuple):
    #: The program as typed, then its arguments.
    words: tuple[str, ...]
    #: Where it runs after any `cd`, from the folder in which the line started.
    folder: str = ""
    redirected: tuple[str, ...] = ()

    @property
    def program(self) -> str:
        return _program_name(self.words[0])

    @property
    def only_looks(self) -> bool:
        """Whether it lists, searches or prints files, so that its output is not its own words."""
        shows_history = self.program == "git" and {"diff", "log", "show", "grep"} & {*self.words}
        return self.program in _FILE_TOOLS | _SEARCH_TOOLS or bool(shows_history)

    @property
    def files(self) -> list[str]:
        """The files that it reads, writes or runs as a script."""
        operands = [word for word in self.words[1:] if not word.startswith("-")]
        opened = operands if self.program in _FILE_TOOLS else []
        script = operands[:1] if self.program in _INTERPRETERS else self.words[:1]
        named = map(normal_path, [*opened, *script, *self.redirected])
        paths = (path for path in named if re.search(r"[./]\w", path) and path != "/dev/null")
        return [posixpath.normpath(posixpath.join(self.folder, path)) for path in paths]

    def matches(self, pattern: str) -> bool:
        """Whether it runs `pattern`'s program with all of its words, which may be globs."""
        program, *wanted = pattern.split() or [""]
        return _program_name(program) == self.program and all(
            any(_is_argument(word, expected) for word in self.words[1:]) for expected in wanted
        )

    def is_named_in(self, text: str, *, by_program: bool = False) -> bool:
        """Whether `text` names its program with the same subcommand, or with the same option.

        The program alone is enough in backticks, and with `by_program` if it has no subcommand.
        """
        if self.program in _FILE_TOOLS | _SEARCH_TOOLS:
            by_program = False
        own = _subcommands(self.program, self.words[1:])
        # One that only follows an option, as in `pytest -k slow`, may be no subcommand.
        has_subcommand = any(
            word in own or word in _GROUPS
            for before, word in pairwise(self.words)
            if not before.startswith("-")
        )
        options = {word.partition("=")[0] for word in self.words[1:] if word.startswith("-")}
        for found in re.finditer(rf"(?<![\w.-]){re.escape(self.program)}(?![\w./-])", text, re.A):
            following = _CLAUSE_END.split(text[found.end() : found.end() + 120], 1)[0].split()
            if own & _subcommands(self.program, following):
                return True
            if has_subcommand:
                continue  # `git status` is not what a text about git or `git push` means
            is_quoted = text[found.start() - 1 : found.start()] == "`" and not following
            shares_option = following and following[0].partition("=")[0] in options
            if is_quoted or shares_option or by_program:
                return True
        return False


def parse_commands(line: str) -> list[Command]:
    """Each command of a shell line. One that is wrapped, as in `uv run pytest`, comes both ways."""
    commands: list[Command] = []
    folder = ""
    for is_separator, group in groupby(_tokens(line), lambda token: not token.strip(_SEPARATORS)):
        words, redirected = _split_redirections([] if is_separator else list(group))
        if words[:1] == ["cd"] and words[1:]:
            folder = posixpath.join(folder, normal_path(words[-1]))
        elif len(words) > 2 and _program_name(words[0]) in _SHELLS and _takes_a_line(words[-2]):
            commands += parse_commands(words[-1])
        else:
            commands += [Command(inner, folder, redirected) for inner in _unwrapped(words)]
    return commands


def _tokens(line: str) -> list[str]:
    line = _HERE_DOCUMENT.sub(r"\3", line[:_CHARACTERS_READ]).replace("\\\n", " ")
    lexer = shlex.shlex(line, posix=True, punctuation_chars=f"{_SEPARATORS}<>")
    # No escapes, so that Windows paths survive.
    lexer.whitespace, lexer.whitespace_split, lexer.escape, lexer.commenters = " \t\r", True, "", ""
    tokens: list[str] = []
    with suppress(ValueError):
        tokens.extend(filter(None, lexer))
    return tokens


def _split_redirections(tokens: list[str]) -> tuple[list[str], tuple[str, ...]]:
    words, redirected = [], []
    remaining = iter(tokens)
    for token in remaining:
        if token.strip("<>&"):
            words.append(token)
        else:
            redirected.append(next(remaining, ""))
    return words, tuple(redirected)


def _unwrapped(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    while words:
        if _ASSIGNMENT.match(words[0]):
            words = words[1:]
            continue
        yield tuple(words)
        wrapper = _WRAPPER.match(" ".join([_program_name(words[0]), *words[1:8]]))
        words = words[len(wrapper[0].split()) :] if wrapper else ()


def _takes_a_line(option: str) -> bool:
    return option.lower() in ("-c", "-lc", "-command")


def _program_name(word: str) -> str:
    return normal_path(word).rpartition("/")[2].lower().removesuffix(".exe")


def _is_argument(word: str, expected: str) -> bool:
    return fnmatchcase(normal_path(word), normal_path(expected)) or word.startswith(f"{expected}=")


def _subcommands(program: str, arguments: Sequence[str]) -> set[str]:
    """What the subcommand may be. A word after an option may instead be that option's value."""
    found: set[str] = set()
    for position, word in enumerate(arguments):
        follows_option = position > 0 and arguments[position - 1].startswith("-")
        if word in _GROUPS and (inner := _subcommands(program, arguments[position + 1 :])):
            is_optional = word == "run" and program in _SCRIPT_RUNNERS
            return inner if is_optional else {f"{word} {subcommand}" for subcommand in inner}
        if word.startswith("-") or _ASSIGNMENT.match(word):
            continue
        if _WORD.fullmatch(word) and "." not in word:
            # `add` in `pnpm --filter web add` outranks `web`.
            found = found | {word} if follows_option else {word}
        if not follows_option:
            break
    return found
