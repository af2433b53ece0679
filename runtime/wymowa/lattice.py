"""A prompt as a graph of CTC states: any variant of each word, with pauses and other speech."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wymowa.core.ctc import best_path
from wymowa.prompt import Prompt
from wymowa.text.inventory import BLANK, Inventory

BAND = 1024  # states kept around the leading one: about 70 words

# Costs in nats. Forcing a phone onto audio that lacks it costs about 10, so a badly said word
# is still cheaper than skipping it and explaining its audio as other speech.
SKIP_WORD, SKIP_PHONE = 8.0, 5.0
ENTER_OTHER_SPEECH, OTHER_SPEECH_FRAME = 7.0, 1.5

NO_PHONE = -1


@dataclass(frozen=True)
class Lattice:
    tokens: NDArray[np.int32]  # per state; one past the last phone stands for any other speech
    graph: tuple[
        NDArray[np.int32],
        NDArray[np.int32],
        NDArray[np.float32],
        NDArray[np.float32],
        NDArray[np.float32],
    ]
    places: NDArray[np.int32]  # per state: word, variant, and position or NO_PHONE

    def align(self, log_probs: NDArray[np.float32]) -> tuple[NDArray[np.int32], float]:
        """The state of each frame on the best path, and that path's log-probability."""
        other = np.maximum(log_probs[:, BLANK], log_probs.max(axis=1) - OTHER_SPEECH_FRAME)
        return best_path(np.column_stack([log_probs, other]), self.tokens, *self.graph, BAND)


def build_lattice(words: Sequence[Sequence[Sequence[int]]], vocabulary: int) -> Lattice:
    """`words` holds each word's variants as tokens."""
    tokens: list[int] = []
    places: list[tuple[int, int, int]] = []
    arcs: list[list[tuple[int, float]]] = []
    initial: dict[int, float] = {}
    final: dict[int, float] = {}

    def add(token: int, place: tuple[int, int, int], *sources: tuple[int, float]) -> int:
        arcs.append([(len(tokens), 0.0), *sources])
        tokens.append(token)
        places.append(place)
        return len(tokens) - 1

    skips = [SKIP_WORD + SKIP_PHONE * min(map(len, variants)) for variants in words]
    skipped, remaining = 0.0, sum(skips)
    ends: list[int] = []  # the last states of the word before
    pause = 0
    for w in range(len(words) + 1):
        arrivals = [(end, 0.0) for end in ends] + ([(pause, -skips[w - 1])] if w else [])
        pause = add(BLANK, (w, 0, NO_PHONE), *arrivals)
        entries = [(state, -ENTER_OTHER_SPEECH) for state in (pause, *ends)]
        other = add(vocabulary, (w, 0, NO_PHONE), *entries)
        arcs[pause].append((other, 0.0))
        initial |= {pause: -skipped, other: -skipped - ENTER_OTHER_SPEECH}
        final |= dict.fromkeys((pause, other, *ends), -remaining)
        if w == len(words):
            break

        before, ends = ends, []
        for v, variant in enumerate(words[w]):
            sources = [pause, other, *(end for end in before if tokens[end] != variant[0])]
            state = add(variant[0], (w, v, 0), *((source, 0.0) for source in sources))
            initial[state] = -skipped
            for at, token in enumerate(variant[1:], 1):
                blank = add(BLANK, (w, v, NO_PHONE), (state, 0.0))
                direct = [(state, 0.0)] if token != tokens[state] else []
                state = add(token, (w, v, at), (blank, 0.0), *direct)
            ends.append(state)
        skipped, remaining = skipped + skips[w], remaining - skips[w]

    def dense(weights: dict[int, float]) -> NDArray[np.float32]:
        array = np.full(len(tokens), -np.inf, np.float32)
        array[list(weights)] = list(weights.values())
        return array

    flat = [arc for state in arcs for arc in state]
    graph = (
        np.cumsum([0, *map(len, arcs)], dtype=np.int32),
        np.array([source for source, _ in flat], np.int32),
        np.array([weight for _, weight in flat], np.float32),
        dense(initial),
        dense(final),
    )
    return Lattice(np.array(tokens, np.int32), graph, np.array(places, np.int32))


def prompt_lattice(prompt: Prompt, inventory: Inventory) -> Lattice:
    index = inventory.index
    words = [[[index[p] for p in variant] for variant in word.variants] for word in prompt]
    return build_lattice(words, len(inventory.tokens))
