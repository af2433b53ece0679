"""Learns from a dictionary how each letter sounds among its neighbours, for unknown words."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from wymowa.core.levenshtein import GAP, levenshtein
from wymowa.text.lexicon import CONTEXTS, letter_contexts
from wymowa.text.rules import Phones

ROUNDS, SAMPLE = 4, 10_000  # of aligning words and counting again
EXTRA_PHONE = 6.0  # nats for a letter's second phone, as in x


def _letter_sounds(
    word: str, phones: Phones, symbols: Mapping[str, int], costs: NDArray[np.float32]
) -> list[list[str]]:
    letters, sounds = (np.array([symbols[s] for s in each], np.int32) for each in (word, phones))
    said: list[list[str]] = [[] for _ in word]
    at = 0
    for letter, phone in levenshtein(letters, sounds, costs, 1.0)[1].tolist():
        at = at if letter == GAP else letter
        if phone != GAP:
            said[at].append(phones[phone])
    return said


def _align(entries: Sequence[tuple[str, Phones]]) -> list[list[str]]:
    """What each letter of each word stands for. Words with a phone a letter seed the costs."""
    symbols = {s: i for i, s in enumerate(sorted({s for w, p in entries for s in (*w, *p)}), 1)}
    sample = entries[:: max(1, len(entries) // SAMPLE)]
    aligned = [(word, [[p] for p in phones]) for word, phones in sample if len(word) == len(phones)]
    for words in [sample] * ROUNDS + [entries]:
        counts = np.full((len(symbols) + 1,) * 2, 0.01)
        counts[:, 0] = 1
        for word, sounds in aligned:
            for letter, sound in zip(word, sounds, strict=True):
                for token in [symbols[phone] for phone in sound] or [0]:
                    counts[symbols[letter], token] += 1
        costs = -np.log(counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)
        costs[0] = EXTRA_PHONE
        aligned = [(word, _letter_sounds(word, phones, symbols, costs)) for word, phones in words]
    return [[" ".join(sound) for sound in sounds] for _, sounds in aligned]


def learn_guesses(dictionary: Mapping[str, Sequence[Phones]]) -> dict[str, str]:
    """A wider context is kept only where it overrules the narrower ones in more than one word."""
    if not (entries := [(word, variants[0]) for word, variants in dictionary.items()]):
        return {}
    letters = [
        (list(letter_contexts(word, at)), sound)
        for (word, _), sounds in zip(entries, _align(entries), strict=True)
        for at, sound in enumerate(sounds)
    ]
    table: dict[str, str] = {}
    guessed: list[str | None] = [None] * len(letters)
    for width in range(len(CONTEXTS)):
        doubtful = {
            keys[width] for (keys, sound), old in zip(letters, guessed, strict=True) if sound != old
        }
        heard: dict[str, Counter[str]] = defaultdict(Counter)
        already_right: Counter[str] = Counter()
        for (keys, sound), old in zip(letters, guessed, strict=True):
            if keys[width] in doubtful:
                heard[keys[width]][sound] += 1
                already_right[keys[width]] += sound == old
        for key, sounds in heard.items():
            ((sound, count),) = sounds.most_common(1)
            if count - already_right[key] > min(width, 1):
                table[key] = sound
        guessed = [
            table.get(keys[width], old) for (keys, _), old in zip(letters, guessed, strict=True)
        ]
    return table
