"""The pretrained encoders that a teacher is built on, behind one interface."""

from functools import partial
from typing import Any

import numpy as np
import soxr
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import layer_norm, pad

from wymowa.encoder import FRAME
from wymowa.errors import WymowaError
from wymowa_export.augment import Augmenter
from wymowa_export.frontend import FrontEnd
from wymowa_export.pretrained import load_pretrained
from wymowa_export.whisper import MAX_FRAMES, Shape, WhisperEncoder, attend, whisper_shape

RECEPTIVE_FIELD = 400  # samples that one of wav2vec2's frames sees

Batch = NDArray[np.float32]  # (rows, frames * FRAME)


class MelBackbone(WhisperEncoder):
    layer_prefix = "layers"
    projections = ("qkv", "out", "up", "down")

    def __init__(self, model: Any, layers: int) -> None:
        super().__init__(whisper_shape(model.config, layers, MAX_FRAMES))
        self.copy_weights(model.encoder)
        self.front_end = FrontEnd()

    def clean(self, batch: Batch) -> Tensor:
        return self.front_end.forward(torch.from_numpy(batch).to(self.positions.device))

    @staticmethod
    def altered(
        batch: Batch, warps: list[float], augmenter: Augmenter, rng: np.random.Generator
    ) -> Tensor:
        return augmenter.features(batch, warps, rng)


def _wavlm_attention(
    attention: Any, x: Tensor, mask: None, bias: Tensor, weights: bool
) -> tuple[Tensor, None]:
    """WavLM's own attention reads its projections' weights, and so would pass LoRA by."""
    q, k, v = (each(x) for each in (attention.q_proj, attention.k_proj, attention.v_proj))
    heads = attention.num_heads
    return attention.out_proj(attend(q, k, v, heads, bias.unflatten(0, (-1, heads)))), None


class WaveformBackbone(nn.Module):
    """wav2vec2, WavLM or HuBERT. It stays in eval mode: dropout would make a step unrepeatable."""

    layer_prefix = "model.encoder.layers"
    projections = (
        *(f"attention.{part}_proj" for part in ("q", "k", "v", "out")),
        *(f"feed_forward.{part}_dense" for part in ("intermediate", "output")),
    )

    def __init__(self, model: Any, layers: int) -> None:
        super().__init__()
        config = model.config
        if np.prod(config.conv_stride) != FRAME:
            raise WymowaError(f"{config.name_or_path} must give a frame every {FRAME} samples")
        sizes = config.hidden_size, config.num_attention_heads, config.intermediate_size
        self.shape, self.model = Shape(*sizes, layers, MAX_FRAMES), model.eval()
        del model.encoder.layers[layers:]
        if config.model_type == "wavlm":
            for attention in (layer.attention for layer in model.encoder.layers):
                attention.torch_multi_head_self_attention = partial(_wavlm_attention, attention)

    def hidden(self, samples: Tensor) -> list[Tensor]:
        margin = (RECEPTIVE_FIELD - FRAME) // 2
        padded = pad(layer_norm(samples, samples.shape[-1:], eps=1e-7), (margin, margin))
        return list(self.model(padded, output_hidden_states=True).hidden_states[1:])

    def clean(self, batch: Batch) -> Tensor:
        return torch.from_numpy(batch).to(self.model.device)

    @staticmethod
    def altered(
        batch: Batch, warps: list[float], augmenter: Augmenter, rng: np.random.Generator
    ) -> Tensor:
        """Played faster, which raises every frequency. Slower speech would not fit its row."""
        raised = np.zeros_like(batch)
        for row, samples, warp in zip(raised, batch, warps, strict=True):
            played = soxr.resample(samples, max(warp, 1), 1)[: len(row)]
            row[: len(played)] = played
        return torch.from_numpy(raised)


Backbone = MelBackbone | WaveformBackbone


def load_backbone(name: str, layers: int | None) -> Backbone:
    model, layers = load_pretrained(name, layers)
    kind = MelBackbone if model.config.model_type == "whisper" else WaveformBackbone
    return kind(model, layers)
