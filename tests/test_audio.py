import av
import numpy as np
import pytest

from toy import write_wav
from wymowa import WymowaError
from wymowa.audio import MAX_SECONDS, SAMPLE_RATE, load_audio


def tone(rate):
    return (0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)).astype(np.float32)


def assert_is_the_tone(samples):
    assert samples.dtype == np.float32 and abs(len(samples) - SAMPLE_RATE) < 1200
    second = np.resize(samples, SAMPLE_RATE)
    assert np.abs(np.fft.rfft(second)).argmax() == 440
    assert second.std() == pytest.approx(0.5 / np.sqrt(2), rel=0.08)


@pytest.mark.parametrize(
    ("container", "codec", "rate"),
    [
        ("wav", "pcm_u8", 22_050),
        ("wav", "pcm_s24le", 96_000),
        ("wav", "pcm_f32le", 16_000),
        ("flac", "flac", 44_100),
        ("mp3", "libmp3lame", 44_100),
        ("ipod", "aac", 44_100),
        ("webm", "libopus", 48_000),
    ],
)
def test_files_decode_whatever_their_name(tmp_path, container, codec, rate):
    path = tmp_path / "żółć nagranie.TXT"
    frame = av.AudioFrame.from_ndarray(tone(rate)[None], format="flt", layout="mono")
    frame.sample_rate = rate
    with av.open(str(path), "w", format=container) as file:
        stream = file.add_stream(codec, rate=rate, layout="mono")
        file.mux([*stream.encode(frame), *stream.encode(None)])
    assert_is_the_tone(load_audio(path))
    assert np.array_equal(load_audio(path.read_bytes()), load_audio(str(path)))


@pytest.mark.parametrize(
    "shape",
    [
        lambda x: x.astype(np.float64),
        lambda x: (x * 32767).astype(np.int16),
        lambda x: x[:, None],
        lambda x: np.stack([x, -x]),
        lambda x: np.stack([0 * x, x], axis=1),
    ],
)
def test_arrays(shape):
    assert_is_the_tone(load_audio(shape(tone(44_100)), 44_100))


@pytest.mark.parametrize(
    ("audio", "rate", "cause"),
    [
        (np.zeros(100), None, "needs its sample_rate"),
        (np.zeros(100), 44.1, "sample rate must be"),
        (np.zeros(0), 16_000, "no samples"),
        (np.array([0, np.nan]), 16_000, "NaN"),
        (np.array([0, 20_000.0]), 16_000, "within -1 to 1"),
        (np.zeros(100, np.int32), 16_000, "int16 or float"),
        (np.zeros((100, 100)), 16_000, "100 channels"),
        (np.zeros((2, 2, 100)), 16_000, "samples by channels"),
        (np.zeros(8000 * (MAX_SECONDS + 1), np.int16), 8000, "5 minutes"),
        ([0.0, 0.1], 16_000, "not list"),
        (b"RIFF", 16_000, "for arrays only"),
        (b"", None, "is empty"),
        (b"not audio at all", None, "cannot decode"),
        ("missing.wav", None, "missing.wav: No such file"),
        ("RIFF\0", None, "contents as bytes"),
        (".", None, "Is a directory"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_audio_is_named(audio, rate, cause):
    with pytest.raises(WymowaError, match=cause):
        load_audio(audio, rate)


@pytest.mark.parametrize(("seconds", "cause"), [(0, "no samples"), (MAX_SECONDS + 1, "5 minutes")])
def test_a_file_of_a_bad_length(tmp_path, seconds, cause):
    write_wav(tmp_path / "a.wav", np.zeros(8000 * seconds), 8000)
    with pytest.raises(WymowaError, match=cause):
        load_audio(tmp_path / "a.wav")


def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_wav(tmp_path / "private.wav", tone(SAMPLE_RATE))
    with pytest.raises(WymowaError, match="cannot decode"):
        load_audio(b"ffconcat version 1.0\nfile private.wav\n")
