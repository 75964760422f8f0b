"""Everything that decides a run's scores, settled and checked before any work starts."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from ideameter import __version__
from ideameter.encoders import hub
from ideameter.originality.card import ModelCard
from ideameter.records.errors import InputError
from ideameter.records.manifest import EncoderSpec, ModelRecord
from ideameter.records.storage import Location, Place
from ideameter.records.study import Encoder, Scoring, Study
from ideameter.records.text import digest, normalise
from ideameter.runs.survey import Survey, survey
from ideameter.scoring.assignment import Catalogue, own_key
from ideameter.scoring.authored import Entry
from ideameter.scoring.codebook import CodebookKey
from ideameter.scoring.codebook_file import read_codebook
from ideameter.scoring.norms import Norms, norms_folder
from ideameter.tables.cells import listed
from ideameter.tables.responses import ResponseFile, open_inputs

# Small shards keep all workers of a laptop busy; large cohorts get larger ones, and so fewer files.
_SMALL_SHARD, _LARGE_SHARD, _ENOUGH_SHARDS = 1200, 20_000, 128
_MODEL_FILES = (ModelCard.file_name, ".parquet", ".safetensors")


@dataclass(frozen=True)
class RatingModel:
    folder: Location
    record: ModelRecord
    #: Its own weights and those of its encoders.
    weight_bytes: int


@dataclass(frozen=True)
class Plan:
    folder: Location
    files: list[ResponseFile]
    survey: Survey
    study: Study
    encoder: EncoderSpec
    #: The folder given as `--norms`, and its id. Otherwise the run makes its own.
    given_norms: tuple[Location, str] | None
    #: Each codebook's usual prompt, where one is known.
    prompts: dict[CodebookKey, str | None]
    authored: dict[CodebookKey, list[Entry]]
    rating_model: RatingModel | None
    notes: list[str]

    @cached_property
    def run_id(self) -> str:
        return digest(
            __version__,
            [(record.source, record.sha256) for record in self.survey.inputs],
            self.study.model_dump(mode="json", exclude={"training"}),
            self.encoder.model_dump(),
            self.given_norms and self.given_norms[1],
            sorted(self.authored.items()),
            self.rating_model and self.rating_model.record.sha256,
        )

    @property
    def shards(self) -> int:
        """It depends on the input alone, so the cluster's size cannot change a score."""
        responses = self.survey.responses
        return min(math.ceil(responses / _SMALL_SHARD), max(_ENOUGH_SHARDS, responses // _LARGE_SHARD))


def make_plan(
    inputs: Sequence[Place],
    output: Place,
    study: Study,
    *,
    norms: Place | None = None,
    codebook: Place | None = None,
    models: Sequence[Place] = (),
) -> Plan:
    if norms and codebook:
        raise InputError(
            "--norms and --codebook cannot go together, since norms count the concepts of their own codebook. "
            "Score the reference cohort with --codebook, then use that run's norms."
        )
    files = open_inputs(inputs, study)
    found = survey(files)
    rating_model = _rating_model(models)
    prompts: dict[CodebookKey, str | None]
    authored: dict[CodebookKey, list[Entry]] = {}
    if norms:
        folder = norms_folder(norms)
        given = Norms.load(folder)
        notes = _check_against(given, folder, found, study)
        encoder, given_norms = given.card.encoder, (folder, given.id)
        hub.model_folder(encoder)
        applied = Encoder(model=encoder.model, revision=encoder.revision)
        study = study.model_copy(update={"scoring": given.card.scoring, "encoder": applied})
        prompts = {key: item.prompt for key, item in given.items.items()}
    else:
        prompts = _usual_prompts(found, study)
        authored, notes = _authored(codebook, list(prompts)) if codebook else ({}, [])
        encoder, given_norms = hub.resolve(study.encoder.model, study.encoder.revision), None
    notes += [note for file in files for note in file.layout.notes]
    return Plan(
        Location.of(output), files, found, study, encoder, given_norms, prompts, authored, rating_model, notes
    )


def _rating_model(models: Sequence[Place]) -> RatingModel | None:
    if not models:
        return None
    folders = [Location.of(model) for model in models]
    cards = [ModelCard.load(folder) for folder in folders]
    if len(folders) > 1:
        raise InputError(f"{folders[1]}: a run takes one model of each kind. Drop this one or {folders[0]}.")
    folder, recipe = folders[0], cards[0].recipe
    # Only what predictions depend on, so that deleting split/ or adding a report leaves it the same model.
    files = [file for file in folder.files() if file.parent == folder and file.name.endswith(_MODEL_FILES)]
    listing = "".join(f"{file.sha256()}  {file.name}\n" for file in files)
    record = ModelRecord(name=folder.name, kind=cards[0].kind, sha256=sha256(listing.encode()).hexdigest())
    encoders = [*recipe.frozen, *([recipe.finetuning.encoder] if recipe.finetuning else [])]
    return RatingModel(
        folder, record, sum(file.size() for file in files) + sum(map(hub.weight_bytes, encoders))
    )


def _usual_prompts(found: Survey, study: Study) -> dict[CodebookKey, str | None]:
    wordings: dict[CodebookKey, Counter[str]] = defaultdict(Counter)
    for sighting in found.sightings:
        wordings[own_key(vars(sighting), study.scoring)].update(sighting.prompts)
    return {
        key: max(sorted(counts), key=counts.__getitem__, default=None) for key, counts in wordings.items()
    }


def _check_against(norms: Norms, folder: Location, found: Survey, study: Study) -> list[str]:
    """Refuse norms that fit nothing in the input, and note where they differ from it."""
    keys = [norms.catalogue.find(vars(sighting)) for sighting in found.sightings]
    if not any(keys):
        first = found.sightings[0]
        raise InputError(
            f"{first.place}: the norms in {folder} lack the item {_label((first.item, first.language or ''))}, "
            f"and every other item of the input. They have {listed([_label(key) for key in norms.items])}. "
            "Make the items' names and languages match, or score without --norms. Norms that state no language "
            "fit only input that states none; make them again with defaults.language in the study."
        )
    notes = [
        f"{sighting.place}: item {sighting.item} is worded differently in the norms ('{wording}'). "
        "Its scores are comparable only if it is the same question."
        for sighting, key in zip(found.sightings, keys, strict=True)
        if key
        and (wording := norms.items[key].prompt)
        and sighting.prompts
        and normalise(wording) not in map(normalise, sighting.prompts)
    ]
    overruled = [
        f"scoring.{name}"
        for name in sorted(study.scoring.model_fields_set)
        if getattr(study.scoring, name) != getattr(norms.card.scoring, name)
    ]
    if "model" in study.encoder.model_fields_set and study.encoder.model != norms.card.encoder.model:
        overruled.append("encoder.model")
    if overruled:
        notes.append(f"The norms' own settings apply, not the study's {', '.join(overruled)}.")
    return notes


def _authored(place: Place, keys: list[CodebookKey]) -> tuple[dict[CodebookKey, list[Entry]], list[str]]:
    """The file's entries for each codebook of this cohort, and notes on what does not match."""
    books, name = read_codebook(place), Location.of(place).name
    catalogue = Catalogue(books, Scoring())
    sources = {}
    for item, language in keys:
        # Rows with no language stand for all.
        stated = (
            language if language in catalogue.languages(item) or "" not in catalogue.languages(item) else ""
        )
        sources[item, language] = catalogue.find({"item": item, "language": stated})
    authored = {key: books[source] for key, source in sources.items() if source}
    if not authored:
        raise InputError(
            f"{name}: the codebook has the items {listed([_label(key) for key in books])}, but the input has "
            f"{listed([_label(key) for key in keys])}. Make the items' names and languages match."
        )
    notes = []
    used = {key for source in sources.values() if source for key in (source, (source[0], ""))}
    if unused := [_label(key) for key in books if key not in used]:
        notes.append(f"{name}: the input has no answers to {listed(unused)}, so those rows are not used.")
    if learned := [_label(key) for key in keys if key not in authored]:
        notes.append(f"{name} lacks {listed(learned)}, so their concepts are learned from the cohort.")
    return authored, notes


def _label(key: CodebookKey) -> str:
    return f"{key[0]} ({key[1]})" if key[1] else key[0]
