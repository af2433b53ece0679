"""Makes a batch of recordings sound like other voices, rooms and microphones."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import signal
from torch import Tensor

from wymowa.audio import SAMPLE_RATE, Samples, load_audio
from wymowa_export.corpora import read_manifest, split_noise
from wymowa_export.frontend import BINS, MELS, FrontEnd
from wymowa_export.recipe import Augmentation

ROOM_SHARE, NOISE_SHARE, HISS_SHARE = 0.3, 0.4, 0.6


def add_room(samples: Samples, response: Samples, wet: float = 1.0) -> Samples:
    """Reverberation that starts at the direct sound, so that nothing moves in time."""
    tail = response[np.abs(response).argmax() :]
    echoed = signal.fftconvolve(samples, tail / np.linalg.norm(tail))[: len(samples)]
    return np.asarray((1 - wet) * samples + wet * echoed, np.float32)


def add_noise(samples: Samples, noise: Samples, snr_db: float) -> Samples:
    noise = np.resize(noise, len(samples))
    gain = samples.std() / max(noise.std(), 1e-6) * 10 ** (-snr_db / 20)
    return np.asarray(samples + gain * noise, np.float32)


class Augmenter:
    def __init__(self, settings: Augmentation, corpora: Path) -> None:
        noise = split_noise(read_manifest(corpora / settings.noise))[0] if settings.noise else []
        rooms = read_manifest(corpora / settings.rooms) if settings.rooms else []
        self._noise = [load_audio(clip.path) for clip in noise]
        self._rooms = [load_audio(clip.path) for clip in rooms]
        white = np.random.default_rng(0).standard_normal(20 * SAMPLE_RATE)
        self._hiss = [signal.lfilter([1], [1, -pole], white).astype("f") for pole in (0, 0.8, 0.97)]
        self._front_end = FrontEnd()

    @staticmethod
    def _excerpt(sources: list[Samples], length: int, rng: np.random.Generator) -> Samples:
        source = sources[rng.integers(len(sources))]
        start = rng.integers(max(len(source) - length, 0) + 1)
        return np.resize(source[start : start + length], length)

    def no_speech(self, length: int, rng: np.random.Generator) -> Samples:
        """Steady, or a burst in a quiet room: hiss that starts and stops is still no sibilant."""
        sound = self._steady(length, rng)
        if rng.random() < 0.6:
            return sound
        start, end = np.sort(rng.integers(length, size=2))
        burst = np.pad(sound[start : end + 1], (start, length - end - 1))
        return add_noise(burst, self._excerpt(self._hiss, length, rng), rng.uniform(20, 55))

    def _steady(self, length: int, rng: np.random.Generator) -> Samples:
        if rng.random() < 0.15:
            phase = 2 * np.pi * np.arange(length) / SAMPLE_RATE * 60 * 100 ** rng.random()
            return np.asarray(np.tanh(np.sin(phase) * rng.choice([0.1, 5])), np.float32)
        sources = self._noise if self._noise and rng.random() < 0.85 else self._hiss
        return self._excerpt(sources, length, rng)

    def surround(self, samples: Samples, rng: np.random.Generator) -> Samples:
        if self._rooms and rng.random() < ROOM_SHARE:
            room = self._rooms[rng.integers(len(self._rooms))]
            samples = add_room(samples, room, rng.uniform(0.1, 0.8))
        if self._noise and rng.random() < NOISE_SHARE:
            noise = self._excerpt(self._noise, len(samples), rng)
            samples = add_noise(samples, noise, rng.uniform(8, 35))
        if rng.random() < HISS_SHARE:
            hiss = self._excerpt(self._hiss, len(samples), rng)
            samples = add_noise(samples, hiss, rng.uniform(20, 55))
        if rng.random() < 0.05:
            ceiling = np.abs(samples).max() * rng.uniform(0.25, 0.8)
            samples = samples.clip(-ceiling, ceiling)
        return samples

    def _warped_filters(self, warp: float, rng: np.random.Generator) -> Tensor:
        """Mel filters that hear every frequency `warp` times higher, as from a smaller speaker."""
        bins = np.arange(BINS)
        scale = warp * np.interp(bins, [0, BINS], [1, rng.uniform(0.95, 1.05)])
        source = torch.from_numpy(np.minimum(bins / scale, BINS - 2)).float()
        below, filters = source.long(), self._front_end.filters
        upper = (source - below)[:, None] * filters
        warped = torch.zeros_like(filters).index_add_(0, below, filters - upper)
        return warped.index_add_(0, below + 1, upper)

    @staticmethod
    def _microphone(rng: np.random.Generator) -> NDArray[np.float64]:
        """A smooth random frequency response, as gains of power for each mel band."""
        bands = np.linspace(0, 1, MELS)
        decibels = np.interp(bands, np.linspace(0, 1, 7), rng.normal(0, 3, 7))
        decibels += rng.normal(0, 6) * bands
        if rng.random() < 0.2:  # a roll-off from somewhere above 5.5 kHz
            decibels -= np.maximum(bands - rng.uniform(0.88, 1), 0) * rng.uniform(100, 500)
        if rng.random() < 0.2:  # a small microphone loses the bass
            decibels -= np.maximum(rng.uniform(0, 0.1) - bands, 0) * 250
        return 10 ** (decibels / 10)

    def features(
        self, batch: NDArray[np.float32], warps: list[float], rng: np.random.Generator
    ) -> Tensor:
        filters = torch.stack([self._warped_filters(warp, rng) for warp in warps])
        gains = torch.from_numpy(np.stack([self._microphone(rng) for _ in warps])).float()
        power = self._front_end.power(torch.from_numpy(batch))
        mel = self._front_end.compress(power @ (filters * gains[:, None]))
        # A click can set the peak that the front end measures from.
        return mel + torch.from_numpy(rng.normal(-0.03, 0.05, (len(warps), 1, 1))).float()
