"""Whether a recording can be judged at all: is it speech, and is it clean?"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wymowa.alignment import Heard
from wymowa.results import Reason

# Columns of the encoder's `levels`: dB in three bands, then the share of samples at the peak.
BANDS_HZ = ((200, 7800), (2400, 3400), (4600, 7600))
SPEECH, MIDDLE, HIGH, AT_PEAK = range(4)

SILENT_DB = -80.0  # of full scale
STEADY_DB = 4.0  # speech rises and falls by more than this
MIN_CONFIDENCE = 0.35
CLICK_FRAMES = 3
FEWEST_UNPROMPTED = 3  # phones: a bark can pass for one or two, and no prompt is there to tell


@dataclass(frozen=True)
class Limits:
    """What one job needs of a recording. Screening needs more than scoring."""

    min_snr_db: float
    max_clipped: float  # the share of loud frames' samples that sit at the peak
    min_high_band_db: float  # the high band's peak, against the middle one's
    max_distance: float  # from the prompt, for each of its phones


@dataclass(frozen=True)
class Quality:
    phones: int
    loud_db: float
    snr_db: float
    clipped: float
    high_band_db: float
    confidence: float  # the mean posterior of the phones heard; 0 if there are none


def measure_quality(
    levels: NDArray[np.float32], log_probs: NDArray[np.float32], heard: Heard
) -> Quality:
    if len(heard.tokens) == 0:
        return Quality(0, SILENT_DB, 0, 0, 0, 0)
    level = levels[:, SPEECH]
    # Only frames near the speech count, so that silence around it changes nothing.
    near = np.sort(level[max(heard.starts[0] - 10, 0) : heard.ends[-1] + 15])
    quiet, loud = near[len(near) // 20], near[-1 - len(near) // 10]
    peaks = np.maximum.reduceat(np.exp(log_probs[:, 1:].max(axis=1)), heard.starts)
    # Not the very highest frames: the click of a cut fills every band.
    highest = np.sort(levels, axis=0)[-min(CLICK_FRAMES + 1, len(levels))]
    return Quality(
        phones=len(heard.tokens),
        loud_db=float(loud),
        snr_db=float(loud - quiet),
        clipped=float(levels[level >= loud - 10, AT_PEAK].mean()),
        high_band_db=float(highest[HIGH] - highest[MIDDLE]),
        confidence=float(peaks.mean()),
    )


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
    return "low_confidence" if quality.confidence < MIN_CONFIDENCE else None
