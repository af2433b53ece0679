"""Polish sibilants: recall and false alarms, on swapped prompts and on spliced audio."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

import wymowa
from benchmarks.common import corpora_argument, print_table, with_interval
from wymowa.audio import SAMPLE_RATE, load_audio
from wymowa.pack import find_pack, read_pack
from wymowa.prompt import compile_prompt
from wymowa_export.corpora import Clip, read_manifest

FALSE_ALARMS = 0.027
SERIES = (("s", "ʂ", "ɕ"), ("z", "ʐ", "ʑ"), ("ts", "tʂ", "tɕ"), ("dz", "dʐ", "dʑ"))
OTHER_SERIES = {phone: [p for p in row if p != phone] for row in SERIES for phone in row}
SETS = ("pl-nemo", "pl-nemo-spliced", "pl-common-voice")


@dataclass(frozen=True)
class Trial:
    speaker: str
    target: str
    said: str
    sound: wymowa.Sound | None  # None after a retry

    @property
    def margin(self) -> float:
        """A sound that could never be flagged is a miss at any threshold."""
        sound = self.sound
        if (
            sound is None
            or sound.margin is None
            or (sound.margin > 0 and sound.verdict == "unsure")
        ):
            return -np.inf
        return sound.margin

    @property
    def flagged(self) -> bool:
        return self.sound is not None and self.sound.verdict in ("substituted", "omitted")


def swap_trials(pack: str, clips: Sequence[Clip]) -> Iterator[Trial]:
    """Each sibilant under the true prompt, and again with it moved to one of the other series."""
    checker, language = wymowa.load(pack), read_pack(find_pack(pack)).read_language()
    rng = np.random.default_rng(0)
    for clip in tqdm(clips):
        samples = load_audio(clip.path)
        words = [list(word.variants[0]) for word in compile_prompt(language, clip.text)]
        truth = checker.screen(samples, clip.text, phones=words, sample_rate=SAMPLE_RATE).sounds
        places = [(word, at) for word in words for at in range(len(word))]
        for number, (word, at) in enumerate(places):
            if (said := word[at]) not in OTHER_SERIES:
                continue
            yield Trial(clip.speaker, said, said, truth[number] if truth else None)
            word[at] = OTHER_SERIES[said][rng.integers(2)]
            sounds = checker.screen(
                samples, clip.text, phones=words, sample_rate=SAMPLE_RATE
            ).sounds
            yield Trial(clip.speaker, word[at], said, sounds[number] if sounds else None)
            word[at] = said


def splice_trials(pack: str, clips: Sequence[Clip]) -> Iterator[Trial]:
    """The edited sound of each clip: the target nearest to the splice."""
    checker = wymowa.load(pack)
    for clip in tqdm(clips):
        edit = clip.model_extra or {}
        targets = [
            s for s in checker.screen(clip.path, clip.text).sounds if s.target == edit["target"]
        ]
        distances = [abs(sound.start - edit["start"]) for sound in targets]
        sound = targets[int(np.argmin(distances))] if targets else None
        yield Trial(clip.speaker, edit["target"], edit["realised"], sound)


def _rates(trials: Sequence[Trial], flags: Sequence[bool]) -> list[str]:
    """Recall, and false alarms among the correct sounds that were judged."""
    speakers, flagged = [trial.speaker for trial in trials], np.array(flags)
    wrong = np.array([trial.target != trial.said for trial in trials])
    right = ~wrong & np.array([trial.sound is not None for trial in trials])
    return [
        with_interval(lambda rows: float(flagged[rows][wrong[rows]].mean()), speakers),
        f"{100 * flagged[right].mean():.1f} %",
    ]


def _at_false_alarms(trials: Sequence[Trial], from_others: bool) -> list[bool]:
    """Flags at the threshold that the correct sounds set: all of them, or other speakers' only."""
    right = [trial for trial in trials if trial.target == trial.said and trial.sound]
    thresholds = {}
    for speaker in {trial.speaker for trial in trials}:
        margins = [trial.margin for trial in right if not from_others or trial.speaker != speaker]
        thresholds[speaker] = float(np.quantile(margins, 1 - FALSE_ALARMS, method="higher"))
    return [trial.margin > thresholds[trial.speaker] for trial in trials]


def _named(trials: Sequence[Trial]) -> str:
    found = [
        t.sound.realised == t.said for t in trials if t.sound and t.flagged and t.target != t.said
    ]
    return f"{np.mean(found):.3f}"


def _share(trials: Sequence[Trial], wrong: bool, verdict: str) -> str:
    """Of the errors, or of the correct sounds."""
    chosen = [trial.sound for trial in trials if (trial.target != trial.said) == wrong]
    return f"{100 * np.mean([bool(sound and sound.verdict == verdict) for sound in chosen]):.1f} %"


@click.command(help=__doc__)
@corpora_argument
@click.option("--pack", default="pl")
@click.option("--set", "sets", multiple=True, default=SETS, type=click.Choice(SETS))
def main(corpora: Path, pack: str, sets: tuple[str, ...]) -> None:
    results = {
        name: list(
            (splice_trials if "spliced" in name else swap_trials)(
                pack, read_manifest(corpora / name)
            )
        )
        for name in sets
    }
    click.echo(f"At {100 * FALSE_ALARMS:.1f} % false alarms")
    print_table(
        ["Set", "Errors", "Recall", "False alarms"],
        (
            [
                f"`{name}`",
                sum(t.target != t.said for t in trials),
                *_rates(trials, _at_false_alarms(trials, name == "pl-nemo")),
            ]
            for name, trials in results.items()
        ),
    )
    click.echo("At the shipped thresholds")
    print_table(
        [
            "Set",
            "Recall",
            "False alarms",
            "Substitute named",
            "Errors called `correct`",
            "Right sounds `unsure`",
            "In a retry",
        ],
        (
            [
                f"`{name}`",
                *_rates(trials, [trial.flagged for trial in trials]),
                _named(trials),
                _share(trials, wrong=True, verdict="correct"),
                _share(trials, wrong=False, verdict="unsure"),
                f"{100 * np.mean([trial.sound is None for trial in trials]):.1f} %",
            ]
            for name, trials in results.items()
        ),
    )
    by_sound = {p: [t for t in results[sets[0]] if t.said == p] for p in OTHER_SERIES}
    click.echo(f"`{sets[0]}`, by the sound that was said")
    print_table(
        ["Said", "Errors", "Recall", "False alarms"],
        (
            [
                phone,
                sum(t.target != t.said for t in trials),
                *_rates(trials, [t.flagged for t in trials]),
            ]
            for phone, trials in by_sound.items()
            if trials
        ),
    )


if __name__ == "__main__":
    main()
