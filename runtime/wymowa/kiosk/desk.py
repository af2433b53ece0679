"""The kiosk's work, apart from HTTP: one visit at a time, and what is kept of it."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from wymowa import Checker, Deck, Feedback, Report, ScoreResult, ScreenResult, WymowaError
from wymowa.assistant import check_age
from wymowa.kiosk.archive import Archive
from wymowa.kiosk.records import Answer, Consent
from wymowa.kiosk.texts import Texts, fill
from wymowa.kiosk.visit import Visit
from wymowa.kiosk.wav import Sound
from wymowa.layout import sections
from wymowa.pack import ASSETS

# The other reasons for a retry are about the words, which the check does not mind.
MICROPHONE_FAULTS = ("no_speech", "too_noisy", "clipped", "narrowband")

log = logging.getLogger(__name__)


@contextmanager
def _keeping(visit: Visit) -> Iterator[None]:
    """A full disk must not cost the caregiver their report."""
    try:
        yield
    except (OSError, WymowaError) as error:
        visit.keep_failed = True
        log.error("wymowa: a record was not kept: %s", error)


@dataclass
class Desk:
    """Not for several threads at once."""

    screener: Checker
    scorer: Checker
    deck: Deck
    texts: Texts
    archive: Archive | None = None
    visit: Visit | None = None

    def warm_up(self) -> None:
        """The first call compiles and loads. No child should wait for that."""
        self.screener.screen(ASSETS / "demo/szafa.opus", self.deck[0])
        self.scorer.score(ASSETS / "demo/think.opus", "I think the water is very cold")

    def limits(self, language: str) -> list[str]:
        """What ends every report, whatever the age."""
        return sections(self.screener.report([], age=1, language=language))["limits"]

    def begin(self, age: float, language: str, consent: bool) -> Visit:
        """The earlier visit is gone from here on."""
        check_age(age)
        if language not in self.texts:
            raise WymowaError(f"language must be {' or '.join(self.texts)}, not {language!r}")
        if consent and not self.archive:
            raise WymowaError("this kiosk keeps no recordings, so it takes no consent")
        self.visit = visit = Visit(self.deck, age, language)
        if consent and self.archive:
            agreed = Consent(age=age, language=language, text=self.texts[language]["consent.text"])
            with _keeping(visit):
                visit.code = self.archive.add_child(agreed)
        return visit

    def find(self, token: str) -> Visit | None:
        visit = self.visit
        found = visit and secrets.compare_digest(token.encode(), visit.token.encode())
        return visit if found else None

    def end(self) -> None:
        self.visit = None

    def check_microphone(self, sound: Sound, language: str | None) -> tuple[Feedback, ...]:
        """How to record better; nothing if the recording will do."""
        result = self._screen(sound, 0, language)
        return result.feedback if result.reason in MICROPHONE_FAULTS else ()

    def _screen(self, sound: Sound, item: int, language: str | None) -> ScreenResult:
        return self.screener.screen(
            sound.samples, self.deck[item], sample_rate=sound.rate, language=language
        )

    def answer(self, visit: Visit, sound: Sound, repeated: bool) -> ScreenResult:
        item = visit.position
        result = self._screen(sound, item, visit.language)
        take = visit.answer(result, sound.to_wav(), repeated)
        if self.archive and visit.code:
            record = Answer(
                names=list(self.deck[item].names),
                repeated=take.repeated,
                sample_rate=sound.rate,
                result=result.to_dict(),
            )
            with _keeping(visit):
                self.archive.add_answer(visit.code, item, take.attempt, take.wav, record)
        return result

    def withdraw(self, visit: Visit) -> None:
        """The caregiver takes their consent back."""
        if self.archive and visit.code in self.archive.children():
            self.archive.forget(visit.code)
        visit.code, visit.keep_failed = None, False

    def report(self, visit: Visit) -> tuple[Report, list[str]]:
        """With notes on how the answers were given, and on what is kept."""
        texts, notes = self.texts[visit.language], []
        if missing := len(self.deck) - len(visit.takes):
            notes.append(fill(texts["note.unanswered"], count=missing, total=len(self.deck)))
        if words := visit.repeated():
            notes.append(fill(texts["note.repeated"], words=", ".join(words)))
        if visit.code:
            notes.append(fill(texts["note.code"], code=visit.code))
        if visit.keep_failed:
            notes.append(texts["note.keep_failed"])
        return visit.report(self.screener), notes

    def practise(self, sound: Sound, text: str, language: str | None) -> ScoreResult:
        return self.scorer.score(sound.samples, text, sample_rate=sound.rate, language=language)
