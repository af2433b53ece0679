"""The teacher: a large pretrained encoder that learns phones, mostly through LoRA adapters."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from peft import LoraConfig, inject_adapter_in_model
from safetensors.torch import load_file
from torch import Tensor, nn

from wymowa.encoder import FRAME
from wymowa.errors import WymowaError
from wymowa_export.augment import Augmenter
from wymowa_export.backbones import Backbone, load_backbone
from wymowa_export.dataset import Dataset
from wymowa_export.network import PhoneHead, save_half
from wymowa_export.recipe import Teacher
from wymowa_export.training import Rows, ctc_loss, plan_batches, train
from wymowa_export.vocabulary import Vocabulary
from wymowa_export.whisper import Layer

WEIGHTS = "teacher.safetensors"
# In frames. Longer clips are left out.
LENGTHS = (40, 60, 80, 100, 120, 150, 200, 240, 300, 400, 500, 600)


class TeacherNetwork(nn.Module):
    def __init__(self, backbone: Backbone, settings: Teacher, vocabulary: Vocabulary) -> None:
        super().__init__()
        shape = backbone.shape
        if settings.hint_layer > shape.layers:
            raise WymowaError(f"the teacher has {shape.layers} layers: lower its hint_layer")
        if shape.width < settings.hint_size:
            raise WymowaError(f"the teacher is {shape.width} wide: lower its hint_size")
        self.backbone = backbone

        def top(count: int | None) -> list[str]:
            numbers = range(shape.layers)[::-1][:count]
            return [f"{backbone.layer_prefix}.{number}." for number in numbers]

        adapted = [
            at + part for at in top(settings.adapted_layers) for part in backbone.projections
        ]
        config = LoraConfig(r=settings.rank, lora_alpha=2 * settings.rank, target_modules=adapted)
        inject_adapter_in_model(config, backbone)
        unfrozen = tuple(top(settings.unfrozen_layers))
        for name, weight in backbone.named_parameters():
            weight.requires_grad = "lora_" in name or name.startswith(unfrozen)

        # The paper gives no sizes for its post-encoder; these match its count of parameters.
        layers = [
            Layer(shape.width, shape.heads, shape.width // 2) for _ in range(settings.post_layers)
        ]
        for layer in layers:  # each starts by passing its input on unchanged
            for weight in (*layer.out.parameters(), *layer.down.parameters()):
                nn.init.zeros_(weight)
        self.post_encoder = nn.Sequential(*layers)
        self.norm = nn.LayerNorm(shape.width)
        self.phone_head = PhoneHead(shape.width, vocabulary)
        self._hint_layer = settings.hint_layer

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Logits over all tokens, and the hint layer."""
        hidden = self.backbone.hidden(inputs)
        logits = self.phone_head(self.norm(self.post_encoder(hidden[-1])))
        return logits, hidden[self._hint_layer - 1]


def build_teacher(
    accelerator: Accelerator, settings: Teacher, vocabulary: Vocabulary
) -> TeacherNetwork:
    torch.manual_seed(0)
    model = TeacherNetwork(load_backbone(settings.model, settings.layers), settings, vocabulary)
    if accelerator.mixed_precision == "bf16":  # saves casting the frozen weights at every step
        for module in model.modules():
            if isinstance(module, nn.Linear) and not module.weight.requires_grad:
                module.bfloat16()
    return model


def load_teacher(
    accelerator: Accelerator, settings: Teacher, vocabulary: Vocabulary, weights: Path
) -> TeacherNetwork:
    """Trained, and ready to listen."""
    model = build_teacher(accelerator, settings, vocabulary)
    model.load_state_dict(load_file(weights), strict=False)
    for module in model.modules():
        if hasattr(module, "lora_A"):
            module.merge()  # type: ignore[operator]
    return model.to(accelerator.device).eval().requires_grad_(False)


def adapt_teacher(
    accelerator: Accelerator, settings: Teacher, data: Dataset, augmenter: Augmenter, folder: Path
) -> None:
    model = build_teacher(accelerator, settings, data.vocabulary)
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
        inputs = model.backbone.altered(batch, warps, augmenter, rng)
        logits, _ = wrapped(inputs.to(accelerator.device))
        masks = torch.stack([data.vocabulary.mask(each.language) for each in examples])
        return {"ctc": ctc_loss(logits, masks.to(logits), [each.tokens for each in examples])}

    def fitting_length(clip: int, _: np.random.Generator) -> int:
        return next(length for length in LENGTHS if length >= data.frames[clip])

    processes = accelerator.num_processes
    batches = plan_batches(odds, LENGTHS, fitting_length, settings.batch_seconds, processes)
    train(accelerator, model, settings, batches, losses, folder)
    if accelerator.is_main_process:
        trained = {name: w for name, w in model.named_parameters() if w.requires_grad}
        save_half(folder / WEIGHTS, trained, {"vocabulary": asdict(data.vocabulary)})
