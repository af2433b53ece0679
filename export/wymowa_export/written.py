"""The files of a pack that come from what a person wrote in its language folder."""

import json
from pathlib import Path

from wymowa.deck import BUILT_IN
from wymowa.deck_source import compile_deck
from wymowa.files import read_bytes, read_text
from wymowa.text.language import Language
from wymowa_export.feedback import check_report, compile_feedback


def written_files(folder: Path, language: Language) -> dict[str, bytes]:
    """feedback.json; and, given a deck.csv, the deck with its pictures, and their licence."""
    feedback = compile_feedback(folder, language.code)
    check_report(feedback, language, folder / "feedback.toml")
    files = {"feedback.json": f"{json.dumps(feedback, ensure_ascii=False, indent=1)}\n".encode()}
    if (table := folder / "deck.csv").exists():
        credit, licence = (folder / "pictures" / name for name in ("CREDIT.txt", "LICENSE.txt"))
        deck, _ = compile_deck(
            table, language, read_text(credit).strip() if credit.exists() else ""
        )
        files[BUILT_IN] = deck.to_json().encode()
        if licence.exists():
            files["LICENSE-pictures.txt"] = read_bytes(licence)
    return files
