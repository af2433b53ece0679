"""A toy language whose phones are hums and hisses, with everything that a recipe needs."""

import json
import wave
from pathlib import Path

import numpy as np
from scipy import signal

RATE = 16_000
BANDS = {"a": (900, 1400), "i": (2000, 2600), "u": (300, 600), "s": (5500, 7500), "ʂ": (2800, 4200)}
BANDS["θ"] = (1500, 7500)
SYLLABLES = [consonant + vowel for consonant in "sš" for vowel in "aiu"]
EXPORT = Path(__file__).parents[1] / "export"
SHARED_FEEDBACK = EXPORT / "languages/feedback.toml"

LANGUAGE = """
code = "en"
name = "Toy"
alphabet = "aiusš"
screened = "s ʂ"
close = ["s ʂ"]
letters = [["a", "a"], ["i", "i"], ["u", "u"], ["s", "s"], ["š", "ʂ"]]
[phones]
a = "open central vowel"
i = "close front vowel"
u = "close back vowel"
s = "voiceless dental fricative"
"ʂ" = "voiceless retroflex fricative"
[substitutes]
"θ" = "voiceless interdental fricative"
"""

RECIPE = """
[[corpora]]
name = "speech"
credit = "Made up"
language = "en"
share = 1
held_out = 0.25
warp = [0.97, 1.03]

[augmentation]
splices = [["s", "ʂ"]]

[teacher]
model = "{whisper}"
layers = 2
adapted_layers = 2
rank = 8
hint_layer = 1
hint_size = 8
steps = {steps}
batch_seconds = 4
learning_rate = 8e-3
head_steps = 2

[student]
model = "{whisper}"
layers = 1
steps = {steps}
batch_seconds = 4
learning_rate = 8e-3
head_steps = 2
focus = ["s", "ʂ"]
pull_back = 0.05

[packs.en]
language = "language"
native = ["speech"]
development = "speech"
rated = "speech"
units = 12
head_epochs = 30
"""


def phones_of(word):
    return list(word.replace("š", "ʂ"))


def say(text, rng):
    parts = [np.zeros(RATE // 5)]
    for word in text.split():
        for phone in phones_of(word):
            noise = rng.standard_normal(rng.integers(1600, 2600))
            band = signal.sosfilt(
                signal.butter(4, BANDS[phone], "band", fs=RATE, output="sos"), noise
            )
            parts.append(0.1 * band / band.std() * signal.windows.tukey(len(band), 0.4))
        parts.append(np.zeros(RATE // 8))
    samples = np.concatenate(parts)
    return (samples + rng.normal(0, 1e-3, len(samples))).astype(np.float32)


def write_wav(path, samples, rate=RATE):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())


def _row(number, folder, rng):
    """One clip in three is rated low, for a first sound that was swapped."""
    words = ["".join(rng.choice(SYLLABLES, 2)) for _ in range(rng.integers(1, 3))]
    text, wrong = " ".join(words), number % 3 == 0
    said = {"s": "š", "š": "s"}[text[0]] + text[1:] if wrong else text
    write_wav(folder / f"{number}.wav", say(said, rng))
    rated = [
        {"text": w, "accuracy": 10, "phones": phones_of(w), "phone_accuracy": [2] * 4}
        for w in words
    ]
    if wrong:
        rated[0] |= {"accuracy": 3, "phone_accuracy": [0, 2, 2, 2]}
    scores = {"accuracy": 4 if wrong else 10, "fluency": 9, "prosodic": 9, "words": rated}
    return {"path": f"{number}.wav", "speaker": f"s{number % 8}", "text": text, **scores}


def write_project(root):
    """A corpus, a language folder, and a small Whisper with random weights."""
    import torch
    from transformers import WhisperConfig, WhisperModel

    rng = np.random.default_rng(0)
    (speech := root / "corpora/speech").mkdir(parents=True)
    rows = [json.dumps(_row(number, speech, rng)) + "\n" for number in range(240)]
    (speech / "manifest.jsonl").write_text("".join(rows))

    (language := root / "language").mkdir()
    (language / "language.toml").write_text(LANGUAGE, "utf-8")
    (language / "card.md").write_text("# A toy\n")
    feedback = f"include = '{SHARED_FEEDBACK}'\n[templates.en]\nlimits = 'A toy.'\n"
    (language / "feedback.toml").write_text(feedback, "utf-8")

    torch.manual_seed(0)
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 64}
    sides = {
        f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()
    }
    WhisperModel(WhisperConfig(d_model=48, init_std=0.15, **sides)).save_pretrained(
        root / "whisper"
    )


def write_recipe(root, steps):
    path = root / f"recipe-{steps}.toml"
    path.write_text(RECIPE.format(whisper=(root / "whisper").as_posix(), steps=steps), "utf-8")
    return path


def write_encoder(folder, kind):
    """A small wav2vec2, WavLM or HuBERT with random weights."""
    from transformers import AutoConfig, AutoModel

    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = AutoConfig.for_model(kind, **sizes, intermediate_size=48, conv_dim=[8] * 7)
    AutoModel.from_config(config).save_pretrained(folder / kind)
    return folder / kind


def write_clinic(project, root):
    """A recipe, and a table in which a first š is often said as s or as θ."""
    rng, rows = np.random.default_rng(0), ["Path;Speaker;Prompt;Said"]
    for number in range(240):
        prompt = said = "".join(rng.choice(SYLLABLES, 3))
        labels = ""
        if prompt[0] == "š" and number % 3:
            said = "sθ"[number % 3 - 1] + prompt[1:]
            labels = " ".join([f"[{said[0]}]", *phones_of(said[1:])])
        write_wav(root / f"{number}.wav", say(said, rng))
        rows.append(f"{number}.wav;child {number % 10};{prompt};{labels}")
    (root / "labels.csv").write_text("\n".join(rows), "utf-8")

    recipe = RECIPE.format(whisper=(project / "whisper").as_posix(), steps=400)
    for old, new in {
        'rated = "speech"': "",
        '"speech"': '"clinic"',
        '"language"': f'"{(project / "language").as_posix()}"',
        "rank = 8": "rank = 8\nunfrozen_layers = 1\npost_layers = 1",
    }.items():
        recipe = recipe.replace(old, new)
    (root / "recipe.toml").write_text(recipe, "utf-8")
    return root / "recipe.toml", root / "labels.csv"
