import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wymowa.findings import KINDS
from wymowa_export.thresholds import LEAST_EVIDENCE, fit_offsets, kind_thresholds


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
