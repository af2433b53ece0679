"""A language's feedback templates, gathered and checked for a pack."""

import re
from pathlib import Path
from typing import Any, get_args

from pydantic import Field, PositiveInt

from wymowa.errors import WymowaError
from wymowa.results import Reason
from wymowa_export.recipe import RecipePath, Section, read_section

# Each template that the assistant can ask for, and the fields that it may use.
TEMPLATES: dict[str, set[str]] = {
    **{f"retry.{reason}": set() for reason in get_args(Reason)},
    **{name: set() for name in ("correct", "nothing_checked", "limits", "practise.any")},
    **{name: {"word", "target"} for name in ("unsure", "different", "omitted")},
    "substituted": {"word", "target", "realised"},
}
SERIES_TEMPLATES = {
    f"meaning.{name}": {"target", "years"} for name in ("common", "uncommon", "early", "late")
}


class Series(Section):
    phones: list[str]
    settled_by: PositiveInt  # years
    stand_ins: list[str]


class FeedbackFile(Section):
    include: RecipePath | None = None
    templates: dict[str, dict[str, str]] = Field(default_factory=dict)
    spelling: dict[str, str] = Field(default_factory=dict)
    series: dict[str, Series] = Field(default_factory=dict)


def compile_feedback(folder: Path, code: str) -> dict[str, Any]:
    """The contents of a pack's feedback.json. Its own templates override those that it includes."""
    source = read_section(path := folder / "feedback.toml", FeedbackFile)
    series = source.series
    included = read_section(source.include, FeedbackFile).templates if source.include else {}
    templates = {name: included.get(name, {}) | own for name, own in source.templates.items()}
    if code not in templates:
        raise WymowaError(f"{path} has no [templates.{code}]")
    needed: dict[str, set[str]] = (
        TEMPLATES
        | (SERIES_TEMPLATES if series else {})
        | {f"practise.{name}": set() for name in series}
    )
    for language, texts in templates.items():
        for name, fields in needed.items():
            if not texts.get(name, "").strip():
                raise WymowaError(f"{path} lacks the template {name!r} in {language!r}")
            if unknown := set(re.findall(r"\{(.*?)\}", texts[name])) - fields:
                raise WymowaError(f"{path}: the template {name!r} cannot use {{{min(unknown)}}}")
    return source.model_dump(include={"spelling", "series"}) | {"templates": templates}
