"""From a caregiver's consent to the table that export reads, and back to nothing."""

import errno
import json
import os
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from kiosk_rig import RATE, TEXTS, answer, begin, client_of, clip, kiosk_client, small_deck, wav
from wymowa import WymowaError
from wymowa.cli import commands
from wymowa.kiosk.api import kiosk_app
from wymowa.kiosk.archive import Archive
from wymowa.kiosk.desk import Desk
from wymowa.kiosk.labels import make_review
from wymowa.kiosk.review import review_app
from wymowa.pack import find_pack, read_pack
from wymowa_export.transcripts import read_transcripts

SAFA = {"prompt": "szafa", "said": ["[s]", "a", "f", "a"]}


@pytest.fixture
def archive(tmp_path):
    return Archive.create(tmp_path / "kept", "pl")


@pytest.fixture
def kiosk(pl, en, polish, archive):
    with kiosk_client(pl, en, small_deck(pl, polish), archive) as client:
        yield client


@pytest.fixture
def review(archive):
    app = review_app(archive, read_pack(find_pack("pl")), "key")
    return client_of(app, headers={"Authorization": "Bearer key"})


def child(kiosk, consent=True):
    """The visit's path and code, after three answers."""
    visit = begin(kiosk, consent=consent)
    for item in range(3):
        state = answer(kiosk, visit, item, wav(clip("safa"))).json()
    return visit, state["code"]


def label(review, code, take, correction=SAFA):
    return review.put(f"/api/children/{code}/{take}/review", json=correction)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_nothing_is_kept_without_consent(kiosk, archive):
    before = contents(archive.root)
    assert child(kiosk, consent=False)[1] is None
    assert contents(archive.root) == before


def test_consent_keeps_its_wording_and_the_audio_at_its_own_rate(kiosk, archive):
    visit, code = child(kiosk)
    assert archive.consent(code).text == TEXTS["en"]["consent.text"]
    assert archive.audio(code, "000-1").read_bytes() == wav(clip("safa"))
    answers = [archive.answer(code, take) for take in archive.takes(code)]
    assert [(a.sample_rate, a.repeated) for a in answers] == [(RATE, False)] * 2 + [(RATE, True)]
    assert code in kiosk.get(f"{visit}/report.html").text
    assert kiosk.get(f"/api/children/{code}").status_code == 404
    if os.name == "posix":
        assert not any(p.stat().st_mode & 0o077 for p in [archive.root, *archive.root.rglob("*")])


def test_export_reads_the_reviewed_recordings_and_no_others(kiosk, review, archive, polish):
    _, code = child(kiosk)
    child(kiosk)
    label(review, code, "000-1").raise_for_status()
    label(review, code, "001-1", {"prompt": " Szafka!", "said": ["", "a", "f", "[t]", "a"]})
    label(review, code, "002-1")
    label(review, code, "002-1", {"prompt": None})

    moved = shutil.copytree(archive.root, archive.root.with_name("moved"))
    clips = read_transcripts(moved / "labels.csv", polish)
    assert [(c.path, c.speaker, c.text, c.phones) for c in clips] == [
        (moved / code / "000-1/audio.wav", code.lower(), "szafa", ["[s]", "a", "f", "a"]),
        (moved / code / "001-1/audio.wav", code.lower(), "Szafka", ["a", "f", "[t]", "a"]),
    ]
    assert sorted(each["reviewed"] for each in review.get("/api/children").json()) == [0, 3]


def test_a_distortion_can_be_a_substitute(kiosk, archive, polish, monkeypatch):
    monkeypatch.setattr(polish, "substitutes", {"ɬ": "voiceless lateral fricative"})
    said = ["[ɬ]", "a", "f", "a"]
    archive.add_review(child(kiosk)[1], "000-1", make_review(polish, "szafa", said))
    assert read_transcripts(archive.root / "labels.csv", polish)[0].phones == said


@pytest.mark.parametrize(
    ("correction", "cause"),
    [
        ({"prompt": "szafa"}, "one entry for each"),
        ({"prompt": "szafa", "said": ["s", "a", "f", "a"]}, "bracketed"),
        ({"prompt": "szafa", "said": ["[sz]", "a", "f", "a"]}, "bracketed"),
        ({"prompt": "szafa", "said": [""] * 4}, "every sound is left out"),
        ({"prompt": "=szafa", "said": SAFA["said"]}, "cannot pronounce '='"),
        ({"said": SAFA["said"]}, "prompt"),
    ],
)
def test_a_label_that_export_would_misread_is_refused(kiosk, review, archive, correction, cause):
    _, code = child(kiosk)
    label(review, code, "000-1")
    before = contents(archive.root)
    assert cause in label(review, code, "000-1", correction).json()["error"]
    assert contents(archive.root) == before


def test_the_review_needs_its_key(kiosk, review):
    _, code = child(kiosk)
    assert review.get(f"/api/children/{code}/000-1/audio").content == wav(clip("safa"))
    for path in ("", f"/{code}", f"/{code}/000-1/audio"):
        assert review.get(f"/api/children{path}", headers={"Authorization": ""}).status_code == 403


