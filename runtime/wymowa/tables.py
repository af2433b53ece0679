"""A table as people save it: any usual separator, with titles, blank rows and spare columns."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from wymowa.errors import WymowaError
from wymowa.files import read_text

SEPARATORS = ",;\t"
TITLE_ROWS = 20  # how far down the header may be


@dataclass(frozen=True)
class Row:
    line: int  # where it starts in the file, from 1
    cells: dict[str, str]  # every column asked for; "" if it is empty or absent


def _column(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def _records(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            yield line, [unicodedata.normalize("NFC", cell).strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise WymowaError(f"line {line} has a misplaced quotation mark ({error})") from error


def _find_header(text: str, wanted: set[str]) -> tuple[str, int, list[str]]:
    """The separator, line and columns of the first row that names the most wanted columns."""
    rows = [
        (separator, line, [_column(cell) for cell in cells])
        for separator in SEPARATORS
        for line, cells in islice(_records(text, separator, strict=False), TITLE_ROWS)
    ]
    return max(rows, key=lambda row: (len(wanted & {*row[2]}), -row[1]), default=(",", 0, []))


def _parse(text: str, required: Sequence[str], optional: Sequence[str]) -> Iterator[Row]:
    wanted = [*required, *optional]
    separator, header_line, header = _find_header(text, set(wanted))
    if missing := [name for name in required if name not in header]:
        raise WymowaError(
            f"no column is headed {missing[0]!r}; the first row must name: {', '.join(required)}"
        )
    for name in wanted:
        if header.count(name) > 1:
            raise WymowaError(f"two columns are headed {name!r}")
        # A misspelt heading would otherwise lose its column without a word.
        if name not in header and (near := get_close_matches(name, {*header} - {*wanted}, 1, 0.85)):
            raise WymowaError(f"a column is headed {near[0]!r}: head it {name!r}, or rename it")

    for line, cells in _records(text, separator, strict=True):
        if line <= header_line or not any(cells):
            continue
        if any(cells[len(header) :]):
            raise WymowaError(
                f"line {line} has more cells than the header: "
                f"put a cell that holds {separator!r} in quotation marks"
            )
        found = dict(zip(header, cells, strict=False))
        yield Row(line, {name: found.get(name, "") for name in wanted})


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows under the header, at least one. Name the columns in lower case, with `_`.

    A required column must be there, but its cells may be empty.
    """
    text = read_text(path)
    try:
        rows = list(_parse(text, required, optional))
    except WymowaError as error:
        raise WymowaError(f"{path}: {error}") from error
    if not rows:
        raise WymowaError(f"{path} has no rows under its header")
    return rows


def file_beside(table: Path, cell: str) -> Path:
    """The file that a cell names, from the table's folder, even if Windows or macOS wrote it."""
    if not cell or "\0" in cell:
        raise WymowaError(f"{cell!r} is not a file's name")
    try:
        os.fsencode(cell)
    except UnicodeEncodeError as error:
        raise WymowaError(
            f"this system cannot name the file {cell!r}: use a UTF-8 locale"
        ) from error
    forms = (unicodedata.normalize(form, cell.replace("\\", "/")) for form in ("NFC", "NFD"))
    paths = [table.parent / form for form in forms]
    return next((path for path in paths if os.path.exists(path)), paths[0])
