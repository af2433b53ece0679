"""Where each phone of the prompt was said, and how well the audio supports it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wymowa.core.ctc import phone_evidence
from wymowa.encoder import FRAME_SECONDS
from wymowa.lattice import NO_PHONE, Lattice
from wymowa.prompt import Prompt
from wymowa.text.inventory import BLANK, Inventory

CONTEXT = 2  # neighbours on each side that may shift when a phone is replaced
MAX_EVIDENCE = 20.0  # nats
FLOOR = -25.0  # no frame rules a token out by more than this
LEAD_FRAMES, HOLD_FRAMES = 5, 6  # how far a phone reaches before and after its CTC peak


@dataclass(frozen=True)
class Alignment:
    """One row for each phone of the variants that fit the audio best."""

    tokens: NDArray[np.int32]
    words: NDArray[np.int32]  # the word of each phone
    said: NDArray[np.bool_]  # False throughout a skipped word
    peaks: NDArray[np.int32]  # the first frame of its CTC peak
    starts: NDArray[np.int32]  # frames
    ends: NDArray[np.int32]
    evidence: NDArray[np.float32]  # log-likelihood ratio of its deletion, then of each substitute
    other_speech: tuple[tuple[int, int], ...]  # ranges of the phones heard

    def word_slices(self) -> list[slice]:
        edges = [0, *(np.flatnonzero(np.diff(self.words)) + 1).tolist(), len(self.words)]
        return list(map(slice, edges, edges[1:]))


def seconds(frames: NDArray[np.integer]) -> list[float]:
    return (frames * FRAME_SECONDS).round(2).tolist()  # type: ignore[no-any-return]


def runs(values: NDArray[np.integer]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each run of equal values starts and ends."""
    edges = np.flatnonzero(values[1:] != values[:-1]) + 1
    return np.concatenate([[0], edges]), np.concatenate([edges, [len(values)]])


@dataclass(frozen=True)
class Heard:
    """Greedy decoding, with no prompt or language model to hide an error."""

    tokens: NDArray[np.int32]
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]


def decode(log_probs: NDArray[np.float32]) -> Heard:
    best = log_probs.argmax(axis=1).astype(np.int32)
    starts, ends = runs(best)
    phones = best[starts] != BLANK
    return Heard(best[starts[phones]], starts[phones], ends[phones])


def _follow(
    path: NDArray[np.int32], lattice: Lattice, heard: Heard, other: int
) -> tuple[NDArray[np.int32], tuple[tuple[int, int], ...]]:
    """The phones on a path, as columns of token, first frame, end frame and word; and the ranges
    of `heard` that it takes for other speech, whose phones belong to word -1."""
    starts, ends = runs(path)
    visits = np.column_stack(
        [lattice.tokens[path[starts]], starts, ends, lattice.places[path[starts]]]
    )
    spoken, other_speech = [], []
    for token, start, end, word, _, position in visits.tolist():
        if position != NO_PHONE:
            spoken.append((token, start, end, word))
        elif token == other:
            first, last = np.searchsorted(heard.starts, [start, end]).tolist()
            if last - first > 1:  # a lone sound may be the word's own first or last, said wrongly
                other_speech.append((first, last))
                for i in range(first, last):
                    spoken.append((heard.tokens[i], heard.starts[i], min(heard.ends[i], end), -1))
    return np.array(spoken, np.int32).reshape(-1, 4).T.copy(), tuple(other_speech)


def _excuse_hesitation(
    log_probs: NDArray[np.float32], heard: Heard, prompt: Prompt, inventory: Inventory
) -> None:
    """A vowel outside a first or last consonant (“uh, szafa”) may count as silence."""
    consonants = [
        i for i, token in enumerate(heard.tokens.tolist()) if token not in inventory.vowels
    ]
    if not consonants:
        return
    before, after = (
        log_probs[: heard.starts[consonants[0]]],
        log_probs[heard.ends[consonants[-1]] :],
    )
    for frames, phone in (before, prompt[0].variants[0][0]), (after, prompt[-1].variants[0][-1]):
        if not inventory.is_vowel(phone):
            frames[:, BLANK] = np.log(np.exp(frames[:, [BLANK, *inventory.vowels]]).sum(axis=1))


def align(
    log_probs: NDArray[np.float32],
    heard: Heard,
    prompt: Prompt,
    lattice: Lattice,
    inventory: Inventory,
) -> Alignment:
    log_probs = np.maximum(log_probs, FLOOR)
    _excuse_hesitation(log_probs, heard, prompt, inventory)
    frames, vocabulary = log_probs.shape
    path, _ = lattice.align(log_probs)
    (labels, peaks, peak_ends, owners), other_speech = _follow(path, lattice, heard, vocabulary)

    on_path = lattice.tokens[path]
    on_path = np.where(on_path == vocabulary, log_probs.argmax(axis=1), on_path)
    relative = np.exp(log_probs - log_probs[np.arange(frames), on_path, None], dtype=np.float64)
    evidence = phone_evidence(relative, labels, peaks, peak_ends, CONTEXT)
    starts, ends = _extents(peaks, peak_ends, frames)

    # Each phone of the prompt takes its row of the above; a skipped word's take an extra last one.
    found: dict[int, list[tuple[int, int]]] = {}
    for at, (owner, label) in enumerate(zip(owners.tolist(), labels.tolist(), strict=True)):
        found.setdefault(owner, []).append((at, label))
    phones = [
        (at, token, w)
        for w, word in enumerate(prompt)
        for at, token in found.get(w) or [(-1, inventory.index[p]) for p in word.variants[0]]
    ]
    row, tokens, words = np.array(phones, np.int32).T.copy()
    said, zero = row >= 0, np.int32(0)
    deleted = np.where(np.arange(vocabulary) == BLANK, MAX_EVIDENCE, 0).astype(np.float32)
    reached = np.maximum.accumulate(np.append(ends, zero)[row])
    return Alignment(
        tokens=tokens,
        words=words,
        said=said,
        peaks=np.where(said, np.append(peaks, zero)[row], reached),
        starts=np.where(said, np.append(starts, zero)[row], reached),
        ends=reached,
        evidence=np.vstack([evidence, deleted])[row],
        other_speech=other_speech,
    )


def _extents(
    peaks: NDArray[np.int32], peak_ends: NDArray[np.int32], frames: int
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """A CTC peak is a frame or two: each phone also takes the blank frames around it."""
    starts = np.maximum(peaks - LEAD_FRAMES, 0)
    starts[1:] = np.maximum(starts[1:], (peak_ends[:-1] + peaks[1:] + 1) // 2)
    ends = np.minimum(peak_ends + HOLD_FRAMES, np.append(starts[1:], frames))
    return starts, ends.astype(np.int32)
