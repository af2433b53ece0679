"""Which of an item's names was said, decided without regard to the errors being screened for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from wymowa.deck import Item
from wymowa.lattice import Lattice, prompt_lattice
from wymowa.listener import CACHED_PROMPTS, Recording
from wymowa.prompt import Prompt
from wymowa.results import Sound
from wymowa.text.inventory import BLANK
from wymowa.text.language import Language

# In nats, what a screened phone pays to be heard as an unrelated one of its class, or not at all.
UNRELATED, OMITTED = 3.0, 5.0
DOUBT = 4.0  # nats: a name that fits this nearly as well as the best may be the one said

Name = tuple[Prompt, Lattice]


class Namer:
    def __init__(self, language: Language) -> None:
        self._language = language
        inventory = language.inventory
        self._lattice = lru_cache(CACHED_PROMPTS)(partial(prompt_lattice, inventory=inventory))
        # How well each token that was heard (a row) stands for each that was expected.
        self._stands_for = np.eye(len(inventory.tokens), dtype=np.float32)
        for target in language.screened:
            column = self._stands_for[:, inventory.index[target]]
            column[BLANK] = np.exp(-OMITTED)
            for heard in inventory.features:
                if heard == target or language.are_close(target, heard):
                    column[inventory.index[heard]] = 1
                elif inventory.is_vowel(heard) == inventory.is_vowel(target):
                    column[inventory.index[heard]] = np.exp(-UNRELATED)

    def read(self, item: Item) -> list[Name]:
        item.check_language(self._language)
        return [(prompt, self._lattice(prompt)) for prompt in item.prompts]

    def likely(self, recording: Recording, names: Sequence[Name]) -> list[Name]:
        """The name that fits best, then those that cannot be ruled out."""
        if len(names) == 1:
            return list(names)
        pooled = np.einsum("fh,he->fe", np.exp(recording.encoding.log_probs), self._stands_for)
        log_probs = np.log(np.maximum(pooled, np.finfo(np.float32).tiny))
        fits = np.array([lattice.align(log_probs)[1] for _, lattice in names])
        ranked = np.argsort(-fits, kind="stable")
        return [names[i] for i in ranked if fits[i] >= fits.max() - DOUBT]


def agreed(sounds: Sequence[Sound], *rivals: Sequence[Sound]) -> tuple[Sound, ...]:
    """A verdict that depends on which name was said becomes `unsure`."""
    found = [{(s.target, s.verdict, s.realised) for s in rival} for rival in rivals]
    return tuple(
        sound
        if sound.verdict in ("unchecked", "unsure")
        or all((sound.target, sound.verdict, sound.realised) in other for other in found)
        else replace(sound, verdict="unsure", realised=None, errors=(), confidence=0.5)
        for sound in sounds
    )
