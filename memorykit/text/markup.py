"""Markdown's marks inside a line."""

import re

CODE_SPAN = re.compile(r"(?<!`)(`{1,8})(?!`).{1,2000}?(?<!`)\1(?!`)")
#: Not the `**` of a glob.
BOLD_MARK = re.compile(r"(?<![/*])\*\*(?![/*])")
