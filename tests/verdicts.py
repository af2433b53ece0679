"""Results as `screen` would give them, made without audio, for the report's tests."""

from functools import cache

import numpy as np

from wymowa import ScreenResult, Sound
from wymowa.pack import find_pack, read_pack
from wymowa.prompt import compile_prompt, usual_phones

PALATAL, DENTAL, RETROFLEX = (each.split() for each in ("ɕ ʑ tɕ dʑ", "s z ts dz", "ʂ ʐ tʂ dʐ"))
SIBILANTS = PALATAL + DENTAL + RETROFLEX
UNSURE = "?"


def swap(targets, realised):
    return dict(zip(targets, realised, strict=True))


@cache
def _phones(word):
    return usual_phones(compile_prompt(_polish(), word))


@cache
def _polish():
    return read_pack(find_pack("pl")).read_language()


def result(word, hear):
    """`hear` gives, for a sibilant and its position, what was heard and how surely."""
    phones, sounds = _phones(word), []
    for at, target in enumerate(phones):
        position = "initial" if at == 0 else "final" if at == len(phones) - 1 else "medial"
        heard, confidence = hear(target, position) if target in SIBILANTS else (None, 0.0)
        verdicts = {None: "unchecked", UNSURE: "unsure", "": "omitted", target: "correct"}
        verdict = verdicts.get(heard, "substituted")
        realised = heard if verdict in ("correct", "substituted") else None
        times = at / 10, (at + 1) / 10
        sounds.append(Sound(target, realised, verdict, (), 0, position, *times, confidence, 1.0))
    return ScreenResult("ok", None, words=(word,), expected=tuple(phones), sounds=tuple(sounds))


def said(words, swaps=None, confidence=0.95):
    """One result for each word, with `swaps` made throughout. "" is an omission."""
    words = words.split() if isinstance(words, str) else words
    return [result(w, lambda p, _: ((swaps or {}).get(p, p), confidence)) for w in words]


def simulated(words, swaps, rng, recall, false_alarms):
    """A child heard by a fallible recogniser, whose faults gather by speaker and by sound."""
    own = rng.gamma(2, 1 / 2) * rng.gamma(2, 1 / 2, len(SIBILANTS))
    alarms = dict(zip(SIBILANTS, np.minimum(false_alarms * own, 0.9), strict=True))
    recalls = dict(zip(SIBILANTS, rng.beta(8 * recall, 8 * (1 - recall), 12), strict=True))
    leaning = rng.permutation(3)  # a speaker's false alarms mostly name one series

    def hear(target, _):
        same_kind = [SIBILANTS[4 * n + SIBILANTS.index(target) % 4] for n in leaning]
        flagged = rng.random() < (recalls[target] if target in swaps else alarms[target])
        if not flagged:
            return (UNSURE if rng.random() < (0.4 if target in swaps else 0.05) else target), 0.9
        usual = swaps.get(target) or next(phone for phone in same_kind if phone != target)
        stray = rng.choice([phone for phone in SIBILANTS if phone != target])
        named = usual if rng.random() < (0.85 if target in swaps else 0.7) else str(stray)
        return named, 0.9 if rng.random() < 0.8 else 0.5

    return [result(word, hear) for word in words]
