"""A language's feedback templates and the rules of its report, gathered and checked for a pack."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PositiveInt

from wymowa.errors import WymowaError
from wymowa.report import ChangeKind
from wymowa.tally import ANY_OTHER
from wymowa.templates import check_templates, needed_templates
from wymowa.text.language import Language
from wymowa_export.recipe import RecipePath, Section, Share, read_section

Phones = Annotated[list[str], Field(min_length=1)]


class Series(Section):
    phones: list[str]
    expected_by: PositiveInt | None = None  # years; by default, settled_by
    settled_by: PositiveInt
    stand_ins: list[str]


class Enough(Section):
    words: Annotated[int, Field(ge=2)]  # one word never makes a pattern, or clears a series
    share: Share


class Change(Section):
    name: str
    kind: ChangeKind
    targets: Phones
    realised: Phones


class ReportRules(Section):
    wide: Enough
    narrow: Enough
    clear: Enough
    changes: list[Change]


class FeedbackFile(Section):
    include: RecipePath | None = None
    templates: dict[str, dict[str, str]] = Field(default_factory=dict)
    spelling: dict[str, str] = Field(default_factory=dict)
    series: dict[str, Series] = Field(default_factory=dict)
    report: ReportRules | None = None


def compile_feedback(folder: Path, code: str) -> dict[str, Any]:
    """The contents of a pack's feedback.json. Its own templates override those that it includes."""
    source = read_section(path := folder / "feedback.toml", FeedbackFile)
    if code not in source.templates:
        raise WymowaError(f"{path} has no [templates.{code}]")
    feedback = source.model_dump(include={"spelling", "series", "report"})
    for name, series in feedback["series"].items():
        series["expected_by"] = series["expected_by"] or series["settled_by"]
        if series["expected_by"] > series["settled_by"]:
            raise WymowaError(f"{path}: the series {name!r} cannot settle before it is expected")

    included = read_section(source.include, FeedbackFile).templates if source.include else {}
    feedback["templates"] = {}
    for language, own in source.templates.items():
        texts = included.get(language, {}) | own
        needed = needed_templates(feedback, texts)
        feedback["templates"][language] = {name: texts[name] for name in texts if name in needed}
    check_templates(feedback, path)
    return feedback


def check_report(feedback: Mapping[str, Any], language: Language, path: Path) -> None:
    """A report's rules must speak of the language's own phones."""
    if not feedback["report"]:
        return
    in_series = [phone for series in feedback["series"].values() for phone in series["phones"]]
    if sorted(in_series) != sorted(language.screened):
        raise WymowaError(f"{path}: [report] needs each screened phone to be in exactly one series")
    for change in feedback["report"]["changes"]:
        targets, realised = {*change["targets"]}, {*change["realised"]}
        unknown = realised - {*language.inventory.tokens, ANY_OTHER}
        if odd := unknown | (targets - language.screened) | (targets & realised):
            raise WymowaError(f"{path}: the change {change['name']!r} cannot use {min(odd)!r}")
