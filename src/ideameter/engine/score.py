"""Scoring a cohort."""

import logging
from collections.abc import Sequence

from ideameter.records.storage import Place, as_list
from ideameter.records.study import Study, StudySource
from ideameter.report.publish import publish
from ideameter.runs.folder import RunFolder
from ideameter.runs.pipeline import Pipeline
from ideameter.runs.plan import make_plan
from ideameter.runs.run import Run

log = logging.getLogger(__name__)


def score(
    inputs: Place | Sequence[Place],
    output: Place,
    *,
    study: StudySource = None,
    norms: Place | None = None,
    codebook: Place | None = None,
    models: Place | Sequence[Place] = (),
    address: str | None = None,
) -> Run:
    """Score the answers in `inputs` and write a run to the folder `output`.

    `norms` puts the scores on an earlier run's scale, `codebook` names a written or edited codebook, and
    `models` adds rated originality. Repeating a call continues an interrupted run, or returns the finished one.
    Raises `InputError` where the input is at fault.
    """
    plan = make_plan(
        as_list(inputs), output, Study.load(study), norms=norms, codebook=codebook, models=as_list(models)
    )
    run = RunFolder(plan.folder, plan.run_id).finished_run()
    if run:
        log.info("This input is already scored with these settings.")
    else:
        # Imported late, so that faulty input is refused without waiting for Ray.
        from ideameter.engine.data import on_ray_data
        from ideameter.engine.runtime import ray_session

        with ray_session(address):
            run = Pipeline(plan, on_ray_data, publish).run()
    for note in run.manifest.notes:
        log.warning("Note: %s", note)
    return run
