"""A report as one printable page, with no script and no other file."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import get_args

from wymowa.layout import MARKS, byline, sections, sentences
from wymowa.report import Cell, Observation, Pattern, Report
from wymowa.results import Position

POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class Markup(str):
    """Text that is HTML already. `_tag` escapes any other."""


def _tag(name: str, *children: str | Iterable[str], **attributes: str) -> Markup:
    parts = (p for child in children for p in ([child] if isinstance(child, str) else child))
    inner = "".join(part if isinstance(part, Markup) else escape(part) for part in parts)
    listed = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    return Markup(f"<{name}{listed}>{inner}</{name}>")


def _word(report: Report, sound: Observation) -> Markup:
    state = "changed" if sound.changed else "correct" if sound.judged else "unsure"
    heard = f" → {report.spelling[sound.realised]}" if sound.changed and sound.realised else ""
    return _tag("span", _tag("b", MARKS[state]), f" {sound.word}{heard}", class_=f"word {state}")


def _cell(report: Report, cell: Cell) -> Markup:
    words = [_word(report, sound) for sound in cell.sounds]
    return _tag("td", words or _tag("span", MARKS["no_words"], class_="word no_words"))


def _grid(report: Report) -> Markup:
    labels = report.labels
    head = (_tag("th", labels[name], scope="col") for name in ("sound", *get_args(Position)))

    def row(phone: str) -> Markup:
        cells = (_cell(report, cell) for cell in report.grid[phone].values())
        return _tag("tr", _tag("th", report.spelling[phone], scope="row"), cells)

    bodies = (_tag("tbody", map(row, series.phones)) for series in report.series.values())
    key = (
        _tag("span", _tag("b", mark), f" {labels[name]}", class_=f"word {name}")
        for name, mark in MARKS.items()
    )
    table = _tag("table", _tag("thead", _tag("tr", head)), bodies)
    return _tag("section", _tag("h2", labels["grid"]), table, _tag("p", key, class_="key"))


def _pattern(report: Report, pattern: Pattern) -> Markup:
    heard, *meaning = pattern.feedback
    return _tag(
        "article",
        _tag("span", report.labels[pattern.band], class_="band"),
        _tag("h3", heard.text),
        _tag("p", sentences(meaning)),
        class_=pattern.band,
    )


def _body(report: Report, notes: Sequence[str]) -> Iterator[Markup]:
    labels, paragraphs = report.labels, sections(report)
    paragraphs["limits"] = [*notes, *paragraphs.get("limits", ())]
    lists = {
        name: _tag(
            "section", _tag("h2", labels[name]), _tag("ul", (_tag("li", p) for p in each)), id=name
        )
        for name, each in paragraphs.items()
    }
    yield _tag("header", _tag("h1", labels["title"]), _tag("p", byline(report)))
    outcome = _tag("h2", labels[report.outcome]), _tag("p", report.feedback[0].text)
    yield _tag("section", outcome, id="outcome", class_=report.outcome)
    if report.patterns:
        found = (_pattern(report, pattern) for pattern in report.patterns)
        yield _tag("section", _tag("h2", labels["patterns"]), found)
    # What qualifies the outcome comes before the detail, so that it is on the first sheet.
    yield from (lists.pop(name) for name in ("summary", "limits") if name in lists)
    yield _grid(report)
    yield from lists.values()
    answers = (
        _tag("details", _tag("summary", answer.question), _tag("p", answer.text))
        for answer in report.answers
    )
    yield _tag("section", _tag("h2", labels["questions"]), answers, id="questions")


def render_page(report: Report, notes: Sequence[str] = ()) -> str:
    """`notes` say how the recordings were made, and stand with the report's limits."""
    head = (
        Markup('<meta charset="utf-8">'),
        Markup('<meta name="viewport" content="width=device-width, initial-scale=1">'),
        Markup(f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'),
        _tag("title", report.labels["title"]),
        _tag("style", Markup(Path(__file__).with_suffix(".css").read_text("utf-8"))),
    )
    body = _tag("body", _body(report, notes))
    page = _tag("html", _tag("head", head), body, lang=report.language)
    return f"<!doctype html>\n{page}\n"
