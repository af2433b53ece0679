"""A corpus of synthetic speech, read from phones by Kokoro in blended voices.

The words are drawn at random and some of their sounds are exchanged, so that only the audio
tells which sound was said.
"""

import json
import os
import zlib
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tqdm import tqdm

from wymowa.prompt import compile_prompt
from wymowa.text.language import Language
from wymowa_export.files import atomic
from wymowa_export.kokoro import Kokoro, write_opus
from wymowa_export.recipe import Synthesis, read_text


def _spell(word: Sequence[str], settings: Synthesis, language: Language) -> str:
    symbols = [settings.symbols.get(phone, phone) for phone in word]
    if vowels := [i for i, phone in enumerate(word) if language.inventory.is_vowel(phone)]:
        symbols.insert(vowels[-min(settings.stress_from_end, len(vowels))], "ˈ")
    return "".join(symbols)


def _blend(
    names: list[str], anchors: tuple[str, ...], rng: np.random.Generator
) -> dict[str, float]:
    """A new voice, part of it from a language that has the contrasts to be learnt."""
    share = rng.uniform(0.3, 0.8)
    weights = [share, *(1 - share) * rng.dirichlet([0.6, 0.6])]
    chosen = [
        rng.choice([name for name in names if name.startswith(anchors)]),
        *rng.choice(names, 2),
    ]
    blend: dict[str, float] = defaultdict(float)
    for name, weight in zip(chosen, weights, strict=True):
        blend[name] += weight
    return blend


class Script:
    """Draws lines of real words, favouring those with the language's rarer screened sounds."""

    def __init__(self, settings: Synthesis, word_list: Path, language: Language) -> None:
        self._settings, self._language = settings, language
        entries = {line.split("\t")[0] for line in read_text(word_list).splitlines()}
        self._words = sorted(w for w in entries if len(w) > 1 and set(w) <= set(language.alphabet))
        screened = sorted(language.screened)
        spelled = [language.spell(word)[0][0] for word in self._words]
        has = np.array([[phone in word for phone in screened] for word in spelled])
        rarity = (has / np.sqrt(has.mean(axis=0) + 1e-3)).sum(axis=1)
        lengths = np.array([len(word) for word in spelled])
        weights = (1 + rarity) * np.exp(
            -0.6 * np.maximum(lengths, 3)
        )  # running text is short words
        self._odds = np.cumsum(weights / weights.sum())

    def line(self, rng: np.random.Generator) -> tuple[str, list[list[str]]]:
        count = rng.choice([1, 2, 5, 7, 9, 11], p=[0.12, 0.05, 0.13, 0.25, 0.25, 0.2])
        text = " ".join(self._words[i] for i in np.searchsorted(self._odds[:-1], rng.random(count)))
        prompt = compile_prompt(self._language, text)
        return text, [[self._exchange(p, rng) for p in word.variants[0]] for word in prompt]

    def _exchange(self, phone: str, rng: np.random.Generator) -> str:
        others = [p for group in self._settings.exchange if phone in group for p in group]
        if others and rng.random() < self._settings.exchanged:
            return str(rng.choice([other for other in others if other != phone]))
        return phone


def synthesise(
    settings: Synthesis, language: Language, word_list: Path, voices: Path, folder: Path
) -> None:
    """Writes a corpus to `folder`. A clip depends on its number alone, so a run can resume."""
    kokoro, script = Kokoro(settings.model, voices), Script(settings, word_list, language)

    def make(number: int) -> str:
        rng = np.random.default_rng(number)
        text, words = script.line(rng)
        phones = [phone for word in words for phone in word]
        # Named for its phones too, so that a change of spelling rules cannot mislabel it.
        path = folder / f"{number:05}-{zlib.crc32(''.join(phones).encode()):08x}.opus"
        if not path.exists():
            speed = rng.uniform(1.05, 1.55) if len(words) > 2 else rng.uniform(0.9, 1.3)
            voice = _blend(sorted(kokoro.voices), settings.anchor_voices, rng)
            symbols = " ".join(_spell(word, settings, language) for word in words)
            samples = kokoro.say(symbols + rng.choice(list("..!?")), voice, speed)
            write_opus(path, samples, int(rng.choice([20_000, 28_000, 48_000, 96_000])))
        row = {"path": path.name, "speaker": path.stem, "text": text, "phones": phones}
        return json.dumps(row, ensure_ascii=False) + "\n"

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        rows = list(tqdm(pool.map(make, range(settings.clips)), "synthesis", settings.clips))
    with atomic(folder / "manifest.jsonl") as partial:
        partial.write_text("".join(rows), "utf-8")
