"""A whole recipe: the student, then each pack's stages, then the packs themselves."""

import shutil
from collections.abc import Callable
from pathlib import Path

from wymowa.files import read_text
from wymowa.listener import Listener
from wymowa.pack import FORMAT, Pack
from wymowa_export import packing, student, teacher
from wymowa_export.attempts import attempts
from wymowa_export.files import atomic
from wymowa_export.network import Recogniser
from wymowa_export.packing import Files, json_bytes
from wymowa_export.pipeline import Pipeline
from wymowa_export.recipe import read_recipe
from wymowa_export.stages import Stage
from wymowa_export.store import Store
from wymowa_export.thresholds import fit_thresholds
from wymowa_export.written import written_files

WORK_FILES = ("centroids.npz", "units.arpa")  # these stay in the work folder


def _fitted_files(pipeline: Pipeline, code: str) -> Files:
    settings, source, splits = pipeline.recipe.packs[code], pipeline.sources[code], pipeline.splits
    files = {"language.json": json_bytes(source.description)}
    made: list[object] = [source.description]  # each stage depends on all those before it

    def add(name: str, inputs: object, make: Callable[[], Files]) -> None:
        def write(folder: Path) -> None:
            for file, data in make().items():
                (folder / file).write_bytes(data)

        made.append(inputs)
        stage = Stage(pipeline.work, f"{code}-{name}", made)
        stage.run_alone(write)
        files.update({path.name: path.read_bytes() for path in stage.folder.glob("*.*")})

    def encoder() -> Files:
        data, targets = pipeline.data, Store(pipeline.targets.folder)
        native_clips = [
            i for i, e in enumerate(data.examples) if data.corpora[e.corpus].name in settings.native
        ]
        hints = [targets[clip][:, len(data.vocabulary.tokens) :] for clip in native_clips]
        weights = pipeline.student.folder / student.WEIGHTS
        return packing.encoder_files(weights, code, hints, settings.units, settings.blank_penalty)

    native = [clip for name in settings.native for clip in splits[name][0]]
    add("lexicon", None, lambda: packing.lexicon_files(source))
    shaped_by = settings.model_dump(include={"native", "units", "blank_penalty"})
    add("encoder", [pipeline.student.identity, shaped_by, FORMAT], encoder)
    add("units", None, lambda: packing.unit_files(Pack(files), native))
    if settings.rated:
        rated = [clip for part in splits[settings.rated] for clip in part]
        inputs = [[clip.model_dump(exclude={"path"}) for clip in rated], settings.head_epochs]
        add(
            "scorer",
            inputs,
            lambda: packing.scorer_files(Pack(files), rated, native, settings.head_epochs),
        )

    listener = Listener(Pack(files))
    heard = attempts(listener, splits[settings.development][1], "thresholds")
    files["thresholds.json"] = json_bytes(fit_thresholds(listener.language, settings, heard))
    return {name: data for name, data in files.items() if name not in WORK_FILES}


def build_recipe(pipeline: Pipeline, recipe_path: Path, out: Path) -> list[Path]:
    """Writes `out/packs/LANGUAGE` and `out/weights`. Returns the packs that this process wrote."""
    recipe = pipeline.recipe
    made_from = packing.provenance(recipe, recipe_path)
    # What a person wrote is checked before the hours of training.
    written: dict[str, Files] = {}
    for code, settings in recipe.packs.items():
        packing.check_replaceable(out / "packs" / code)
        card = read_text(settings.card or settings.language / "card.md")
        written[code] = written_files(settings.language, pipeline.sources[code].language)
        written[code]["MODEL_CARD.md"] = packing.model_card(card, made_from)
    if recipe.student.start_from:
        Recogniser.load(recipe.student.start_from)

    weights = pipeline.teacher.folder / teacher.WEIGHTS, pipeline.student.folder / student.WEIGHTS
    pipeline.accelerator.end_training()
    if not pipeline.accelerator.is_main_process:
        return []

    for code, files in written.items():
        packing.write_pack(out / "packs" / code, files | _fitted_files(pipeline, code), made_from)
    for path in weights:
        with atomic(out / "weights" / "-".join(written) / path.name) as partial:
            shutil.copyfile(path, partial)
    return [out / "packs" / code for code in written]


def build(recipe_path: Path, corpora: Path, work: Path, out: Path) -> list[Path]:
    return build_recipe(Pipeline(read_recipe(recipe_path), corpora, work), recipe_path, out)
