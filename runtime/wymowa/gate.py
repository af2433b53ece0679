"""Whether a recording can be judged at all: is it speech, and is it clean?"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wymowa.alignment import Heard
from wymowa.results import Reason

# Columns of the encoder's `levels`: dB in three bands, the share of samples at the peak; and, from
# format 2, how closely the spectrum above 4 kHz mirrors that below.
BANDS_HZ = ((200, 7800), (2400, 3400), (4600, 7600))
SPEECH, MIDDLE, HIGH, AT_PEAK, MIRRORED = range(5)

SILENT_DB = -80.0  # of full scale
STEADY_DB = 4.0  # speech rises and falls by more than this
MIN_CONFIDENCE = 0.35
CLICK_FRAMES = 3
# A cheap resampler fills the high band of 8 kHz audio with an image of the low one.
MAX_MIRRORED = 0.35  # a correlation
NATS_PER_DB, NATS_PER_CONFIDENCE = 0.2, 8.0  # of caution
MOST_CHANCES = 4
FEWEST_UNPROMPTED = 3  # phones: a bark can pass for one or two, and no prompt is there to tell


@dataclass(frozen=True)
class Limits:
    """What one job needs of a recording. Screening needs more than scoring."""

    min_snr_db: float
    max_clipped: float  # the share of loud frames' samples that sit at the peak
    min_high_band_db: float  # the high band's peak, against the middle one's
    max_distance: float  # from the prompt, for each of its phones
    min_high_snr_db: float = 0.0  # how far the high band rises; above 0, it must be no image either
    chance: float = 0.0  # taken off the whole prompt's allowance: a few phones can match by luck
    # Below these a recording is still screened, but a flag needs more evidence.
    clean_snr_db: float = 0.0
    clean_confidence: float = 0.0

    def allow(self, distance: float, phones: int, names: int = 1) -> bool:
        """Each of an item's `names` is one more chance for another word to pass."""
        return distance <= self.max_distance - self.chance * min(names, MOST_CHANCES) / phones


@dataclass(frozen=True)
class Quality:
    phones: int
    loud_db: float
    snr_db: float
    clipped: float
    high_band_db: float
    middle_snr_db: float
    high_snr_db: float
    mirrored: float
    confidence: float  # the mean posterior of the phones heard; 0 if there are none


def measure_quality(
    levels: NDArray[np.float32], log_probs: NDArray[np.float32], heard: Heard
) -> Quality:
    if len(heard.tokens) == 0:
        return Quality(0, SILENT_DB, 0, 0, 0, 0, 0, 0, 0)
    # Only frames near the speech count, so that silence around it changes nothing.
    near = np.sort(levels[max(heard.starts[0] - 10, 0) : heard.ends[-1] + 15], axis=0)
    quiet, loud = near[len(near) // 20], near[-1 - len(near) // 10, SPEECH]
    when_loud = levels[levels[:, SPEECH] >= loud - 10].mean(axis=0)
    peaks = np.maximum.reduceat(np.exp(log_probs[:, 1:].max(axis=1)), heard.starts)
    # Not the very highest frames: the click of a cut fills every band.
    highest = np.sort(levels, axis=0)[-min(CLICK_FRAMES + 1, len(levels))]
    return Quality(
        phones=len(heard.tokens),
        loud_db=float(loud),
        snr_db=float(loud - quiet[SPEECH]),
        clipped=float(when_loud[AT_PEAK]),
        high_band_db=float(highest[HIGH] - highest[MIDDLE]),
        middle_snr_db=float(highest[MIDDLE] - quiet[MIDDLE]),
        high_snr_db=float(max(highest[HIGH] - quiet[HIGH], 0)),
        mirrored=float(when_loud[MIRRORED:].sum()),
        confidence=float(peaks.mean()),
    )


def caution(quality: Quality, limits: Limits) -> float:
    """Nats to add to the thresholds, which were set on clean speech."""
    noisy = NATS_PER_DB * max(limits.clean_snr_db - quality.snr_db, 0)
    return noisy + NATS_PER_CONFIDENCE * max(limits.clean_confidence - quality.confidence, 0)


def check_quality(quality: Quality, limits: Limits, prompted: bool = True) -> Reason | None:
    if quality.loud_db <= SILENT_DB or quality.snr_db < STEADY_DB:
        return "no_speech"
    if not prompted and quality.phones < FEWEST_UNPROMPTED:
        return "no_speech"
    if quality.clipped > limits.max_clipped:
        return "clipped"
    if quality.snr_db < limits.min_snr_db:
        return "too_noisy"
    if quality.high_band_db < limits.min_high_band_db:
        return "narrowband"
    if limits.min_high_snr_db and quality.mirrored > MAX_MIRRORED:
        return "narrowband"
    if quality.high_snr_db < limits.min_high_snr_db:
        # Hiss has covered the high band, or has taken its place.
        return "narrowband" if quality.middle_snr_db > limits.min_snr_db else "too_noisy"
    return "low_confidence" if quality.confidence < MIN_CONFIDENCE else None
