"""How far a recording is from its prompt: badly said, or something else altogether?"""

import numpy as np
from numpy.typing import NDArray

from wymowa.alignment import decode
from wymowa.core.levenshtein import levenshtein
from wymowa.text.inventory import BLANK
from wymowa.text.language import Language

# What it costs to hear one phone for another.
CLOSE, PER_FEATURE, OTHER_VOWEL, UNRELATED = 0.2, 0.2, 0.9, 1.2
DELETION, INSERTION, OUTER_INSERTION = 0.8, 0.5, 0.12
NATS_PER_COST = 6.0  # trades a cost against how much less likely the phone that avoids it was
FAINT = 3.0  # nats: a phone this far below the blank still counts as heard


def _confusion_costs(language: Language) -> NDArray[np.float32]:
    """The errors that speakers really make are cheap, so they never make it another word."""
    inventory = language.inventory
    costs = np.zeros((len(inventory.tokens),) * 2, np.float32)
    for target, i in inventory.index.items():
        for realised, j in inventory.index.items():
            vowels = inventory.is_vowel(target) + inventory.is_vowel(realised)
            if i == j:
                continue
            if language.are_close(target, realised):
                costs[i, j] = CLOSE
            elif vowels:
                costs[i, j] = OTHER_VOWEL if vowels == 2 else UNRELATED
            else:
                costs[i, j] = 2 * CLOSE + PER_FEATURE * len(inventory.errors(target, realised))
    return costs


class Matcher:
    def __init__(self, language: Language) -> None:
        self._odds = np.exp(-NATS_PER_COST * _confusion_costs(language)[:, 1:])

    def distance(self, expected: NDArray[np.int32], log_probs: NDArray[np.float32]) -> float:
        """An edit distance for each expected phone: 0 for the prompt, about 0.55 for other speech.

        Each sound heard is a distribution over phones. Greedy phones alone get so much of a good
        attempt wrong that they leave too small a gap to unrelated speech.
        """
        eager = log_probs.copy()
        eager[:, BLANK] -= FAINT
        starts, probs = decode(eager).starts, np.exp(log_probs)
        sounds = np.maximum.reduceat(probs[:, 1:], starts)
        sounds /= sounds.sum(axis=1, keepdims=True)
        costs = np.full((len(self._odds), len(starts) + 1), DELETION, np.float32)
        costs[:, 1:] = np.log(np.einsum("tp,sp->ts", self._odds, sounds)) / -NATS_PER_COST
        costs[BLANK, 1:] = INSERTION * np.maximum.reduceat(1 - probs[:, BLANK], starts)
        heard = np.arange(1, len(starts) + 1, dtype=np.int32)
        return levenshtein(expected, heard, costs, OUTER_INSERTION)[0] / len(expected)
