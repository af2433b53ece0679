"""From a rating to the scores of each word and phone."""

from typing import Literal

import numpy as np

from wymowa.alignment import seconds
from wymowa.findings import Findings
from wymowa.listener import Attempt
from wymowa.rating import Rating
from wymowa.results import PhoneScore, WordScore
from wymowa.text.inventory import Inventory

POOR = 50.0  # a phone or a word that scores under this was mispronounced


def score_words(
    attempt: Attempt, findings: Findings, rating: Rating, inventory: Inventory
) -> tuple[WordScore, ...]:
    alignment = attempt.alignment
    accuracy = rating.phones.round(1) * alignment.said
    # Another sound is named only where the score and the evidence agree that there was one.
    replaced = (accuracy < POOR) & (findings.margins > 0)
    heard = np.where(replaced, findings.suspects, alignment.tokens)
    phones = tuple(
        map(
            PhoneScore,
            [inventory.tokens[token] for token in alignment.tokens.tolist()],
            accuracy.tolist(),
            [inventory.tokens[token] or None for token in heard.tolist()],
            seconds(alignment.starts),
            seconds(alignment.ends),
        )
    )

    words = []
    for word, span, score in zip(
        attempt.prompt, alignment.word_slices(), rating.words, strict=True
    ):
        error: Literal["mispronounced", "omitted"] | None = None
        if not alignment.said[span.start]:
            error, score = "omitted", 0.0
        elif not word.guessed and (score < POOR or replaced[span].any()):
            error = "mispronounced"
        own = phones[span]
        words.append(
            WordScore(
                word.text, round(score, 1), error, own[0].start, own[-1].end, own, word.guessed
            )
        )
    return tuple(words)
