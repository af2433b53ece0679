"""The one pass of the int8 encoder, in windows when the audio is long."""

from dataclasses import dataclass

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from wymowa.audio import SAMPLE_RATE, Samples

FRAME = 320  # samples
FRAME_SECONDS = FRAME / SAMPLE_RATE
WINDOW_FRAMES = 400  # the longest input that students train on
MARGIN_FRAMES = 30  # context at each inner edge of a window, which is then dropped


@dataclass(frozen=True)
class Encoding:
    """One row for each frame."""

    log_probs: NDArray[np.float32]  # the blank, then the pack's phones
    units: NDArray[np.int64]
    hidden: NDArray[np.float32]
    levels: NDArray[np.float32]  # the quality gate's measurements


def open_graph(graph: bytes, threads: int) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # for a program that loaded it before wymowa
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # ten times slower than the two it fuses
    )


class Encoder:
    def __init__(self, graph: bytes, threads: int = 1) -> None:
        self._session = open_graph(graph, threads)

    def encode(self, samples: Samples) -> Encoding:
        frames = max(2, -(-len(samples) // FRAME))
        padded = np.full((frames, FRAME), samples[-1] if len(samples) else 0, np.float32)
        padded.ravel()[: len(samples)] = samples
        if frames <= WINDOW_FRAMES:
            return Encoding(*self._session.run(None, {"frames": padded}))

        count = -(-frames // (WINDOW_FRAMES - 2 * MARGIN_FRAMES))
        parts = []
        for window in range(count):
            start, end = window * frames // count, (window + 1) * frames // count
            first, last = max(start - MARGIN_FRAMES, 0), end + MARGIN_FRAMES
            outputs = self._session.run(None, {"frames": padded[first:last]})
            parts.append([output[start - first : end - first] for output in outputs])
        return Encoding(*map(np.concatenate, zip(*parts, strict=True)))
