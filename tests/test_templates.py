import json
import shutil
import tomllib
from pathlib import Path

import pytest

import wymowa
from verdicts import DENTAL, RETROFLEX, said, swap
from wymowa import WymowaError
from wymowa.pack import find_pack, read_pack
from wymowa.templates import templates_file
from wymowa_export.written import written_files

LANGUAGES = Path(__file__).parents[1] / "export/languages"
FEEDBACK = read_pack(find_pack("pl")).read_json("feedback.json")


def reviewed(folder, text, pack="pl"):
    (folder / "review.toml").write_text(text, "utf-8")
    return wymowa.load(pack, templates=folder / "review.toml")


@pytest.mark.parametrize("code", ["pl", "en"])
def test_a_shipped_pack_holds_what_its_language_folder_says(code):
    pack = read_pack(find_pack(code))
    assert written_files(LANGUAGES / code, pack.read_language()).items() <= pack.files.items()


def test_the_file_for_review_has_every_sentence():
    assert tomllib.loads(templates_file(FEEDBACK))["templates"] == FEEDBACK["templates"]


def test_a_reviewed_sentence_replaces_the_packs(tmp_path, clips):
    checker = reviewed(tmp_path, '[templates.pl]\nsubstituted = "{target}>{realised}"')
    feedback = checker.screen(clips["safa"], "szafa", sample_rate=16_000).feedback
    assert feedback[0].text == "sz>s" and feedback[-1].text == FEEDBACK["templates"]["pl"]["limits"]


def test_every_word_of_a_page_comes_from_the_templates(tmp_path):
    lines = [f'"{name}" = "§"' for name in FEEDBACK["templates"]["pl"]]
    checker = reviewed(tmp_path, "\n".join(["[templates.uk]", *lines]))
    words = "szafa żaba kosz mysz"
    report = checker.report(said(words, swap(RETROFLEX, DENTAL)), age=7, language="uk")
    body = report.to_html().partition("<body>")[2]
    shown = " ".join(part.partition("<")[0] for part in body.split(">")).split()
    assert set(filter(str.isalpha, shown)) == {*words.split(), *report.spelling.values()}


def test_an_older_pack_takes_its_own_file_back(tmp_path):
    folder = Path(__file__).parent / "data/format-1"
    text = templates_file(read_pack(folder).read_json("feedback.json"))
    checker = reviewed(tmp_path, text.replace("A toy.", "Reviewed."), folder)
    assert checker.screen(folder.parent / "sasi.wav", "šasi").feedback[-1].text == "Reviewed."


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[templates.pl]\n"statement.worried" = " "', "lacks the template 'statement.worried'"),
        ('[templates.pl]\ncorrect = "{word}"', "cannot use {word}"),
        ('[templates.pl]\nomitted = "{word"', "brace without its pair"),
        ('[templates.pl]\nomited = "x"', "no template 'omited'"),
        ('[templates.pl]\nlabel.title = "x"', "its.name"),
        ('[templates.uk]\ncorrect = "x"', "lacks the template .* in 'uk'"),
        ('correct = "x"', "must hold sections"),
        ("[templates.pl]\ncorrect = „x”", "not valid TOML"),
    ],
)
def test_a_faulty_review_is_refused(tmp_path, text, cause):
    with pytest.raises(WymowaError, match=cause):
        reviewed(tmp_path, text)


@pytest.fixture
def edit(tmp_path, polish):
    folder = shutil.copytree(LANGUAGES, tmp_path / "languages") / "pl"

    def compile_with(change):
        path = folder / "feedback.toml"
        path.write_text(change(path.read_text("utf-8")), "utf-8")
        return written_files(folder, polish)

    return compile_with


def test_a_folder_without_a_report_needs_none_of_its_templates(edit):
    files = edit(lambda text: text.partition("[report]")[0].replace('"statement.untested"', "# "))
    assert "label.title" not in json.loads(files["feedback.json"])["templates"]["pl"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"why.stopping"', '"why.halting"', "lacks the template 'why.stopping'"),
        ('realised = ["t", "d"]', 'realised = ["T"]', "'stopping' cannot use 'T'"),
        ("wide = { words = 3", "wide = { words = 1", "report.wide.words"),
        ('phones = ["ɕ", ', "phones = [", "exactly one series"),
        ("expected_by = 5", "expected_by = 7", "cannot settle before"),
    ],
)
def test_faulty_rules_stop_a_build(edit, old, new, cause):
    with pytest.raises(WymowaError, match=cause):
        edit(lambda text: text.replace(old, new))
