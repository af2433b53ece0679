import json
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wymowa
from verdicts import DENTAL, PALATAL, RETROFLEX, SIBILANTS, UNSURE, result, said, simulated, swap
from wymowa import ScreenResult, WymowaError
from wymowa.narration import Narrator
from wymowa.pack import find_pack, read_pack
from wymowa.terminal import render_report

FEEDBACK = read_pack(find_pack("pl")).read_json("feedback.json")
LISP = swap(RETROFLEX, DENTAL)
DEVOICED = swap(SIBILANTS[1::2], SIBILANTS[::2])
ADVICE = ("pattern.", "band.", "practise.", "meaning.")


@pytest.fixture(scope="module")
def words(pl):
    return [item.text for item in pl.deck()]


@pytest.fixture(scope="module")
def report(polish):
    """As for a pack that hears every contrast, unless told otherwise."""

    def make(results, age=7, language="en", unheard=()):
        narrator = Narrator(FEEDBACK, language, polish.inventory, frozenset(unheard))
        return narrator.report(results, age)

    return make


def ids(sentences):
    return [sentence.id for sentence in sentences]


def retry(word, reason="too_noisy"):
    return ScreenResult("retry", reason, words=(word,))


def test_a_child_who_says_everything_rightly(report, words):
    made = report(said(words))
    assert (made.outcome, made.patterns, made.record_again) == ("clear", (), ())
    assert ids(made.answer("how_to_practise").feedback) == ["practise.nothing"]
    assert [sound.word for sound in made.grid["ʂ"]["final"].sounds] == ["mysz", "kapelusz"]
    assert (made.grid["ʂ"]["final"].correct, made.grid["ʐ"]["final"].sounds) == (2, ())


def test_a_pattern_counts_its_words_and_points_at_them(report):
    results = said("szafa żaba czapka kosz", LISP) + said("mysz")
    (pattern,) = report(results).patterns
    assert (pattern.kind, pattern.count, pattern.total) == ("place", 4, 5)
    assert [(sound.result, sound.realised) for sound in pattern.evidence] == [
        *enumerate(["s", "z", "ts", "s"])
    ]
    assert pattern.feedback[0].text == (
        "“sz, ż, cz” sounded like “s, z, c” in 4 of 5 words: szafa, żaba, czapka, kosz."
    )


@pytest.mark.parametrize(
    ("swaps", "change", "bands"),
    [
        (LISP, "retroflex_as_dental", {4.9: "typical", 5: "watch", 5.9: "watch", 6: "consult"}),
        (swap(RETROFLEX, PALATAL), "retroflex_as_palatal", {4: "typical", 7: "consult"}),
        (swap(DENTAL, PALATAL), "dental_as_palatal", {3.5: "typical", 4: "consult"}),
        ({"ʂ": "s"}, "retroflex_as_dental", {4: "typical", 7: "consult"}),
        (swap(DENTAL, RETROFLEX), "dental_as_retroflex", {3: "consult"}),
        (swap(PALATAL, DENTAL), "palatal_as_dental", {3: "consult"}),
        (DEVOICED, "devoicing", {2: "consult"}),
        ({"tʂ": "ʂ", "ts": "s", "tɕ": "ɕ"}, "deaffrication", {3: "consult"}),
        (swap(DENTAL, "tdtd"), "stopping", {2: "consult"}),
        ({"ʂ": "x", "ʐ": "x"}, "backing", {2: "consult"}),
        (dict.fromkeys(RETROFLEX, ""), "omission", {3: "consult"}),
        ({"s": "θ", "ts": "θ"}, "other", {3: "consult"}),
    ],
)
def test_each_change_has_its_band_by_age(report, words, swaps, change, bands):
    for age, band in bands.items():
        made = report(said(words, swaps), age)
        assert [(p.change, p.band) for p in made.patterns] == [(change, band)]
        assert made.outcome == band


def test_a_usual_swap_does_not_excuse_devoicing_with_it(report, words):
    swaps = DEVOICED | {p: DEVOICED.get(heard, heard) for p, heard in LISP.items()}
    made = report(said(words, swaps), age=4)
    assert [(p.kind, p.band) for p in made.patterns] == [
        ("voicing", "consult"),
        ("place", "typical"),
    ]


def test_a_pattern_in_one_position(report, words):
    results = [result(w, lambda p, at: ("" if at == "final" else p, 0.9)) for w in words]
    (pattern,) = report(results).patterns
    assert (pattern.kind, pattern.position, pattern.realised) == ("omission", "final", ())


