"""The recogniser that teacher and student share: Whisper's encoder on unpadded audio, and heads."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.functional import gelu, pad

from wymowa.errors import WymowaError
from wymowa_export.files import atomic
from wymowa_export.frontend import MELS
from wymowa_export.vocabulary import Vocabulary

MAX_FRAMES = 1500  # Whisper's position table ends at 30 s


@dataclass(frozen=True)
class Shape:
    width: int
    heads: int
    inner: int
    layers: int
    positions: int
    hint_size: int


class Layer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads, self.scale = shape.heads, (shape.heads / shape.width) ** 0.5
        self.attention_norm = nn.LayerNorm(shape.width)
        self.qkv = nn.Linear(shape.width, 3 * shape.width)
        self.out = nn.Linear(shape.width, shape.width)
        self.feed_norm = nn.LayerNorm(shape.width)
        self.up = nn.Linear(shape.width, shape.inner)
        self.down = nn.Linear(shape.inner, shape.width)

    def forward(self, x: Tensor) -> Tensor:
        parts = self.qkv(self.attention_norm(x)).chunk(3, -1)
        q, k, v = (part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in parts)
        # Written out: on a CPU, torch's fused attention trains several times more slowly in bf16.
        weights = (q * self.scale @ k.mT).softmax(-1)
        x = x + self.out((weights @ v).transpose(1, 2).flatten(2))
        return x + self.down(gelu(self.up(self.feed_norm(x))))  # type: ignore[no-any-return]


class Recogniser(nn.Module):
    positions: Tensor
    mixing: Tensor

    def __init__(self, shape: Shape, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.shape, self.vocabulary = shape, vocabulary
        # Whisper's two convolutions, as matrix products: int8 convolutions are slow.
        self.stem = nn.Linear(3 * MELS, shape.width)
        self.stride = nn.Linear(3 * shape.width, shape.width)
        self.register_buffer("positions", torch.zeros(shape.positions, shape.width))
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(shape.width)
        self.phone_head = nn.Linear(shape.width, len(vocabulary.tokens))
        self.hint_head = nn.Linear(shape.width, shape.hint_size)
        self.register_buffer("mixing", vocabulary.mixing(), persistent=False)

    def hidden(self, mel: Tensor) -> list[Tensor]:
        """(batch, 2 * frames, MELS) to each layer's (batch, frames, width)."""
        x = pad(mel, (0, 0, 1, 1))
        x = gelu(self.stem(torch.cat([x[:, :-2], x[:, 1:-1], x[:, 2:]], -1)))
        pairs = x.reshape(x.shape[0], -1, 2 * self.shape.width)
        earlier = pad(pairs[:, :-1, self.shape.width :], (0, 0, 1, 0))
        x = gelu(self.stride(torch.cat([earlier, pairs], -1))) + self.positions[: pairs.shape[1]]
        outputs = []
        for layer in self.layers:
            outputs.append(x := layer(x))
        return outputs

    def logits(self, normed: Tensor) -> Tensor:
        head = self.phone_head
        with torch.autocast(normed.device.type, enabled=False):
            return (normed.float() @ head.weight.T + head.bias) @ self.mixing.T

    def forward(self, mel: Tensor) -> tuple[Tensor, Tensor]:
        """Logits over all tokens, and the imitation of the teacher's hint layer."""
        normed = self.norm(self.hidden(mel)[-1])
        return self.logits(normed), self.hint_head(normed)

    @classmethod
    def from_whisper(
        cls, name: str, layers: int, positions: int, hint_size: int, vocabulary: Vocabulary
    ) -> Self:
        from transformers import WhisperModel  # slow to import

        try:
            whisper = WhisperModel.from_pretrained(name).encoder
        except OSError as error:
            raise WymowaError(f"cannot load the model {name!r}: {error}") from error
        config = whisper.config
        if layers > config.encoder_layers or config.num_mel_bins != MELS:
            raise WymowaError(f"{name} must have {MELS} mel bins and at least {layers} layers")
        sizes = config.d_model, config.encoder_attention_heads, config.encoder_ffn_dim
        model = cls(Shape(*sizes, layers, positions, hint_size), vocabulary)
        model.positions.copy_(whisper.embed_positions.weight.detach()[:positions])
        model.norm.load_state_dict(whisper.layer_norm.state_dict())
        for linear, conv in (model.stem, whisper.conv1), (model.stride, whisper.conv2):
            linear.load_state_dict({"weight": conv.weight.mT.flatten(1), "bias": conv.bias})
        for ours, theirs in zip(model.layers, whisper.layers, strict=False):
            attention = theirs.self_attn
            q, k, v = attention.q_proj, attention.k_proj, attention.v_proj
            weights = {
                "qkv.weight": torch.cat([q.weight, k.weight, v.weight]),
                "qkv.bias": torch.cat([q.bias, torch.zeros_like(q.bias), v.bias]),
            }
            for part, source in {
                "attention_norm": theirs.self_attn_layer_norm,
                "out": attention.out_proj,
                "feed_norm": theirs.final_layer_norm,
                "up": theirs.fc1,
                "down": theirs.fc2,
            }.items():
                weights |= source.state_dict(prefix=f"{part}.")
            ours.load_state_dict(weights)
        return model

    def save(self, path: Path, only_trained: bool = False) -> None:
        """As fp16 safetensors, with what `load` needs to rebuild the network."""
        trained = {name for name, weight in self.named_parameters() if weight.requires_grad}
        weights = {
            name: weight.half().cpu()
            for name, weight in self.state_dict().items()
            if name in trained or not only_trained
        }
        about = {"shape": asdict(self.shape), "vocabulary": asdict(self.vocabulary)}
        with atomic(path) as partial:
            save_file(weights, partial, {"wymowa": json.dumps(about)})

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, "pt") as file:
            about = json.loads(file.metadata()["wymowa"])
        model = cls(Shape(**about["shape"]), Vocabulary(**about["vocabulary"]))
        model.load_state_dict(load_file(path))
        return model.eval()
