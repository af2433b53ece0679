"""The synthesised clips that `wymowa demo` runs on."""

import json
from pathlib import Path

from wymowa.errors import WymowaError
from wymowa_export.files import atomic
from wymowa_export.kokoro import RATE, Kokoro
from wymowa_export.opus import write_opus
from wymowa_export.recipe import Recipe

BIT_RATE, SPEED = 48_000, 0.9


def write_demo(recipe: Recipe, work: Path, folder: Path) -> None:
    if recipe.synthesis is None or not recipe.demo:
        raise WymowaError("demo clips need [synthesis] and [[demo]] in the recipe")
    kokoro = Kokoro(recipe.synthesis.model, work / recipe.synthesis.voices)
    for clip in recipe.demo:
        samples = kokoro.say(clip.symbols, dict.fromkeys(clip.voices, 1 / len(clip.voices)), SPEED)
        write_opus(folder / clip.file, samples, RATE, BIT_RATE)
    listed = [clip.model_dump(exclude={"voices", "symbols"}) for clip in recipe.demo]
    with atomic(folder / "clips.json") as partial:
        partial.write_text(json.dumps(listed, ensure_ascii=False, indent=2) + "\n", "utf-8")
