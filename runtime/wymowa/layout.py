"""How a report's sentences are grouped under its headings, in a terminal and on a page alike."""

from collections.abc import Iterable

from wymowa.report import Report
from wymowa.results import Feedback

MARKS = {"correct": "✓", "changed": "✗", "unsure": "?", "no_words": "–"}

# Each heading's label, and the templates that go under it.
_SECTIONS = {
    "summary": ("series.", "isolated"),
    "practice": ("practise.",),
    "record_again": ("again.", "retry."),
    "not_checked": ("not_checked.",),
    "limits": ("statement.",),
}


def sentences(feedback: Iterable[Feedback]) -> str:
    return " ".join(each.text for each in feedback)


def byline(report: Report) -> str:
    labels = report.labels
    age = f"{round(report.age, 2):g}".replace(".", labels["decimal_mark"])
    return f"{labels['age']}: {age} · {labels['recordings']}: {report.recordings}"


def sections(report: Report) -> dict[str, list[str]]:
    """The paragraphs under each heading that has any."""
    paragraphs: dict[str, list[str]] = {}
    for name, prefixes in _SECTIONS.items():
        source = report.not_checked if name == "not_checked" else report.feedback
        goes_on = False
        for each in (each for each in source if each.id.startswith(prefixes)):
            own = paragraphs.setdefault(name, [])
            own.append(f"{own.pop()} {each.text}" if goes_on else each.text)
            goes_on = each.id in ("practise.words", "again.retry")  # these list words for the next
    return paragraphs
