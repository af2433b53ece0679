"""Polish screening as the recording worsens: noise, rooms and clipping."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import numpy as np

import wymowa
from benchmarks import speech, trials
from benchmarks.common import corpora_argument, pack_option, percent, print_table
from wymowa.audio import SAMPLE_RATE, Samples, load_audio
from wymowa_export.augment import add_noise, add_room
from wymowa_export.corpora import read_manifest, split_noise

STEP, SWAP_STEP = 3, 5  # every third sentence; and of those, every fifth has its prompt changed
RATIOS_DB = (30, 25, 20, 15, 10, 5, 0)
WET = (0.25, 0.5, 0.75, 1.0)
GAINS_DB = (3, 6, 12, 20)  # past full scale

Worsen = Callable[[Samples], Samples]


def _conditions(corpora: Path) -> dict[str, Worsen]:
    rng = np.random.default_rng(0)
    household = [load_audio(c.path) for c in split_noise(read_manifest(corpora / "noise"))[1]]
    hiss = [rng.standard_normal(10 * SAMPLE_RATE).astype(np.float32)]
    rooms = [load_audio(clip.path) for clip in read_manifest(corpora / "rooms")]

    def noisy(sources: list[Samples], ratio: float, samples: Samples) -> Samples:
        return add_noise(samples, sources[rng.integers(len(sources))], ratio)

    def echoing(wet: float, samples: Samples) -> Samples:
        return add_room(samples, rooms[rng.integers(len(rooms))], wet)

    def clipped(gain: float, samples: Samples) -> Samples:
        return np.asarray(samples * (10 ** (gain / 20) / np.abs(samples).max())).clip(-1, 1)

    return {
        "Clean": np.copy,
        **{f"Household noise, {db} dB": partial(noisy, household, db) for db in RATIOS_DB},
        **{f"Hiss, {db} dB": partial(noisy, hiss, db) for db in RATIOS_DB},
        **{f"Rooms, {100 * wet:.0f} % wet": partial(echoing, wet) for wet in WET},
        **{f"Clipped by {db} dB": partial(clipped, db) for db in GAINS_DB},
    }


@click.command(help=__doc__)
@corpora_argument
@pack_option
def main(corpora: Path, pack: str) -> None:
    checker = wymowa.load(pack)
    clean, rows = speech.sentences(corpora / "pl-nemo", pack)[::STEP], []
    for name, worsen in _conditions(corpora).items():
        worse = [replace(each, samples=worsen(each.samples)) for each in clean]
        worse = [replace(u, samples=u.samples / max(np.abs(u.samples).max(), 1)) for u in worse]
        right = list(trials.true_prompts(checker, worse))
        wrong = trials.swapped_prompts(checker, worse, speech.other_series, SWAP_STEP)
        judged = [trial for trial in right if trial.sound]
        rows.append(
            [
                name,
                percent(trial.sound is None for trial in right),
                percent(trial.flagged for trial in wrong),
                len(judged),
                percent(trial.flagged for trial in judged),
            ]
        )
    print_table(["Condition", "Retries", "Recall", "Right sounds judged", "False alarms"], rows)


if __name__ == "__main__":
    main()
