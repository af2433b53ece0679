"""Reports on speakers simulated from real ones: some correct, some with one consistent change."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import click
import numpy as np

import wymowa
from benchmarks import speech
from benchmarks.common import corpora_argument, pack_option, percent, print_table
from benchmarks.speech import SIBILANTS, Utterance

REPORTS = 40  # for each speaker and change
WORDS = 17  # for each series: 51 in all, as in the deck
AGE = 7  # at which every pattern sends a child to a therapist
OUTCOMES = ("clear", "incomplete", "consult")

DENTAL, RETROFLEX, PALATAL = zip(*SIBILANTS, strict=True)
VOICELESS, VOICED = SIBILANTS[0] + SIBILANTS[2], SIBILANTS[1] + SIBILANTS[3]

# From each sound that is asked for to the one that is said in its place.
CHANGES: dict[str, dict[str, str]] = {
    "None": {},
    "sz series as s": dict(zip(RETROFLEX, DENTAL, strict=True)),
    "sz series as ś": dict(zip(RETROFLEX, PALATAL, strict=True)),
    "s series as ś": dict(zip(DENTAL, PALATAL, strict=True)),
    "ś series as s": dict(zip(PALATAL, DENTAL, strict=True)),
    "Devoicing": dict(zip(VOICED, VOICELESS, strict=True)),
}


def _asking(word: Utterance, change: Mapping[str, str]) -> Utterance:
    """A word that this speech would be, with the change. No word ends in a voiced sibilant."""
    undone, (*inner, last) = {said: asked for asked, said in change.items()}, word.phones[0]
    last = last if undone.get(last) in VOICED and last in VOICELESS else undone.get(last, last)
    return replace(word, phones=[[*(undone.get(phone, phone) for phone in inner), last]])


def _reports(
    checker: wymowa.Checker, words: Sequence[Utterance], change: Mapping[str, str]
) -> Iterator[wymowa.Report]:
    """The speaker never says a sound that they change, so words that hold one are left out."""
    sayable = [word for word in words if not change.keys() & set(word.phones[0])]
    offered = [*sayable, *(_asking(word, change) for word in sayable if change)]
    screened = cache(lambda number: offered[number].screen(checker))
    rng = np.random.default_rng(0)
    for _ in range(REPORTS):
        chosen: dict[str, int] = {}
        for series in (RETROFLEX, PALATAL, DENTAL):
            wanted = len(chosen) + WORDS
            for number in rng.permutation(len(offered)).tolist():
                if len(chosen) < wanted and set(series) & set(offered[number].phones[0]):
                    chosen.setdefault(offered[number].texts[0].lower(), number)
        yield checker.report(map(screened, chosen.values()), age=AGE)


def _finds(report: wymowa.Report, change: Mapping[str, str]) -> bool:
    """Most of some pattern's evidence is this very change."""
    return any(
        2 * sum(change.get(sound.target) == sound.realised for sound in pattern.evidence)
        > len(pattern.evidence)
        for pattern in report.patterns
    )


@click.command(help=__doc__)
@corpora_argument
@pack_option
def main(corpora: Path, pack: str) -> None:
    checker = wymowa.load(pack)
    words = list(speech.single_words(checker, speech.sentences(corpora / "pl-nemo", pack)))
    voices = [
        [w for w in words if w.speaker == name] for name in sorted({w.speaker for w in words})
    ]
    voices += [speech.raised(voice) for voice in voices]
    rows = []
    for name, change in CHANGES.items():
        reports = [report for voice in voices for report in _reports(checker, voice, change)]
        outcomes = Counter[str](report.outcome for report in reports)
        found = percent(_finds(report, change) for report in reports) if change else ""
        rows.append([name, found, *(f"{100 * outcomes[o] / len(reports):.1f} %" for o in OUTCOMES)])
    print_table(["Change", "Found", *(f"`{outcome}`" for outcome in OUTCOMES)], rows)


if __name__ == "__main__":
    main()
