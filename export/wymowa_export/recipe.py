"""The recipe file: what to train on, how, and which packs to build."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from wymowa.errors import WymowaError
from wymowa.gate import Limits

SYNTHESIS = "synthesis"  # the name of the corpus that the recipe makes for itself


def _beside_recipe(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context["folder"], path) if info.context else path


RecipePath = Annotated[Path, AfterValidator(_beside_recipe)]
Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


S = TypeVar("S", bound=Section)


class Selection(Section):
    name: str  # a folder under the corpora folder
    where: dict[str, str] = {}  # keeps the rows that have these values


class Corpus(Selection):
    credit: str  # source and licence, for the pack's provenance
    language: str | None = None  # of rows that do not state their own
    share: NonNegativeFloat = 0.0  # of training audio, relative to the other corpora
    held_out: Share = 0.0  # of its speakers, never trained on
    respell: str | None = None  # the respelling for its `phones`
    warp: tuple[PositiveFloat, PositiveFloat] = (0.88, 1.3)  # frequencies are scaled by this much


class Reader(Section):
    """Labels a language that has no pack."""

    tool: Literal["espeak-ng", "pypinyin"]
    respell: str


class Synthesis(Section):
    model: str = "onnx-community/Kokoro-82M-v1.0-ONNX"
    language: str
    clips: PositiveInt
    words: Path  # under the corpora folder; a word begins each line
    voices: Path  # under the work folder: a tar archive of Kokoro's voices
    anchor_voices: tuple[str, ...]
    symbols: dict[str, str]  # phones that Kokoro writes differently
    stress_from_end: PositiveInt
    exchange: list[list[str]]
    exchanged: Share


class Tokens(Section):
    blends: dict[str, list[str]] = {}  # a token whose logit is the mean of these tokens'
    distinct: dict[str, list[str]] = {}  # per language: phones that share no token with others


class Augmentation(Section):
    noise: str | None = None  # corpora
    rooms: str | None = None
    credit: str = ""
    splices: list[list[str]] = []  # voiceless sibilants to exchange in the audio


class Training(Section):
    model: str  # a Whisper model: its Hugging Face name, or a folder
    layers: PositiveInt
    steps: PositiveInt
    batch_seconds: PositiveFloat  # for each process
    learning_rate: PositiveFloat
    head_steps: int = 80  # at first only the heads learn, which avoids the all-blank plateau


class Teacher(Training):
    adapted_layers: PositiveInt
    rank: PositiveInt = 32
    hint_layer: PositiveInt  # the layer that the student imitates, and that units come from
    hint_size: PositiveInt = 256


class Student(Training):
    focus: list[str] = []  # phones whose identity weighs more in the loss
    pull_back: Share = 0.0  # how far the trained encoder is moved back toward the pretrained one


class Pack(Section):
    language: RecipePath  # a folder with language.toml, feedback.toml and card.md
    native: list[str]  # corpora for units and the n-gram
    development: str  # the corpus whose held-out speakers set the thresholds
    rated: str | None = None  # the corpus that the scoring head is fitted to
    units: Annotated[int, Field(ge=2, le=4096)] = 512
    head_epochs: PositiveInt = 10
    false_alarms: Share = 0.027
    screen: Limits = Limits(
        min_snr_db=16, max_clipped=0.03, min_high_band_db=-35, max_distance=0.38
    )
    score: Limits = Limits(min_snr_db=8, max_clipped=0.2, min_high_band_db=-200, max_distance=0.46)


class DemoClip(Section):
    file: str
    job: Literal["screen", "score"]
    pack: str
    prompt: str
    about: str
    voices: list[str]  # Kokoro's, blended evenly
    symbols: str  # what is said, as Kokoro writes it


class Recipe(Section):
    corpora: list[Corpus]
    evaluation: list[Selection] = []  # their sentences are kept out of training
    readers: dict[str, Reader] = {}
    respellings: RecipePath | None = None
    synthesis: Synthesis | None = None
    tokens: Tokens = Tokens()
    augmentation: Augmentation = Augmentation()
    teacher: Teacher
    student: Student
    packs: dict[str, Pack]  # by language
    demo: list[DemoClip] = []

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        names = {corpus.name for corpus in self.corpora}
        for code, pack in self.packs.items():
            for name in filter(None, (*pack.native, pack.development, pack.rated)):
                if name not in names:
                    raise ValueError(f"pack {code!r} names {name!r}, which is not among corpora")
        if self.synthesis and self.synthesis.language not in self.packs:
            raise ValueError(f"synthesis needs a pack for {self.synthesis.language!r}")
        if max(self.teacher.hint_layer, self.teacher.adapted_layers) > self.teacher.layers:
            raise ValueError("the teacher's hint_layer and adapted_layers cannot exceed its layers")
        return self


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise WymowaError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise WymowaError(f"{path} is not UTF-8 text: save it as UTF-8") from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise WymowaError(f"{path} is not valid TOML: {error}") from error


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    return ": ".join(filter(None, (".".join(map(str, problem["loc"])), problem["msg"])))


def read_section(path: Path, kind: type[S]) -> S:
    try:
        return kind.model_validate(read_toml(path), context={"folder": path.parent})
    except ValidationError as error:
        raise WymowaError(f"{path}: {first_problem(error)}") from error


def read_recipe(path: Path) -> Recipe:
    return read_section(path, Recipe)
