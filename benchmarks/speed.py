"""Whole calls on one thread, beside wav2vec2-base's int8 encoder alone on the same clips."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click
import numpy as np

import wymowa
from benchmarks.common import corpora_argument, print_table
from wymowa.audio import SAMPLE_RATE, load_audio
from wymowa.encoder import Encoder, open_graph
from wymowa.pack import ASSETS, find_pack, read_pack
from wymowa_export.corpora import read_manifest

PEER = "facebook/wav2vec2-base-960h"
CLIPS, ROUNDS = 100, 3
PASSAGE_SECONDS = (6, 60, 290)


def quantised_peer(folder: Path) -> bytes:
    if not (path := folder / "model_quantized.onnx").exists():
        from optimum.onnxruntime import ORTModelForCTC, ORTQuantizer
        from optimum.onnxruntime.configuration import AutoQuantizationConfig

        # Its convolutions stay float: one cannot be quantised, and the others only get slower.
        config = AutoQuantizationConfig.avx512_vnni(
            is_static=False, per_channel=False, operators_to_quantize=["MatMul"]
        )
        model = ORTModelForCTC.from_pretrained(PEER, export=True)
        ORTQuantizer.from_pretrained(model).quantize(config, folder)
    return path.read_bytes()


def milliseconds(calls: Sequence[Callable[[], object]], rounds: int = ROUNDS) -> float:
    """The mean time of a call, in the median round."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        for call in calls:
            call()
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times)) / len(calls)


def _clips(corpora: Path, work: Path) -> None:
    test = read_manifest(corpora / "speechocean762", {"split": "test"})
    clips = [(clip, load_audio(clip.path)) for clip in test[:: len(test) // CLIPS][:CLIPS]]
    en, peer = wymowa.load("en"), open_graph(quantised_peer(work), threads=1)
    encoder = Encoder(read_pack(find_pack("en")).read("encoder.onnx"))
    en.score(test[1].path, test[1].text)  # compiles the core
    score = [partial(en.score, x, clip.text, sample_rate=SAMPLE_RATE) for clip, x in clips]
    timed = {
        "`score`, samples, a new prompt": milliseconds(score, rounds=1),
        "`score`, samples, a known prompt": milliseconds(score),
        "`score`, an Opus file": milliseconds(
            [partial(en.score, clip.path, clip.text) for clip, _ in clips]
        ),
        "`screen`, samples": milliseconds(
            [partial(en.screen, x, clip.text, sample_rate=SAMPLE_RATE) for clip, x in clips]
        ),
        "wymowa's encoder alone": milliseconds([partial(encoder.encode, x) for _, x in clips]),
        "wav2vec2-base, int8, encoder alone": (
            slow := milliseconds(
                [partial(peer.run, None, {"input_values": x[None]}) for _, x in clips]
            )
        ),
    }
    seconds = np.mean([len(x) for _, x in clips]) / SAMPLE_RATE
    click.echo(f"{len(clips)} clips of {seconds:.1f} s on average")
    print_table(
        ["Call", "ms", "Times faster"],
        ([name, f"{ms:.1f}", f"{slow / ms:.1f}"] for name, ms in timed.items()),
    )


def _passages(corpora: Path) -> None:
    en, clips, rows = wymowa.load("en"), read_manifest(corpora / "librispeech"), []
    audio = [load_audio(clip.path) for clip in clips[1:100]]
    ends = np.cumsum([len(samples) for samples in audio]) / SAMPLE_RATE
    for seconds in PASSAGE_SECONDS:
        count = max(1, int(np.searchsorted(ends, seconds)))
        text = " ".join(clip.text for clip in clips[1 : count + 1])
        call = partial(en.score, np.concatenate(audio[:count]), text, sample_rate=SAMPLE_RATE)
        assert call().status == "ok"
        ms = milliseconds([call])
        rows.append([f"{ends[count - 1]:.0f} s", f"{ms:.0f}", f"{ms / ends[count - 1]:.2f}"])
    print_table(["Passage", "ms", "ms a second of audio"], rows)


def _commands() -> None:
    demo = ASSETS / "demo"
    commands = {
        "wymowa screen": ["screen", str(demo / "safa.opus"), "szafa"],
        "wymowa score": ["score", str(demo / "think.opus"), "I think the water is very cold"],
    }
    run = partial(subprocess.run, check=True, capture_output=True)
    rows = [
        [
            f"`{name}`",
            f"{milliseconds([partial(run, [sys.executable, '-m', 'wymowa', *args])], 5):.0f}",
        ]
        for name, args in commands.items()
    ]
    print_table(["From process start to exit", "ms"], rows)


@click.command(help=__doc__)
@corpora_argument
@click.option("--work", type=click.Path(path_type=Path), default="work", help="Keeps the peer.")
def main(corpora: Path, work: Path) -> None:
    _clips(corpora, work / "peer")
    _passages(corpora)
    _commands()


if __name__ == "__main__":
    main()
