"""What `report` returns. docs/report.md describes every field."""

from dataclasses import dataclass
from typing import Literal, get_args

from wymowa.errors import WymowaError
from wymowa.results import Feedback, Plain, Position, Seconds

Band = Literal["typical", "watch", "consult"]
Outcome = Literal["clear", "typical", "incomplete", "watch", "consult"]
SeriesStatus = Literal["clear", "pattern", "unclear", "too_little"]
ChangeKind = Literal["place", "voicing", "manner", "omission", "other"]

CHANGE_KINDS: tuple[ChangeKind, ...] = get_args(ChangeKind)
QUESTIONS = (
    "what_was_heard",
    "why_flagged",
    "is_it_normal",
    "how_to_practise",
    "see_therapist",
    "is_it_a_disorder",
    "how_reliable",
    "what_was_not_checked",
    "what_to_record_again",
)


@dataclass(frozen=True)
class Observation:
    """One sound of one word, over all the attempts at that word."""

    word: str
    target: str
    position: Position
    verdict: Literal["correct", "substituted", "omitted", "unsure", "disagree"]
    realised: str | None
    result: int  # an index into the results: an attempt in which to hear it
    start: Seconds
    end: Seconds

    @property
    def changed(self) -> bool:
        return self.verdict in ("substituted", "omitted")

    @property
    def judged(self) -> bool:
        return self.changed or self.verdict == "correct"


@dataclass(frozen=True)
class Cell:
    correct: int
    changed: int
    unsure: int
    sounds: tuple[Observation, ...]


@dataclass(frozen=True)
class Pattern:
    change: str  # its name in the pack, such as retroflex_as_dental
    kind: ChangeKind
    band: Band
    targets: tuple[str, ...]
    realised: tuple[str, ...]  # the commonest substitute of each target; none for an omission
    position: Position | None  # set if it shows in that position only
    count: int  # different words that show it
    total: int  # different words that could have
    evidence: tuple[Observation, ...]
    feedback: tuple[Feedback, ...] = ()  # what was heard, why it counts, and what the band means


@dataclass(frozen=True)
class SeriesSummary:
    phones: tuple[str, ...]
    status: SeriesStatus
    judged: int  # different words


@dataclass(frozen=True)
class Answer:
    id: str
    question: str
    text: str
    feedback: tuple[Feedback, ...]  # the templates that make up the text

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Report(Plain):
    age: float
    language: str
    recordings: int
    outcome: Outcome
    grid: dict[str, dict[Position, Cell]]
    series: dict[str, SeriesSummary]
    patterns: tuple[Pattern, ...]
    record_again: tuple[str, ...]
    not_checked: tuple[Feedback, ...]
    feedback: tuple[Feedback, ...]
    questions: tuple[str, ...]
    answers: tuple[Answer, ...]
    labels: dict[str, str]  # headings, from the templates
    spelling: dict[str, str]  # how a reader knows each phone in the report

    def answer(self, question: str) -> Answer:
        """`question` is one of `questions`."""
        for answer in self.answers:
            if isinstance(question, str) and answer.id == question:
                return answer
        raise WymowaError(f"there is no question {question!r}: ask {', '.join(self.questions)}")

    def to_html(self) -> str:
        """One printable page that needs no other file."""
        from wymowa.page import render_page

        return render_page(self)