@pytest.mark.parametrize("how", ["command", "review", "caregiver"])
def test_a_child_is_deleted_whole(kiosk, review, archive, polish, how):
    (_, other), (visit, code) = child(kiosk), child(kiosk)
    for each in other, code:
        label(review, each, "000-1")
    {
        "command": lambda: CliRunner().invoke(
            commands, ["forget", f"{archive.root}", code.lower()]
        ),
        "review": lambda: review.delete(f"/api/children/{code}"),
        "caregiver": lambda: kiosk.delete(f"{visit}/consent"),
    }[how]()
    left = contents(archive.root)
    assert not any(code in str(path) or code.encode() in data for path, data in left.items())
    assert sum(path.suffix == ".wav" for path in left) == 3
    (row,) = read_transcripts(archive.root / "labels.csv", polish)
    assert row.speaker == other.lower()


def test_a_child_deleted_part_way_does_not_come_back(kiosk, archive):
    visit = begin(kiosk, consent=True)
    archive.forget(*archive.children())
    answer(kiosk, visit, 0, wav(clip("safa"))).raise_for_status()
    assert archive.children() == []
    for code in ("..", "", "BBBB-0000"):
        with pytest.raises(WymowaError, match="no child"):
            archive.forget(code)


def test_a_full_disk_costs_no_report_and_leaves_no_part(kiosk, archive, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    visit, before = begin(kiosk, consent=True), contents(archive.root)
    monkeypatch.setattr(os, "fsync", full)
    assert answer(kiosk, visit, 0, wav(clip("safa"))).json()["keep_failed"]
    assert TEXTS["en"]["note.keep_failed"] in kiosk.get(f"{visit}/report").json()["notes"]
    assert contents(archive.root) == before


CUT = """
import os, pathlib, sys
from wymowa.kiosk.archive import Archive
from wymowa.kiosk.records import Answer
archive, left = Archive(pathlib.Path(sys.argv[1])), iter(range(int(sys.argv[2]), -1, -1))
os.fsync = lambda _: next(left) or os._exit(9)
answer = Answer(names=["szafa"], repeated=False, sample_rate=44100, result={})
archive.add_answer(*archive.children(), 0, 1, b"audio", answer)
"""


@pytest.mark.parametrize("syncs", [0, 2, 3])
def test_a_cut_leaves_a_whole_record_or_none(kiosk, archive, syncs):
    begin(kiosk, consent=True)
    before = contents(archive.root)
    assert subprocess.run([sys.executable, "-c", CUT, archive.root, str(syncs)]).returncode == 9
    added = contents(Archive(archive.root).root).keys() - before.keys()
    assert {path.name for path in added} == ({"audio.wav", "answer.json"} if syncs == 3 else set())


def test_a_folder_with_other_things_in_it_is_left_alone(tmp_path, pl, en, archive):
    (tmp_path / "labels.csv").write_text("mine")
    with pytest.raises(WymowaError, match="other files"):
        Archive.create(tmp_path, "pl")
    with pytest.raises(WymowaError, match="not a folder that"):
        Archive(tmp_path)
    with pytest.raises(WymowaError, match="'pl' pack"):
        Archive.create(archive.root, "en")
    with pytest.raises(WymowaError, match="would serve the recordings"):
        kiosk_app(Desk(pl, en, pl.deck(), TEXTS, archive), 60, page=tmp_path)


def test_a_front_end_of_ones_own_is_served(tmp_path, pl, en):
    (tmp_path / "index.html").write_text("ours")
    client = client_of(kiosk_app(Desk(pl, en, pl.deck(), TEXTS), 60, page=tmp_path))
    assert client.get("/").text == "ours" and len(client.get("/api/setup").json()["items"]) == 63


# As format 1 was first written. Never change this: every later release must open it.
HEAD = {"format": 1, "time": "2027-01-02T17:00:00+00:00"}
FORMAT_1 = {
    "wymowa.json": {"language": "pl"},
    "KMRT-4739/consent.json": {"age": 5.0, "language": "pl", "text": "Zgadzam się."},
    "KMRT-4739/007-2/answer.json": {
        "names": ["szafa", "szafka"],
        "repeated": True,
        "sample_rate": 44100,
        "result": {"status": "retry", "words": ["szafa"], "expected": [], "sounds": []},
    },
    "KMRT-4739/007-2/review.json": {
        "prompt": "szafa",
        "expected": ["ʂ", "a", "f", "a"],
        "said": ["[s]", "a", "", "a"],
    },
}


def test_format_1_opens_and_a_newer_or_damaged_record_is_named(tmp_path, polish):
    (take := tmp_path / "KMRT-4739/007-2").mkdir(parents=True)
    (take / "audio.wav").write_bytes(wav(clip("safa")))
    for name, record in FORMAT_1.items():
        (tmp_path / name).write_text(json.dumps(HEAD | record))
    archive, at = Archive(tmp_path), ("KMRT-4739", "007-2")
    records = archive.consent(at[0]), archive.answer(*at), archive.review(*at)
    assert [r.model_dump() for r in records] == [HEAD | r for r in [*FORMAT_1.values()][1:]]
    archive.write_table()
    assert (tmp_path / "labels.csv").read_text("utf-8-sig").splitlines() == [
        "path,speaker,prompt,said",
        "KMRT-4739/007-2/audio.wav,KMRT-4739,szafa,[s] a a",
    ]
    for content, cause in ('{"format": 2}', "upgrade"), ('{"format": 1}', "prompt"), ("", "damag"):
        (take / "review.json").write_text(content)
        with pytest.raises(WymowaError, match=f"review.json .*{cause}"):
            archive.write_table()
