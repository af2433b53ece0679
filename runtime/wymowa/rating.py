"""From evidence to numbers out of 100: by a head fitted to ratings, or against native speech."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wymowa.alignment import MAX_EVIDENCE
from wymowa.encoder import open_graph
from wymowa.findings import Findings, Floats
from wymowa.listener import Attempt, Recording
from wymowa.pack import Pack
from wymowa.surprisal import AUDIO_FEATURES, FEATURES

NATIVE_SPREAD = 2.0  # nats of margin from a score of 50 to one of 88

Features = Mapping[str, float | None]


@dataclass(frozen=True)
class Rating:
    """Each from 0 to 100."""

    accuracy: float
    fluency: float | None = None
    prosody: float | None = None
    phones: Floats = field(default_factory=lambda: np.empty(0))
    words: list[float] = field(default_factory=list)


def _frame_means(
    hidden: NDArray[np.float32], starts: NDArray[np.int32], ends: NDArray[np.int32]
) -> NDArray[np.float32]:
    """The mean over each span; an empty span takes the frame it stands at."""
    means = np.empty((len(starts), hidden.shape[1]), np.float32)
    for row, start, end in zip(
        means, starts.clip(max=len(hidden) - 1).tolist(), ends.tolist(), strict=True
    ):
        np.add.reduce(hidden[start : max(end, start + 1)], axis=0, out=row)
    means /= np.maximum(ends - starts, 1).astype(np.float32)[:, None]
    return means


def head_inputs(attempt: Attempt, features: Features) -> dict[str, NDArray[Any]]:
    """What the scoring head sees: a row for each phone, and the measures of the whole."""
    alignment, recording = attempt.alignment, attempt.recording
    starts, ends, words = alignment.starts, alignment.ends, alignment.words
    pauses = np.zeros(len(starts) + 1)
    pauses[1:-1] = (starts[1:] - ends[:-1]) * (ends[:-1] > 0)
    edges = np.ones(len(starts) + 1)
    edges[1:-1] = words[1:] != words[:-1]
    evidence = attempt.errors.clip(-MAX_EVIDENCE, MAX_EVIDENCE)
    timing = np.log1p([ends - starts, pauses[:-1], pauses[1:]])
    extra = sum(last - first for first, last in alignment.other_speech)
    whole = [
        *(features[name] for name in FEATURES if name != "duration"),
        np.log((features["duration"] or 0) / len(starts) + 0.01),
        attempt.distance,
        recording.quality.confidence,
        min(extra / len(starts), 1),
    ]
    return {
        "tokens": alignment.tokens.astype(np.int64),
        "evidence": evidence,
        "layout": np.vstack([timing, edges[:-1], edges[1:], alignment.said]).T.astype(np.float32),
        "hidden": _frame_means(recording.encoding.hidden, starts, ends),
        "whole": np.array(whole, np.float32),
    }


def audio_inputs(recording: Recording, features: Features) -> NDArray[np.float32]:
    """What is left to score from when there is no prompt."""
    heard = recording.heard
    speech = recording.encoding.hidden[heard.starts[0] : heard.ends[-1]]
    pace = np.log((features["duration"] or 0) / len(heard.tokens))
    measures = [features[name] for name in AUDIO_FEATURES if name != "duration"]
    return np.append(
        speech.mean(axis=0), np.array([*measures, pace, recording.quality.confidence], np.float32)
    )


class FittedRater:
    """Predicts the scores that the raters of the pack's corpus would give."""

    def __init__(self, pack: Pack) -> None:
        self._head = open_graph(pack.read("scorer.onnx"), threads=1)
        self._ridge = pack.read_arrays("audio_scorer.npz")

    def rate(self, attempt: Attempt, findings: Findings, features: Features) -> Rating:
        outputs = self._head.run(None, head_inputs(attempt, features))
        phones, in_word, utterance = (100 * output.astype(float).clip(0, 1) for output in outputs)
        words = [float(in_word[word].mean()) for word in attempt.alignment.word_slices()]
        accuracy, fluency, prosody = utterance.tolist()
        return Rating(accuracy, fluency, prosody, phones, words)

    def rate_audio(self, recording: Recording, features: Features) -> Rating:
        scores = self._ridge["weights"] @ audio_inputs(recording, features) + self._ridge["bias"]
        return Rating(*(100 * scores.clip(0, 1)).tolist())


class NativeRater:
    """For a pack without ratings: a phone scores 50 where an error reaches its threshold."""

    def __init__(self, native_confidence: float) -> None:
        self._native_confidence = native_confidence

    def rate(self, attempt: Attempt, findings: Findings, features: Features) -> Rating:
        phones = 50 * (1 - np.tanh(findings.margins / NATIVE_SPREAD)) * attempt.alignment.said
        # Halfway to the worst phone, or one wrong sound would vanish in a long word.
        spans = [phones[word] for word in attempt.alignment.word_slices()]
        words = [float(span.mean() + span.min()) / 2 for span in spans]
        return Rating(sum(words) / len(words), phones=phones, words=words)

    def rate_audio(self, recording: Recording, features: Features) -> Rating:
        return Rating(100 * min(recording.quality.confidence / self._native_confidence, 1))
