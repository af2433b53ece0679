"""Pronunciation checking that runs on the device. Start with `wymowa.load`."""

from wymowa import offline  # noqa: F401
from wymowa.checker import Checker, load
from wymowa.deck import Deck, Item
from wymowa.errors import WymowaError
from wymowa.report import Pattern, Report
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
    "Deck",
    "Feedback",
    "Insertion",
    "Item",
    "Pattern",
    "PhoneScore",
    "Report",
    "ScoreResult",
    "ScreenResult",
    "Sound",
    "UnitSurprisal",
    "WordScore",
    "WymowaError",
    "load",
]
