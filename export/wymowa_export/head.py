"""The scoring head: one small network from phone evidence to phone, word and utterance scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu, pad
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from wymowa.alignment import MAX_EVIDENCE
from wymowa_export.graph import store_as_half, to_onnx

WIDTH, SEEDS, BATCH = 64, 4, 32
LEARNING_RATE, WEIGHT_DECAY, HIDDEN_DROPOUT = 3e-3, 0.1, 0.3
UTTERANCE_WEIGHT = 0.7
OUTPUTS = ("phones", "words", "utterance")


@dataclass(frozen=True)
class RatedClip:
    """Targets run from 0 to 1."""

    inputs: dict[str, NDArray[Any]]
    audio: NDArray[np.float32]  # the inputs for scoring without text
    phones: NDArray[np.float32]
    words: NDArray[np.float32]  # for each phone, its word's
    utterance: NDArray[np.float32]  # accuracy, fluency, prosody


def _mean(x: Tensor, mask: Tensor) -> Tensor:
    return (x * mask).sum(1) / mask.sum(1)


class Head(nn.Module):
    whole_mean: Tensor
    whole_spread: Tensor

    def __init__(self, clips: Sequence[RatedClip]) -> None:
        super().__init__()
        sizes = {name: array.shape[-1] for name, array in clips[0].inputs.items()}
        whole = torch.from_numpy(np.stack([clip.inputs["whole"] for clip in clips]))
        self.register_buffer("whole_mean", whole.mean(0))
        self.register_buffer("whole_spread", whole.std(0) + 1e-3)
        self.phone = nn.Embedding(sizes["evidence"], WIDTH)
        nn.init.normal_(self.phone.weight, std=0.3)
        self.evidence = nn.Linear(sizes["evidence"] + 4 + sizes["layout"], WIDTH)
        self.hidden = nn.Linear(sizes["hidden"], WIDTH)
        self.whole = nn.Linear(sizes["whole"], WIDTH)
        self.own = nn.Linear(WIDTH, WIDTH)
        self.neighbours = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in range(2))
        self.pooled = nn.Linear(3 * WIDTH, WIDTH)
        self.local = nn.Linear(2 * WIDTH, WIDTH)
        self.phone_and_word, self.utterance = nn.Linear(WIDTH, 2), nn.Linear(WIDTH, 3)

    def forward(
        self, tokens: Tensor, evidence: Tensor, layout: Tensor, hidden: Tensor, whole: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Batched; token 0 pads."""
        mask = (tokens > 0)[..., None].float()
        strongest = evidence.amax(-1, keepdim=True)
        summary = [
            strongest / 6,
            (strongest / 2).tanh(),
            (strongest / 4 - 1).tanh(),
            evidence[..., :1] / 10,
        ]
        x = self.evidence(torch.cat([evidence / MAX_EVIDENCE + 0.5, *summary, layout], -1))
        if self.training:  # one mask for a whole clip, which is far cheaper to draw
            hidden = hidden * dropout(torch.ones_like(hidden[:, :1]), HIDDEN_DROPOUT)
        voice = self.hidden(hidden) / 4
        x = gelu(x + self.phone(tokens) + voice)
        x = (x + gelu(self.own(x))) * mask
        for layer in self.neighbours:
            around = pad(x, (0, 0, 1, 1))
            x = (x + gelu(layer(torch.cat([around[:, :-2], x, around[:, 2:]], -1)))) * mask

        # Speech far outside the rated range, as in a long passage, must not extrapolate.
        measures = self.whole(((whole - self.whole_mean) / self.whole_spread).clamp(-4, 4))
        speaker = gelu(self.pooled(torch.cat([_mean(x, mask), _mean(voice, mask), measures], -1)))
        local = gelu(self.local(torch.cat([x, speaker[:, None].expand_as(x)], -1)))
        phones, words = (1.1 * (self.phone_and_word(local) + 1.5).sigmoid() - 0.05).unbind(-1)
        return phones, words, 0.75 + self.utterance(speaker) / 4


class Ensemble(nn.Module):
    """The mean of several heads, for one clip."""

    def __init__(self, heads: Sequence[Head]) -> None:
        super().__init__()
        self.heads = nn.ModuleList(heads)

    def forward(
        self, tokens: Tensor, evidence: Tensor, layout: Tensor, hidden: Tensor, whole: Tensor
    ) -> list[Tensor]:
        batch = [x[None] for x in (tokens, evidence, layout, hidden, whole)]
        outputs = [head(*batch) for head in self.heads]
        return [torch.cat(each).mean(0) for each in zip(*outputs, strict=True)]


def _stack(arrays: Sequence[NDArray[Any]], padding: float = 0) -> Tensor:
    return pad_sequence(
        [torch.from_numpy(a) for a in arrays], batch_first=True, padding_value=padding
    )


def _fit_one(clips: Sequence[RatedClip], epochs: int, seed: int) -> Head:
    torch.manual_seed(seed)
    head, rng = Head(clips), np.random.default_rng(seed)
    lengths = np.array([len(clip.phones) for clip in clips])
    count = -(-len(clips) // BATCH)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, epochs * count + 1, pct_start=0.15
    )
    for _ in range(epochs):
        # Clips of about one length share a batch, so that little of it is padding.
        batches = np.array_split(np.argsort(lengths * rng.uniform(0.6, 1.6, len(clips))), count)
        for number in rng.permutation(count):
            batch = [clips[i] for i in batches[number]]
            predicted = head(
                **{name: _stack([c.inputs[name] for c in batch]) for name in batch[0].inputs}
            )
            loss = torch.zeros(())
            for output, name, weight in zip(
                predicted, OUTPUTS, (1, 1, UTTERANCE_WEIGHT), strict=True
            ):
                target = _stack([getattr(clip, name) for clip in batch], float("nan"))
                rated = ~target.isnan()
                loss += (
                    weight
                    * (output[rated] - target[rated]).square().sum()
                    / rated.sum().clamp(min=1)
                )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return head.eval()


def fit_head(clips: Sequence[RatedClip], epochs: int) -> Ensemble:
    return Ensemble([_fit_one(clips, epochs, seed) for seed in tqdm(range(SEEDS), "scoring head")])


def export_head(ensemble: Ensemble, clips: Sequence[RatedClip]) -> bytes:
    longest = max(clips, key=lambda clip: len(clip.phones))
    inputs = {name: torch.from_numpy(array) for name, array in longest.inputs.items()}
    varying = dict.fromkeys(inputs.keys() - {"whole"}, torch.export.Dim("phones"))
    return store_as_half(to_onnx(ensemble, inputs, varying, OUTPUTS), lambda _: True)
