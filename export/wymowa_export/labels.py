"""The phones that a training clip is labelled with."""

import re
import shutil
import subprocess
from collections.abc import Mapping
from itertools import groupby

import pypinyin

from wymowa.errors import WymowaError
from wymowa.files import read_toml
from wymowa.prompt import compile_prompt, usual_phones
from wymowa.text.language import Language
from wymowa.text.rules import LetterRules
from wymowa_export.corpora import Clip
from wymowa_export.recipe import Corpus, Recipe
from wymowa_export.transcripts import parse_token

# Out of 10, and out of 2. A learner's clip rated lower did not hold the prompt's phones.
FAITHFUL_CLIP, FAITHFUL_PHONE = 7, 1.0


def is_faithful(clip: Clip) -> bool:
    ratings = [rating for word in clip.words or [] for rating in word.phone_accuracy]
    well_rated = clip.accuracy is None or clip.accuracy >= FAITHFUL_CLIP
    return well_rated and all(rating >= FAITHFUL_PHONE for rating in ratings)


def _espeak(text: str, language: str) -> str:
    if not shutil.which("espeak-ng"):
        raise WymowaError(f"labelling {language!r} needs the program espeak-ng: install it")
    command = ["espeak-ng", "-q", "--ipa", "--sep=_", "-v", language, "--stdin"]
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise WymowaError(f"espeak-ng cannot read {language!r}: {done.stderr.strip()}")
    return done.stdout


def _pinyin(text: str) -> str:
    return " ".join(pypinyin.lazy_pinyin(re.sub(r"\W", " ", text)))


def _label(token: str, language: Language) -> str:
    """Brackets stay only where the pack has a token for them."""
    phone = token.strip("[]")
    return token if phone in language.bracketed else language.inventory.parse(phone)


class Labeller:
    def __init__(self, recipe: Recipe, languages: Mapping[str, Language]) -> None:
        self._readers, self._languages = recipe.readers, languages
        tables = read_toml(recipe.respellings) if recipe.respellings else {}
        self._respellings = {name: LetterRules(rules) for name, rules in tables.items()}

    def phones(self, clip: Clip, corpus: Corpus) -> list[str] | None:
        """None where they are not known: the student then learns from the teacher alone."""
        code = clip.language or ""
        if not is_faithful(clip):
            return None
        if clip.phones and corpus.respell:
            return self._respell(" ".join(clip.phones), corpus.respell)
        if code in self._languages:
            return self._from_pack(clip, self._languages[code])
        if reader := self._readers.get(code):
            spelled = _espeak(clip.text, code) if reader.tool == "espeak-ng" else _pinyin(clip.text)
            return self._respell(spelled, reader.respell)
        return None

    def _respell(self, transcription: str, table: str) -> list[str] | None:
        if table not in self._respellings:
            raise WymowaError(f"the recipe's respellings have no table {table!r}")
        try:
            phones = self._respellings[table].spell(transcription)
        except WymowaError:
            return None
        return [phone for phone, _ in groupby(phones)] or None  # a long sound has one peak

    @staticmethod
    def _from_pack(clip: Clip, language: Language) -> list[str] | None:
        if given := clip.phones or [p for word in clip.word_phones or [] for p in word]:
            try:
                return [_label(parse_token(symbol, language), language) for symbol in given]
            except WymowaError as error:
                raise WymowaError(f"{clip.path}: {error}") from error
        try:
            prompt = compile_prompt(language, clip.text)
        except WymowaError:
            return None
        # A lone letter is read by its name.
        if len(clip.sentence) == 1:
            return None
        return usual_phones(prompt)
