"""What the kiosk keeps, as JSON. docs/recordings.md has the format; later releases must read it."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from wymowa.errors import WymowaError
from wymowa.files import MEGABYTE, read_bytes
from wymowa.kiosk.web import first_fault

FORMAT = 1


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    time: str = Field(default_factory=_now)

    def to_bytes(self) -> bytes:
        return f"{self.model_dump_json(indent=1)}\n".encode()

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            saved = json.loads(read_bytes(path, MEGABYTE))
            if (version := saved["format"]) > FORMAT:
                raise WymowaError(f"{path} has format {version}: upgrade wymowa to open it")
            return cls.model_validate(saved)
        except (ValueError, KeyError, TypeError) as error:
            cause = first_fault(error) if isinstance(error, ValidationError) else repr(error)
            raise WymowaError(f"{path} is damaged ({cause})") from error


class Marker(Record):
    """Says that a folder is the kiosk's."""

    language: str  # the one that the children speak


class Consent(Record):
    age: float
    language: str
    text: str  # word for word what the caregiver agreed to


class Answer(Record):
    names: list[str]  # the item's, the main one first
    repeated: bool
    sample_rate: int
    result: dict[str, Any]  # the model's, as `to_dict()` gives it


class Review(Record):
    """A person's word on one recording. With no prompt, the recording is of no use."""

    prompt: str | None
    expected: list[str] = []
    said: list[str] = []  # for each expected phone: itself, a bracketed substitute, or ""
