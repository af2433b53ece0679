"""Correlation with the experts' ratings on speechocean762's test split."""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

import wymowa
from benchmarks.common import corpora_argument, print_table
from wymowa.audio import SAMPLE_RATE, load_audio
from wymowa_export.corpora import WRONG_PHONE, read_manifest
from wymowa_export.metrics import with_interval

ADULT_AGE = 18
SIBILANTS = ("S", "Z", "SH", "ZH", "CH", "JH")

Pairs = list[tuple[str, float, float]]  # speaker, our score, the experts'


def _correlation(pairs: Pairs) -> str:
    speakers, *columns = zip(*pairs, strict=True)
    scores = np.array(columns)
    return with_interval(lambda rows: float(np.corrcoef(scores[:, rows])[0, 1]), speakers)


def _detection(outcomes: list[tuple[bool, bool]]) -> list[str]:
    flagged, wrong = np.array(outcomes).T
    hits = (flagged & wrong).sum()
    f1 = 2 * hits / (flagged.sum() + wrong.sum())
    rates = hits / flagged.sum(), hits / wrong.sum(), f1, flagged[~wrong].mean()
    return [str(wrong.sum()), *(f"{rate:.3f}" for rate in rates)]


@click.command(help=__doc__)
@corpora_argument
@click.option("--pack", default="en")
def main(corpora: Path, pack: str) -> None:
    checker = wymowa.load(pack)
    clips = read_manifest(corpora / "speechocean762", {"split": "test"})
    pairs: dict[str, Pairs] = defaultdict(list)
    screened: dict[str, list[tuple[bool, bool]]] = defaultdict(list)
    retries = 0
    for clip in tqdm(clips):
        assert clip.words is not None
        samples, phones = load_audio(clip.path), clip.word_phones
        result = checker.score(samples, clip.text, phones=phones, sample_rate=SAMPLE_RATE)
        typed = checker.score(samples, clip.text, sample_rate=SAMPLE_RATE)
        alone = checker.score(samples, sample_rate=SAMPLE_RATE)
        retries += result.status == "retry"

        rated_phones = [rating for word in clip.words for rating in word.phone_accuracy]
        our_phones = [phone.accuracy for word in result.words for phone in word.phones]
        child = int(getattr(clip, "age", ADULT_AGE)) < ADULT_AGE
        compared: dict[str, tuple[list[float | None], list[float | None]]] = {
            "Utterance accuracy": ([result.accuracy], [clip.accuracy]),
            "Word accuracy": ([w.accuracy for w in result.words], [w.accuracy for w in clip.words]),
            "Phone accuracy": ([*our_phones], [*rated_phones]),
            "Fluency": ([result.fluency], [clip.fluency]),
            "Prosody": ([result.prosody], [clip.prosodic]),
            "Utterance accuracy, children only": (
                [result.accuracy] * child,
                [clip.accuracy] * child,
            ),
            "Utterance accuracy, from plain text": ([typed.accuracy], [clip.accuracy]),
            "Utterance accuracy, from audio alone": ([alone.accuracy], [clip.accuracy]),
            "`dtw_distance` alone, negated": (
                [1 - ((result.features or {}).get("dtw_distance") or 1)],
                [clip.accuracy],
            ),
        }
        for name, (ours, theirs) in compared.items():
            ours = ours or [0] * len(theirs)  # a retry scores 0 at every level
            pairs[name] += [
                (clip.speaker, a or 0, b or 0) for a, b in zip(ours, theirs, strict=True)
            ]

        sounds = checker.screen(samples, clip.text, phones=phones, sample_rate=SAMPLE_RATE).sounds
        flags = [sound.verdict in ("substituted", "omitted") for sound in sounds] or [False] * len(
            rated_phones
        )
        names = [phone for word in clip.words for phone in word.phones]
        for name, flag, rating in zip(names, flags, rated_phones, strict=True):
            groups = {
                "All phones": True,
                "Children": child,
                "Sibilants": name in SIBILANTS,
                "Children's sibilants": child and name in SIBILANTS,
            }
            for group in filter(groups.__getitem__, groups):
                screened[group].append((flag, rating < WRONG_PHONE))

    print_table(
        ["Score", "Pearson r (95 % interval)"], [(n, _correlation(p)) for n, p in pairs.items()]
    )
    click.echo(f"Retries: {retries} of {len(clips)}\n")
    print_table(
        ["`screen`", "Wrong phones", "Precision", "Recall", "F1", "False alarms"],
        ([group, *_detection(outcomes)] for group, outcomes in sorted(screened.items())),
    )


if __name__ == "__main__":
    main()
