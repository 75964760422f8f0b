"""What a run is asked to do, checked as far as it can be before scans are read."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from ideameter.core.errors import InputError
from ideameter.core.manifest import EncoderSpec, ScanRecord
from ideameter.core.notes import Note
from ideameter.core.settings.scoring import Encoder
from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.study import Study
from ideameter.core.text import digest
from ideameter.core.version import __version__
from ideameter.encoders import hub
from ideameter.io.files import source_names
from ideameter.io.inputs import scan_hash, split_inputs, unread_inputs
from ideameter.io.response_file import ResponseFile
from ideameter.io.responses import open_inputs
from ideameter.pipeline.given_ratings import GivenRatings, read_given_ratings
from ideameter.pipeline.models import Models, open_models, under_norms
from ideameter.scoring.builtin.model import BuiltIn
from ideameter.scoring.catalogue import CodebookKey
from ideameter.scoring.codebook.checklist import with_checklists, with_study_points
from ideameter.scoring.codebook.edited import Entry
from ideameter.scoring.codebook.table import read_codebook
from ideameter.scoring.norms.norms import Norms, norms_folder
from ideameter.scoring.points import overruled_keys
from ideameter.scoring.rated import further_dimensions

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """A request holds a run's inputs, settings, norms and models, and the id that they give it."""

    folder: StoragePath
    #: A hash of the inputs, settings, norms and models.
    run_id: str
    files: list[ResponseFile]
    #: Of the files, by source, as they were when the id was made.
    hashes: dict[str, str]
    #: Images and PDFs that have yet to be read.
    unread: list[StoragePath]
    scans: list[ScanRecord]
    #: As applied, with the settings of given norms.
    study: Study
    encoder: EncoderSpec
    #: None under norms up to format 3.
    builtin: BuiltIn | None
    #: The folder given as `--norms`. Otherwise the run makes its own.
    given_norms: StoragePath | None
    norms_id: str | None
    #: The name and entries of the file given as `--codebook`.
    codebook: tuple[str, dict[CodebookKey, list[Entry]]] | None
    models: Models
    #: The file given as `--ratings`, once for each of its dimensions.
    ratings: list[GivenRatings]
    #: That of `--thorough`, or of norms that were made with it.
    language_model: EncoderSpec | None
    notes: list[Note]


def make_request(
    inputs: Sequence[PathLike],
    output: PathLike,
    study: Study,
    *,
    norms: PathLike | None = None,
    codebook: PathLike | None = None,
    models: Sequence[PathLike] = (),
    ratings: PathLike | None = None,
    thorough: bool = False,
) -> Request:
    """Open and check what `score` was given, without reading the inputs' rows."""
    if norms and codebook:
        raise InputError(
            "--norms and --codebook cannot go together, since norms count the concepts of their own codebook. "
            "Score the reference cohort with --codebook, then use that run's norms."
        )
    tables, scans = split_inputs(inputs, study)
    files = open_inputs(tables, study) if tables or not scans else []
    notes = unread_inputs(inputs, [*(file.location for file in files), *scans], study)
    # A long run should not keep these to its end.
    for note in notes:
        _log.warning("%s", note)
    used = open_models(models)
    if used.drawings and not scans:
        notes.append(f"The drawing model {used.drawings.record.name} is not used, as the input has no scans.")
        used = used.without(used.drawings)
    written = (StoragePath.of(codebook).name, read_codebook(codebook)) if codebook else None
    written = written and (written[0], with_study_points(*written, study))
    folder, norms_id = norms_folder(norms) if norms else None, None
    normed: list[str] = []
    if folder:
        given = Norms.load(folder)
        normed = list(given.card.further_raters)
        encoder, norms_id, used = given.card.encoder, given.id, under_norms(used, given, folder)
        hub.model_folder(encoder)
        builtin, language_model = BuiltIn.of_norms(folder), given.card.language_model
        if thorough and not language_model:
            raise InputError(
                f"{folder}: these norms were made without --thorough, so its concepts and ratings would not be on "
                "their scale. Leave it out, or score the reference cohort again with it."
            )
        notes += _overruled(study, given)
        applied = Encoder(model=encoder.model, revision=encoder.revision, precision=encoder.precision)
        study = study.under_norms(given.card.scoring).model_copy(update={"encoder": applied})
    else:
        study = with_checklists(study, written[1] if written else {})
        encoder = hub.for_new_norms(study.encoder)
        builtin = BuiltIn.packaged(default_encoder=hub.is_default(encoder))
        language_model = _language_model(study) if thorough else None
    # A study's file that is missing is named when the scans are read.
    beside = [file for file in map(StoragePath.of, study.files() if scans else []) if file.exists()]
    rated = read_given_ratings(ratings, study, used) if ratings else []
    notes += _unrated_notes(
        [*study.dimensions, *normed], [*used.rating, *used.pictures, *(scores.dimension for scores in rated)]
    )
    records = [ScanRecord(source=name, sha256=scan_hash(file)) for name, file in source_names(scans).items()]
    hashes = {file.source: file.location.sha256() for file in files}
    run_id = digest(
        __version__,
        list(hashes.items()),
        records,
        [file.sha256() for file in beside],
        study.model_dump(mode="json", exclude={"training", "predict"}),
        encoder.model_dump(),
        builtin and builtin.sha256,
        language_model and language_model.model_dump(),
        [(scores.dimension, scores.id) for scores in rated] or None,
        norms_id,
        written and sorted(written[1].items()),
        [record.sha256 for record in used.records],
    )
    return Request(
        folder=StoragePath.of(output),
        run_id=run_id,
        files=files,
        hashes=hashes,
        unread=scans,
        scans=records,
        study=study,
        encoder=encoder,
        builtin=builtin,
        given_norms=folder,
        norms_id=norms_id,
        codebook=written,
        models=used,
        ratings=rated,
        language_model=language_model,
        notes=[Note(stage="input", text=text) for text in notes],
    )


def _unrated_notes(named: Sequence[str], supplied: Sequence[str]) -> list[str]:
    """Return a note for each dimension of the study or the norms that nothing rates."""
    return [
        f"There is no rated_{name}, since no model or rating of {name} was given. Add --model with one from "
        f"`ideameter train --dimension {name}`, or --ratings with a column {name}."
        for name in further_dimensions(set(named) - set(supplied))
    ]


def _language_model(study: Study) -> EncoderSpec:
    # Imported late, since it loads torch.
    from ideameter.models.originality.few_shot.key_ideas import DEFAULT_LANGUAGE_MODEL

    return hub.resolve(study.encoder.language_model or DEFAULT_LANGUAGE_MODEL)


def _overruled(study: Study, norms: Norms) -> list[str]:
    settings = [
        f"scoring.{name}"
        for name in sorted(study.scoring.model_fields_set)
        if getattr(study.scoring, name) != getattr(norms.card.scoring, name)
    ]
    settings += [
        f"encoder.{name}"
        for name in sorted(study.encoder.model_fields_set & {"model", "precision"})
        if getattr(study.encoder, name) not in (None, getattr(norms.card.encoder, name))
    ]
    settings += overruled_keys(study, norms)
    return [f"The norms' own settings apply, not the study's {', '.join(settings)}."] if settings else []
