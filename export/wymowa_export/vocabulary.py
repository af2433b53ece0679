"""One list of tokens for all languages, of which each language uses a part."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import torch

from wymowa_export.recipe import Tokens


@dataclass(frozen=True)
class Vocabulary:
    tokens: list[str]  # the blank first
    languages: dict[str, dict[str, int]]  # each language's phones, and their tokens
    blends: dict[str, list[str]]

    @classmethod
    def from_phones(cls, phones: Mapping[str, Iterable[str]], settings: Tokens) -> Self:
        def token(code: str, phone: str) -> str:
            return f"{code}:{phone}" if phone in settings.distinct.get(code, []) else phone

        named = {code: {p: token(code, p) for p in used} for code, used in phones.items()}
        parts = {part for blend in settings.blends.values() for part in blend}
        tokens = ["", *sorted(parts.union(*(names.values() for names in named.values())))]
        languages = {
            code: {phone: tokens.index(name) for phone, name in names.items()}
            for code, names in named.items()
        }
        return cls(tokens, languages, settings.blends)

    def columns(self, code: str) -> list[int]:
        """The blank, the language's phones in their inventory's order, and their brackets."""
        return [0, *self.languages[code].values()]

    def mask(self, code: str) -> torch.Tensor:
        """Added to logits, it leaves only the language's tokens."""
        mask = torch.full((len(self.tokens),), -1e4)
        mask[self.columns(code)] = 0
        return mask

    def mixing(self) -> torch.Tensor:
        """Ties each blend to its parts: ʃ then teaches that ʂ and ɕ are not s, and no more."""
        mixing = torch.eye(len(self.tokens))
        for token, parts in self.blends.items():
            if token in self.tokens:
                row = mixing[self.tokens.index(token)].zero_()
                row[[self.tokens.index(part) for part in parts]] = 1 / len(parts)
        return mixing
