"""How the core's loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compiled at the first call, without the GIL, and cached on disk where that is possible."""
    try:
        return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    except RuntimeError:  # no writable cache folder, as on a read-only kiosk
        return cast(F, numba.njit(nogil=True, error_model="numpy")(function))
