import json
import shutil

import pytest

import wymowa
from wymowa.pack import FORMAT, find_pack, read_pack
from wymowa_export.files import atomic


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(find_pack("pl"), tmp_path / "pack")


@pytest.mark.parametrize("name", ["pl", "en"])
def test_a_shipped_pack_is_small_and_has_its_card(name):
    folder = find_pack(name)
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 12_000_000
    card = read_pack(folder).read("MODEL_CARD.md").decode()
    assert "## Limits" in card and "## Data and licences" in card


def test_a_pack_loads_from_any_folder(copy, pl, clips):
    results = [
        c.screen(clips["safa"], "szafa", sample_rate=16_000) for c in (wymowa.load(copy), pl)
    ]
    assert results[0] == results[1]


def test_an_altered_or_missing_file_is_named(copy):
    (copy / "units.npz").write_bytes((copy / "units.npz").read_bytes()[:-1])
    with pytest.raises(wymowa.WymowaError, match=r"units\.npz is damaged"):
        wymowa.load(copy)
    (copy / "encoder.onnx").unlink()
    with pytest.raises(wymowa.WymowaError, match=r"encoder\.onnx: No such file"):
        wymowa.load(copy)


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ({"format": FORMAT + 1}, "upgrade wymowa"),
        ({"format": FORMAT, "files": {"../secret": ""}}, "outside the pack"),
        ({"format": FORMAT, "files": {}}, "the pack has no"),
        ({"format": "one"}, "not a pack's manifest"),
        ([], "not a pack's manifest"),
    ],
)
def test_a_bad_manifest_is_refused(tmp_path, manifest, cause):
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(wymowa.WymowaError, match=cause):
        wymowa.load(tmp_path)


def test_an_unknown_pack_names_the_shipped_ones():
    with pytest.raises(wymowa.WymowaError, match="'de': give en or pl"):
        wymowa.load("de")


def test_an_interrupted_write_leaves_the_earlier_pack_whole(copy):
    before = read_pack(copy)
    with pytest.raises(KeyboardInterrupt), atomic(copy) as partial:
        partial.mkdir()
        raise KeyboardInterrupt
    assert read_pack(copy) == before and list(copy.parent.iterdir()) == [copy]
