"""Edit distance with a table of costs, and the alignment that attains it."""

import numpy as np
from numpy.typing import NDArray

from wymowa.core.jit import kernel

GAP = -1


@kernel
def levenshtein(
    expected: NDArray[np.int32],
    heard: NDArray[np.int32],
    costs: NDArray[np.float32],
    outer_insertion: float,
) -> tuple[float, NDArray[np.int32]]:
    """The distance, and pairs of indices into `expected` and `heard`, with GAP for a missing side.

    `costs[a, b]` is for hearing b in place of a; token 0 stands for nothing, so column 0 holds
    deletions and row 0 insertions. An insertion before or after all of `expected` costs
    `outer_insertion` times as much.
    """
    rows, columns = expected.shape[0], heard.shape[0]
    moves = np.empty((rows + 1, columns + 1), np.uint8)  # 0 pairs, 1 deletes, 2 inserts
    distance: NDArray[np.float64] = np.empty(columns + 1, np.float64)
    distance[0] = 0.0
    for j in range(columns):
        distance[j + 1] = distance[j] + outer_insertion * costs[0, heard[j]]
        moves[0, j + 1] = 2
    for i in range(rows):
        token, diagonal = expected[i], distance[0]
        scale = outer_insertion if i == rows - 1 else 1.0
        distance[0] += costs[token, 0]
        moves[i + 1, 0] = 1
        for j in range(columns):
            paired = diagonal + costs[token, heard[j]]
            diagonal = distance[j + 1]
            deleted = diagonal + costs[token, 0]
            inserted = distance[j] + scale * costs[0, heard[j]]
            best = min(paired, deleted, inserted)
            distance[j + 1] = best
            moves[i + 1, j + 1] = 0 if best == paired else 1 if best == deleted else 2

    pairs = np.empty((rows + columns, 2), np.int32)
    i, j, at = rows, columns, rows + columns
    while i > 0 or j > 0:
        move, at = moves[i, j], at - 1
        i, j = i - (move != 2), j - (move != 1)
        pairs[at, 0], pairs[at, 1] = (GAP if move == 2 else i), (GAP if move == 1 else j)
    return float(distance[columns]), pairs[at:]
