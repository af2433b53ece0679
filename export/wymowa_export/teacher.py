"""The teacher: a large encoder whose top layers learn phones through LoRA adapters."""

from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn

from wymowa.encoder import FRAME
from wymowa_export.augment import Augmenter
from wymowa_export.dataset import Dataset
from wymowa_export.network import MAX_FRAMES, Recogniser
from wymowa_export.recipe import Teacher
from wymowa_export.training import Rows, ctc_loss, plan_batches, train
from wymowa_export.vocabulary import Vocabulary

WEIGHTS = "teacher.safetensors"
LENGTHS = (60, 80, 100, 120, 150, 200, 240, 300, 400, 500, 600)  # frames; longer clips are left out


def build_teacher(settings: Teacher, vocabulary: Vocabulary, bf16: bool) -> Recogniser:
    torch.manual_seed(0)
    model = Recogniser.from_whisper(
        settings.model, settings.layers, MAX_FRAMES, settings.hint_size, vocabulary
    )
    if bf16:  # saves casting the frozen weights at every step
        for name, module in model.named_modules():
            if isinstance(module, nn.Linear) and not name.endswith("_head"):
                module.bfloat16()
    adapted = range(settings.layers - settings.adapted_layers, settings.layers)
    targets = [f"layers.{i}.{part}" for i in adapted for part in ("qkv", "out", "up", "down")]
    config = LoraConfig(r=settings.rank, lora_alpha=2 * settings.rank, target_modules=targets)
    inject_adapter_in_model(config, model)
    # Whisper's final norm is fitted to its last layer, which the teacher may not have.
    model.norm.reset_parameters()
    for name, weight in model.named_parameters():
        weight.requires_grad = "lora_" in name or name.startswith(("phone_head.", "norm."))
        if weight.requires_grad:
            weight.data = weight.data.float()
    return model


def adapt_teacher(
    accelerator: Accelerator, settings: Teacher, data: Dataset, augmenter: Augmenter, folder: Path
) -> None:
    model = build_teacher(settings, data.vocabulary, accelerator.mixed_precision == "bf16")
    labelled = np.array([example.tokens is not None for example in data.examples])
    odds = data.odds(data.frames * (labelled & (data.frames <= LENGTHS[-1])).astype(float))

    def losses(wrapped: nn.Module, rows: Rows, rng: np.random.Generator) -> dict[str, Tensor]:
        length, clips = rows
        examples = [data.examples[clip] for clip in clips]
        batch = np.zeros((len(clips), length * FRAME), np.float32)
        for row, clip in zip(batch, clips, strict=True):
            audio = data.audio[clip]
            start = rng.integers(len(row) - len(audio) + 1)
            row[start : start + len(audio)] = audio / 32768
            # It labels clean audio only, so it needs less variety than the student.
            if rng.random() < 0.5:
                row[:] = augmenter.surround(row, rng)
        warps = [rng.uniform(*data.corpora[each.corpus].warp) ** 0.6 for each in examples]
        logits, _ = wrapped(augmenter.features(batch, warps, rng).to(accelerator.device))
        masks = torch.stack([data.vocabulary.mask(each.language) for each in examples])
        return {"ctc": ctc_loss(logits, masks.to(logits), [each.tokens for each in examples])}

    def fitting_length(clip: int, _: np.random.Generator) -> int:
        return next(length for length in LENGTHS if length >= data.frames[clip])

    processes = accelerator.num_processes
    batches = plan_batches(odds, LENGTHS, fitting_length, settings.batch_seconds, processes)
    train(accelerator, model, settings, batches, losses, folder)
    if accelerator.is_main_process:
        model.save(folder / WEIGHTS, only_trained=True)
