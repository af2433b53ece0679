"""Dynamic time warping of two unit sequences, over a table of distances between centroids."""

import numpy as np
from numpy.typing import NDArray

from wymowa.core.jit import kernel


@kernel
def dtw(
    said: NDArray[np.int32], expected: NDArray[np.int32], distances: NDArray[np.float32], band: int
) -> tuple[float, NDArray[np.int32]]:
    """The cheapest path's cost, and its pairs of indices. Neither sequence may be empty.

    The path stays within `band` expected units around the diagonal.
    """
    rows, columns = said.shape[0], expected.shape[0]
    band = min(max(band, 2 * (columns // rows + 2)), columns)
    moves = np.empty((rows, band), np.uint8)  # 0 advances both, 1 `said`, 2 `expected`
    lows = np.empty(rows, np.int32)
    cost = np.empty(columns, np.float64)
    for j in range(columns):
        cost[j] = np.inf
    for i in range(rows):
        low = lows[i] = max(0, min((2 * i + 1) * columns // (2 * rows) - band // 2, columns - band))
        diagonal = 0.0 if i == 0 else (cost[low - 1] if low > lows[i - 1] else np.inf)
        left = np.inf
        for j in range(low, low + band):
            best, move = diagonal, 0
            diagonal = cost[j]
            if diagonal < best:
                best, move = diagonal, 1
            if left < best:
                best, move = left, 2
            left = cost[j] = best + distances[said[i], expected[j]]
            moves[i, j - low] = move

    path = np.empty((rows + columns, 2), np.int32)
    i, j, at = rows - 1, columns - 1, rows + columns
    while i >= 0 and j >= 0:
        at -= 1
        path[at, 0], path[at, 1] = i, j
        move = moves[i, j - lows[i]]
        i, j = i - (move != 2), j - (move != 1)
    return cost[columns - 1], path[at:]
