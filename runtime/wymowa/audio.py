"""A file, its bytes or an array, to mono float samples at the encoder's rate."""

import io
import os
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import soxr
from numpy.typing import NDArray

from wymowa.errors import WymowaError

SAMPLE_RATE = 16_000
MAX_SECONDS = 300
MIN_RATE, MAX_RATE = 4_000, 384_000
MAX_CHANNELS = 8
MAX_FLOAT = 8.0  # decoders overshoot 1 a little; far past that, the array holds another scale

Samples = NDArray[np.float32]
Audio = str | os.PathLike[str] | bytes | bytearray | NDArray[Any]


def load_audio(audio: Audio, sample_rate: int | None = None) -> Samples:
    if isinstance(audio, np.ndarray):
        if sample_rate is None:
            raise WymowaError("an array of samples needs its sample_rate")
        return _from_array(audio, sample_rate)
    if not isinstance(audio, str | os.PathLike | bytes | bytearray):
        kind = type(audio).__name__
        raise WymowaError(f"audio must be a path, a file's bytes or a numpy array, not {kind}")
    if sample_rate is not None:
        raise WymowaError("sample_rate is for arrays only: a file states its own rate")
    if isinstance(audio, bytes | bytearray):
        return _from_file(io.BytesIO(audio), "the audio")
    if "\0" in os.fspath(audio):
        raise WymowaError("a path cannot hold a NUL character: pass a file's contents as bytes")
    try:
        # Opened here because FFmpeg would take some names for URLs.
        with Path(audio).open("rb") as file:
            return _from_file(file, os.fspath(audio))
    except OSError as error:
        raise WymowaError(f"cannot read {os.fspath(audio)}: {error.strerror}") from error


def _from_file(file: BinaryIO, name: str) -> Samples:
    import av  # slow to import, and arrays do not need it

    if file.seek(0, os.SEEK_END) == 0:
        raise WymowaError(f"{name} is empty")
    file.seek(0)
    blocks, seconds, rate = [], 0.0, 0
    try:
        # A playlist must not make FFmpeg open other files or addresses.
        with av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
            if not container.streams.audio:
                raise WymowaError(f"{name} has no audio track")
            to_float = av.AudioResampler(format="fltp")
            for frame in container.decode(audio=0):
                rate = frame.sample_rate
                _check_format(rate, frame.layout.nb_channels)
                _check_length(seconds := seconds + frame.samples / rate)
                blocks += [block.to_ndarray() for block in to_float.resample(frame)]
    except (av.FFmpegError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise WymowaError(f"cannot decode {name} as audio: {cause}") from error
    if not blocks:
        raise WymowaError(f"{name} holds no samples")
    return _from_array(np.concatenate(blocks, axis=1).T, rate)


def _check_format(rate: int, channels: int) -> None:
    if not isinstance(rate, int | float | np.integer) or not MIN_RATE <= rate <= MAX_RATE:
        raise WymowaError(f"the sample rate must be {MIN_RATE} to {MAX_RATE} Hz, not {rate!r}")
    if channels > MAX_CHANNELS:
        raise WymowaError(f"the audio has {channels} channels; the limit is {MAX_CHANNELS}")


def _check_length(seconds: float) -> None:
    if seconds > MAX_SECONDS + 0.1:  # codecs pad their last frame
        raise WymowaError(f"the audio is too long: the limit is {MAX_SECONDS // 60} minutes")


def _from_array(array: NDArray[Any], rate: int) -> Samples:
    if array.size == 0:
        raise WymowaError("the audio holds no samples")
    if array.ndim not in (1, 2):
        raise WymowaError(f"audio must be samples, or samples by channels, not {array.shape}")
    channels = np.atleast_2d(array)
    if channels.shape[0] > channels.shape[1]:
        channels = channels.T
    _check_format(rate, len(channels))
    _check_length(channels.shape[1] / rate)

    if array.dtype.type is np.int16:
        channels = channels * np.float32(1 / 32768)
    elif array.dtype.kind != "f":
        raise WymowaError(f"samples must be int16 or float, not {array.dtype}")
    elif not np.isfinite(peak := max(array.max(), -array.min())):
        raise WymowaError("the samples include NaN or infinity")
    elif peak > MAX_FLOAT:
        raise WymowaError(f"float samples must lie within -1 to 1, but these reach {peak:.0f}")

    # The liveliest channel, not the mean: a dead or inverted one would spoil a mix.
    mono = channels[0] if len(channels) == 1 else max(channels, key=lambda channel: channel.std())
    samples = np.ascontiguousarray(mono, np.float32)
    if rate == SAMPLE_RATE:
        return samples
    # Resampling overshoots the flat tops of clipped audio, which the gate must still see.
    resampled: Samples = soxr.resample(samples, rate, SAMPLE_RATE)
    return resampled.clip(samples.min(), samples.max(), out=resampled)
