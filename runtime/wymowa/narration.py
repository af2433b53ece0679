"""A tally in words: the report's sentences, and the answers to a caregiver's questions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from wymowa.assistant import Assistant
from wymowa.report import CHANGE_KINDS, QUESTIONS, Answer, ChangeKind, Pattern, Report
from wymowa.results import Feedback, ScreenResult
from wymowa.tally import Tallier, Tally, Unheard, usual_in
from wymowa.text.inventory import Inventory

STATEMENTS = ("screening", "untested", "distortions", "worried", "unreviewed")
PRACTICE_WORDS = 6

Sentences = list[Feedback]


def _listed(words: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(words))


class Narrator:
    def __init__(
        self, feedback: Mapping[str, Any], language: str, inventory: Inventory, unheard: Unheard
    ) -> None:
        self._assistant = Assistant(feedback, language)
        self._say = self._assistant.say
        self._tallier = Tallier(feedback, inventory, unheard)
        self._series: Mapping[str, Any] = feedback["series"]
        self._language, self._inventory, self._unheard = language, inventory, unheard

    def report(self, results: Sequence[ScreenResult], age: float) -> Report:
        tally = self._tallier.tally(results, age)
        patterns = tuple(replace(p, feedback=tuple(self._describe(p))) for p in tally.patterns)
        outcome = self._say(f"outcome.{tally.outcome}")
        found = [sentence for pattern in patterns for sentence in pattern.feedback]
        rest, practice = list(self._rest(tally)), list(self._practice(patterns))
        again, words = self._again(tally)
        not_checked = list(self._not_checked(tally))
        stated = {name: self._say(f"statement.{name}") for name in STATEMENTS}

        def among(*prefixes: str) -> Sentences:
            return [sentence for sentence in found if sentence.id.startswith(prefixes)]

        why = [self._say("why.pattern"), *among("pattern.", "why.")]
        answers = {
            "what_was_heard": [*among("pattern."), *rest],
            "why_flagged": why if patterns else [self._say("why.nothing"), why[0]],
            "is_it_normal": [outcome, *among("pattern.", "band.")],
            "how_to_practise": practice or [self._say("practise.nothing")],
            "see_therapist": [outcome, stated["worried"]],
            "is_it_a_disorder": [self._say("answer.diagnosis"), stated["worried"]],
            "how_reliable": [self._say("answer.reliability"), *stated.values()],
            "what_was_not_checked": not_checked,
            "what_to_record_again": [*again, self._say("again.how")],
        }
        heard = {sound.realised for sound in tally.sounds if sound.realised}
        return Report(
            age=float(age),
            language=self._language,
            recordings=len(results),
            outcome=tally.outcome,
            grid=tally.grid,
            series=tally.series,
            patterns=patterns,
            record_again=words,
            not_checked=tuple(not_checked),
            feedback=(outcome, *found, *rest, *practice, *again, *stated.values()),
            questions=QUESTIONS,
            answers=tuple(self._answer(name, answers[name]) for name in QUESTIONS),
            labels=self._assistant.texts("label.") | self._assistant.texts("position."),
            spelling={p: self._assistant.spell(p) for p in (*tally.grid, *sorted(heard))},
        )

    def _answer(self, name: str, sentences: Sentences) -> Answer:
        text = " ".join(sentence.text for sentence in sentences)
        return Answer(name, self._say(f"question.{name}").text, text, tuple(sentences))

    def _letters(self, phones: Iterable[str]) -> str:
        return _listed(map(self._assistant.spell, phones))

    def _describe(self, pattern: Pattern) -> Iterator[Feedback]:
        yield self._say(
            "pattern.substituted" if pattern.realised else "pattern.omitted",
            targets=self._letters(pattern.targets),
            realised=self._letters(pattern.realised),
            count=pattern.count,
            total=pattern.total,
            words=_listed(sound.word for sound in pattern.evidence),
        )
        if pattern.position:
            yield self._say("pattern.position", position=self._assistant.where(pattern.position))
        yield self._say(f"why.{pattern.change}")
        if series := usual_in(pattern.kind, pattern.evidence, self._series):
            ages = {"expected": series["expected_by"], "settled": series["settled_by"]}
            yield self._say(f"band.{pattern.band}", **ages)
        else:
            yield self._say("band.unusual")

    def _rest(self, tally: Tally) -> Iterator[Feedback]:
        """What was heard outside the patterns, which leads to no advice."""
        for status in ("too_little", "unclear", "clear"):
            phones = [
                p for each in tally.series.values() if each.status == status for p in each.phones
            ]
            if status == "clear":  # nothing is said for a sound that was never judged
                phones = [
                    p for p in phones if any(s.judged and s.target == p for s in tally.sounds)
                ]
            if phones:
                yield self._say(f"series.{status}", targets=self._letters(phones))
        if tally.isolated:
            spell = self._assistant.spell
            swaps = (
                f"{s.word} ({spell(s.target)} → {spell(s.realised) or '–'})" for s in tally.isolated
            )
            yield self._say("isolated", words=_listed(swaps))

    def _practice(self, patterns: Sequence[Pattern]) -> Iterator[Feedback]:
        """A tip about the tongue is for a change of place that has outlasted its usual age."""
        tips: dict[str, list[str]] = {}
        for pattern in patterns:
            series = [
                n for n, each in self._series.items() if {*pattern.targets} <= {*each["phones"]}
            ]
            placed = series and pattern.kind == "place" and pattern.band != "typical"
            tips.setdefault(series[0] if placed else "any", []).extend(
                s.word for s in pattern.evidence
            )
        for tip, words in tips.items():
            yield self._say("practise.words", words=_listed(words[:PRACTICE_WORDS]))
            yield self._say(f"practise.{tip}")

    def _again(self, tally: Tally) -> tuple[Sentences, tuple[str, ...]]:
        sentences, words = [], list(tally.retries)
        for reason in dict.fromkeys(tally.retries.values()):
            prompts = _listed(prompt for prompt in tally.retries if tally.retries[prompt] == reason)
            sentences += [self._say("again.retry", words=prompts), *self._assistant.retry(reason)]
        for verdict in ("disagree", "unsure"):
            if unsettled := [sound.word for sound in tally.sounds if sound.verdict == verdict]:
                sentences.append(self._say(f"again.{verdict}", words=_listed(unsettled)))
                words += unsettled
        return sentences, tuple(dict.fromkeys(words))

    def _unheard_kinds(self, target: str, checked: Iterable[str]) -> set[ChangeKind]:
        """A swap of two features goes unmentioned where one of them is unheard by itself."""
        kinds: set[ChangeKind] = set()
        swaps = []
        for other in (other for phone, other in self._unheard if phone == target):
            if other in checked:
                errors = self._inventory.errors(target, other)
                swaps.append([kind for kind in CHANGE_KINDS if kind in errors])
            else:
                kinds.add("other" if other else "omission")
        for errors_of_swap in sorted(swaps, key=lambda each: (len(each), each)):
            if kinds.isdisjoint(errors_of_swap):
                kinds.update(errors_of_swap)
        return kinds

    def _not_checked(self, tally: Tally) -> Iterator[Feedback]:
        yield self._say("statement.distortions")
        yield self._say("not_checked.other_sounds")
        judged = {sound.target for sound in tally.sounds if sound.judged}
        if never := self._letters(phone for phone in tally.grid if phone not in judged):
            yield self._say("not_checked.never_judged", targets=never)
        unheard = {phone: self._unheard_kinds(phone, tally.grid) for phone in tally.grid}
        for kind in CHANGE_KINDS:
            if targets := self._letters(phone for phone in unheard if kind in unheard[phone]):
                yield self._say(f"not_checked.{kind}", targets=targets)
