from dataclasses import replace

import pytest

from wymowa import Sound
from wymowa.assistant import Assistant
from wymowa.pack import find_pack, read_pack

SWAP = Sound("ʂ", "s", "substituted", ("place",), 0, "initial", 0.0, 0.1, 0.95, 3.0)


def assistant(pack="pl", language="en"):
    return Assistant(read_pack(find_pack(pack)).read_json("feedback.json"), language)


def advice(sound, age=None):
    return [feedback.id for feedback in assistant().advise(["szafa"], [sound], age)]


@pytest.mark.parametrize(
    ("sound", "age", "meaning"),
    [
        (SWAP, None, "common"),
        (SWAP, 5.5, "early"),
        (SWAP, 6, "late"),
        (replace(SWAP, target="s", realised="ʂ"), 3, "uncommon"),
        (replace(SWAP, target="ʐ", realised="ʂ", errors=("voicing",)), 3, "uncommon"),
    ],
)
def test_only_a_developmental_swap_is_excused_by_age(sound, age, meaning):
    assert advice(sound, age)[1] == f"meaning.{meaning}"


def test_nothing_uncertain_yields_advice():
    assert advice(replace(SWAP, confidence=0.5), 8) == ["different", "limits"]
    assert advice(replace(SWAP, verdict="unsure"), 8) == ["unsure", "limits"]
    assert advice(replace(SWAP, verdict="unchecked"), 8) == ["nothing_checked", "limits"]


def test_a_finding_says_where_in_the_word():
    for position, words in ("initial", "at the start"), ("final", "at the end"):
        heard = assistant().advise(["word"], [replace(SWAP, position=position)], None)[0]
        assert heard.text == f"In “word”, {words}, “sz” sounded like “s”."


def test_a_token_that_is_no_phone_is_named_and_never_excused():
    lisp = replace(SWAP, realised="θ", errors=())
    assert advice(lisp, 3) == ["substituted", "meaning.uncommon", "practise.any", "limits"]
    assert "“θ”" in assistant().advise(["szafa"], [lisp], 3)[0].text


def test_a_word_is_not_read_as_a_template():
    assert "“{target}”" in assistant().advise(["{target}"], [SWAP], None)[0].text


@pytest.mark.parametrize("pack", ["pl", "en"])
@pytest.mark.parametrize("language", ["pl", "en"])
def test_every_finding_has_whole_sentences(pack, language):
    speaker, spoken = assistant(pack, language), read_pack(find_pack(pack)).read_language()
    for target in spoken.screened:
        sounds = [replace(SWAP, target=target, realised=None, verdict="omitted", errors=())]
        for other in spoken.inventory.index.keys() - {target}:
            errors = spoken.inventory.errors(target, other)
            assert errors
            sounds.append(replace(SWAP, target=target, realised=other, errors=errors))
        for age in (None, 2, 9):
            texts = [feedback.text for feedback in speaker.advise(["word"], sounds, age)]
            assert all(text.endswith(".") and "{" not in text for text in texts)
