"""Whisper's log-mel front end, made independent of loudness. It is part of the exported graph."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers.audio_utils import mel_filter_bank

from wymowa.audio import SAMPLE_RATE
from wymowa.encoder import FRAME

HOP = FRAME // 2
WINDOW = 400
HALF = WINDOW // 2
BINS = HALF + 1
MELS = 80
HERTZ = torch.linspace(0, SAMPLE_RATE / 2, BINS)

DYNAMIC_RANGE = 8.0  # log10 of power
QUIETEST_PEAK = -6.0  # anything quieter is not amplified further


class FrontEnd(nn.Module):
    cosines: Tensor
    sines: Tensor
    filters: Tensor

    def __init__(self) -> None:
        super().__init__()
        # The DFT as matrix products: every engine runs those fast, and few have a good STFT.
        # Folding each window about its centre halves them.
        offsets = torch.arange(HALF).double()
        angles = torch.outer(offsets, torch.arange(BINS)) * torch.pi / HALF
        hann = (1 + (offsets * torch.pi / HALF).cos())[:, None] / 2
        hann[0] /= 2  # the fold counts the centre twice
        filters = mel_filter_bank(BINS, MELS, 0, SAMPLE_RATE / 2, SAMPLE_RATE, "slaney", "slaney")
        self.register_buffer("cosines", (hann * angles.cos()).float(), persistent=False)
        self.register_buffer("sines", (hann * angles.sin()).float(), persistent=False)
        self.register_buffer("filters", torch.from_numpy(filters).float(), persistent=False)

    def power(self, samples: Tensor) -> Tensor:
        """(batch, frames * FRAME) samples to a (batch, 2 * frames, BINS) power spectrum."""
        centred = samples - samples.mean(-1, keepdim=True)
        ahead = pad(centred, (0, HOP)).reshape(samples.shape[0], -1, HOP)
        behind = pad(centred, (2 * HOP - 1, 1 - HOP)).reshape(samples.shape[0], -1, HOP).flip(-1)
        later = torch.cat([ahead[:, :-1], ahead[:, 1:, : HALF - HOP]], -1)
        earlier = torch.cat([behind[:, 1:], behind[:, :-1, : HALF - HOP]], -1)
        real, imaginary = (later + earlier) @ self.cosines, (later - earlier) @ self.sines
        return real * real + imaginary * imaginary

    @staticmethod
    def compress(mel_power: Tensor) -> Tensor:
        log = mel_power.clamp(min=1e-20).log10()
        peak = log.amax((1, 2), keepdim=True).clamp(min=QUIETEST_PEAK)
        return (log - peak).clamp(min=-DYNAMIC_RANGE) / 4 + 1.2  # where Whisper's inputs peak

    def forward(self, samples: Tensor) -> Tensor:
        return self.compress(self.power(samples) @ self.filters)
