"""A pronouncing dictionary, and a guesser for the words that it lacks."""

from collections.abc import Iterator, Mapping

from wymowa.text.rules import Phones

# Letters seen to the left and right of the one being guessed, from narrow to wide.
CONTEXTS = ((0, 0), (0, 1), (1, 1), (1, 2), (2, 2), (2, 3), (3, 3), (3, 4), (4, 4))


class SortedTable:
    """Lines of `key<TAB>value`, sorted by their bytes and searched in place.

    Building a dict of a whole dictionary would take longer than the rest of loading a pack.
    """

    def __init__(self, lines: bytes = b"") -> None:
        self._lines = lines

    @staticmethod
    def encode(table: Mapping[str, str]) -> bytes:
        return b"".join(sorted(f"{key}\t{value}\n".encode() for key, value in table.items()))

    def __bool__(self) -> bool:
        return bool(self._lines)

    def get(self, key: str) -> str | None:
        wanted, lines = key.encode() + b"\t", self._lines
        low, high = 0, len(lines)
        while low < high:
            start = lines.rfind(b"\n", 0, (low + high) // 2) + 1
            end = lines.index(b"\n", start)
            line = lines[start:end]
            if line.startswith(wanted):
                return line[len(wanted) :].decode()
            low, high = (end + 1, high) if line < wanted else (low, start)
        return None


def look_up(dictionary: SortedTable, word: str) -> tuple[Phones, ...]:
    entry = dictionary.get(word)
    return tuple(tuple(variant.split()) for variant in entry.split(",")) if entry else ()


def letter_contexts(word: str, at: int) -> Iterator[str]:
    """The guesser's keys for one letter, from narrow to wide."""
    margin = max(map(max, CONTEXTS))
    padded = "^" * margin + word + "$" * margin
    at += margin
    return (padded[at - left : at + right + 1] for left, right in CONTEXTS)


def guess(table: SortedTable, word: str) -> Phones:
    """Each letter sounds as it does in the widest context that the table knows."""
    phones: list[str] = []
    for at in range(len(word)):
        known = (table.get(key) for key in reversed(list(letter_contexts(word, at))))
        phones += next((sound for sound in known if sound is not None), "").split()
    return tuple(phones)
