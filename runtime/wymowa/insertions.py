"""Speech that the prompt does not account for: other words, and single added sounds."""

import numpy as np

from wymowa.alignment import seconds
from wymowa.listener import Attempt
from wymowa.results import Insertion
from wymowa.text.inventory import Inventory

CLEAR = np.log(0.9)  # a single sound is listed only if it is at least this likely
APART = 2  # frames from any of the prompt's peaks; nearer, it is the same sound heard two ways


def find_insertions(attempt: Attempt, inventory: Inventory) -> tuple[Insertion, ...]:
    alignment, heard = attempt.alignment, attempt.recording.heard
    log_probs = attempt.recording.encoding.log_probs
    single = log_probs[heard.starts, heard.tokens] > CLEAR
    for first, last in alignment.other_speech:
        single[first:last] = False
    said = np.flatnonzero(alignment.said)
    following = np.searchsorted(alignment.peaks[said], heard.starts)
    for near in said[(following - 1).clip(min=0)], said[following.clip(max=len(said) - 1)]:
        single &= np.abs(alignment.peaks[near] - heard.starts) > APART
        # If the phone beside it was not heard itself, this sound may be its substitute.
        also_heard = log_probs[alignment.peaks[near]].argmax(axis=1) == alignment.tokens[near]
        single &= also_heard | (alignment.evidence[near, heard.tokens] < 0)

    spans = sorted(
        [*alignment.other_speech, *((i, i + 1) for i in np.flatnonzero(single).tolist())]
    )
    return tuple(
        Insertion(
            tuple(inventory.tokens[token] for token in heard.tokens[first:last]),
            *seconds(np.array([heard.starts[first], heard.ends[last - 1]])),
        )
        for first, last in spans
    )
