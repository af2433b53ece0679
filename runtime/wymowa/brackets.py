"""Bracketed tokens, which a clinic's encoder emits for a sound that stands in for another.

`[s]` is an s, so it is evidence of one wherever it is heard. Where an s was asked for, it also
says that this one was not right.
"""

import numpy as np
from numpy.typing import NDArray


def fold_brackets(
    log_probs: NDArray[np.float32], bracketed: list[int]
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """The last columns are the bracketed forms of the tokens `bracketed`.

    Returns the others, each with its bracketed form added in; and where that form is the likelier.
    """
    size = log_probs.shape[1] - len(bracketed)
    marked = np.zeros((len(log_probs), size), bool)
    if not bracketed:
        return log_probs, marked
    plain, marks = log_probs[:, :size].copy(), log_probs[:, size:]
    marked[:, bracketed] = marks > plain[:, bracketed]
    plain[:, bracketed] = np.logaddexp(plain[:, bracketed], marks)
    return plain, marked
