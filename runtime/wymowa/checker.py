"""A loaded pack, and its two jobs."""

import os
from dataclasses import replace

from wymowa.assistant import Assistant, check_age
from wymowa.audio import Audio, load_audio
from wymowa.errors import WymowaError
from wymowa.findings import Weigher
from wymowa.gate import Limits, check_quality
from wymowa.insertions import find_insertions
from wymowa.listener import Attempt, Listener, WordPhones
from wymowa.pack import Pack, find_pack, read_pack
from wymowa.prompt import usual_phones
from wymowa.rating import FittedRater, NativeRater, Rating
from wymowa.results import Reason, ScoreResult, ScreenResult
from wymowa.scoring import score_words
from wymowa.screening import judge, transcribe
from wymowa.surprisal import UnitModel


def load(pack: str | os.PathLike[str], *, threads: int = 1) -> "Checker":
    """Opens a shipped pack, `pl` or `en`, or a pack's folder. `threads` is for the encoder."""
    if not isinstance(threads, int) or threads < 1:
        raise WymowaError(f"threads must be a whole number, 1 or more, not {threads!r}")
    return Checker(read_pack(find_pack(pack)), threads)


def _mismatch(attempt: Attempt, limits: Limits) -> Reason | None:
    matches = attempt.alignment.said.any() and attempt.distance <= limits.max_distance
    return None if matches else "wrong_prompt"


def _scored(rating: Rating) -> ScoreResult:
    accuracy, fluency, prosody = (
        None if score is None else round(score, 1)
        for score in (rating.accuracy, rating.fluency, rating.prosody)
    )
    return ScoreResult("ok", None, accuracy=accuracy, fluency=fluency, prosody=prosody)


class Checker:
    """Made by `wymowa.load`. It keeps no recording, and several threads may call it at once."""

    def __init__(self, pack: Pack, threads: int = 1) -> None:
        self._listener = Listener(pack, threads)
        self._language = language = self._listener.language
        fitted = pack.read_json("thresholds.json")
        self._screen_limits, self._score_limits = (
            Limits(**fitted[job]) for job in ("screen", "score")
        )
        self._weigher = Weigher(language, fitted)
        self._units = UnitModel(pack.read_arrays("units.npz"))
        rated = "scorer.onnx" in pack.files
        self._rater = FittedRater(pack) if rated else NativeRater(fitted["native_confidence"])
        self._feedback = pack.read_json("feedback.json")

    def _assistant(self, language: str | None) -> Assistant:
        return Assistant(self._feedback, language or self._language.code)

    def screen(
        self,
        audio: Audio,
        prompt: str,
        *,
        age: float | None = None,
        sample_rate: int | None = None,
        phones: WordPhones | None = None,
        language: str | None = None,
    ) -> ScreenResult:
        """Which sounds of `prompt` were replaced or left out, with feedback for a caregiver.

        `audio` is a path, a file's bytes, or an array with its `sample_rate`. `phones`, one list a
        word, replaces the dictionary. `language` is the feedback's, by default the pack's own.
        """
        check_age(age)
        assistant = self._assistant(language)
        compiled, lattice = self._listener.read(prompt, phones)
        words = tuple(word.text for word in compiled)
        recording = self._listener.listen(load_audio(audio, sample_rate))

        if not (reason := check_quality(recording.quality, self._screen_limits)):
            attempt = self._listener.compare(recording, compiled, lattice)
            reason = _mismatch(attempt, self._screen_limits)
        if reason:
            expected = tuple(usual_phones(compiled))
            return ScreenResult(
                "retry", reason, assistant.retry(reason), words=words, expected=expected
            )

        findings = self._weigher.weigh(attempt)
        if isinstance(self._rater, FittedRater):
            features = self._units.measure(recording, attempt).features
            findings = findings.with_ratings(self._rater.rate(attempt, findings, features).phones)
        sounds = judge(attempt, findings, self._language)
        return ScreenResult(
            status="ok",
            reason=None,
            feedback=assistant.advise(words, sounds, age),
            insertions=find_insertions(attempt, self._language.inventory),
            words=words,
            expected=tuple(sound.target for sound in sounds),
            heard=transcribe(attempt, sounds),
            sounds=sounds,
        )

    def score(
        self,
        audio: Audio,
        text: str | None = None,
        *,
        sample_rate: int | None = None,
        phones: WordPhones | None = None,
        language: str | None = None,
    ) -> ScoreResult:
        """How well `text` was pronounced; without it, the scores that the audio alone allows.

        The other arguments are those of `screen`.
        """
        assistant = self._assistant(language)
        if text is None and phones is not None:
            raise WymowaError("phones= needs the text that they belong to")
        prompt = None if text is None else self._listener.read(text, phones)
        recording = self._listener.listen(load_audio(audio, sample_rate))

        attempt = None
        reason = check_quality(recording.quality, self._score_limits, prompted=bool(prompt))
        if prompt and not reason:
            attempt = self._listener.compare(recording, *prompt)
            reason = _mismatch(attempt, self._score_limits)
        if reason:
            return ScoreResult("retry", reason, assistant.retry(reason))

        measured = self._units.measure(recording, attempt)
        if attempt is None:
            result = _scored(self._rater.rate_audio(recording, measured.features))
        else:
            findings = self._weigher.weigh(attempt)
            rating = self._rater.rate(attempt, findings, measured.features)
            words = score_words(attempt, findings, rating, self._language.inventory)
            complete = round(100 * sum(word.error != "omitted" for word in words) / len(words), 1)
            others = find_insertions(attempt, self._language.inventory)
            result = replace(_scored(rating), completeness=complete, words=words, insertions=others)
        return replace(result, features=measured.features, surprisal=measured.timeline())
