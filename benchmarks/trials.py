"""Errors made from correct speech, by changing its prompt or its audio."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

import wymowa
from benchmarks.speech import CELL, FADE, SIBILANTS, VOWELS, Utterance
from wymowa.audio import SAMPLE_RATE, Samples
from wymowa_export.corpora import read_manifest

Others = Callable[[str], list[str]]


@dataclass(frozen=True)
class Trial:
    speaker: str
    target: str
    said: str | None  # None for an omission
    sound: wymowa.Sound | None  # None after a retry

    @property
    def verdict(self) -> str:
        return self.sound.verdict if self.sound else "retry"

    @property
    def flagged(self) -> bool:
        return self.verdict in ("substituted", "omitted")


def _trial(checker: wymowa.Checker, utterance: Utterance, number: int, said: str | None) -> Trial:
    result = utterance.screen(checker)
    sound = result.sounds[number] if result.sounds else None
    return Trial(utterance.speaker, result.expected[number], said, sound)


def true_prompts(checker: wymowa.Checker, utterances: Sequence[Utterance]) -> Iterator[Trial]:
    for each in utterances:
        result = each.screen(checker)
        for number, said in enumerate(result.expected):
            if said in CELL:
                sound = result.sounds[number] if result.sounds else None
                yield Trial(each.speaker, said, said, sound)


def swapped_prompts(
    checker: wymowa.Checker, utterances: Sequence[Utterance], others: Others, step: int = 1
) -> Iterator[Trial]:
    """Each sibilant of every `step`th utterance in turn is asked for as one of its `others`."""
    rng = np.random.default_rng(0)
    for each in tqdm(utterances[::step], others.__name__):
        for number, (w, at) in enumerate(each.places()):
            if (said := each.phones[w][at]) in CELL:
                asked = others(said)[rng.integers(len(others(said)))]
                yield _trial(checker, each.asking((w, at), asked), number, said)


def stopped(checker: wymowa.Checker, utterances: Sequence[Utterance]) -> Iterator[Trial]:
    """Each t or d before a vowel is asked for as a sibilant of its voicing."""
    rng = np.random.default_rng(0)
    for each in tqdm(utterances, "stopping"):
        for number, (w, at) in enumerate(each.places()):
            said, *after = each.phones[w][at : at + 2]
            if said in ("t", "d") and VOWELS.intersection(after):
                asked = [phone for row in SIBILANTS[said == "d" :: 2] for phone in row]
                yield _trial(checker, each.asking((w, at), str(rng.choice(asked))), number, said)


def added_to_prompts(checker: wymowa.Checker, utterances: Sequence[Utterance]) -> Iterator[Trial]:
    """A sibilant is asked for before one vowel that has none beside it: an omission."""
    rng = np.random.default_rng(0)
    for each in tqdm(utterances, "omissions"):
        flat, places = [phone for word in each.phones for phone in word], each.places()
        free = [n for n, p in enumerate(flat) if p in VOWELS and flat[max(n - 1, 0)] not in CELL]
        if free:
            number, asked = rng.choice(free), str(rng.choice(list(CELL)))
            yield _trial(checker, each.asking(places[number], asked, flat[number]), number, None)


def spliced_corpus(checker: wymowa.Checker, folder: Path) -> Iterator[Trial]:
    """The edited sound of each clip: the target nearest to the splice."""
    for clip in tqdm(read_manifest(folder), folder.name):
        edit, sounds = clip.model_extra or {}, checker.screen(clip.path, clip.text).sounds
        targets = [sound for sound in sounds if sound.target == edit["target"]]
        sound = min(targets, key=lambda s: abs(s.start - edit["start"]), default=None)
        yield Trial(clip.speaker, edit["target"], edit["realised"], sound)


@dataclass(frozen=True)
class Site:
    """A sibilant between vowels, from the middle of one to the middle of the other."""

    utterance: Utterance
    number: int
    phone: str
    vowel: str  # the one after it
    start: int  # samples
    end: int


def find_sites(checker: wymowa.Checker, utterances: Sequence[Utterance]) -> list[Site]:
    sites = []
    for each in utterances:
        sounds = each.screen(checker).sounds
        for number, (a, b, c) in enumerate(zip(sounds, sounds[1:], sounds[2:], strict=False), 1):
            between = b.target in CELL and {a.target, c.target} <= VOWELS
            if between and a.start < a.end == b.start and b.end == c.start < c.end:
                start, end = (round((s.start + s.end) / 2 * SAMPLE_RATE) for s in (a, c))
                sites.append(Site(each, number, b.target, c.target, start, end))
    return sites


def _join(a: Samples, b: Samples) -> Samples:
    rise = np.linspace(0, 1, FADE, dtype=np.float32)
    return np.concatenate([a[:-FADE], a[-FADE:] * rise[::-1] + b[:FADE] * rise, b[FADE:]])


def _transplant(site: Site, donor: Site | None) -> Utterance:
    samples = site.utterance.samples
    before, after = samples[: site.start], samples[site.end :]
    if donor:
        piece = donor.utterance.samples[donor.start : donor.end]
        before = _join(before, piece * (samples[site.start : site.end].std() / piece.std()))
    return replace(site.utterance, samples=_join(before, after))


def transplants(checker: wymowa.Checker, sites: Sequence[Site], others: Others) -> Iterator[Trial]:
    """Each site gets one of its `others`, from the same speaker and before the same vowel.

    The vowels' edges come with it, as they carry much of what tells ɕ from ʂ.
    """
    rng, donors = np.random.default_rng(0), defaultdict(list)
    for site in sites:
        donors[site.utterance.speaker, site.phone, site.vowel].append(site)
    for site in tqdm(sites, "transplants"):
        for said in others(site.phone):
            pool = donors[site.utterance.speaker, said, site.vowel]
            if pool := [each for each in pool if each.utterance.texts != site.utterance.texts]:
                edited = _transplant(site, pool[rng.integers(len(pool))])
                yield _trial(checker, edited, site.number, said)


def excisions(checker: wymowa.Checker, sites: Sequence[Site]) -> Iterator[Trial]:
    for site in tqdm(sites, "excisions"):
        yield _trial(checker, _transplant(site, None), site.number, None)
