"""Thresholds for errors, set on speakers that the student never heard."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, minimize_scalar

from wymowa.errors import WymowaError
from wymowa.findings import KINDS, Floats, error_kinds, posteriors, with_offsets
from wymowa.gate import check_quality
from wymowa.listener import Attempt
from wymowa.text.language import Language
from wymowa_export.corpora import WRONG_PHONE, Clip
from wymowa_export.recipe import Pack

# How the false alarms are spent. Errors of place are the commonest, and what screening is for.
BUDGET = np.array([0.7, 0.08, 0.08, 0.06, 0.08])  # for each of KINDS
UNSCREENED_RATE = 0.01  # the other phones only lower scores, but a word has many of them
LEAST_EVIDENCE = 0.5  # nats: an error is never reported unless it is likelier than the target
OFFSET_TEMPERATURE, OFFSET_PENALTY = 1.2, 1e-3
FLOOR = dict.fromkeys(KINDS, LEAST_EVIDENCE)


def kind_thresholds(
    errors: NDArray[np.float32], kinds: NDArray[np.intp], rate: float
) -> dict[str, float]:
    """One for each kind, so that together they flag at most `rate` of these correct phones."""
    if len(errors) == 0:
        return FLOOR
    by_kind = [np.where(kinds == kind, errors, -np.inf).max(axis=1) for kind in range(len(KINDS))]
    strongest = np.stack(by_kind).clip(min=LEAST_EVIDENCE)
    descending = -np.sort(-strongest, axis=1)
    # Kinds often flag the same phone, so their rates can add up to more than the whole.
    for overlap in np.linspace(2, 1, 21):
        allowed = (overlap * rate * BUDGET * len(errors)).astype(int).clip(max=len(errors) - 1)
        cuts = descending[np.arange(len(KINDS)), allowed]
        if (strongest > cuts[:, None]).any(axis=0).mean() <= rate:
            break
    return dict(zip(KINDS, cuts.tolist(), strict=True))


def _temperature(errors: NDArray[np.float32]) -> float:
    """CTC posteriors are too sure of themselves on new voices; this softens them to fit."""

    def surprise(temperature: float) -> float:
        return float(-np.log(posteriors(errors, temperature)[0] + 1e-12).mean())

    return float(minimize_scalar(surprise, bounds=(1, 8)).x)


def fit_offsets(errors: NDArray[np.float32], tokens: NDArray[np.int32]) -> Floats:
    """One for each token among `tokens`, which weighs rare sounds as much as common ones."""
    present, counts = np.unique(tokens, return_counts=True)
    weights = 1 / counts[np.searchsorted(present, tokens)] / len(present)
    rivals = np.where(np.isin(np.arange(errors.shape[1]), present), errors, -np.inf).clip(min=-50)

    def spread(values: Floats) -> Floats:
        return np.bincount(present, values, errors.shape[1]).astype(float)

    def surprise(values: Floats) -> float:
        shifted = rivals + spread(values) - spread(values)[tokens, None]
        right = posteriors(shifted, OFFSET_TEMPERATURE)[0]
        return float(-weights @ np.log(right + 1e-12) + OFFSET_PENALTY * values @ values)

    return spread(minimize(surprise, np.zeros(len(present))).x)


def fit_thresholds(
    language: Language, settings: Pack, heard: Iterable[tuple[Clip, Attempt]]
) -> dict[str, Any]:
    """The contents of a pack's thresholds.json."""
    all_errors, all_tokens, confidences = [], [], []
    for clip, attempt in heard:
        quality, alignment = attempt.recording.quality, attempt.alignment
        ratings = [rating for word in clip.words or [] for rating in word.phone_accuracy]
        correct = alignment.said & (np.array(ratings or [WRONG_PHONE]) >= WRONG_PHONE)
        if not check_quality(quality, settings.screen):
            all_errors.append(attempt.errors[correct])
            all_tokens += alignment.tokens[correct].tolist()
            confidences.append(quality.confidence)
    screened = np.isin(all_tokens, [language.inventory.index[p] for p in language.screened])
    if not screened.any():
        raise WymowaError(
            f"no held-out clip of {settings.development} can set thresholds: give that corpus "
            "a held_out share, or train the student for longer"
        )

    errors, kinds = np.concatenate(all_errors), error_kinds(language)[all_tokens]
    strict = lenient = FLOOR  # in a rated pack it is the scoring head that holds errors back
    offsets = np.zeros(errors.shape[1])
    if not settings.rated:
        tokens = np.array(all_tokens, np.int32)
        offsets = fit_offsets(errors[screened], tokens[screened])
        errors = with_offsets(errors, tokens, offsets)
        strict = kind_thresholds(errors[screened], kinds[screened], settings.false_alarms)
        lenient = kind_thresholds(errors[~screened], kinds[~screened], UNSCREENED_RATE)
    return {
        "errors": {
            p: strict if p in language.screened else lenient for p in language.inventory.index
        },
        "offsets": {p: offsets[i] for p, i in language.inventory.index.items() if offsets[i]},
        "temperature": _temperature(errors[screened]),
        "native_confidence": float(np.median(confidences)),
        "screen": asdict(settings.screen),
        "score": asdict(settings.score),
    }
