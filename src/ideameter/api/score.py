"""Scoring a cohort."""

import logging
import math
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial

import psutil

from ideameter.api.engine import executor_for_change, open_executor
from ideameter.api.read_sheets import read_sheets
from ideameter.api.tables import Answers, as_files
from ideameter.core.manifest import EncoderSpec, Manifest
from ideameter.core.storage import PathLike, as_list
from ideameter.core.study import Study, StudySource
from ideameter.jobs.executor import Engine
from ideameter.jobs.folder import JobFolder
from ideameter.pipeline.encoding import IdeaEncoder
from ideameter.pipeline.folder import open_run
from ideameter.pipeline.input_scan import survey
from ideameter.pipeline.paper import plan_with_scans, require_as_read
from ideameter.pipeline.plan import RunPlan, make_plan
from ideameter.pipeline.request import Request, make_request
from ideameter.pipeline.run import Run
from ideameter.pipeline.runner import Pipeline, Publisher
from ideameter.report.run.publish import publish_in_stages
from ideameter.review.repair import can_be_completed, needs_repair, repair
from ideameter.review.transaction import finish_interrupted
from ideameter.sheets.extra import require_ocr

log = logging.getLogger(__name__)

#: What a language model takes to load, and to read its instructions.
_LOADING_MINUTES = 2
#: A response's work outside the networks, whose threads use all cores in this process too.
_SERIAL_SECONDS_PER_RESPONSE = 0.0025
#: What each trained model adds to that.
_SERIAL_SECONDS_PER_MODEL = 0.002


def score(
    inputs: "Answers | Sequence[Answers]",
    output: PathLike,
    *,
    study: StudySource = None,
    keep: str | Sequence[str] = (),
    norms: PathLike | None = None,
    codebook: PathLike | None = None,
    models: PathLike | Sequence[PathLike] = (),
    ratings: PathLike | None = None,
    thorough: bool = False,
    engine: Engine = "auto",
    address: str | None = None,
) -> Run:
    """Score a cohort's typed and handwritten answers, and write a run.

    Repeating a call continues an interrupted run, makes again what a finished one has lost, or returns it.

    Args:
        inputs: Tables of answers, scans of sheets, or folders of either. In Python, also Arrow tables, pandas
            frames and Ray Datasets.
        output: A new folder for the results.
        study: A YAML study file with the columns, items and thresholds. In Python, also a mapping or a `Study`.
        keep: Further columns to keep beside each student's scores. Condition, group, class and age are kept anyway.
        norms: An earlier run's scale to score on, such as `RUN/norms`. By default the cohort is its own norm
            group.
        codebook: A written or edited codebook.
        models: Trained models: at most one for each rated dimension, one for categories and one for drawings.
        ratings: A file of people's scores of one or more dimensions, which are used where they exist.
        thorough: Add a local language model for concepts, names and ratings. It is slow without a GPU.
        engine: Where to compute, with the same result: `local` is this process, and `auto` takes Ray where that
            is faster or a cluster is named.
        address: A running Ray cluster, which `RAY_ADDRESS` may name too. Without one, this machine does the work.

    Returns:
        The finished run.

    Raises:
        InputError: The input is at fault.
        RunError: The workers or the storage failed. The storage may raise `OSError` too.

    Files:
        scores.xlsx: Every student, item score and idea, the codebook, a key to the columns, and notes.
        report.html: What to trust, distributions, groups, reliability, concepts and a methods paragraph.
        students.csv, students.sav: A row for each student and wave, for R and SPSS.
        students_wide.csv, students_wide.sav: With 2 to 12 waves, a row for each person.
        student_scores/, item_scores/, ideas/: The workbook's tables as Parquet.
        tables/: The report's tables, unrounded. A table with no rows has no file. A concept's `share` is
            that among the report's students, while its `rarity` comes from the norms.
        norms/: The codebooks, frequencies, means and SDs, for scoring later cohorts.
        sheets/: From scans, what `read_sheets` writes.
        images/, page_faults/: The pictures of pages that were read earlier, and the pages that need a look.
        stages/encode/: Every idea with its original text and vector, for reviewing and forgetting.
        review/: The log of reviewers' decisions, its copy, and the codebooks before their merges.
        run.json: Versions, settings, counts, timings, notes and the size of each file. It is written last.

    Example:
        >>> run = ideameter.score("answers.xlsx", "run")
        >>> run.frame("student_scores")[["student_id", "rated_z", "total"]]
    """
    with as_files(inputs) as places:
        request = make_request(
            places,
            output,
            Study.load(study).keeping(keep),
            norms=norms,
            codebook=codebook,
            models=as_list(models),
            ratings=ratings,
            thorough=thorough,
        )
        run = _finished_run(request, engine, address)
    for note in run.manifest.notes:
        log.warning("Note: %s", note)
    return run


