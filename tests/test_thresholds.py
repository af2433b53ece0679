import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import toy
from wymowa.findings import KINDS, Weigher
from wymowa_export.languages import LanguageSource
from wymowa_export.thresholds import (
    FLOOR,
    LEAST_EVIDENCE,
    fit_offsets,
    kind_thresholds,
    unheard_contrasts,
)


@given(st.integers(0, 2**32 - 1), st.integers(1, 2000), st.floats(0, 0.2))
def test_thresholds_keep_to_the_false_alarm_rate(seed, count, rate):
    rng = np.random.default_rng(seed)
    errors = (rng.normal(0, 3, (count, 8)) + rng.normal(0, 3, (count, 1))).astype(np.float32)
    kinds = rng.integers(len(KINDS), size=errors.shape)
    cuts = np.array([*kind_thresholds(errors, kinds, rate).values()])
    flagged = (errors > cuts[kinds]).any(axis=1).mean()
    assert flagged <= rate and cuts.min() >= LEAST_EVIDENCE
    if count * rate > 50:
        assert flagged > rate / 2


def test_offsets_undo_a_planted_leaning():
    rng = np.random.default_rng(0)
    tokens = np.array([1] * 3000 + [2] * 500)
    errors = np.full((len(tokens), 3), -np.inf, np.float32)
    errors[np.arange(len(tokens)), 3 - tokens] = rng.normal(np.where(tokens == 1, -4, 0), 2)
    blank, common, rare = fit_offsets(errors, tokens)
    assert blank == 0 and rare - common == pytest.approx(2, abs=0.3)


def test_a_contrast_that_the_evidence_does_not_show_is_unheard():
    language = LanguageSource.from_folder(toy.EXPORT / "languages/pl").language
    index = language.inventory.index
    tokens = np.repeat([index[p] for p in ("s", "ʂ", "z")], 20).astype(np.int32)
    evidence = np.full((len(tokens), len(index) + 1), -9, np.float32)
    evidence[np.arange(len(tokens)), tokens] = 0
    evidence[tokens == index["s"], index["z"]] = -0.2  # an s sounds as much like a z
    fitted = {"errors": dict.fromkeys(index, FLOOR), "offsets": {}, "temperature": 1}
    assert unheard_contrasts(language, Weigher(language, fitted), evidence, tokens) == [("z", "s")]