def test_one_word_is_never_a_pattern_however_it_is_repeated(report):
    names = [replace(each, item="koszyk") for each in said("kosz koszyk koszyczek", LISP)]
    for results in said(["szczoteczka", "Szczoteczka"] * 6, LISP), names:
        made = report(results)
        assert (made.outcome, made.patterns) == ("incomplete", ())


def test_changes_that_differ_are_no_pattern_and_no_all_clear(report, words):
    results = said(
        [word for word in words if "sz" not in word and "cz" not in word and "ż" not in word]
    )
    for word, heard in zip(["szafa", "kosz", "mysz", "szalik", "szyja"], "sxtf ", strict=True):
        results += said(word, {"ʂ": heard.strip()})
    made = report(results)
    assert (made.outcome, made.series["retroflex"].status) == ("incomplete", "unclear")


@pytest.mark.parametrize("words_said", ["", "szafa", "szafa żaba kosz mysz czapka", "kot mama"])
def test_too_little_evidence_says_so(report, words_said):
    made = report(said(words_said))
    assert made.outcome == "incomplete" and "series.too_little" in ids(made.feedback)
    assert "not_checked.never_judged" in ids(made.not_checked)


def test_a_usual_pattern_does_not_clear_the_sounds_that_were_not_heard(report):
    made = report(said("szafa żaba czapka kosz", LISP), age=4)
    assert (made.patterns[0].band, made.outcome) == ("typical", "incomplete")


def test_a_retry_asks_again_until_an_attempt_gets_through(report, words):
    made = report([*said(words), retry("szafa"), retry("sowa")])
    assert made.record_again == ("szafa",) and made.outcome == "clear"
    assert {"again.retry", "retry.too_noisy"} <= {*ids(made.feedback)}
    assert report(said(words[:35]) + list(map(retry, words[35:]))).outcome == "incomplete"


def test_attempts_that_disagree_count_for_nothing_until_most_agree(report):
    wrong, right = said("szafa żaba kosz", LISP), said("szafa żaba kosz")
    made = report(wrong + right)
    assert made.patterns == () and made.record_again == ("szafa", "żaba", "kosz")
    assert "again.disagree" in ids(made.feedback)
    assert report(said("szafa", LISP, confidence=0.5) + right).record_again == ("szafa",)
    assert report(wrong + right + wrong).patterns[0].count == 3


def test_a_contrast_that_the_pack_cannot_hear_is_listed_and_never_counted(report, words):
    unheard = {*DEVOICED.items(), ("ʐ", "s"), ("ʐ", "tʂ"), ("ɕ", "")}
    made = report(said(words, DEVOICED), unheard=unheard)
    assert made.patterns == ()
    assert ids(made.not_checked)[-2:] == ["not_checked.voicing", "not_checked.omission"]
    assert "“ź, dź, z, dz, ż, dż”" in made.not_checked[-2].text

    # Nor does a sound that could not have shown a change count against it.
    results = said("szafa kosz mysz", LISP) + said("czapka klucz tęcza kaczka")
    assert report(results).patterns == ()
    assert report(results, unheard={("tʂ", "ts")}).patterns[0].total == 3


@pytest.mark.parametrize("swaps", [LISP, swap(DENTAL, PALATAL), swap(PALATAL, DENTAL), DEVOICED])
def test_the_rule_finds_a_series_swap_through_a_fallible_recogniser(report, words, swaps):
    rng = np.random.default_rng(0)
    reports = [report(simulated(words, swaps, rng, 0.8, 0.05)) for _ in range(40)]
    evidence = [[s for pattern in made.patterns for s in pattern.evidence] for made in reports]
    assert np.mean([any(swaps.get(s.target) == s.realised for s in e) for e in evidence]) >= 0.95


def test_the_rule_seldom_refers_a_correct_speaker(report, words):
    rng = np.random.default_rng(0)
    reports = [report(simulated(words, {}, rng, 0.8, 0.08)) for _ in range(100)]
    assert np.mean([made.outcome == "consult" for made in reports]) <= 0.05


HEARD = st.sampled_from([*SIBILANTS, "t", "x", "f", "θ", "", UNSURE, None])
SWAPS = st.dictionaries(st.sampled_from(SIBILANTS), HEARD)
AGES, LANGUAGES = st.floats(1, 12), st.sampled_from(["pl", "en"])


