"""How unlike native speech a recording's units are, alone and against the prompt's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wymowa.alignment import runs, seconds
from wymowa.core.dtw import dtw
from wymowa.core.ngram import surprisal
from wymowa.encoder import FRAME_SECONDS
from wymowa.listener import Attempt, Recording
from wymowa.results import UnitSurprisal
from wymowa.text.inventory import BLANK

FEATURES = (
    "surprisal_std",
    "spike_rate",
    "duration",
    "dtw_distance",
    "mismatch_rate",
    "mismatch_surprisal_std",
    "weighted_surprisal_std",
)
AUDIO_FEATURES = FEATURES[:3]

ALPHA = 0.5  # how much a pair's distance amplifies its surprisal
BAND = 1024  # expected units around the diagonal: about half a minute
EDGE_FRAMES = 4  # kept around the first and last phone


@dataclass(frozen=True)
class UnitRuns:
    """A recording's units from its first phone to its last, with repeats merged."""

    units: NDArray[np.int32]
    edges: NDArray[np.intp]  # frames, one more than the units


def unit_runs(recording: Recording) -> UnitRuns:
    heard = recording.heard
    first = max(heard.starts[0] - EDGE_FRAMES, 0)
    speech = recording.encoding.units[first : heard.ends[-1] + EDGE_FRAMES]
    starts, _ = runs(speech)
    return UnitRuns(speech[starts].astype(np.int32), np.append(starts, len(speech)) + first)


@dataclass(frozen=True)
class Surprisal:
    said: UnitRuns
    bits: NDArray[np.float32]
    features: dict[str, float | None]

    def timeline(self) -> tuple[UnitSurprisal, ...]:
        times, bits = seconds(self.said.edges), self.bits.astype(float).round(2).tolist()
        return tuple(map(UnitSurprisal, self.said.units.tolist(), bits, times, times[1:]))


class UnitModel:
    def __init__(self, tables: Mapping[str, NDArray[Any]]) -> None:
        centroids = tables["centroids"].astype(np.float32)
        lengths = np.square(centroids).sum(axis=1)
        squares = lengths[:, None] + lengths - 2 * centroids @ centroids.T
        np.fill_diagonal(squares, 0)
        # On one scale for any teacher, so that ALPHA means the same for all.
        self._distances = np.sqrt(squares.clip(0) / squares.mean()).astype(np.float32)
        self._ngram = (
            tables["keys"],
            *(tables[n].astype(np.float32) for n in ("bits", "backoff_bits")),
        )
        self._spike_bits = float(tables["spike_bits"])
        self._onsets, self._codas = tables["onsets"], tables["codas"]

    def bits(self, units: NDArray[np.int32]) -> NDArray[np.float32]:
        return surprisal(units, len(self._distances), *self._ngram)

    def expected(self, tokens: NDArray[np.int32]) -> NDArray[np.int32]:
        """Each phone's usual unit after the phone before it, then before the phone after it."""
        padded = np.concatenate([[BLANK], tokens, [BLANK]])
        pairs = self._onsets[tokens, padded[:-2]], self._codas[tokens, padded[2:]]
        units = np.stack(pairs, axis=1).ravel().astype(np.int32)
        return np.asarray(units[runs(units)[0]])

    def measure(self, recording: Recording, attempt: Attempt | None) -> Surprisal:
        """Without an attempt, the features that need a prompt are None."""
        said = unit_runs(recording)
        bits = self.bits(said.units)
        duration = (said.edges[-1] - said.edges[0]) * FRAME_SECONDS
        values = [bits.std(), (bits > self._spike_bits).mean(), duration]
        if attempt is not None:
            expected = self.expected(attempt.alignment.tokens)
            cost, path = dtw(said.units, expected, self._distances, BAND)
            ours, theirs, paired_bits = (
                said.units[path[:, 0]],
                expected[path[:, 1]],
                bits[path[:, 0]],
            )
            differ = ours != theirs
            values += [
                cost / len(path),
                differ.mean(),
                paired_bits[differ].std() if differ.any() else 0.0,
                (paired_bits * (1 + ALPHA * self._distances[ours, theirs])).std(),
            ]
        measured = {name: round(float(v), 4) for name, v in zip(FEATURES, values, strict=False)}
        return Surprisal(said, bits, {name: measured.get(name) for name in FEATURES})
