"""The files that synthetic speech is saved in."""

from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from wymowa_export.files import atomic


def write_opus(path: Path, samples: NDArray[np.float32], rate: int, bit_rate: int) -> None:
    frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
    frame.sample_rate = rate
    with atomic(path) as partial, av.open(str(partial), "w", format="ogg") as container:
        stream = container.add_stream("libopus", rate=rate, layout="mono")
        assert isinstance(stream, av.AudioStream)
        stream.bit_rate = bit_rate
        container.mux([*stream.encode(frame), *stream.encode(None)])
