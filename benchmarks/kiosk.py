"""The kiosk's response time and memory, over a real connection to a real `wymowa kiosk`.

python -m benchmarks.kiosk [--requests 2000] [--keep]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

import click
import httpx2
import numpy as np
import psutil
import soxr

from benchmarks.common import print_table
from wymowa.audio import SAMPLE_RATE, load_audio
from wymowa.kiosk.wav import Sound
from wymowa.pack import ASSETS

RATE = 48_000  # as most microphones have it
MARGIN = 0.6  # seconds of the room that the page keeps on each side
SENTENCE = "I think the water is very cold"
ITEMS = 63  # as many as the Polish questionnaire has
MEGABYTE = 1_000_000

Timed = tuple[str, float]  # what was asked, and milliseconds


def recording(name: str, longer: float) -> bytes:
    """A demo clip as the page would send it."""
    speech = soxr.resample(load_audio(ASSETS / f"demo/{name}.opus"), SAMPLE_RATE, RATE)
    samples = np.pad(speech, (int(MARGIN * RATE), int((MARGIN + longer) * RATE)))
    samples += np.random.default_rng(0).normal(0, 1e-4, len(samples))
    return Sound((samples.clip(-1, 1) * 32767).astype(np.int16), RATE).to_wav()


@contextmanager
def kiosk(folder: Path, keep: bool) -> Iterator[tuple[httpx2.Client, psutil.Process]]:
    """Every item is the clips' word, so that each answer takes the whole way to a verdict."""
    wymowa = [sys.executable, "-m", "wymowa"]
    (folder / "words.csv").write_text("prompt,other_names\n" + "szafa,szafka\n" * ITEMS)
    subprocess.run([*wymowa, "deck", folder / "words.csv"], check=True, stdout=subprocess.DEVNULL)
    command = [*wymowa, "kiosk", "--port", "0", "--deck", str(folder / "words.deck.json")]
    command += ["--keep", str(folder / "kept")] if keep else []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (server.stdout and (line := server.stdout.readline())):
                raise click.ClickException("the kiosk did not start")
            address = f"{line.split()[-1]}api"
            with httpx2.Client(base_url=address, trust_env=False, timeout=60) as client:
                yield client, psutil.Process(server.pid)
        finally:
            server.terminate()


def traffic(client: httpx2.Client, keep: bool) -> Iterator[Timed]:
    """Without end: a child's whole visit, its report, and ten practice sentences."""
    lengths = np.arange(0, 0.5, 0.02)  # the engine allocates by length, so they vary
    words = cycle([recording(name, more) for more in lengths for name in ("szafa", "safa")])
    sentences = cycle([recording(name, more) for more in lengths for name in ("think", "tink")])

    def timed(method: str, path: str, body: bytes | None = None) -> tuple[httpx2.Response, float]:
        start = time.perf_counter()
        response = client.request(method, path, content=body).raise_for_status()
        return response, 1000 * (time.perf_counter() - start)

    while True:
        state = client.post("/visits", json={"age": 5, "language": "pl", "consent": keep}).json()
        visit = f"/visits/{state['token']}"
        while state["item"] is not None:
            response, took = timed("POST", f"{visit}/items/{state['item']}/answer", next(words))
            state = response.json()
            yield "Answer, sent back" if state["reason"] else "Answer", took
        yield "Report page", timed("GET", f"{visit}/report.html")[1]
        client.delete(visit).raise_for_status()
        for wav in islice(sentences, 10):
            yield "Practice sentence", timed("POST", f"/practice?text={SENTENCE}", wav)[1]


@click.command(help=__doc__)
@click.option("--requests", type=click.IntRange(10), default=2000, show_default=True)
@click.option("--keep", is_flag=True, help="Also write each answer to a temporary folder.")
def main(requests: int, keep: bool) -> None:
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder, kiosk(Path(folder), keep) as (client, server):
        memory = {0: server.memory_info().rss}
        for done, (kind, took) in enumerate(islice(traffic(client, keep), requests), 1):
            times.setdefault(kind, []).append(took)
            if done % (requests // 10) == 0:
                memory[done] = server.memory_info().rss

    print_table(
        ["Request", "Count", "Median, ms", "95th percentile", "Slowest"],
        (
            [kind, len(each), *(f"{ms:.0f}" for ms in np.percentile(each, [50, 95, 100]))]
            for kind, each in times.items()
        ),
    )
    resident = [f"{size / MEGABYTE:.0f}" for size in memory.values()]
    print_table(["Requests", *map(str, memory)], [["Resident, MB", *resident]])


if __name__ == "__main__":
    main()
