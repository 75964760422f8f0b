"""Scoring a run's answers again, with the models that were learned from its ratings.

A run records the names and hashes of what it was made from, and no paths. So they are sought in the app's folder.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import pyarrow.compute as pc
import yaml
from fastapi import HTTPException

from ideameter.app.commands import path_argument
from ideameter.app.job_runner import Job
from ideameter.app.jobs import jobs_of
from ideameter.app.rating.desk import SCALE
from ideameter.app.rating.rounds import Round
from ideameter.app.workspace import Workspace
from ideameter.core.dimensions import ORIGINALITY
from ideameter.core.errors import InputError
from ideameter.core.manifest import ModelRecord
from ideameter.core.storage import StoragePath
from ideameter.io.cells import listed
from ideameter.pipeline.given_ratings import read_given_ratings
from ideameter.pipeline.idea_pool import shows_picture
from ideameter.pipeline.models import open_models
from ideameter.pipeline.paper import READ_SOURCE
from ideameter.pipeline.run import Run
from ideameter.ratings.reading.tables import FIT_FILE
from ideameter.review.carry_over import write_unmerged_codebook
from ideameter.review.decisions import ReviewOutcome
from ideameter.review.log import read_log
from ideameter.review.rating_log import ROUND_MODEL
from ideameter.training.card import TrainedCard

_MOST_FILES = 200_000
#: Scores from IRT may lie so far beyond the ends of the raters' scale.
_BEYOND = 1


class Rescoring:
    """Puts together the commands that score one run's input anew, and carry its decisions and ratings over."""

    def __init__(self, workspace: Workspace, name: str, run: Run, trained: Sequence[Round]) -> None:
        self._workspace, self._name, self._run, self._trained = workspace, name, run, trained
        self._stem = f"{PurePosixPath(name).name.partition('-rated')[0]}-rated"

    def start(self) -> Job:
        """Keep the models under `models/`, and start the job. Raises `InputError` where the input is gone."""
        if not self._trained:
            raise InputError("No model has been trained on this run's ratings yet. Rate more ideas.")
        workspace, manifest = self._workspace, self._run.manifest
        models = [self._kept(own) for own in self._trained]
        try:
            self._require_repeatable()
            inputs, ratings = self._inputs(), self._given_ratings()
            models += self._other_models()
        except InputError as error:
            kept = ", ".join(models)
            raise InputError(f"{error} What was learned is kept as {kept}.") from None
        output = workspace.name(self._unused_run())
        study = workspace.unused(f"studies/{PurePosixPath(output).name}.yaml")
        settings = manifest.settings.model_dump(mode="json", exclude_defaults=True)
        StoragePath.of(study).write_bytes(
            yaml.safe_dump(settings, allow_unicode=True, sort_keys=False).encode()
        )
        using = [word for model in models for word in ("--model", model)]
        score = ["score", *inputs, "-o", output, "--study", workspace.name(study), *using, *ratings]
        if not manifest.norms.fitted_here:
            score += ["--norms", path_argument(f"{self._name}/norms")]
        elif manifest.norms.edited_codebook:
            codebook = workspace.unused(f"studies/{study.stem}-codebook.xlsx")
            write_unmerged_codebook(self._run, StoragePath.of(codebook))
            score += ["--codebook", workspace.name(codebook)]
        if manifest.thorough:
            score.append("--thorough")
        carry = ["review", output, "--apply", "--continue-from", path_argument(self._name), *using]
        then = f"#/results?run={quote(output, safe='')}"
        return jobs_of(workspace).start("score", [score, carry], subject=output, then=then)

    def _require_repeatable(self) -> None:
        manifest = self._run.manifest
        if manifest.review.forgotten:
            raise InputError(
                "A student was forgotten in this run, and scoring its files again would bring them back. Take "
                "the student out of the files, bring those as new answers, and choose the model there."
            )
        replaced = {own.medium for own in self._trained if own.dimension == ORIGINALITY}
        for medium in replaced & self._rated_in_review():
            scale = (medium == "drawings" and manifest.drawing_scale) or manifest.rating_scale
            low, high = scale or (SCALE.low, SCALE.high)
            if not SCALE.low - _BEYOND < low < SCALE.low + 2 * _BEYOND < high < SCALE.high + _BEYOND:
                raise InputError(
                    f"Reviewers rated some ideas on this run's scale of {low:.1f} to {high:.1f}, and the new "
                    f"model's is {SCALE}. Undo those ratings in the review, and try again."
                )

    def _rated_in_review(self) -> set[str]:
        """Return the media of the ideas that reviewers gave a rating."""
        verdicts = ReviewOutcome(read_log(self._run.folder)).ideas
        rated = [idea_id for idea_id, verdict in verdicts.items() if verdict.score is not None]
        shards = self._run.shards("ideas") if rated else ()
        ideas = (idea for own in shards for idea in own.filter(pc.field("idea_id").isin(rated)).to_pylist())
        return {"drawings" if shows_picture(idea) else "texts" for idea in ideas}

    def _kept(self, trained: Round) -> str:
        """Copy a round's model out of the run, where the next round would delete it."""
        source = Path(self._run.folder.path, trained.place, ROUND_MODEL)
        parts = (self._stem, trained.dimension, trained.medium, trained.ratings, trained.ratings_id[:6])
        target = self._workspace.path(f"models/{'-'.join(map(str, parts))}")
        if not (target / TrainedCard.file_name).exists():
            last = shutil.ignore_patterns(TrainedCard.file_name)
            shutil.copytree(source, target, ignore=last, dirs_exist_ok=True)
            shutil.copyfile(source / TrainedCard.file_name, target / TrainedCard.file_name)
        return self._workspace.name(target)

    def _inputs(self) -> list[str]:
        """Return the run's tables. What it read from scans stands in for them, so none is read twice."""
        found: dict[str, None] = {}
        gone = []
        for record in self._run.manifest.inputs:
            own = [Path(self._run.folder.path, READ_SOURCE)] if record.source == READ_SOURCE else []
            files = (file for file in (*own, *self._named_in(record.source)) if file.is_file())
            if file := next((f for f in files if StoragePath.of(f).sha256() == record.sha256), None):
                found[path_argument(self._workspace.name(file))] = None
            else:
                gone.append(record.source)
        if gone:
            raise InputError(self._gone(listed(gone)))
        return list(found)

    def _given_ratings(self) -> list[str]:
        """Return the option for the file or the fit that the run had as `--ratings`, and not for a namesake."""
        manifest = self._run.manifest
        if not (records := manifest.ratings_by_dimension):
            return []
        source = next(iter(records.values())).source
        # Earlier releases recorded no hash.
        wanted = {record.scores_id for record in records.values() if record.scores_id}
        dimensions = dict.fromkeys(records) | manifest.settings.dimensions
        study = manifest.settings.model_copy(update={"dimensions": dimensions})
        for file in self._files:
            place = file.parent if file.name == FIT_FILE else file
            if place.name == source:
                with suppress(InputError, HTTPException):
                    found = self._workspace.existing(self._workspace.name(place))
                    if wanted <= {own.id for own in read_given_ratings(found, study, open_models([]))}:
                        return ["--ratings", path_argument(self._workspace.name(place))]
        raise InputError(self._gone(f"the ratings in {source}"))

    def _other_models(self) -> list[str]:
        """Return the run's models that no new one replaces, but for those that its norms or its reading hold."""
        manifest = self._run.manifest
        new = {(own.dimension, own.medium) for own in self._trained}
        return [
            self._model(record)
            for record in manifest.models
            if not new & {(record.rates, "texts"), (record.rates_drawings, "drawings")}
            and record.kind != "drawings"
            and (record.kind != "categories" or manifest.norms.fitted_here)
        ]

    def _model(self, record: ModelRecord) -> str:
        for folder in self._workspace.namesakes([record]):
            with suppress(InputError):
                if open_models([folder]).records == [record]:
                    return path_argument(self._workspace.name(folder))
        raise InputError(self._gone(f"the model {record.name}"))

    def _gone(self, what: str) -> str:
        return (
            f"This run was made from {what}, which is not in the app's folder, or has changed since. Copy it, "
            f"as it was then, into {self._workspace.root}, and try again."
        )

    def _named_in(self, source: str) -> Iterator[Path]:
        """Yield the files that a source may stand for. It may add a folder or a workbook's sheet to their name."""
        return (file for file in self._files if file.name in source and not file.is_symlink())

    @cached_property
    def _files(self) -> list[Path]:
        walk = os.walk(self._workspace.root)
        return list(islice((Path(folder, name) for folder, _, names in walk for name in names), _MOST_FILES))

    def _unused_run(self) -> Path:
        """Return a name that no folder has, and that no job is about to give one."""
        taken = {job.subject for job in jobs_of(self._workspace).all("score") if job.is_active}
        number, name = 1, f"runs/{self._stem}"
        while name in taken or self._workspace.path(name).exists():
            number += 1
            name = f"runs/{self._stem}-{number}"
        return self._workspace.path(name)
