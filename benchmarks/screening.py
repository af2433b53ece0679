"""Polish sibilants at the shipped thresholds: errors made in the prompt, and in the audio."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import click
import numpy as np

import wymowa
from benchmarks import speech, trials
from benchmarks.common import corpora_argument, pack_option, percent, print_table
from benchmarks.speech import CELL, Utterance, other_manner, other_series, other_voicing
from benchmarks.trials import Trial
from wymowa_export.metrics import with_interval

STEP = 3  # the rarer kinds of error are tried on every third sentence
ERROR_COLUMNS = ["Errors", "Recall", "Named", "Called `correct`"]
COLUMNS = [*ERROR_COLUMNS, "False alarms", "Right, but `unsure`", "Retries"]


def _row(name: str, tried: Iterable[Trial]) -> list[object]:
    """False alarms are among the right sounds of the clips that were judged."""
    tried = list(tried)
    wrong = [trial for trial in tried if trial.target != trial.said]
    right = [trial for trial in tried if trial.target == trial.said and trial.sound]
    found = np.array([trial.flagged for trial in wrong])
    return [
        name,
        len(wrong),
        with_interval(lambda rows: found[rows].mean(), [t.speaker for t in wrong]) if wrong else "",
        percent(t.sound.realised == t.said for t in wrong if t.sound and t.flagged),
        percent(trial.verdict == "correct" for trial in wrong),
        percent(trial.flagged for trial in right),
        percent(trial.verdict == "unsure" for trial in right),
        percent(trial.sound is None for trial in tried),
    ]


def _place_swaps(checker: wymowa.Checker, utterances: Sequence[Utterance]) -> list[Trial]:
    swapped = trials.swapped_prompts(checker, utterances, other_series)
    return [*trials.true_prompts(checker, utterances), *swapped]


def _other_kinds(checker: wymowa.Checker, nemo: Sequence[Utterance]) -> None:
    voicing = list(trials.swapped_prompts(checker, nemo, other_voicing, STEP))
    kinds: dict[str, Iterable[Trial]] = {
        "Devoicing": [trial for trial in voicing if CELL[trial.target][0] % 2],
        "Voicing": [trial for trial in voicing if not CELL[trial.target][0] % 2],
        "Manner": trials.swapped_prompts(checker, nemo, other_manner, STEP),
        "Stopping": trials.stopped(checker, nemo),
        "Omission": trials.added_to_prompts(checker, nemo),
    }
    header = ["`pl-nemo`, prompt changed", *ERROR_COLUMNS]
    print_table(header, (_row(*kind)[: len(header)] for kind in kinds.items()))


def _audio_side(checker: wymowa.Checker, nemo: Sequence[Utterance]) -> None:
    sites = trials.find_sites(checker, nemo)

    def same(phone: str) -> list[str]:
        return [phone]

    controls, place, voicing, manner = (
        list(trials.transplants(checker, sites, others))
        for others in (same, other_series, other_voicing, other_manner)
    )

    def row(name: str, errors: list[Trial], wanted: Callable[[Trial], bool]) -> list[object]:
        chosen = list(filter(wanted, errors))
        targets = {trial.target for trial in chosen}
        return _row(name, [*chosen, *(trial for trial in controls if trial.target in targets)])

    def fricative(trial: Trial) -> bool:
        return CELL[trial.target][0] < 2

    def palatal(trial: Trial) -> bool:
        return bool({trial.target, trial.said} & {"ɕ", "ʑ"})

    rows = [
        row("Place: s, z with ʂ, ʐ", place, lambda t: fricative(t) and not palatal(t)),
        row("Place: to or from ɕ, ʑ", place, palatal),
        row("Place: affricates", place, lambda t: not fricative(t)),
        row("Voicing, either way", voicing, lambda _: True),
        row("Manner", manner, lambda _: True),
        _row("Omission", trials.excisions(checker, sites)),
    ]
    print_table(["`pl-nemo`, audio changed", *COLUMNS], rows)


@click.command(help=__doc__)
@corpora_argument
@pack_option
@click.option("--development", is_flag=True, help="Leave out the sets that are only for testing.")
def main(corpora: Path, pack: str, development: bool) -> None:
    checker = wymowa.load(pack)
    nemo = speech.sentences(corpora / "pl-nemo", pack)
    sets = {
        "`pl-nemo`": _place_swaps(checker, nemo),
        "`pl-nemo`, raised": _place_swaps(checker, speech.raised(nemo)),
        "`pl-nemo`, single words": _place_swaps(checker, [*speech.single_words(checker, nemo)]),
    }
    if not development:
        home = speech.sentences(corpora / "pl-common-voice", pack)
        words = list(speech.single_words(checker, home))
        sets |= {
            "`pl-nemo-spliced`": [*trials.spliced_corpus(checker, corpora / "pl-nemo-spliced")],
            "`pl-common-voice`": _place_swaps(checker, home),
            "`pl-common-voice`, single words": _place_swaps(checker, words),
        }
    print_table(["Errors of place", *COLUMNS], (_row(*each) for each in sets.items()))
    by_sound = (_row(p, (t for t in sets["`pl-nemo`"] if t.said == p))[:-1] for p in CELL)
    print_table(["`pl-nemo`, by the sound said", *COLUMNS[:-1]], by_sound)
    _other_kinds(checker, nemo)
    _audio_side(checker, nemo)


if __name__ == "__main__":
    main()
