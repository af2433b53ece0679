"""The screening paper's metrics, with intervals over speakers."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from wymowa.core.levenshtein import GAP, levenshtein
from wymowa.prompt import Prompt
from wymowa.text.rules import Phones

RESAMPLES = 500


def with_interval(statistic: Callable[[NDArray[np.intp]], float], speakers: Sequence[str]) -> str:
    """A statistic of some rows, with its 95 % bootstrap interval over speakers."""
    names = np.array(speakers)
    rows = [np.flatnonzero(names == name) for name in np.unique(names)]
    if np.isnan(whole := statistic(np.arange(len(names)))):
        return "–"
    if len(rows) == 1:
        return f"{whole:.3f}"
    draws = np.random.default_rng(0).integers(len(rows), size=(RESAMPLES, len(rows)))
    resampled = [statistic(np.concatenate([rows[i] for i in draw])) for draw in draws]
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    return f"{whole:.3f} ({low:.3f}–{high:.3f})"


def paired(reference: Sequence[str], other: Sequence[str]) -> tuple[int, list[str | None]]:
    """The edit distance, and what `other` has in the place of each token of `reference`."""
    names = ["", *dict.fromkeys([*reference, *other])]
    costs = 1 - np.eye(len(names), dtype=np.float32)
    # Of equally short alignments, the one that pairs a bracketed token with another is meant.
    costs[1:, [name.startswith("[") for name in names]] *= 1 - 1e-4
    a, b = (np.array([*map(names.index, each)], np.int32) for each in (reference, other))
    distance, pairs = levenshtein(a, b, costs, 1.0)
    return round(distance), [None if j == GAP else other[j] for i, j in pairs if i != GAP]


def nearest_variants(prompt: Prompt, said: Sequence[str]) -> list[Phones]:
    """Each word's accepted variant that is closest to what was said."""
    chosen = [word.variants[0] for word in prompt]
    for w, word in enumerate(prompt):
        trials = [[*chosen[:w], variant, *chosen[w + 1 :]] for variant in word.variants]
        chosen = min(trials, key=lambda words: paired([p for w in words for p in w], said)[0])
    return chosen


@dataclass(frozen=True)
class Counts:
    """Of one recording."""

    clips: int
    exact: int
    tokens: int
    matched: int
    token_edits: int
    characters: int
    character_edits: int
    wrong: int  # screened sounds that the labels say were replaced or left out
    found: int
    named: int
    right: int
    false_alarms: int


def count(
    expected: Sequence[str],
    said: Sequence[str],
    heard: Sequence[str],
    realised: Sequence[str | None],
    screened: frozenset[str],
) -> Counts:
    """`said` is the labels and `heard` the transcript. `realised` has an entry for each expected
    phone, which differs from it where that phone was flagged."""
    edits, in_place = paired(said, heard)
    sounds = [
        (truth != target, ours != target, (truth or "").strip("[]") == (ours or "").strip("[]"))
        for target, truth, ours in zip(expected, paired(expected, said)[1], realised, strict=True)
        if target in screened
    ]
    wrong, flagged, same = np.array(sounds, bool).reshape(-1, 3).T
    return Counts(
        clips=1,
        exact=edits == 0,
        tokens=len(said),
        matched=sum(a == b for a, b in zip(said, in_place, strict=True)),
        token_edits=edits,
        characters=len(" ".join(said)),
        character_edits=paired(" ".join(said), " ".join(heard))[0],
        wrong=wrong.sum(),
        found=(wrong & flagged).sum(),
        named=(wrong & flagged & same).sum(),
        right=(~wrong).sum(),
        false_alarms=(~wrong & flagged).sum(),
    )


# Each is a ratio of counts that are summed over recordings.
METRICS: dict[str, Callable[[Counts], tuple[int, int]]] = {
    "Exact match": lambda c: (c.exact, c.clips),
    "Token accuracy": lambda c: (c.matched, c.tokens),
    "WER": lambda c: (c.token_edits, c.tokens),
    "CER": lambda c: (c.character_edits, c.characters),
    "Precision": lambda c: (c.found, c.found + c.false_alarms),
    "Recall": lambda c: (c.found, c.wrong),
    "F1": lambda c: (2 * c.found, c.found + c.false_alarms + c.wrong),
    "False alarms": lambda c: (c.false_alarms, c.right),
    "Substitute named": lambda c: (c.named, c.found),
}


def summarise(counts: Sequence[Counts], speakers: Sequence[str]) -> dict[str, str]:
    table = np.array([astuple(each) for each in counts], np.int64)

    def measure(ratio: Callable[[Counts], tuple[int, int]]) -> str:
        def statistic(rows: NDArray[np.intp]) -> float:
            part, whole = ratio(Counts(*table[rows].sum(axis=0)))
            return part / whole if whole else np.nan

        return with_interval(statistic, speakers)

    return {name: measure(ratio) for name, ratio in METRICS.items()}
