"""What gets a `retry`, and what must not."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import soxr
from scipy import signal

import wymowa
from benchmarks import speech
from benchmarks.common import corpora_argument, pack_option, percent, print_table
from benchmarks.speech import CELL, SHORTEST_WORD, SIBILANTS, VOWELS, Utterance, excerpt, in_silence
from wymowa.audio import SAMPLE_RATE, Samples, load_audio
from wymowa_export.corpora import read_manifest, split_noise

CLIPS = 300
HESITATION = 0.5  # seconds

Case = tuple[Samples, str]
Job = Callable[..., wymowa.ScreenResult | wymowa.ScoreResult]


def _no_speech(noise: Sequence[Samples]) -> Iterator[Samples]:
    rng, length = np.random.default_rng(0), 2 * SAMPLE_RATE
    yield from (np.full(length, level, np.float32) for level in (0, 0.3))
    for hertz in (50, 120, 440, 1000, 3000, 6000):
        tone = (0.3 * np.sin(2 * np.pi * hertz * np.arange(length) / SAMPLE_RATE)).astype("f")
        yield from (tone, in_silence(excerpt(tone, 0, 0.6)))
    for level in (1e-4, 1e-2, 0.2):
        hiss = rng.normal(0, level, length).astype(np.float32)
        yield from (hiss, in_silence(excerpt(hiss, 0, 0.6)))
    for samples in noise:
        starts = range(0, len(samples) - length, length)
        yield from (samples[start : start + length] for start in starts)


def _telephone(samples: Samples) -> Samples:
    return np.asarray(soxr.resample(soxr.resample(samples, SAMPLE_RATE, 8000), 8000, SAMPLE_RATE))


def _headset(samples: Samples) -> Samples:
    """At 8 kHz, and then brought back by a cheap resampler, which leaves an image above 4 kHz."""
    narrow = soxr.resample(samples, SAMPLE_RATE, 8000)
    filled = np.interp(np.arange(2 * len(narrow)) / 2, np.arange(len(narrow)), narrow)
    return np.asarray(filled, np.float32)


def _muffled(samples: Samples) -> Samples:
    """The high band filtered out, and a converter's hiss in its place."""
    low = signal.sosfilt(signal.butter(10, 3400, fs=SAMPLE_RATE, output="sos"), samples)
    hiss = np.random.default_rng(0).normal(0, low.std() / 50, len(low))
    return np.asarray(low + hiss, np.float32)


def _one_word_of_each(checker: wymowa.Checker, said: Sequence[Case]) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    for samples, text in said:
        words = checker.score(samples, text, sample_rate=SAMPLE_RATE).words
        if usable := [w for w in words if len(w.phones) >= SHORTEST_WORD and w.end > w.start]:
            word = usable[rng.integers(len(usable))]
            yield in_silence(excerpt(samples, word.start, word.end)), word.text


def _mismatched(said: Sequence[Case]) -> list[Case]:
    rng, texts = np.random.default_rng(0), sorted({text for _, text in said})
    return [(x, str(rng.choice([t for t in texts if t != text]))) for x, text in said]


