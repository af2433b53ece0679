"""The unit 3-gram: estimated with Kneser-Ney smoothing, written as ARPA, and made into a table."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wymowa.core.ngram import BASE

ORDER = 3
MIN_COUNT = 2  # rarer 3-grams would take most of the table's size
START, END, UNKNOWN = "<s>", "</s>", "<unk>"
NEVER = -99.0  # ARPA's log10 of zero

Gram = tuple[str, ...]


def _counts(sequences: Iterable[Sequence[int]]) -> list[Counter[Gram]]:
    """For each order. Below the top one, an n-gram counts the symbols that it follows."""
    counts: list[Counter[Gram]] = [Counter() for _ in range(ORDER)]
    for units in sequences:
        symbols = (START, *map(str, units), END)
        counts[-1].update(zip(*(symbols[i:] for i in range(ORDER)), strict=False))
        counts[1][symbols[:2]] += 1  # nothing comes before the start
    for order in reversed(range(ORDER - 1)):
        counts[order].update(gram[1:] for gram in counts[order + 1])
    return counts


def estimate_arpa(sequences: Iterable[Sequence[int]], units: int) -> str:
    """Interpolated Kneser-Ney with one discount for each order. Every unit gets a probability."""
    symbols = [*map(str, range(units)), END, UNKNOWN]
    probability: dict[Gram, float] = {(): 1 / len(symbols)}
    backoff: dict[Gram, float] = {}
    for counts in _counts(sequences):
        how_many = Counter(counts.values())
        discount = (how_many[1] + 1) / (how_many[1] + 2 * how_many[2] + 2)
        totals: dict[Gram, int] = defaultdict(int)
        kept: dict[Gram, dict[Gram, float]] = defaultdict(dict)  # by history
        for gram, count in counts.items():
            totals[gram[:-1]] += count
            if len(gram) < ORDER or count >= MIN_COUNT:
                kept[gram[:-1]][gram] = count - discount
        if () in kept:
            kept[()] = {(symbol,): 0.0 for symbol in symbols} | kept[()]
        for history, grams in kept.items():
            backoff[history] = 1 - sum(grams.values()) / totals[history]
            for gram, count_left in grams.items():
                lower = backoff[history] * probability[gram[1:]]
                probability[gram] = count_left / totals[history] + lower

    sections: list[list[str]] = [[] for _ in range(ORDER)]
    for gram in sorted({*probability, (START,)} - {()}):
        fields = [
            f"{math.log10(probability[gram]) if gram in probability else NEVER:.6f}",
            " ".join(gram),
        ]
        if gram in backoff:
            fields.append(f"{math.log10(backoff[gram]):.6f}")
        sections[len(gram) - 1].append("\t".join(fields))
    lines = ["\\data\\", *(f"ngram {n}={len(rows)}" for n, rows in enumerate(sections, 1))]
    for n, rows in enumerate(sections, 1):
        lines += ["", f"\\{n}-grams:", *rows]
    return "\n".join([*lines, "", "\\end\\", ""])


def compact_table(arpa: str, units: int) -> dict[str, NDArray[Any]]:
    """The arrays that the runtime's `surprisal` reads. The start symbol is number `units`."""
    digits = {str(unit): unit + 1 for unit in range(units)} | {START: units + 1}
    rows = []
    for line in arpa.splitlines():
        if "\t" not in line:
            continue
        log10, gram, *backoff = line.split("\t")
        if all(symbol in digits for symbol in gram.split()):
            key = sum(digits[s] * BASE**place for place, s in enumerate(reversed(gram.split())))
            rows.append((key, float(log10), float(backoff[0]) if backoff else 0.0))
    keys, log10s, backoffs = zip(*sorted(rows), strict=True)
    return {
        "keys": np.array(keys, np.int64),
        "bits": (np.array(log10s) * -math.log2(10)).astype(np.float16),
        "backoff_bits": (np.array(backoffs) * -math.log2(10)).astype(np.float16),
    }