def _finished_run(request: Request, engine: Engine, address: str | None) -> Run:
    """Make the run, continue it, repair it, or find it finished."""

    def score_anew(anew: Request) -> Run:
        with open_run(anew.folder, anew.run_id) as scratch:
            return _run(scratch, anew, engine, address, publisher=None)

    finish_interrupted(request.folder)
    with open_run(request.folder, request.run_id) as folder:
        if not folder.finished:
            run = _run(folder, request, engine, address, publish_in_stages)
        elif needs_repair(run := Run(folder.path, folder.finished)) or can_be_completed(run, request):
            folder.hold()
            with executor_for_change(run.manifest, engine, address) as executor:
                run = repair(folder, request, score_anew, executor)
        else:
            require_as_read(run)
            log.info("This input is already scored with these settings.")
    return run


def _say_how_long(language_model: EncoderSpec, responses: int) -> float:
    """Say how long a language model will take, and return its seconds for each idea."""
    from ideameter.models.originality.few_shot.key_ideas import seconds_per_idea

    seconds = seconds_per_idea(language_model)
    log.warning(
        "A language model reads every idea, in about %.2g s each on this machine: about %s minutes for these %s "
        "responses, for each idea that a response holds. You can interrupt it, and repeat the command to go on.",
        seconds,
        f"{math.ceil(_LOADING_MINUTES + seconds * responses / 60):,}",
        f"{responses:,}",
    )
    return seconds


def _serial_seconds(plan: RunPlan, language_model_seconds: float) -> float:
    """Estimate the work that Ray would spread. That of models counts only where two workers could share it."""
    trained = sum(model.reads_ideas and not model.reads_drawings for model in plan.models)
    # A language model counts whole: its threads leave cores idle, and one process uses one GPU.
    for_models = trained * _SERIAL_SECONDS_PER_MODEL + language_model_seconds
    has_room = 2 * IdeaEncoder.for_plan(plan, {}).model_bytes < psutil.virtual_memory().available
    shared = for_models if has_room and plan.shards > 1 else 0
    return plan.survey.responses * (_SERIAL_SECONDS_PER_RESPONSE + shared)


def _run(
    folder: JobFolder[Manifest],
    request: Request,
    engine: Engine,
    address: str | None,
    publisher: Publisher | None,
) -> Run:
    if request.unread:
        require_ocr()
        if request.files:
            survey(request.files, request.hashes)
    # Where Ray is asked for, the scans and the scoring share one. Otherwise each chooses by its own size.
    with open_executor(engine, address, serial_seconds=0) if request.unread else nullcontext():
        read = partial(read_sheets, engine=engine)
        plan = plan_with_scans(folder, request, read) if request.unread else make_plan(request)
        per_idea = _say_how_long(plan.language_model, plan.survey.responses) if plan.language_model else 0
        seconds = _serial_seconds(plan, per_idea)
        with open_executor(engine, address, serial_seconds=seconds) as executor:
            return Pipeline(folder, plan, executor, publisher).run()
