"""A corpus of synthetic speech, read from phones.

Kokoro has many natural voices, all with a foreign accent. RHVoice has a few dull, native ones.
"""

import os
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tqdm import tqdm

from wymowa.audio import SAMPLE_RATE, Samples
from wymowa.text.language import Language
from wymowa_export import kokoro
from wymowa_export.corpora import Clip, write_manifest
from wymowa_export.opus import write_opus
from wymowa_export.recipe import KokoroLines, Lines, RHVoiceLines
from wymowa_export.rhvoice import RHVoice
from wymowa_export.script import Script

BIT_RATES = (20_000, 28_000, 48_000, 96_000)

Word = tuple[list[str], int | None]  # a synthesiser's symbols, and which is the stressed vowel


def _spell(phones: Sequence[str], settings: Lines, language: Language) -> Word:
    vowels = [i for i, phone in enumerate(phones) if language.inventory.is_vowel(phone)]
    stressed = vowels[-min(settings.stress_from_end, len(vowels))] if vowels else None
    return [settings.symbols.get(phone, phone) for phone in phones], stressed


class KokoroReader:
    rate = kokoro.RATE
    lengths: Mapping[int, float] = {1: 0.12, 2: 0.05, 5: 0.13, 7: 0.25, 9: 0.25, 11: 0.2}  # words

    def __init__(self, settings: KokoroLines, work: Path) -> None:
        self._kokoro = kokoro.Kokoro(settings.model, work / settings.voices)
        self._anchors = settings.anchor_voices

    def speaker(self, number: int) -> str:
        return f"blend {number}"

    def _blend(self, rng: np.random.Generator) -> dict[str, float]:
        """A new voice, part of it from a language that has the contrasts to be learnt."""
        names, share = sorted(self._kokoro.voices), rng.uniform(0.3, 0.8)
        weights = [share, *(1 - share) * rng.dirichlet([0.6, 0.6])]
        anchor = rng.choice([name for name in names if name.startswith(self._anchors)])
        blend: dict[str, float] = defaultdict(float)
        for name, weight in zip([anchor, *rng.choice(names, 2)], weights, strict=True):
            blend[name] += weight
        return blend

    def say(self, words: Sequence[Word], number: int, rng: np.random.Generator) -> Samples:
        speed = rng.uniform(1.05, 1.55) if len(words) > 2 else rng.uniform(0.9, 1.3)
        voice = self._blend(rng)
        line = " ".join(
            "".join("ˈ" * (at == stressed) + symbol for at, symbol in enumerate(symbols))
            for symbols, stressed in words
        )
        return self._kokoro.say(line + rng.choice(list("..!?")), voice, speed)


class RHVoiceReader:
    rate = SAMPLE_RATE
    lengths: Mapping[int, float] = {1: 0.45, 2: 0.1, 4: 0.15, 7: 0.15, 10: 0.15}

    def __init__(self, settings: RHVoiceLines, work: Path) -> None:
        self._rhvoice = RHVoice(work / settings.data, settings.voices)
        self._voices = settings.voices

    def speaker(self, number: int) -> str:
        return self._voices[number % len(self._voices)]

    def say(self, words: Sequence[Word], number: int, rng: np.random.Generator) -> Samples:
        speed = rng.uniform(0.8, 1.3) if len(words) > 2 else rng.uniform(0.55, 1.1)
        line = [
            " ".join(symbol + "1" * (at == stressed) for at, symbol in enumerate(symbols))
            for symbols, stressed in words
        ]
        return self._rhvoice.say(line, self.speaker(number), speed, rng.uniform(0.8, 1.7))


def synthesise(
    settings: KokoroLines | RHVoiceLines,
    language: Language,
    word_list: Path,
    work: Path,
    folder: Path,
) -> None:
    """Writes a corpus to `folder`. A clip depends on its number alone, so a run can resume."""
    reader = (
        KokoroReader(settings, work)
        if isinstance(settings, KokoroLines)
        else RHVoiceReader(settings, work)
    )
    script = Script(settings, word_list, language)

    def make(number: int) -> Clip:
        rng = np.random.default_rng(number)
        count = rng.choice(list(reader.lengths), p=list(reader.lengths.values()))
        text, words = script.line(count, rng)
        phones = [phone for word in words for phone in word]
        # Named for its phones too, so that a change of spelling rules cannot mislabel it.
        path = folder / f"{number:05}-{zlib.crc32(''.join(phones).encode()):08x}.opus"
        if not path.exists():
            samples = reader.say([_spell(w, settings, language) for w in words], number, rng)
            write_opus(path, samples, reader.rate, int(rng.choice(BIT_RATES)))
        return Clip(path=Path(path.name), speaker=reader.speaker(number), text=text, phones=phones)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clips = list(tqdm(pool.map(make, range(settings.clips)), folder.name, settings.clips))
    write_manifest(folder, clips)
