"""Results from `screen`, as they are or as `to_dict()` saved them, checked for a report."""

import math
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, get_args

from wymowa.errors import WymowaError
from wymowa.results import Position, Reason, ScreenResult, Sound, Status, Verdict
from wymowa.text.inventory import Inventory

MAX_RESULTS = 1000


def _field(saved: Mapping[str, Any], name: str, kind: Any) -> Any:
    """`kind` is a type, or the values allowed."""
    value = saved.get(name)
    fits = value in kind if isinstance(kind, tuple | range) else isinstance(value, kind)
    if not fits or (isinstance(value, float) and not math.isfinite(value)):
        raise ValueError(f"its {name} is {value!r:.40}" if name in saved else f"it has no {name}")
    return value


def _sound(saved: Mapping[str, Any], words: int) -> Sound:
    verdict = _field(saved, "verdict", get_args(Verdict))
    return Sound(
        target=_field(saved, "target", str),
        realised=_field(saved, "realised", str if verdict == "substituted" else str | None),
        verdict=verdict,
        errors=tuple(_field(saved, "errors", list | tuple)),
        word=int(_field(saved, "word", range(words))),
        position=_field(saved, "position", get_args(Position)),
        start=_field(saved, "start", int | float),
        end=_field(saved, "end", int | float),
        confidence=_field(saved, "confidence", int | float),
        margin=_field(saved, "margin", int | float | None),
    )


def _restore(saved: Mapping[str, Any]) -> ScreenResult:
    """As much of a result as a report reads."""
    status = _field(saved, "status", get_args(Status))
    sounds, words = (_field(saved, name, list | tuple) for name in ("sounds", "words"))
    if not words or not all(isinstance(word, str) for word in words):
        raise ValueError("its words are not a list of words")
    if not all(isinstance(sound, Mapping) for sound in sounds):
        raise ValueError("its sounds are not a list of sounds")
    return ScreenResult(
        status=status,
        reason=_field(saved, "reason", get_args(Reason) if status == "retry" else (None,)),
        words=tuple(words),
        sounds=tuple(_sound(sound, len(words)) for sound in sounds),
        item=_field(saved, "item", str | None),
    )


def read_results(results: object, inventory: Inventory) -> list[ScreenResult]:
    if not isinstance(results, Iterable) or isinstance(results, str | bytes | Mapping):
        raise WymowaError(f"a report needs a list of results, not {type(results).__name__}")
    if len(given := list(islice(results, MAX_RESULTS + 1))) > MAX_RESULTS:
        raise WymowaError(f"a report takes {MAX_RESULTS} results at most")
    checked = []
    for number, each in enumerate(given):
        try:
            if not isinstance(each, ScreenResult | Mapping):
                raise ValueError(f"it is a {type(each).__name__}")
            checked.append(each if isinstance(each, ScreenResult) else _restore(each))
        except ValueError as error:
            raise WymowaError(f"results[{number}] is not from `screen`: {error}") from error
        if unknown := {sound.target for sound in checked[-1].sounds} - {*inventory.index}:
            raise WymowaError(f"results[{number}] is from another pack: it has {min(unknown)!r}")
    return checked