def _cases(
    checker: wymowa.Checker, said: Sequence[Case], noise: Sequence[Samples], word: str
) -> dict[str, list[Case]]:
    said = said[:: max(1, len(said) // CLIPS)]
    words = list(_one_word_of_each(checker, said))
    return {
        "The sentence": list(said),
        "The word": words,
        "Another sentence": _mismatched(said),
        "Another word": _mismatched(words),
        "A sentence, for one word": [(x, word) for x, _ in said],
        "No speech": [(samples, word) for samples in _no_speech(noise)],
        "Through 8 kHz": [(_telephone(x), text) for x, text in said],
        "Through 8 kHz, resampled cheaply": [(_headset(x), text) for x, text in said],
        "Cut at 3.4 kHz, with hiss": [(_muffled(x), text) for x, text in said],
    }


def _outcome(results: Iterable[wymowa.ScreenResult | wymowa.ScoreResult]) -> str:
    reasons = [result.reason for result in results]
    commonest = Counter(filter(None, reasons)).most_common(1)
    return percent(reasons) + (f" (`{commonest[0][0]}`)" if commonest else "")


def _run(job: Job, cases: Iterable[Case]) -> str:
    return _outcome(job(samples, text, sample_rate=SAMPLE_RATE) for samples, text in cases)


def _childlike(word: Utterance, rng: np.random.Generator) -> Utterance:
    """A prompt that this speech gets wrong in every sibilant, with l for r and a consonant less."""
    asked = [
        SIBILANTS[CELL[p][0]][CELL[p][1] != 1] if p in CELL else "r" if p == "l" else p
        for p in word.phones[0]
    ]
    vowels = [at for at, phone in enumerate(asked) if phone in VOWELS]
    asked.insert(rng.choice(vowels or [0]), str(rng.choice(list("ktpvr"))))
    return replace(word, phones=[asked])


def _single_words(
    checker: wymowa.Checker, sentences: Sequence[Utterance]
) -> dict[str, list[Utterance]]:
    rng = np.random.default_rng(0)
    cases: dict[str, list[Utterance]] = {}
    for each in sentences:
        times = speech.word_times(checker, each)
        usable = [w for w in range(2, len(times)) if speech.is_test_word(each.phones[w], *times[w])]
        if not usable:
            continue
        w = rng.choice(usable)
        samples, sounds = excerpt(each.samples, *times[w]), each.screen(checker).sounds
        word = Utterance(each.speaker, in_silence(samples), [each.texts[w]], [each.phones[w]])
        vowel = max((s for s in sounds if s.target in VOWELS), key=lambda s: s.end - s.start)
        held = np.resize(
            excerpt(each.samples, vowel.start, vowel.end), int(HESITATION * SAMPLE_RATE)
        )
        pause = np.zeros(SAMPLE_RATE // 3, np.float32)
        audio = {
            "The word": samples,
            "After a held vowel": np.concatenate([held, pause, samples]),
            "After a false start": np.concatenate([excerpt(samples, 0, 0.15), pause, samples]),
            "Twice": np.concatenate([samples, pause, samples]),
            "After two other words": excerpt(each.samples, times[w - 2][0], times[w][1]),
        }
        for name, said in audio.items():
            cases.setdefault(name, []).append(replace(word, samples=in_silence(said)))
    words = cases["The word"]
    childlike = [_childlike(word, rng) for word in words]
    return cases | {"Every sibilant replaced, l for r, a consonant dropped": childlike}


def _flagged(results: Iterable[wymowa.ScreenResult]) -> str:
    sounds = [sound for result in results for sound in result.sounds if sound.target in CELL]
    return percent(sound.verdict in ("substituted", "omitted") for sound in sounds)


@click.command(help=__doc__)
@corpora_argument
@pack_option
@click.option("--split", default="test", show_default=True, help="Of speechocean762.")
def main(corpora: Path, pack: str, split: str) -> None:
    noise = [load_audio(clip.path) for clip in split_noise(read_manifest(corpora / "noise"))[1]]
    pl, en = wymowa.load(pack), wymowa.load("en")
    nemo = speech.sentences(corpora / "pl-nemo", pack)
    learners = read_manifest(corpora / "speechocean762", {"split": split})[::8]
    polish = _cases(pl, [(each.samples, " ".join(each.texts)) for each in nemo], noise, "szafa")
    english = _cases(en, [(load_audio(clip.path), clip.text) for clip in learners], noise, "water")
    jobs: list[tuple[Job, dict[str, list[Case]]]] = [
        (pl.screen, polish),
        (pl.score, polish),
        (en.screen, english),
        (en.score, english),
    ]
    print_table(
        ["Retries", "`pl` screen", "`pl` score", "`en` screen", "`en` score"],
        ([name, *(_run(job, cases[name]) for job, cases in jobs)] for name in polish),
    )

    rows = []
    for name, words in _single_words(pl, nemo).items():
        results = [word.screen(pl) for word in words]
        rows.append([name, _outcome(results), _flagged(results)])
    print_table(["One Polish word, to `screen`", "Retries", "Sibilants flagged in the rest"], rows)


if __name__ == "__main__":
    main()
