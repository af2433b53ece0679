"""From many words' verdicts to patterns. The numbers and the changes are the pack's."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

from wymowa.report import (
    Band,
    Cell,
    ChangeKind,
    Observation,
    Outcome,
    Pattern,
    SeriesStatus,
    SeriesSummary,
)
from wymowa.results import Position, Reason, ScreenResult
from wymowa.screening import SURE
from wymowa.text.inventory import Inventory

ANY_OTHER = "*"  # in a change's `realised`: each sound that no other change lists

Unheard = frozenset[tuple[str, str]]
Seen = list[tuple[str, Observation]]  # each with what counts as its word


@dataclass(frozen=True)
class Change:
    name: str
    kind: ChangeKind
    targets: frozenset[str]
    realised: frozenset[str]  # "" is an omission

    def explains(self, sound: Observation) -> bool:
        heard = sound.realised or ""
        return sound.changed and sound.target in self.targets and heard in self.realised


@dataclass(frozen=True)
class Scope:
    """The sounds in which to look for a change, and how much of it makes a pattern there."""

    targets: frozenset[str]
    position: Position | None
    words: int
    share: float


@dataclass(frozen=True)
class Tally:
    outcome: Outcome
    sounds: tuple[Observation, ...]
    grid: dict[str, dict[Position, Cell]]
    series: dict[str, SeriesSummary]
    patterns: tuple[Pattern, ...]
    isolated: tuple[Observation, ...]  # changes that are in no pattern
    retries: dict[str, Reason]  # prompts that no attempt got through


def _identity(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


def _prompt(result: ScreenResult) -> str:
    return result.item or " ".join(result.words)


def _settle(attempts: Sequence[Observation], doubtful_flags: int) -> Observation:
    """Attempts at one sound give the verdict that most of them share."""
    votes = Counter((sound.verdict, sound.realised) for sound in attempts if sound.judged)
    if not votes:
        return attempts[-1]
    winner, count = votes.most_common(1)[0]
    against = votes.total() - count + (doubtful_flags if winner[0] == "correct" else 0)
    sound = next(sound for sound in attempts if (sound.verdict, sound.realised) == winner)
    return sound if count > against else replace(sound, verdict="disagree", realised=None)


def _observe(results: Sequence[ScreenResult], unheard: Unheard) -> Seen:
    attempts: dict[tuple[str, str, Position, int], list[Observation]] = {}
    doubtful_flags: Counter[object] = Counter()
    for number, result in enumerate(results):
        # An item's names are one word: "kosz" and "koszyk" are not two pieces of evidence.
        one_word = result.item and " " not in result.item
        earlier: Counter[object] = Counter()
        for sound in result.sounds if result.status == "ok" else ():
            earlier[place := (one_word or sound.word, sound.target, sound.position)] += 1
            flagged = sound.verdict in ("substituted", "omitted")
            if sound.verdict == "unchecked":
                continue
            if flagged and (sound.target, sound.realised or "") in unheard:
                continue
            word = result.words[sound.word]
            identity = _identity(_prompt(result) if one_word else word)
            key = (identity, sound.target, sound.position, earlier[place])
            sure = sound.verdict == "correct" or (flagged and sound.confidence >= SURE)
            doubtful_flags[key] += flagged and not sure
            verdict, realised = (sound.verdict, sound.realised) if sure else ("unsure", None)
            attempts.setdefault(key, []).append(
                Observation(word, *key[1:3], verdict, realised, number, sound.start, sound.end)
            )
    return [(key[0], _settle(each, doubtful_flags[key])) for key, each in attempts.items()]


def _words(seen: Iterable[tuple[str, Observation]]) -> int:
    return len({word for word, _ in seen})


def _cell(sounds: Iterable[Observation]) -> Cell:
    sounds = tuple(sounds)
    changed, judged = sum(s.changed for s in sounds), sum(s.judged for s in sounds)
    return Cell(judged - changed, changed, len(sounds) - judged, sounds)


def _retries(results: Sequence[ScreenResult]) -> tuple[int, dict[str, Reason]]:
    """How many prompts were screened, and why each of the others was last sent back."""
    heard = {_identity(_prompt(result)) for result in results if result.status == "ok"}
    last = {_identity(_prompt(result)): result for result in results}
    return len(heard), {
        _prompt(r): r.reason for key, r in last.items() if r.reason and key not in heard
    }


def _outcome(patterns: Sequence[Pattern], complete: bool) -> Outcome:
    """The gravest pattern comes first. Reassurance needs evidence on everything."""
    gravest: Outcome = patterns[0].band if patterns else "clear"
    return gravest if complete or gravest in ("watch", "consult") else "incomplete"


class Tallier:
    def __init__(self, feedback: Mapping[str, Any], inventory: Inventory, unheard: Unheard) -> None:
        self._rule, self._series = feedback["report"], feedback["series"]
        self._inventory, self._unheard = inventory, unheard
        self._phones = [phone for each in self._series.values() for phone in each["phones"]]
        self._changes = [
            Change(c["name"], c["kind"], frozenset(c["targets"]), frozenset(c["realised"]))
            for c in self._rule["changes"]
        ]

    def tally(self, results: Sequence[ScreenResult], age: float) -> Tally:
        seen = [each for each in _observe(results, self._unheard) if each[1].target in self._phones]
        sounds = tuple(sound for _, sound in seen)
        heard, retries = _retries(results)
        # If most recordings were of other words, the rest may have passed for theirs by chance.
        muddled = [*retries.values()].count("wrong_prompt") > heard
        patterns = self._patterns([each for each in seen if each[1].judged and not muddled], age)
        series = {
            name: self._summarise(tuple(each["phones"]), seen, patterns)
            for name, each in self._series.items()
        }
        grid = {
            phone: {
                at: _cell(s for s in sounds if (s.target, s.position) == (phone, at))
                for at in get_args(Position)
            }
            for phone in self._phones
        }
        explained = {sound for pattern in patterns for sound in pattern.evidence}
        isolated = tuple(sound for sound in sounds if sound.changed and sound not in explained)

        share = self._rule["clear"]["share"]
        # The words that were sent back may be just those that the child cannot say.
        complete = heard >= share * (heard + len(retries)) and all(
            each.status in ("clear", "pattern")
            and sum(s.target in each.phones for s in isolated) <= (1 - share) * each.judged
            for each in series.values()
        )
        return Tally(
            _outcome(patterns, complete), sounds, grid, series, patterns, isolated, retries
        )

    def _changes_in(self, judged: Seen) -> Iterator[Change]:
        others = sorted(
            {
                sound.realised
                for _, sound in judged
                if sound.changed and sound.realised
                if not any(change.explains(sound) for change in self._changes)
            }
        )
        for change in self._changes:
            if ANY_OTHER not in change.realised:
                yield change
            else:
                yield from (replace(change, realised=frozenset([other])) for other in others)

    def _audible(self, change: Change) -> frozenset[str]:
        """The targets whose plainest form of a change the pack can hear."""
        inventory = self._inventory

        def plainest(target: str) -> str:
            known = sorted(change.realised & inventory.features.keys())
            return min(
                known, key=lambda p: len(inventory.errors(target, p)), default=min(change.realised)
            )

        return frozenset(t for t in change.targets if (t, plainest(t)) not in self._unheard)

    def _candidates(self, judged: Seen) -> Iterator[tuple[Change, Scope]]:
        """The widest first. One sound or position needs more, as false alarms gather there."""
        changes = [(change, self._audible(change)) for change in self._changes_in(judged)]
        for change, targets in changes:
            groups = [targets & {*series["phones"]} for series in self._series.values()]
            for group in dict.fromkeys([targets, *groups]):
                enough = self._rule["wide" if len(group) > 1 else "narrow"]
                yield change, Scope(group, None, **enough)
        for change, targets in changes:
            for position in get_args(Position):
                yield change, Scope(targets, position, **self._rule["narrow"])
            for phone in filter(targets.__contains__, self._phones):
                yield change, Scope(frozenset([phone]), None, **self._rule["narrow"])

    def _patterns(self, judged: Seen, age: float) -> tuple[Pattern, ...]:
        patterns: list[Pattern] = []
        for change, scope in self._candidates(judged):
            within = [
                (word, sound)
                for word, sound in judged
                if sound.target in scope.targets and scope.position in (None, sound.position)
            ]
            shown = [each for each in within if change.explains(each[1])]
            count, total = _words(shown), _words(within)
            if count < max(scope.words, scope.share * total):
                continue
            evidence = tuple(sound for _, sound in shown)
            if any(p.kind == change.kind and {*p.evidence} & {*evidence} for p in patterns):
                continue
            targets = tuple(p for p in self._phones if any(s.target == p for s in evidence))
            commonest = (
                Counter(s.realised for s in evidence if s.target == p).most_common(1)[0][0]
                for p in targets
            )
            realised, band = tuple(filter(None, commonest)), self._band(change, evidence, age)
            patterns.append(
                Pattern(
                    change.name,
                    change.kind,
                    band,
                    targets,
                    realised,
                    scope.position,
                    count,
                    total,
                    evidence,
                )
            )
        return tuple(sorted(patterns, key=lambda pattern: -get_args(Band).index(pattern.band)))

    def _band(self, change: Change, evidence: Sequence[Observation], age: float) -> Band:
        series = usual_in(change.kind, evidence, self._series)
        if series is None or age >= series["settled_by"]:
            return "consult"
        return "typical" if age < series["expected_by"] else "watch"

    def _summarise(
        self, phones: tuple[str, ...], seen: Seen, patterns: Sequence[Pattern]
    ) -> SeriesSummary:
        seen = [each for each in seen if each[1].target in phones]
        judged = _words(each for each in seen if each[1].judged)
        right = _words(seen) - _words(each for each in seen if each[1].verdict != "correct")
        clear = self._rule["clear"]

        def in_doubt(phone: str) -> bool:
            """The rest of a series must not vouch for a sound that seldom came out right."""
            own = [each for each in seen if each[1].target == phone]
            changed = _words(each for each in own if each[1].changed)
            correct = _words(each for each in own if each[1].verdict == "correct")
            return changed > max(1, correct) or (not correct and _words(own) >= clear["words"])

        status: SeriesStatus
        if any({*pattern.targets} & {*phones} for pattern in patterns):
            status = "pattern"
        elif judged < clear["words"]:
            status = "too_little"
        elif right < clear["share"] * _words(seen) or any(map(in_doubt, phones)):
            status = "unclear"
        else:
            status = "clear"
        return SeriesSummary(phones, status, judged)


def usual_in(
    kind: ChangeKind, evidence: Sequence[Observation], series: Mapping[str, Any]
) -> Mapping[str, Any] | None:
    """The series whose usual stand-ins these all are, if there is one."""
    for each in series.values() if kind == "place" else ():
        if all(s.target in each["phones"] and s.realised in each["stand_ins"] for s in evidence):
            return each  # type: ignore[no-any-return]
    return None
