"""Finding where a function is defined in GNTCFL or JavaScript, so that it can be quoted beside its stand-in.

This only matches brackets. What it does not recognize stays in the rest, so no source is lost.
"""

import re
from collections.abc import Container

# The quantifiers are possessive, and strings and comments may end with the text, so a scan is linear.
_GNTCFL = re.compile(
    r"""
    ;[^\n]*+ | "(?:[^"\\]|\\.)*+"?
    | (?P<open>\() (?:\s*+defun\s++(?P<name>[^\s()";]++))?
    | (?P<close>\))
    """,
    re.VERBOSE | re.DOTALL,
)
_JAVASCRIPT = re.compile(
    r"""
    //[^\n]*+ | /\*.*?(?:\*/|\Z)
    | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'? | `(?:[^`\\]|\\.)*+`?
    | (?:
        (?:(?:function|var|let|const)\s++)? (?P<name>[\w$]++) \s*+ (?:[:=]\s*+ (?:function\s*+)?)?
        \([^()]*+\) \s*+ (?:=>\s*+)?
      )? (?P<open>\{)
    | (?P<close>\}[,;]?)
    | [\w$]++
    """,
    re.VERBOSE | re.DOTALL,
)


def cut_out(code: str, names: Container[str]) -> tuple[dict[str, str], str]:
    """Return the first definition of each of `names` that has one, and the rest of the code."""
    definitions: dict[str, str] = {}
    rest = []
    name, start, depth = None, 0, 0
    for match in (_GNTCFL if re.search(r"\(\s*+defun\s", code) else _JAVASCRIPT).finditer(code):
        if name is None and match["name"] in names and match["name"] not in definitions:
            before = code[start : match.start()].rstrip(" \t")  # the indentation goes with the definition
            rest.append(before)
            name, start, depth = match["name"], start + len(before), 0
        depth += bool(match["open"]) - bool(match["close"])
        if name is not None and depth == 0:
            definitions[name] = code[start : match.end()]
            name, start = None, match.end()
    return definitions, "".join([*rest, code[start:]])
