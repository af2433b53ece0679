"""Builds wymowa packs: corpora in; a teacher, a student, units and heads; a pack out."""

from wymowa import offline  # noqa: F401
