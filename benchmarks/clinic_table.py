"""A table like a clinic's, from synthesised speech whose exchanged sounds stand for errors."""

import csv
import os
from pathlib import Path

import click

from wymowa.pack import find_pack, read_pack
from wymowa.prompt import compile_prompt, usual_phones
from wymowa_export.corpora import read_manifest
from wymowa_export.transcripts import COLUMNS

MOST_WORDS = 2


@click.command(help=__doc__)
@click.argument("synthesised", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("table", type=click.Path(dir_okay=False, path_type=Path))
def main(synthesised: Path, table: Path) -> None:
    language = read_pack(find_pack("pl")).read_language()
    with table.open("x", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for clip in read_manifest(synthesised):
            asked, phones = usual_phones(compile_prompt(language, clip.text)), clip.phones or []
            if len(clip.text.split()) <= MOST_WORDS and len(asked) == len(phones):
                said = [b if a == b else f"[{b}]" for a, b in zip(asked, phones, strict=True)]
                path = os.path.relpath(clip.path, table.parent)
                writer.writerow([path, clip.speaker, clip.text, " ".join(said)])


if __name__ == "__main__":
    main()
