"""Typed text to a list of words."""

import re
import unicodedata

from wymowa.errors import WymowaError

_APOSTROPHES = str.maketrans("’‘ʼ`´", "'''''")
# Symbols that people read aloud stay in their word, so that they are named and not dropped.
_WORD = re.compile(r"(?:[^\W_]|[&%$€£@#+=°§])+(?:'[^\W_]+)*")


def split_words(text: str) -> list[str]:
    """Words as typed, without punctuation. A hyphen separates words."""
    visible = "".join(c for c in text if unicodedata.category(c) != "Cf")
    return _WORD.findall(unicodedata.normalize("NFKC", visible.translate(_APOSTROPHES)))


def lookup_form(word: str, alphabet: str) -> str:
    """The word in lower case and in the language's own letters (café becomes cafe)."""
    letters = []
    for letter in word.lower():
        if letter.isdigit():
            raise WymowaError(f"cannot tell how {word!r} is read: write the number in words")
        base = letter if letter in alphabet else unicodedata.normalize("NFD", letter)[0]
        if base not in alphabet and base != "'":
            raise WymowaError(f"cannot pronounce {letter!r} in {word!r}: not a letter of this pack")
        letters.append(base)
    return "".join(letters)
