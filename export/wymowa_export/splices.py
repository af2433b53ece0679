"""Exchanges sibilants within a speaker's audio, so that the word no longer predicts the sound."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydub import AudioSegment

from wymowa.audio import SAMPLE_RATE
from wymowa.encoder import FRAME
from wymowa_export.dataset import Dataset

SLICE_MS, CROSSFADE_MS = 10, 4
SLICE = SAMPLE_RATE * SLICE_MS // 1000
REACH = 14  # slices searched on each side of the phone's peak
SHORTEST, LONGEST = 4, 22  # slices
SPLICED_SHARE = 0.5  # of a spliced clip's sibilants


@dataclass(frozen=True)
class Hiss:
    """The noise of one voiceless sibilant."""

    clip: int
    at: int  # among the clip's labels
    token: int
    start_ms: int
    end_ms: int


def find_hiss(audio: NDArray[np.int16], peak_frame: int) -> tuple[int, int] | None:
    """The run of high-pitched noise at a phone's CTC peak, in milliseconds."""
    centre = peak_frame * FRAME // SLICE
    first = max(centre - REACH, 0)
    slices = audio[first * SLICE : (centre + REACH) * SLICE].reshape(-1, SLICE)
    power = np.abs(np.fft.rfft(slices * np.hanning(SLICE))) ** 2  # 100 Hz a bin
    high = power[:, 20:].sum(1)
    noisy = high > power[:, 1:12].sum(1)
    noisy &= high > 0.02 * (high * noisy).max()
    runs = np.flatnonzero(np.diff(noisy, prepend=False, append=False)).reshape(-1, 2) + first
    near = [(a, b) for a, b in runs if a - 3 <= centre <= b + 2 and SHORTEST <= b - a <= LONGEST]
    if len(near) != 1 or near[0][0] == 0 or near[0][1] * SLICE >= len(audio):
        return None
    return int(near[0][0]) * SLICE_MS, int(near[0][1]) * SLICE_MS


def _segment(samples: NDArray[np.int16]) -> AudioSegment:
    return AudioSegment(samples.tobytes(), sample_width=2, frame_rate=SAMPLE_RATE, channels=1)


class Splicer:
    def __init__(
        self, groups: list[list[str]], data: Dataset, peaks: Sequence[NDArray[np.int64] | None]
    ) -> None:
        """`peaks` holds the frame of each label of each clip."""
        self._data = data
        tokens = data.vocabulary.tokens
        self._group = {
            tokens.index(p): i for i, group in enumerate(groups) for p in group if p in tokens
        }
        # A run of noise that spans two phones cannot be exchanged as one.
        noisy = {i for i, token in enumerate(tokens) if set(token) & set("sʂʃɕzʐʒʑ")}
        self._in_clip: dict[int, list[Hiss]] = defaultdict(list)
        self._donors: dict[tuple[int, str, int], dict[int, list[Hiss]]] = defaultdict(dict)
        for clip, (example, frames) in enumerate(zip(data.examples, peaks, strict=True)):
            labels = example.tokens or []
            for at, token in enumerate(labels):
                if frames is None or token not in self._group:
                    continue
                alone = sum(near in noisy for near in labels[max(at - 1, 0) : at + 2]) == 1
                if alone and (span := find_hiss(data.audio[clip], frames[at])):
                    self._in_clip[clip].append(hiss := Hiss(clip, at, token, *span))
                    self._donors[self._pool(hiss)].setdefault(token, []).append(hiss)

    def _pool(self, hiss: Hiss) -> tuple[int, str, int]:
        example = self._data.examples[hiss.clip]
        return example.corpus, example.speaker, self._group[hiss.token]

    def splice(
        self, clip: int, rng: np.random.Generator
    ) -> tuple[NDArray[np.int16], list[tuple[Hiss, int]]]:
        """Audio of the same length, and each replaced sibilant with its new token.

        A sibilant may get its own sound back, so that a join gives nothing away.
        """
        audio, changes = self._data.audio[clip].copy(), []
        for hiss in self._in_clip.get(clip, []):
            pool, length = self._donors[self._pool(hiss)], hiss.end_ms - hiss.start_ms
            token = int(rng.choice(list(pool)))
            donors = [d for d in pool[token] if d != hiss and d.end_ms - d.start_ms >= length]
            if not donors or rng.random() > SPLICED_SHARE:
                continue
            donor = donors[rng.integers(len(donors))]
            self._replace(audio, hiss, donor, rng.uniform(-4, 4))
            changes.append((hiss, token))
        return audio, changes

    def _replace(self, audio: NDArray[np.int16], hiss: Hiss, donor: Hiss, gain_db: float) -> None:
        per_ms, length = SAMPLE_RATE // 1000, hiss.end_ms - hiss.start_ms + 2 * CROSSFADE_MS
        start = (hiss.start_ms - CROSSFADE_MS) * per_ms
        source = (donor.start_ms + donor.end_ms - length) // 2 * per_ms
        old = _segment(audio[start : start + length * per_ms])
        new = _segment(self._data.audio[donor.clip][source : source + length * per_ms])
        new = new.apply_gain(old.dBFS - new.dBFS + gain_db)
        joined = (
            old[:CROSSFADE_MS].append(new, CROSSFADE_MS).append(old[-CROSSFADE_MS:], CROSSFADE_MS)
        )
        samples = np.frombuffer(joined.raw_data, np.int16)
        audio[start : start + len(samples)] = samples
