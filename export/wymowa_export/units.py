"""Discrete units from native speech: their centroids, their 3-gram, and each phone's usual ones."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import kenlm
import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import MiniBatchKMeans

from wymowa.errors import WymowaError
from wymowa.listener import Attempt
from wymowa.surprisal import UnitModel, unit_runs
from wymowa.text.inventory import BLANK
from wymowa_export.ngram import compact_table, estimate_arpa

FRAMES_PER_UNIT = 300  # sampled for k-means
SPIKE_PERCENTILE = 90
TABLE_TOLERANCE = 0.05  # bits: the table is half precision
MIN_CONTEXT_COUNT = 3


def fit_centroids(hints: Sequence[NDArray[np.float16]], count: int) -> NDArray[np.float32]:
    """k-means over a sample of the teacher's frames."""
    total = sum(map(len, hints))
    if total < count:
        raise WymowaError(f"{count} units need more native speech than {total} frames")
    step = max(1, total // (count * FRAMES_PER_UNIT))
    frames = np.concatenate([clip[::step] for clip in hints]).astype(np.float32)
    means = MiniBatchKMeans(count, batch_size=4096, max_iter=20, n_init=1, random_state=0).fit(
        frames
    )
    return np.asarray(means.cluster_centers_, np.float32)


class UnitCounts:
    """Gathers what the int8 student hears in native speech, a clip at a time."""

    def __init__(self, centroids: NDArray[np.float32], tokens: int) -> None:
        self._centroids = centroids
        self._sequences: list[NDArray[np.int32]] = []
        self._halves = np.zeros((2, tokens, tokens, len(centroids)), np.float32)

    def add(self, attempt: Attempt) -> None:
        units, alignment = attempt.recording.encoding.units, attempt.alignment
        self._sequences.append(unit_runs(attempt.recording).units)
        padded = np.pad(alignment.tokens, 1, constant_values=BLANK)
        for at in np.flatnonzero(alignment.said):
            frames = units[alignment.starts[at] : alignment.ends[at]]
            halves = frames[: (len(frames) + 1) // 2], frames[len(frames) // 2 :]
            for side, (half, neighbour) in enumerate(
                zip(halves, padded[[at, at + 2]], strict=True)
            ):
                np.add.at(self._halves[side, alignment.tokens[at], neighbour], half, 1 / len(half))

    def _usual_units(self) -> NDArray[np.int16]:
        """The unit nearest to all those heard; a rare context leans on the phone's other ones."""
        overall = self._halves.sum(axis=2, keepdims=True)
        counts = self._halves + MIN_CONTEXT_COUNT * overall / overall.sum(-1, keepdims=True).clip(1)
        distances = np.stack([np.linalg.norm(self._centroids - c, axis=1) for c in self._centroids])
        return np.asarray((counts @ distances).argmin(axis=-1), np.int16)

    def finish(self) -> tuple[dict[str, NDArray[Any]], str]:
        """The tables of a pack's units.npz, and the 3-gram as ARPA."""
        count, sequences = len(self._centroids), self._sequences
        if len(sequences) < 2:
            raise WymowaError("the student hears too few of the native clips: train it for longer")
        onsets, codas = self._usual_units()
        fixed = {"centroids": self._centroids.astype(np.float16), "onsets": onsets, "codas": codas}

        def tables(arpa: str, spike_bits: float) -> dict[str, NDArray[Any]]:
            return {**fixed, **compact_table(arpa, count), "spike_bits": np.array(spike_bits)}

        # A spike is measured on speech that the 3-gram has not seen, as it will be in use.
        unseen, seen = sequences[::10], [units for i, units in enumerate(sequences) if i % 10]
        trial = UnitModel(tables(estimate_arpa(map(list, seen), count), 0))
        spike_bits = np.percentile(np.concatenate([*map(trial.bits, unseen)]), SPIKE_PERCENTILE)
        arpa = estimate_arpa(map(list, sequences), count)
        final = tables(arpa, float(spike_bits))
        _check_against_kenlm(
            UnitModel(final), arpa, [units[::step] for units in unseen[:20] for step in (1, -1)]
        )
        return final, arpa


def kenlm_bits(arpa: str, sequences: Iterable[NDArray[np.int32]]) -> list[NDArray[np.float64]]:
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "units.arpa")).write_text(arpa, "ascii")
        model = kenlm.Model(str(path), config)
    scored = (model.full_scores(" ".join(map(str, units)), eos=False) for units in sequences)
    return [np.array([log10 for log10, _, _ in scores]) * -np.log2(10) for scores in scored]


def _check_against_kenlm(model: UnitModel, arpa: str, sequences: list[NDArray[np.int32]]) -> None:
    for units, bits in zip(sequences, kenlm_bits(arpa, sequences), strict=True):
        if np.abs(model.bits(units.copy()) - bits).max() > TABLE_TOLERANCE:
            raise RuntimeError("the runtime's n-gram table disagrees with kenlm")
