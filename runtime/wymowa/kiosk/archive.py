"""The operator's folder: a subfolder for each child, and the table of reviewed recordings."""

import csv
import io
import re
import secrets
import string
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from wymowa.errors import WymowaError
from wymowa.kiosk.durable import PRIVATE_FILE, PRIVATE_FOLDER, Writer
from wymowa.kiosk.records import Answer, Consent, Marker, Review

MARKER, TABLE, LOCK = "wymowa.json", "labels.csv", ".wymowa-lock"
CONSENT, AUDIO, ANSWER, REVIEW = "consent.json", "audio.wav", "answer.json", "review.json"
COLUMNS = ("path", "speaker", "prompt", "said")
LETTERS = "BCDFGHJKLMNPRSTWXZ"  # they spell no word, and none passes for a digit
CODE, TAKE = re.compile(r"[A-Z]{4}-\d{4}"), re.compile(r"\d{3}-\d")
LOCK_SECONDS = 20


def _new_code() -> str:
    parts = ("".join(secrets.choice(s) for _ in range(4)) for s in (LETTERS, string.digits))
    return "-".join(parts)


def _named(folder: Path, pattern: re.Pattern[str]) -> list[str]:
    return sorted(p.name for p in folder.iterdir() if pattern.fullmatch(p.name) and p.is_dir())


class Archive:
    """The kiosk and a review may have one folder open at once."""

    def __init__(self, root: Path) -> None:
        if not (root / MARKER).is_file():
            raise WymowaError(f"{root} is not a folder that `wymowa kiosk --keep` has made")
        self.root = root
        self.language = Marker.read(root / MARKER).language
        with self._writing() as writer:
            writer.sweep()

    @classmethod
    def create(cls, root: Path, language: str) -> "Archive":
        """Or opens it, if it is there."""
        root.mkdir(PRIVATE_FOLDER, exist_ok=True)
        if not (root / MARKER).exists():
            if any(p.name[0] != "." and p.name != "lost+found" for p in root.iterdir()):
                raise WymowaError(f"{root} holds other files: keep recordings in an empty folder")
            Writer(root).put(root / MARKER, Marker(language=language).to_bytes())
        archive = cls(root)
        archive.check_language(language)
        return archive

    def check_language(self, language: str) -> None:
        if language != self.language:
            raise WymowaError(f"{self.root} is for a {self.language!r} pack, not {language!r}")

    @contextmanager
    def _writing(self) -> Iterator[Writer]:
        with FileLock(self.root / LOCK, timeout=LOCK_SECONDS, mode=PRIVATE_FILE):
            yield Writer(self.root)

    def _child(self, code: str) -> Path:
        if not (CODE.fullmatch(code) and (self.root / code).is_dir()):
            raise WymowaError(f"{self.root} has no child with the code {code!r}")
        return self.root / code

    def _take(self, code: str, take: str) -> Path:
        if not (TAKE.fullmatch(take) and (self._child(code) / take).is_dir()):
            raise WymowaError(f"{code} has no recording {take!r}")
        return self.root / code / take

    def children(self) -> list[str]:
        return _named(self.root, CODE)

    def takes(self, code: str) -> list[str]:
        return _named(self._child(code), TAKE)

    def consent(self, code: str) -> Consent:
        return Consent.read(self._child(code) / CONSENT)

    def audio(self, code: str, take: str) -> Path:
        return self._take(code, take) / AUDIO

    def answer(self, code: str, take: str) -> Answer:
        return Answer.read(self._take(code, take) / ANSWER)

    def review(self, code: str, take: str) -> Review | None:
        path = self._take(code, take) / REVIEW
        return Review.read(path) if path.exists() else None

    def add_child(self, consent: Consent) -> str:
        with self._writing() as writer:
            while (self.root / (code := _new_code())).exists():
                continue
            writer.put(self.root / code, {CONSENT: consent.to_bytes()})
        return code

    def add_answer(self, code: str, item: int, attempt: int, wav: bytes, answer: Answer) -> None:
        with self._writing() as writer:
            folder = self._child(code) / f"{item:03}-{attempt}"
            writer.put(folder, {AUDIO: wav, ANSWER: answer.to_bytes()})

    def add_review(self, code: str, take: str, review: Review) -> None:
        with self._writing() as writer:
            writer.put(self._take(code, take) / REVIEW, review.to_bytes())
            self._write_table(writer)

    def forget(self, code: str) -> None:
        """The rows go first, so the table never names a recording that is gone."""
        with self._writing() as writer:
            folder = self._child(code)
            if (self.root / TABLE).exists():
                try:
                    self._write_table(writer, without=code)
                except WymowaError:  # another child's damaged review must not hold up a deletion
                    (self.root / TABLE).unlink()
            writer.remove(folder)

    def write_table(self) -> None:
        with self._writing() as writer:
            self._write_table(writer)

    def _rows(self, without: str | None) -> Iterator[tuple[str, ...]]:
        for code in (code for code in self.children() if code != without):
            for take in self.takes(code):
                if (review := self.review(code, take)) and review.prompt:
                    said = " ".join(filter(None, review.said))
                    yield f"{code}/{take}/{AUDIO}", code, review.prompt, said

    def _write_table(self, writer: Writer, without: str | None = None) -> None:
        text = io.StringIO()
        csv.writer(text).writerows([COLUMNS, *self._rows(without)])
        writer.put(self.root / TABLE, text.getvalue().encode("utf-8-sig"))
