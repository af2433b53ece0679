"""Feedback for the caregiver. Every sentence is one of the pack's templates."""

import re
from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from typing import Any

from wymowa.errors import WymowaError
from wymowa.results import Feedback, Position, Reason, Sound
from wymowa.screening import SURE

MAX_AGE = 120
FIELD = re.compile(r"\{([^{}]*)\}")


def check_age(age: float | None) -> None:
    if age is not None and not (isinstance(age, Real) and 0 < age <= MAX_AGE):
        raise WymowaError(
            f"age must be a number of years, above 0 and at most {MAX_AGE}, not {age!r}"
        )


class Assistant:
    def __init__(self, feedback: Mapping[str, Any], language: str) -> None:
        if language not in list(feedback["templates"]):
            known = " or ".join(feedback["templates"])
            raise WymowaError(f"this pack has no feedback in {language!r}: choose {known}")
        self._templates: Mapping[str, str] = feedback["templates"][language]
        self._spelling: Mapping[str, str] = feedback["spelling"]
        self._series = {
            phone: (name, series)
            for name, series in feedback["series"].items()
            for phone in series["phones"]
        }

    def say(self, template: str, **fields: object) -> Feedback:
        # Not str.format, which lets a template reach into objects.
        text = FIELD.sub(lambda at: str(fields.get(at[1], at[0])), self._templates[template])
        return Feedback(template, text)

    def texts(self, prefix: str) -> dict[str, str]:
        """A group of templates, by the rest of their names."""
        named = self._templates.items()
        return {name.removeprefix(prefix): text for name, text in named if name.startswith(prefix)}

    def where(self, position: Position) -> str:
        return self._templates.get(f"position.{position}", "")  # older packs never say where

    def retry(self, reason: Reason) -> tuple[Feedback, ...]:
        return (self.say(f"retry.{reason}"),)

    def advise(
        self, words: Sequence[str], sounds: Sequence[Sound], age: float | None
    ) -> tuple[Feedback, ...]:
        """What was heard; then, for sure findings only, what it means and how to practise."""
        heard: list[Feedback] = []
        advice: list[Feedback] = []
        for sound in sounds:
            if sound.verdict in ("correct", "unchecked"):
                continue
            fields = {
                "word": words[sound.word],
                "target": self.spell(sound.target),
                "position": self.where(sound.position),
            }
            if sound.verdict == "unsure" or sound.confidence < SURE:
                heard.append(
                    self.say("unsure" if sound.verdict == "unsure" else "different", **fields)
                )
            else:
                heard.append(self.say(sound.verdict, **fields, realised=self.spell(sound.realised)))
                advice += self._advice(sound, age)
        if not heard:
            checked = any(sound.verdict == "correct" for sound in sounds)
            heard.append(self.say("correct" if checked else "nothing_checked"))
        return tuple(dict.fromkeys([*heard, *advice, self.say("limits")]))

    def spell(self, phone: str | None) -> str:
        return self._spelling.get(phone or "", phone or "")

    def _advice(self, sound: Sound, age: float | None) -> Iterator[Feedback]:
        if sound.target not in self._series:
            yield self.say("practise.any")
            return
        name, series = self._series[sound.target]
        fields = {"target": self.spell(sound.target), "years": series["settled_by"]}
        if sound.errors != ("place",) or sound.realised not in series["stand_ins"]:
            yield self.say("meaning.uncommon", **fields)
        elif age is None:
            yield self.say("meaning.common", **fields)
        else:
            yield self.say(
                "meaning.early" if age < series["settled_by"] else "meaning.late", **fields
            )
        # The tips are about where the tongue goes, which is no help for the other errors.
        yield self.say(f"practise.{name}" if "place" in sound.errors else "practise.any")
