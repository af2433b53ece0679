"""What gets a `retry`, and what must not."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import click
import numpy as np
import soxr

import wymowa
from benchmarks.common import corpora_argument, print_table
from wymowa.audio import SAMPLE_RATE, Samples, load_audio
from wymowa_export.augment import add_noise
from wymowa_export.corpora import Clip, read_manifest, split_noise

CLIPS = 300
Case = tuple[Samples, str]


def _no_speech(noise: Sequence[Samples]) -> Iterator[Samples]:
    rng, length = np.random.default_rng(0), 2 * SAMPLE_RATE
    yield from (np.full(length, level, np.float32) for level in (0, 0.3))
    for hertz in (50, 120, 440, 1000, 3000, 6000):
        yield (0.3 * np.sin(2 * np.pi * hertz * np.arange(length) / SAMPLE_RATE)).astype(np.float32)
    yield from (rng.normal(0, level, length).astype(np.float32) for level in (1e-4, 1e-2, 0.2))
    for samples in noise:
        yield from (
            samples[start : start + length] for start in range(0, len(samples) - length, length)
        )


def _cases(clips: Sequence[Clip], noise: Sequence[Samples], word: str) -> dict[str, Iterable[Case]]:
    rng = np.random.default_rng(0)
    speech = [(load_audio(clip.path), clip.text) for clip in clips[:: max(1, len(clips) // CLIPS)]]
    texts = sorted({text for _, text in speech})
    hiss = rng.standard_normal(SAMPLE_RATE * 10).astype(np.float32)
    return {
        "The prompt": speech,
        "Another sentence": [
            (x, str(rng.choice([t for t in texts if t != text]))) for x, text in speech
        ],
        "A sentence, for one word": [(x, word) for x, _ in speech],
        "No speech": [(samples, word) for samples in _no_speech(noise)],
        "Through 8 kHz": (
            (soxr.resample(soxr.resample(x, SAMPLE_RATE, 8000), 8000, SAMPLE_RATE), t)
            for x, t in speech
        ),
        **{
            f"Hiss at {snr} dB": [(add_noise(x, hiss, snr), t) for x, t in speech]
            for snr in (20, 10, 0)
        },
        "Clipped at a tenth": (((10 * x / np.abs(x).max()).clip(-1, 1), t) for x, t in speech),
    }


def _outcome(results: Sequence[wymowa.ScreenResult | wymowa.ScoreResult]) -> str:
    reasons = Counter(result.reason for result in results if result.reason)
    mostly = f" (`{reasons.most_common(1)[0][0]}`)" if reasons else ""
    return f"{100 * reasons.total() / len(results):.1f} %{mostly}"


def _flagged(results: Sequence[wymowa.ScreenResult]) -> str:
    verdicts = Counter(
        s.verdict for result in results for s in result.sounds if s.verdict != "unchecked"
    )
    return (
        f"{100 * (verdicts['substituted'] + verdicts['omitted']) / verdicts.total():.1f} %"
        if verdicts
        else ""
    )


@click.command(help=__doc__)
@corpora_argument
def main(corpora: Path) -> None:
    noise = [load_audio(clip.path) for clip in split_noise(read_manifest(corpora / "noise"))[1]]
    pl, en = wymowa.load("pl"), wymowa.load("en")
    polish = _cases(read_manifest(corpora / "pl-nemo"), noise, "szafa")
    english = _cases(read_manifest(corpora / "speechocean762", {"split": "test"}), noise, "water")
    rows = []
    for name in polish:
        screened = [pl.screen(x, text, sample_rate=SAMPLE_RATE) for x, text in polish[name]]
        scored = [en.score(x, text, sample_rate=SAMPLE_RATE) for x, text in english[name]]
        rows.append([name, _outcome(screened), _flagged(screened), _outcome(scored)])
    print_table(
        ["Input", "`pl` screen: retries", "Sibilants flagged in the rest", "`en` score: retries"],
        rows,
    )


if __name__ == "__main__":
    main()
