"""Names and values as people read them."""

import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np

_INDEXED = re.compile(r"([^\W\d_]{1,2})_?([0-9]+)")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\ud800-\udfff\ufffe\uffff]")


def split_index(name: str) -> tuple[str, str]:
    """Split a name such as L12 into its letter and its index. Other names have the index ""."""
    match = _INDEXED.fullmatch(name)
    return (match[1], match[2]) if match else (name, "")


def subscript(digits: str) -> str:
    """Lower the digits."""
    return digits.translate(_SUBSCRIPTS)


@lru_cache(maxsize=4096)
def pretty(name: str) -> str:
    """Return the name as papers print it: L12 becomes L₁₂."""
    letter, index = split_index(name)
    return printable(letter) + subscript(index)


def printable(text: str) -> str:
    """Return the text on one line, without the characters that steer a terminal or are illegal in XML."""
    return _UNPRINTABLE.sub(" ", text)


def shorten(text: str, length: int) -> str:
    """Cut the text to that many characters, marking the cut."""
    return text if len(text) <= length else text[: length - 1] + "…"


def listed(words: list[str]) -> str:
    """Join words as in: a, b and c."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def summary(value: Any, length: int = 40) -> str:
    """Return a value in few characters: numbers to four digits, arrays by their shape."""
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, int) and value.bit_length() > 100:
        return f"{Decimal(value):.4g}"
    if isinstance(value, float):
        return f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"
    if isinstance(value, np.ndarray):
        return "array " + " × ".join(map(str, value.shape))
    if isinstance(value, str):
        return f"“{shorten(printable(value), length)}”"
    if isinstance(value, list | tuple | set | frozenset | Mapping):
        return _collection(value, length)
    if isinstance(getattr(value, "shape", None), tuple):
        return f"{type(value).__name__} " + " × ".join(map(str, value.shape))
    text = str(value)
    return shorten(printable(type(value).__name__ if " object at 0x" in text else text), length)


def _collection(value: Any, length: int) -> str:
    if len(value) <= 12 and length > 8:
        if isinstance(value, Mapping):
            text = (
                "{"
                + ", ".join(f"{printable(str(k))}: {summary(v, length // 2)}" for k, v in value.items())
                + "}"
            )
        elif isinstance(value, set | frozenset):
            text = "{" + ", ".join(sorted(summary(item, length // 2) for item in value)) + "}"
        else:
            text = "[" + ", ".join(summary(item, length // 2) for item in value) + "]"
        if len(text) <= length:
            return text
    return "1 item" if len(value) == 1 else f"{len(value)} items"


def text_width(text: str, size: float) -> float:
    """Return a width that the text does not exceed in the pictures' fonts, in the unit of `size`."""
    return size * sum(map(_ems, text))


def _ems(character: str) -> float:
    if character in " .,:;'|!ijl′":
        return 0.34
    if character in "()[]-frtI″₀₁₂₃₄₅₆₇₈₉":
        return 0.43
    if character in "mwMW@%…→—жмфшщыюЖМФШЩЫЮωψæœÆŒљњЉЊ" or unicodedata.east_asian_width(character) in "WF":
        return 1.1
    return 0.65 if character.islower() or character.isdigit() else 0.84
