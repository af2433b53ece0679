"""One child's way through the deck. It lives in memory only."""

import secrets
from dataclasses import dataclass, field, replace
from typing import Any

from wymowa import Checker, Deck, Item, Report, ScreenResult

MAX_ATTEMPTS = 3  # a retry asks again twice at most


def needs_adult(item: Item) -> bool:
    return item.kind == "syllable" or item.picture is None


@dataclass(frozen=True)
class Take:
    result: ScreenResult
    wav: bytes
    repeated: bool
    attempt: int  # from 1


@dataclass
class Visit:
    deck: Deck
    age: float
    language: str
    token: str = field(default_factory=lambda: secrets.token_urlsafe(18))
    position: int = 0
    takes: dict[int, Take] = field(default_factory=dict)  # each item's last
    code: str | None = None  # in the archive, while the caregiver consents
    keep_failed: bool = False

    @property
    def finished(self) -> bool:
        return self.position == len(self.deck)

    def answer(self, result: ScreenResult, wav: bytes, repeated: bool) -> Take:
        """A child who has once heard the word is repeating it in later attempts too."""
        earlier = self.takes.get(self.position)
        repeated = repeated or needs_adult(self.deck[self.position])
        take = Take(result, wav, repeated, 1)
        if earlier:
            take = Take(result, wav, repeated or earlier.repeated, earlier.attempt + 1)
        self.takes[self.position] = take
        if result.status == "ok" or take.attempt == MAX_ATTEMPTS:
            self.position += 1
        return take

    def repeated(self) -> list[str]:
        """The pictures that were judged from a repetition."""
        return [
            self.deck[index].text
            for index, take in self.takes.items()
            if take.repeated and take.result.status == "ok" and self.deck[index].kind == "word"
        ]

    def report(self, checker: Checker) -> Report:
        """Has one result an item, so an observation's `result` is an index into the deck.

        An item with no answer counts as sent back: a child may skip just what they cannot say.
        """
        results = [
            self.takes[index].result
            if index in self.takes
            else ScreenResult("retry", "no_speech", words=(item.text,), item=item.text)
            for index, item in enumerate(self.deck)
        ]
        report = checker.report(results, age=self.age, language=self.language)
        return replace(report, recordings=len(self.takes))

    def to_dict(self) -> dict[str, Any]:
        """No verdict, since the child is looking."""
        earlier = self.takes.get(self.position)
        return {
            "token": self.token,
            "age": self.age,
            "language": self.language,
            "item": None if self.finished else self.position,
            "attempts": earlier.attempt if earlier else 0,
            "code": self.code,
            "keep_failed": self.keep_failed,
        }
