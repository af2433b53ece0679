from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from wymowa.prompt import PromptWord
from wymowa_export.metrics import count, nearest_variants, paired, summarise

SCREENED = frozenset(["s", "ʂ"])
tokens = st.lists(st.sampled_from(["a", "f", "s", "ʂ", "[s]", "[θ]"]), max_size=12)


def greedy(expected, said, heard):
    expected, said, heard = expected.split(), said.split(), heard.split()
    return count(expected, said, heard, paired(expected, heard)[1], SCREENED)


@given(tokens, tokens)
def test_the_edit_distance_is_levenshteins(a, b):
    distance, in_place = paired(a, b)
    assert distance == Levenshtein.distance(a, b) and len(in_place) == len(a)


def test_the_metrics_of_a_worked_example():
    counts = [
        greedy("ʂ a f a", "[s] a f a", "[s] a f a"),  # found and named
        greedy("ʂ a f a", "[s] a f a", "[θ] a f a"),  # found
        greedy("ʂ a f a", "a f a", "ʂ a f a"),  # an omission, missed
        greedy("s a ʂ a", "s a ʂ a", "s a [s] a"),  # a false alarm, beside a right sound
        greedy("s a", "s a", "s a"),
    ]
    assert summarise(counts, ["one"] * 5) == {
        "Exact match": "0.400",
        "Token accuracy": f"{15 / 17:.3f}",
        "WER": f"{3 / 17:.3f}",
        "CER": f"{6 / 33:.3f}",
        "Precision": "0.667",
        "Recall": "0.667",
        "F1": "0.667",
        "False alarms": "0.333",
        "Substitute named": "0.500",
    }


def test_an_interval_is_over_speakers():
    found, missed = greedy("ʂ a", "[s] a", "[s] a"), greedy("ʂ a", "[s] a", "ʂ a")
    metrics = summarise([found] * 50 + [missed] * 50, ["one"] * 50 + ["two"] * 50)
    assert metrics["Recall"] == "0.500 (0.000–1.000)"
    assert metrics["False alarms"] == "–"


def test_an_accepted_variant_is_no_error():
    prompt = (PromptWord("trzy", (("t", "ʂ", "ɨ"), ("tʂ", "ɨ"))), PromptWord("a", (("a",),)))
    assert nearest_variants(prompt, ["tʂ", "ɨ", "a"]) == [("tʂ", "ɨ"), ("a",)]
