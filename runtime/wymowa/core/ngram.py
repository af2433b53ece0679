"""Surprisal under a back-off 3-gram, read from one sorted table."""

import numpy as np
from numpy.typing import NDArray

from wymowa.core.jit import kernel

BASE = 1 << 16  # an n-gram's key is its symbols, each plus one, as digits in this base


@kernel
def _find(keys: NDArray[np.int64], key: int) -> int:
    low, high = 0, keys.shape[0]
    while low < high:
        middle = (low + high) // 2
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low if low < keys.shape[0] and keys[low] == key else -1


@kernel
def surprisal(
    units: NDArray[np.int32],
    start: int,
    keys: NDArray[np.int64],
    bits: NDArray[np.float32],
    backoff_bits: NDArray[np.float32],
) -> NDArray[np.float32]:
    """-log2 P(unit | the two before), after the symbol `start`. Every unit must have a 1-gram."""
    out = np.empty(units.shape[0], np.float32)
    history = start + 1
    for i in range(units.shape[0]):
        digit, context, total = units[i] + 1, history, 0.0
        at = _find(keys, context * BASE + digit)
        while at < 0 and context > 0:
            seen = _find(keys, context)
            if seen >= 0:
                total += backoff_bits[seen]
            context = context % BASE if context >= BASE else 0
            at = _find(keys, context * BASE + digit)
        out[i] = total + bits[at]
        history = history % BASE * BASE + digit
    return out
