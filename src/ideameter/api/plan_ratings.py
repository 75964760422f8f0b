"""`ratings plan`. It needs no Ray."""

import logging
from collections.abc import Sequence
from dataclasses import asdict

import pyarrow as pa

from ideameter.core.dimensions import dimension_names
from ideameter.core.errors import require_between
from ideameter.core.storage import PathLike, Places, StoragePath, as_list
from ideameter.core.study import Study, StudySource
from ideameter.io.csv_writer import write_csv
from ideameter.jobs.outputs import drafting_folder
from ideameter.pipeline.idea_pool import read_pool
from ideameter.pipeline.picture_pool import PicturePool
from ideameter.pipeline.sheet_material import (
    gather_material,
    note_missing_prompts,
    rater_instructions,
)
from ideameter.ratings.design import planned_missing, planning
from ideameter.ratings.design.key import PICTURES_FOLDER, RatingPlan
from ideameter.ratings.design.wording import raters_language
from ideameter.ratings.irt import model as irt
from ideameter.ratings.pictures import for_folder
from ideameter.ratings.reading.files import read_dimensions
from ideameter.ratings.result import GOOD
from ideameter.ratings.scale import RatingScale
from ideameter.report.ratings.pages import plan_page

log = logging.getLogger(__name__)


def plan_ratings(
    ideas: int | Places,
    output: PathLike,
    raters: int | Sequence[str],
    *,
    study: StudySource = None,
    scale: str = "1-5",
    reliability: float = GOOD,
    agreement: float = 0.55,
    ratings_per_idea: float | None = None,
    max_per_rater: int | None = None,
    dimensions: str | Sequence[str] = (),
    rated: Places = (),
    anchors: PathLike | None = None,
    instructions: PathLike | None = None,
    rater_language: str | None = None,
    language: str | None = None,
    seed: int = 0,
) -> RatingPlan:
    """Decide who rates which ideas, and write a sheet for each rater.

    The design is the cheapest that reaches `reliability` in a simulation, unless `ratings_per_idea` names one.

    Args:
        ideas: Tables of responses or of pictures, runs, a file of picked ideas, or only a number of ideas.
        output: The folder for the sheets, the key and the report.
        raters: The number of raters, or their names.
        study: A YAML study file with the columns, items and thresholds. In Python, also a mapping or a `Study`.
        scale: The lowest and highest rating.
        reliability: The reliability to aim at, by default 0.8.
        agreement: The correlation that is expected between two raters.
        ratings_per_idea: The design to take, such as 3.5.
        max_per_rater: The most ideas on one sheet.
        dimensions: What raters judge beside originality, such as usefulness. By default what the study or the
            run names.
        rated: Earlier ratings or scores of the same items, from which the examples on the sheets are taken.
        anchors: Your own examples: a table with `rating` and `example`, and optionally `why`, `item` and
            `dimension`.
        instructions: Your own instructions: a text file.
        rater_language: The language of the sheets: en, de or zh. By default that of the ideas, or else English.
        language: Take only the ideas in this language.
        seed: Decides every random choice.

    Returns:
        The plan.

    Files:
        sheets/: A workbook for each rater, with instructions, examples and that rater's ideas.
        key.parquet: The students behind each idea's code. Keep it from the raters.
        pictures/: A run's drawings, where those are rated.
        report.html, designs.csv: The designs that were compared.
        assignments.csv, plan.json: Who rates which code, and the plan's settings.

    Example:
        >>> ideameter.plan_ratings("run", "plan", ["anna", "ben", "chen"]).simulated_reliability
    """
    settings, points, names = Study.load(study), RatingScale.parse(scale), planning.rater_names(raters)
    require_between("--reliability", reliability, 0.1, 0.99)
    require_between("--agreement", agreement, 0.1, 0.9)
    require_between("--seed", seed, 0, 2**32)
    require_between("The number of points of --scale", len(points.points()), 2, irt.MAX_POINTS)
    places = [] if isinstance(ideas, int) else as_list(ideas)
    pool = planning.numbered_ideas(ideas) if isinstance(ideas, int) else read_pool(places, settings, language)
    n_ideas = len(pool["idea_code"].unique())
    planning.require_size(n_ideas)
    earlier = read_dimensions(as_list(rated), settings) if rated else {}
    material = gather_material(places, pool, settings, earlier, dimension_names(dimensions))
    note_missing_prompts(pool)
    spoken = raters_language(rater_language, pool)
    guidance = rater_instructions(material, points, spoken, anchors, instructions, settings)
    designs = planning.possible_designs(n_ideas, len(names), ratings_per_idea, max_per_rater)
    pictures = PicturePool(places)
    shown = pictures.for_sheets(pool)
    log.info("Simulating designs for %s distinct ideas and %d raters", f"{n_ideas:,}", len(names))
    candidates = planned_missing.compare(n_ideas, names, designs, points, agreement, seed)
    chosen = (
        candidates[designs.index(ratings_per_idea)]
        if ratings_per_idea
        else planned_missing.choose(candidates, reliability)
    )
    if chosen.reliability < reliability:
        log.warning(
            "This design falls short of a reliability of %.2f. Add raters, or train them.", reliability
        )
    with drafting_folder(output, "ratings plan", RatingPlan.file_name) as draft:
        key = for_folder(pictures.saved(pool, draft, PICTURES_FOLDER), StoragePath.of(output))
        plan = RatingPlan(
            seed=seed,
            scale=str(points),
            ideas=n_ideas,
            ratings_per_idea=chosen.ratings_per_idea,
            agreement=agreement,
            dimensions=list(material.dimensions),
            rater_language=spoken,
            simulated_reliability=chosen.reliability,
            raters=planning.write_plan(draft, key, names, guidance, seed, chosen.ratings_per_idea, shown),
        )
        rows = [asdict(candidate) | {"chosen": candidate is chosen} for candidate in candidates]
        write_csv(draft / "designs.csv", pa.Table.from_pylist(rows))
        (draft / "report.html").write_bytes(
            plan_page(plan, candidates, reliability, len(pool), settings).encode()
        )
        plan.save(draft)
    return plan
