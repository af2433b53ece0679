"""The one kind of audio that the kiosk takes and keeps: 16-bit mono WAV, at any rate."""

import io
import wave
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wymowa.errors import WymowaError

MAX_SECONDS = 30
MAX_BYTES = 6_000_000  # 30 s at 96 kHz


@dataclass(frozen=True)
class Sound:
    samples: NDArray[np.int16]
    rate: int

    def to_wav(self) -> bytes:
        """The samples alone, without any tags that the upload had."""
        file = io.BytesIO()
        with wave.open(file, "wb") as writer:
            writer.setparams((1, 2, self.rate, len(self.samples), "NONE", ""))
            writer.writeframes(self.samples.tobytes())
        return file.getvalue()


def read_wav(data: bytes) -> Sound:
    try:
        with wave.open(io.BytesIO(data)) as reader:
            channels, width, rate, count, *_ = reader.getparams()
            frames = reader.readframes(count)
    except (wave.Error, EOFError, RuntimeError) as error:
        cause = str(error) or "it ends too soon"
        raise WymowaError(f"the body must be a 16-bit mono PCM WAV file: {cause}") from error
    if (channels, width) != (1, 2):
        raise WymowaError(f"the WAV must be 16-bit mono, not {8 * width}-bit, {channels} channels")
    if len(frames) < count * width:  # its last sound would be taken for an omission
        raise WymowaError("the WAV is cut short: it has fewer samples than its header says")
    if rate and count > MAX_SECONDS * rate:
        raise WymowaError(f"the recording is too long: the limit is {MAX_SECONDS} s")
    return Sound(np.frombuffer(frames, np.int16), rate)
