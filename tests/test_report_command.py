import json
import shutil
import sys
import unicodedata

import pytest

from wymowa import WymowaError
from wymowa.cli import main
from wymowa.pack import ASSETS
from wymowa.recordings import find_takes

SAFA = ASSETS / "demo/safa.opus"


@pytest.fixture
def wymowa(monkeypatch, capsys, tmp_path):
    """Runs a command in a folder that has one recording. Gives its output, or its refusal."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "child").mkdir()
    shutil.copy(SAFA, tmp_path / "child/01 szafa.opus")

    def run(line, refused=False):
        monkeypatch.setattr(sys, "argv", ["wymowa", *line.split()])
        if not refused:
            main()
            return capsys.readouterr().out
        with pytest.raises(SystemExit, match="2"):
            main()
        out, error = capsys.readouterr()
        assert out == "" and error.count("\n") == 1
        return error

    return run


def test_a_folder_and_a_table_give_the_librarys_report(wymowa, pl, tmp_path):
    report = pl.report([pl.screen(SAFA, "szafa")], age=4.5)
    (tmp_path / "t.csv").write_text("Path;Prompt\nchild\\01 szafa.opus;szafa\n")
    for source in "child", "t.csv", "child":  # the page is not taken for a recording
        printed = wymowa(f"report {source} --age 4,5 --json --html child/report.html")
        assert json.loads(printed) == report.to_dict()
    assert (tmp_path / "child/report.html").read_text("utf-8") == report.to_html()
    assert "szafa (sz → s)" in " ".join(wymowa("report child --age 5").split())


def test_a_therapists_own_deck_and_sentences(wymowa, tmp_path):
    (tmp_path / "list.csv").write_text("prompt,other_names\nkomoda,szafa\n")
    assert "ʂ a f a" in wymowa("deck list.csv")
    (tmp_path / "child/01 szafa.opus").rename(tmp_path / "child/komoda.opus")
    wymowa("templates --out ours.toml")
    (ours := tmp_path / "ours.toml").write_bytes(
        ours.read_bytes().replace(b"Badanie przesiewowe wymowy", b"Nasza poradnia")
    )
    printed = wymowa("report child --age 5 --deck list.deck.json --templates ours.toml")
    assert "Nasza poradnia" in printed and "1✗" in printed
    assert "may hold a review" in wymowa("templates --out ours.toml", refused=True)


def test_an_unreadable_recording_stops_the_report_and_keeps_the_earlier_page(wymowa, tmp_path):
    (tmp_path / "child/sowa.m4a").write_bytes(b"cut short")
    (tmp_path / "page.html").write_text("earlier")
    assert "sowa.m4a" in wymowa("report child --age 5 --html page.html", refused=True)
    assert (tmp_path / "page.html").read_text() == "earlier"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("report child", "--age"),
        ("report nobody --age 5", "nobody: No such file"),
        ("report . --age 5", "child may hold recordings too"),
        ("report child --age 5 --pack en", "no age norms"),
        ("report child --age 5 --html child", "one of the inputs"),
        ("report t.csv --age 5", "t.csv, line 2: cannot read"),
        ("report t.csv --age 5 --html t.csv", "one of the inputs"),
        ("report child --age 5 --deck t.csv", "t.csv is not a deck"),
        ("deck t.csv --out t.csv", "one of the inputs"),
        ("deck t.csv --out child", "not a plain file"),
    ],
)
def test_bad_input_is_one_line_and_loses_nothing(wymowa, tmp_path, line, cause):
    (table := tmp_path / "t.csv").write_text(text := "path,prompt\ngone.wav,sowa\n")
    assert cause in wymowa(line, refused=True)
    assert table.read_text() == text


@pytest.mark.parametrize(
    ("name", "item", "text"),
    [
        ("żaba.wav", True, "żaba"),
        ("07_Żabka (2).WAV", True, "żaba"),
        (unicodedata.normalize("NFD", "gęś-1.m4a"), True, "gęś"),
        ("slonce.mp3", True, "słońce"),
        ("kosz_na_śmieci.ogg", False, "kosz na śmieci"),
    ],
)
def test_a_files_name_gives_its_item_or_prompt(pl, tmp_path, name, item, text):
    for each in name, ".DS_Store", "Thumbs.db", "notes.txt":
        (tmp_path / each).touch()
    (take,) = find_takes(tmp_path, pl.deck())
    assert (not isinstance(take.prompt, str), str(take.prompt)) == (item, text)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("001.wav", "name the file"), ("dza.wav", "may mean 'dża'"), ("a.txt", "no recordings")],
)
def test_a_name_that_gives_no_sure_prompt_is_refused(pl, tmp_path, name, cause):
    (tmp_path / name).touch()
    with pytest.raises(WymowaError, match=cause):
        find_takes(tmp_path, pl.deck())
