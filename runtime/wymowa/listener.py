"""The steps that both jobs share: audio and a prompt in, aligned evidence out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wymowa.alignment import Alignment, Heard, align, decode
from wymowa.audio import Samples
from wymowa.brackets import fold_brackets
from wymowa.encoder import Encoder, Encoding
from wymowa.errors import WymowaError
from wymowa.gate import Quality, measure_quality
from wymowa.lattice import Lattice, prompt_lattice
from wymowa.matching import Matcher
from wymowa.pack import Pack
from wymowa.prompt import Prompt, compile_prompt
from wymowa.text.inventory import BLANK
from wymowa.text.rules import tolerated_changes

CACHED_PROMPTS = 256

WordPhones = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Recording:
    encoding: Encoding
    heard: Heard
    quality: Quality
    marked: NDArray[np.bool_]  # frames by tokens: where a token is heard in its bracketed form


@dataclass(frozen=True)
class Attempt:
    """A recording, against a prompt."""

    recording: Recording
    prompt: Prompt
    alignment: Alignment
    distance: float
    # The alignment's evidence, against the best accepted way of saying each phone. Those ways
    # are -inf, so every finite entry is an error.
    errors: NDArray[np.float32]


class Listener:
    def __init__(self, pack: Pack, threads: int = 1) -> None:
        self.language = pack.read_language()
        self._encoder = Encoder(pack.read("encoder.onnx"), threads)
        self._matcher = Matcher(self.language)
        self._bracketed = [self.language.inventory.index[p] for p in self.language.bracketed]
        self._compile = lru_cache(CACHED_PROMPTS)(self._compile_anew)
        self._accepted = lru_cache(CACHED_PROMPTS)(self._accepted_anew)

    def read(self, text: str, phones: WordPhones | None = None) -> tuple[Prompt, Lattice]:
        if not isinstance(text, str):
            raise WymowaError(f"the prompt must be text, not {type(text).__name__}")
        if phones is None:
            return self._compile(text, None)
        if not isinstance(phones, list | tuple) or not all(
            isinstance(word, list | tuple) and all(isinstance(p, str) for p in word)
            for word in phones
        ):
            raise WymowaError('phones= must hold one list of strings for each word: [["W", "IY0"]]')
        return self._compile(text, tuple(map(tuple, phones)))

    def _compile_anew(self, text: str, phones: WordPhones | None) -> tuple[Prompt, Lattice]:
        prompt = compile_prompt(self.language, text, phones)
        return prompt, prompt_lattice(prompt, self.language.inventory)

    def listen(self, samples: Samples) -> Recording:
        encoding = self._encoder.encode(samples)
        log_probs, marked = fold_brackets(encoding.log_probs, self._bracketed)
        heard = decode(log_probs)
        quality = measure_quality(encoding.levels, log_probs, heard)
        return Recording(replace(encoding, log_probs=log_probs), heard, quality, marked)

    def compare(self, recording: Recording, prompt: Prompt, lattice: Lattice) -> Attempt:
        log_probs, heard = recording.encoding.log_probs, recording.heard
        alignment = align(log_probs, heard, prompt, lattice, self.language.inventory)
        tokens = alignment.tokens.tolist()
        words = tuple(tuple(tokens[word]) for word in alignment.word_slices())
        accepted = self._accepted(words, prompt[0].given)
        best = np.where(accepted, alignment.evidence, -np.inf).max(axis=1, keepdims=True)
        errors = np.where(accepted, -np.inf, alignment.evidence - best)
        distance = self._matcher.distance(alignment.tokens, log_probs)
        return Attempt(recording, prompt, alignment, distance, errors)

    def _accepted_anew(self, words: tuple[tuple[int, ...], ...], given: bool) -> NDArray[np.bool_]:
        """For each phone, the tokens that are no error in its place."""
        inventory = self.language.inventory
        rules = [rule for rule in self.language.sound_rules if rule.excuses_given or not given]
        tokens = np.array([token for word in words for token in word])
        accepted: NDArray[np.bool_] = np.eye(len(inventory.tokens), dtype=bool)[tokens]
        spelled = [tuple(inventory.tokens[token] for token in word) for word in words]
        row = 0
        for phones, following in zip(spelled, [*spelled[1:], ()], strict=True):
            for at in range(len(phones)):
                for other in tolerated_changes(rules, phones, at, following):
                    accepted[row, inventory.index[other] if other else BLANK] = True
                row += 1
        # A doubled phone is said as one long one.
        doubled = np.flatnonzero(tokens[1:] == tokens[:-1])
        accepted[doubled, BLANK] = accepted[doubled + 1, BLANK] = True
        return accepted
