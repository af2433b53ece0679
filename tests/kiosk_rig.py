"""What the kiosk's tests share: audio as a microphone gives it, a small deck, and servers."""

import subprocess
import sys
from contextlib import contextmanager
from functools import cache

import numpy as np
import soxr
from starlette.testclient import TestClient

from wymowa import Deck, Item
from wymowa.audio import SAMPLE_RATE, load_audio
from wymowa.kiosk.api import kiosk_app
from wymowa.kiosk.desk import Desk
from wymowa.kiosk.texts import KIOSK_TEXTS, read_texts
from wymowa.kiosk.wav import Sound
from wymowa.pack import ASSETS
from wymowa.prompt import compile_prompt

RATE = 44_100  # of Chromium's fake microphone
SENTENCE = "I think the water is very cold"
TEXTS = read_texts(KIOSK_TEXTS)


def room(seconds, level=1e-4):
    return np.random.default_rng(0).normal(0, level, int(seconds * RATE))


@cache
def clip(name, before=0.6, after=0.6):
    speech = soxr.resample(load_audio(ASSETS / f"demo/{name}.opus"), SAMPLE_RATE, RATE)
    samples = np.pad(speech, (int(before * RATE), int(after * RATE)))
    return samples + np.resize(room(5), len(samples))


def pcm(samples):
    return (np.clip(samples, -1, 1) * 32767).astype(np.int16)


def wav(samples):
    return Sound(pcm(samples), RATE).to_wav()


SILENCE = wav(np.zeros(RATE))


def small_deck(pl, polish, kinds=("word", "word", "syllable")):
    """Each item is the demo clips' word."""
    prompts, picture = (compile_prompt(polish, "szafa"),), pl.deck()[0].picture
    return Deck(tuple(Item("pl", k, prompts, picture if k == "word" else None) for k in kinds))


def client_of(app, **options):
    return TestClient(app, base_url="http://127.0.0.1:8737", **options)


def kiosk_client(pl, en, deck, archive=None, idle=60):
    return client_of(kiosk_app(Desk(pl, en, deck, TEXTS, archive), idle))


def begin(client, **details):
    """The new visit's path."""
    response = client.post("/api/visits", json={"age": 5, "language": "en", **details})
    return f"/api/visits/{response.raise_for_status().json()['token']}"


def answer(client, visit, item, body, query=""):
    return client.post(f"{visit}/items/{item}/answer{query}", content=body)


@contextmanager
def running(*arguments):
    """The address of a real `wymowa kiosk` or `wymowa review`."""
    command = [sys.executable, "-m", "wymowa", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()
