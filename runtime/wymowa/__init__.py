"""Pronunciation checking that runs on the device. Start with `wymowa.load`."""

from wymowa.checker import Checker, load
from wymowa.errors import WymowaError
from wymowa.results import (
    Feedback,
    Insertion,
    PhoneScore,
    ScoreResult,
    ScreenResult,
    Sound,
    UnitSurprisal,
    WordScore,
)

__all__ = [
    "Checker",
    "Feedback",
    "Insertion",
    "PhoneScore",
    "ScoreResult",
    "ScreenResult",
    "Sound",
    "UnitSurprisal",
    "WordScore",
    "WymowaError",
    "load",
]
