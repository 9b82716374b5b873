"""The symbols that a note names, and those that a line of source code defines, in any language."""

import re

from memorykit.text.markup import CODE_SPAN

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_SHORTEST = 3
#: Not part of a path, a flag, a file name with a hyphen or an address.
_QUALIFIED = re.compile(
    rf"(?<![A-Za-z0-9_/\\.-]){_NAME}(?:(?:\.|::|#|->){_NAME})*+(?![/\\]|-\w|@)(?P<call>\()?"
)
#: snake_case, camelCase or two humps: no ordinary word looks like this.
_LOOKS_LIKE_CODE = re.compile(r"_|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_KEYWORDS = (
    "def|class|function|func|fun|fn|struct|enum|union|trait|interface|type|typealias|record"
    "|protocol|module|object|message|service|rpc|defp|defmodule|sub|macro_rules!|define"
)
_MODIFIERS = (
    r"(?:(?:export|default|declare|async|pub(?:\(\w+\))?|public|private|protected|internal|static"
    r"|final|abstract|sealed|open|override|suspend|data|unsafe|const|inline|extern|typedef)\s+)*+"
)
_STATEMENT = r"(?:if|elif|else|for|while|switch|catch|return|await|yield|new|throw|raise|assert)\b"
_DEFINITIONS = [
    re.compile(pattern)
    for pattern in (
        # def name, func (r *T) name, #define NAME, export class Name
        rf"\s*#?\s?{_MODIFIERS}(?:{_KEYWORDS})\*?\s+(?:\([^()]*\)\s*|self\.)?({_NAME})"
        r"(?=\s*(?:$|[(<:={;\[?!]|extends\b|implements\b|struct\b|interface\b|do\b))",
        rf"\s*#\s*define\s+({_NAME})",
        rf"type\s+({_NAME})\s+\S+$",
        rf"\s+({_NAME})\s+(?:struct|interface)\s*\{{",
        rf".*\bfunction\s+({_NAME})\(",
        # name: function (…), a.prototype.name = function (…), const name = (…) =>
        rf"\s*(?:[\w.]+[ .])*[\"']?({_NAME})[\"']?\s*[:=]\s*(?:async\s+)?"
        r"(?:function\b|(?:\([^()]*\)|\w+)\s*=>)",
        # A variable at the top level, or a constant at any.
        rf"{_MODIFIERS}(?:(?:let|var|val)\s+)?({_NAME})\s*(?::[^=]+)?=(?!=)",
        r"\s+(?:[\w<>\[\]]+\s+)*([A-Z][A-Z0-9]*_[A-Z0-9_]+)\s*(?::[^=]+)?=(?!=)",
        # A C function whose type stands on the line above.
        rf"(?!{_STATEMENT})({_NAME})\((?:void|\w+ [\w *]+)(?:,[^;=]*|\) *\{{?)$",
        # A C function at the top level, then a method with its opening brace.
        rf"(?!{_STATEMENT})(?:[\w:<>,\[\]]+[\s*&]+)+(?:\w+::)?({_NAME})\([^;]*$",
        rf"\s+(?!{_STATEMENT})(?:[\w<>,.?\[\]]+\s+)*({_NAME})(?:<[^()]*>)?\([^()]*\)[^;=()]*\{{$",
    )
]
#: Other ways in which a name is given a meaning: assigned, a field, a key, imported, or quoted.
_BINDINGS = re.compile(
    rf"({_NAME})\??\s*(?::=|=(?![=>])|:(?!:))|[\"']({_NAME})[\"']|\bas\s+({_NAME})"
    rf"|^\s*(?:[\w<>,.\[\]]+[\s*&]+)*({_NAME})\s*(?:[,;]\s*)?$"
    rf"|^\s*(?!{_STATEMENT})(?:[\w<>,.\[\]]+[\s*&]+)+({_NAME})\(|^\s+({_NAME})(?:<.*>)?\($"
    rf"|\b(?:{_KEYWORDS})\s+({_NAME})"
)
_DESTRUCTURING = re.compile(r"\s*(?:export\s+)?(?:const|let|var)\s*[{\[]")
_IMPORT = re.compile(r"\s*(?:import|from\s+\S+\s+import|(?:pub\s+)?use|using|export\s*\{)\b")
_COMMENT = re.compile(r"\s*(?://|/\*|\*(?!\w)|--\s|#(?!\s*define\b)|;|<!--|\"\"\"|''')")
_LONGEST_LINE = 300


def named_symbols(text: str) -> list[str]:
    """The identifiers that `text` names: in backticks, called, or unlike any ordinary word."""
    spans = {span[0].strip("` ") for span in CODE_SPAN.finditer(text)}
    symbols = []
    for found in _QUALIFIED.finditer(text):
        is_code = found["call"] or found[0] in spans
        names = re.findall(_NAME, found[0])
        symbols += [name for name in names if is_code or _LOOKS_LIKE_CODE.search(name)]
    return [name for name in dict.fromkeys(symbols) if len(name.strip("_")) >= _SHORTEST]


def defined_symbols(line: str) -> set[str]:
    """The functions, types and constants that a line of code surely defines."""
    if len(line) > _LONGEST_LINE or _COMMENT.match(line):
        return set()
    return {found[1] for pattern in _DEFINITIONS if (found := pattern.match(line.rstrip()))}


def bound_symbols(line: str) -> set[str]:
    """Every name that a line of code may define or bring in. A comment or a mere use has none."""
    if _COMMENT.match(line):
        return set()
    if len(line) > _LONGEST_LINE or _IMPORT.match(line) or _DESTRUCTURING.match(line):
        return set(re.findall(_NAME, line))
    bound = {name for found in _BINDINGS.finditer(line) for name in found.groups() if name}
    return bound | defined_symbols(line)
