"""The student: a small encoder that learns from the labels and from the teacher."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, kl_div

from wymowa.encoder import WINDOW_FRAMES
from wymowa_export.dataset import Dataset
from wymowa_export.lessons import Lesson, Lessons
from wymowa_export.network import Recogniser
from wymowa_export.recipe import Recipe
from wymowa_export.training import Rows, ctc_loss, plan_batches, train
from wymowa_export.vocabulary import Vocabulary

WEIGHTS = "student.safetensors"
LENGTHS = (50, 75, 100, 150, 200, 300, WINDOW_FRAMES)  # frames
TEMPERATURE = 2.0
HINT_WEIGHT, FOCUS_WEIGHT = 0.5, 2.0
WAITING = 0.15  # of short clips, which get the silence that a real recording has around a word


def _posterior_loss(logits: Tensor, taught: Tensor, languages: Iterable[list[int]]) -> Tensor:
    """Every clip teaches every pack's phones, so that each pack hears all the voices."""
    losses = []
    for columns in languages:
        ours, theirs = (
            (each[..., columns] / TEMPERATURE).log_softmax(-1) for each in (logits, taught)
        )
        losses.append(kl_div(ours, theirs, reduction="none", log_target=True).sum(-1).mean())
    return torch.stack(losses).mean() * TEMPERATURE**2


def _focus_loss(logits: Tensor, lesson: Lesson, focus: Tensor) -> Tensor:
    """Which phone it is, given that one peaks here: the question that screening asks."""
    labels = lesson.peak_labels.to(logits.device)
    chosen = torch.isin(labels, focus)
    phones = (logits + lesson.masks[:, None].to(logits))[chosen][:, 1:]
    return cross_entropy(phones, labels[chosen] - 1, reduction="sum") / labels.numel()


def _lesson_length(frames: int, rng: np.random.Generator) -> int:
    """Often the length nearest to the whole clip's; else shorter, down to a word or two."""
    whole = int(np.abs(np.log(np.array(LENGTHS) / frames)).argmin())
    if whole < 2 and rng.random() < WAITING:
        return LENGTHS[whole + 2]
    return LENGTHS[whole if rng.random() < 0.5 else rng.integers(whole + 1)]


def _tokens(vocabulary: Vocabulary, phones: list[str]) -> Tensor:
    return torch.tensor([i for i, token in enumerate(vocabulary.tokens) if token in phones])


def _pretrained(recipe: Recipe, vocabulary: Vocabulary) -> Recogniser:
    torch.manual_seed(0)
    settings, hint_size = recipe.student, recipe.teacher.hint_size
    if settings.start_from:
        return Recogniser.from_student(settings.start_from, hint_size, vocabulary)
    return Recogniser.from_whisper(
        settings.model, settings.layers, WINDOW_FRAMES, hint_size, vocabulary
    )


def distil_student(
    accelerator: Accelerator, recipe: Recipe, data: Dataset, lessons: Lessons, folder: Path
) -> None:
    settings, vocabulary, device = recipe.student, data.vocabulary, accelerator.device
    model = _pretrained(recipe, vocabulary)
    languages = [vocabulary.columns(code) for code in recipe.folders]
    focus = _tokens(vocabulary, settings.focus).to(device)

    def losses(wrapped: nn.Module, rows: Rows, rng: np.random.Generator) -> dict[str, Tensor]:
        lesson = lessons.make(rows, rng)
        logits, hints = wrapped(lesson.mel.to(device))
        hint_error = (hints - lesson.hints.to(device)).square().mean(-1) * lesson.hinted.to(device)
        return {
            "ctc": ctc_loss(logits, lesson.masks.to(device), lesson.labels),
            "posterior": settings.imitation
            * _posterior_loss(logits, lesson.logits.to(device), languages),
            "hint": HINT_WEIGHT * hint_error.mean(),
            "focus": FOCUS_WEIGHT * _focus_loss(logits, lesson, focus),
        }

    rng = np.random.default_rng(0)
    used = np.array([np.mean([_lesson_length(n, rng) for _ in range(4)]) for n in data.frames])
    batches = plan_batches(
        data.odds(used),
        LENGTHS,
        lambda clip, rng: _lesson_length(data.frames[clip], rng),
        settings.batch_seconds,
        accelerator.num_processes,
    )
    train(accelerator, model, settings, batches, losses, folder)
    if accelerator.is_main_process:
        model.save(folder / WEIGHTS)


def pull_back(recipe: Recipe, trained: Path, folder: Path) -> None:
    """Averages the trained encoder with the pretrained one.

    Hours of speech from few Polish voices wear away what Whisper knew of all the others. The
    average keeps much of both, and hears new speakers better than either.
    """
    model = Recogniser.load(trained)
    pretrained = _pretrained(recipe, model.vocabulary).state_dict()
    for name, weight in model.state_dict().items():
        if "_head." not in name:
            weight.lerp_(pretrained[name], recipe.student.pull_back)
    model.save(folder / WEIGHTS)