@given(SWAPS, st.integers(0, 63), AGES, LANGUAGES)
def test_any_report_is_whole_sentences_with_its_statements(report, words, swaps, n, age, language):
    made = report([*said(words[:n], swaps), retry("szafa", "wrong_prompt")], age, language)
    stated = {f"statement.{name}" for name in ("untested", "distortions", "worried")}
    assert stated <= {*ids(made.feedback)}
    sentences = [*made.feedback, *made.not_checked, *map(made.answer, made.questions)]
    assert all(each.text.endswith(".") and "{" not in each.text for each in sentences)
    assert all(len({s.word for s in pattern.evidence}) >= 3 for pattern in made.patterns)
    assert json.loads(json.dumps(made.to_dict())) == made.to_dict()
    for shown in made.to_html(), render_report(made):
        text = " ".join(shown.split())
        assert all(each.text in text for each in made.feedback if each.id in stated)


@given(SWAPS, st.floats(0, 0.69), AGES)
def test_nothing_uncertain_yields_advice(report, words, swaps, confidence, age):
    made = report(said(words, swaps, confidence), age)
    answers = [sentence for answer in made.answers for sentence in answer.feedback]
    advice = {name for name in ids([*made.feedback, *answers]) if name.startswith(ADVICE)}
    assert advice == {"practise.nothing"} and made.outcome in ("clear", "incomplete")


def test_many_doubtful_flags_are_no_all_clear(report, words):
    assert report(said(words, LISP, confidence=0.5)).outcome == "incomplete"
    assert report(said(words, {"z": "s"}, confidence=0.5)).series["dental"].status == "unclear"


@pytest.mark.parametrize("language", ["pl", "en"])
def test_every_swap_of_every_sound_can_be_a_pattern_in_words(report, polish, language):
    sound = said("szafa")[0].sounds[0]
    for target in SIBILANTS:
        for heard in {*polish.inventory.index, "θ", None} - {target}:
            verdict = "substituted" if heard else "omitted"
            sounds = (replace(sound, target=target, realised=heard, verdict=verdict),)
            results = [ScreenResult("ok", None, words=(word,), sounds=sounds) for word in "abcd"]
            assert report(results, 5.5, language).patterns, (target, heard)


def test_it_declines_to_diagnose(report, words):
    answers = {report(said(words, swaps)).answer("is_it_a_disorder") for swaps in ({}, DEVOICED)}
    (answer,) = answers
    assert "cannot diagnose" in str(answer)
    with pytest.raises(WymowaError, match=r"no question 'why'.*how_to_practise"):
        report([]).answer("why")


def test_a_word_stays_text_on_the_page_and_in_the_terminal(report):
    word = '<script src="x">\x1b[2J&amp;'
    made = report([replace(said("szafa", LISP)[0], words=(word,)), retry(word + "!")])
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    parser.handle_data = texts.append
    parser.feed(made.to_html())
    assert not {"script", "link", "img", "src", "href"} & {*tags} and word in "".join(texts)
    assert "\x1b[2J" not in render_report(made)


def test_saved_results_give_the_same_report(pl, clips):
    results = [pl.screen(clips["safa"], word, sample_rate=16_000) for word in ("szafa", "słoń")]
    saved = json.loads(json.dumps([each.to_dict() for each in results]))
    assert pl.report(iter(saved), age=5) == pl.report(results, age=5)
    assert pl.report(saved, age=5).language == "pl"


JSON = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.integers())


@given(st.data(), JSON)
def test_a_damaged_result_is_refused_or_read(pl, data, value):
    saved = said("szafa", LISP)[0].to_dict()
    part = data.draw(st.sampled_from([saved, saved["sounds"][0]]))
    part[data.draw(st.sampled_from(sorted(part)))] = value
    try:
        assert pl.report([saved], age=5).to_html()
    except WymowaError as error:
        assert "results[0]" in str(error)


@pytest.mark.parametrize(
    ("results", "options", "cause"),
    [
        ([], {"age": None}, "needs the child's age"),
        ([], {"age": 0}, "age must be"),
        ([], {"age": 5, "language": "de"}, "no feedback in 'de'"),
        (said("szafa")[0], {"age": 5}, "a list of results"),
        ([wymowa.ScoreResult("ok", None)], {"age": 5}, "it is a ScoreResult"),
        (said("szafa") * 1001, {"age": 5}, "1000 results at most"),
    ],
)
def test_bad_input_is_named(pl, results, options, cause):
    with pytest.raises(WymowaError, match=cause):
        pl.report(results, **options)


def test_another_pack_has_no_report_and_its_results_make_none(pl, en, clips):
    for checker in en, wymowa.load(Path(__file__).parent / "data/format-1"):
        with pytest.raises(WymowaError, match="no age norms"):
            checker.report([], age=5)
    english = en.screen(clips["think"], "I think the water is very cold", sample_rate=16_000)
    with pytest.raises(WymowaError, match="from another pack"):
        pl.report([english], age=5)
