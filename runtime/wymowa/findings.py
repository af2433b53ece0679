"""Each phone's evidence, weighed against what held-out speakers' correct phones show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wymowa.listener import Attempt
from wymowa.text.inventory import BLANK
from wymowa.text.language import Language

KINDS = ("place", "voicing", "manner", "other", "omission")

RARER = 2.5  # nats: beforehand, an error of place is about ten times likelier than any other
DOUBT = 2.5  # nats of margin past which no rating makes a phone surely right

Floats = NDArray[np.float64]
Errors = NDArray[np.float32]  # as in an Attempt


def error_kinds(language: Language) -> NDArray[np.intp]:
    """For each target and what replaces it, an index into KINDS. Each has its own threshold."""
    inventory = language.inventory
    kinds = np.full((len(inventory.tokens),) * 2, KINDS.index("other"))
    kinds[:, BLANK] = KINDS.index("omission")
    for target, i in inventory.index.items():
        for realised, j in inventory.index.items():
            if i != j and language.are_close(target, realised):
                kinds[i, j] = KINDS.index(inventory.errors(target, realised)[-1])
    return kinds


def posteriors(errors: Errors, temperature: float) -> tuple[Floats, Floats]:
    """The probability that each phone was right; and, if it was not, that of each error."""
    scaled = errors.astype(np.float64) / temperature
    top = scaled.max(axis=1)
    odds = np.exp(scaled - top[:, None])
    total = odds.sum(axis=1)
    return np.exp(-np.logaddexp(0, top + np.log(total))), odds / total[:, None]


@dataclass(frozen=True)
class Findings:
    """One row for each phone of the alignment."""

    margins: Floats  # nats by which an error passes its threshold: above 0, it is reported
    suspects: NDArray[np.intp]  # that error: a substitute's token, or the blank for an omission
    unrelated: NDArray[np.bool_]  # the suspect is not a sound that speakers put for the target
    right: Floats  # the probability that there was no error
    named: Floats  # the probability that, if there was one, it is the suspect

    def with_ratings(self, accuracy: Floats) -> "Findings":
        """An error must also be one that raters would mark: they let much of an accent pass."""
        right = (accuracy / 100).clip(0.005, 0.995)
        margins = np.minimum(self.margins, np.log((1 - right) / right))
        right = np.where(self.margins > DOUBT, np.minimum(right, 0.5), right)
        return Findings(margins, self.suspects, self.unrelated, right, self.named)


def with_offsets(errors: Errors, tokens: NDArray[np.int32], offsets: Floats) -> Errors:
    """Takes out the encoder's leaning toward the sounds that it heard most in training."""
    return (errors + offsets - offsets[tokens, None]).astype(np.float32)


class Weigher:
    def __init__(self, language: Language, fitted: Mapping[str, Any]) -> None:
        """`fitted` is the pack's thresholds.json."""
        inventory = language.inventory
        self._kinds, self._temperature = error_kinds(language), fitted["temperature"]
        self._offsets = np.array([fitted["offsets"].get(token, 0.0) for token in inventory.tokens])
        self._rarity = (RARER * (self._kinds != KINDS.index("place"))).astype(np.float32)
        # Pairs of a target and what replaces it ("" for nothing) that the encoder cannot hear.
        self.unheard = frozenset((target, other) for target, other in fitted.get("unheard", []))
        self._thresholds = np.zeros(self._kinds.shape)
        for phone, token in inventory.index.items():
            by_kind = np.array([fitted["errors"][phone][kind] for kind in KINDS])
            self._thresholds[token] = by_kind[self._kinds[token]]

    def weigh(self, attempt: Attempt) -> Findings:
        tokens, rows = attempt.alignment.tokens, np.arange(len(attempt.errors))
        errors = with_offsets(attempt.errors, tokens, self._offsets)
        margins = errors - self._thresholds[tokens]
        suspects = margins.argmax(axis=1)
        right, which = posteriors(errors - self._rarity[tokens], self._temperature)
        unrelated = self._kinds[tokens, suspects] == KINDS.index("other")
        return Findings(margins[rows, suspects], suspects, unrelated, right, which[rows, suspects])
