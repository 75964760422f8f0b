"""All that stands behind one student's scores, from the one shard that holds the student."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from ideameter.app.results.summary import reliabilities, unapplied_decisions
from ideameter.core import schemas
from ideameter.core.dimensions import ORIGINALITY
from ideameter.core.errors import InputError
from ideameter.core.rated_columns import rated_columns
from ideameter.core.students import Row, StudentKey, person_key, student_hash, student_key, student_name
from ideameter.core.text import normalise
from ideameter.io.surveys.columns import study_prompt
from ideameter.pipeline.folder import part_name
from ideameter.pipeline.run import Output, Run
from ideameter.report.common.ordering import natural
from ideameter.report.run.reading import in_wave_order
from ideameter.report.run.summary import with_columns
from ideameter.review.decisions import Decision
from ideameter.scoring.catalogue import stated_or_only
from ideameter.scoring.ideas.preparation import most_common
from ideameter.scoring.norms.norms import TOTALS, Norms, NormsCard
from ideameter.scoring.provisional import was_given
from ideameter.scoring.scores import composite, student_composite


@dataclass
class StudentPage:
    """Reads one student in one wave. Every figure is the run's own, or its norms'."""

    run: Run
    key: StudentKey

    def describe(self) -> Row:
        """Return the student's scores, their responses and the groups that they are compared with."""
        manifest, unapplied = self.run.manifest, unapplied_decisions(self.run)
        person = self._person[1]
        student = next(row for row in person if student_key(row) == self.key)
        items = self._items(unapplied)
        scored = [
            item["score"] | {"rule": self._norms.card.scoring.rule(item["item"])}
            for item in items
            if item["score"]
        ]
        in_total = [score for score in scored if score["composite"] is not None and score["weight"]]
        order = in_wave_order([row["wave"] for row in person], manifest)
        drew = any(idea["modality"] == "drawn" for item in items for idea in item["ideas"])
        has_two_scales = drew and manifest.drawing_scale not in (None, manifest.rating_scale)
        return {
            "student": student | {"composite": student_composite(student, in_total)},
            "waves": sorted(person, key=lambda row: order.index(row["wave"])),
            "kept": {name: student[name] for name in manifest.kept},
            "items": items,
            "other_items": sorted(manifest.prompts.keys() - {item["item"] for item in items}, key=natural),
            "dimensions": manifest.dimensions,
            "groups": self._groups(scored, in_total),
            "own_norms": manifest.norms.fitted_here,
            "pools_waves": manifest.norms.fitted_here and len(manifest.waves) > 1,
            "rating_scale": None if has_two_scales else manifest.rating_scale,
            "unapplied": len(unapplied),
            "data_note": manifest.settings.data_note,
            "run_name": manifest.settings.name or self.run.folder.name,
            "created": manifest.created,
            "reliability": reliabilities(self.run),
        }

    def idea(self, idea_id: str) -> Row | None:
        """Return one of the student's ideas."""
        return next((idea for idea in self._rows("ideas") if idea["idea_id"] == idea_id), None)

    def _items(self, unapplied: list[Decision]) -> list[Row]:
        responses, decided = defaultdict(list), _Decided(unapplied)
        for idea in sorted(self._rows("ideas"), key=lambda idea: idea["position"]):
            responses[idea["item"]].append(idea | {"unapplied": decided.concerns(idea)})
        scores = {score["item"]: score for score in self._rows("item_scores")}
        # The study lists the items in the order of the test.
        order = dict.fromkeys([*self.run.manifest.settings.items, *sorted(responses, key=natural)])
        return [self._item(responses[item], scores.get(item)) for item in order if item in responses]

    def _item(self, ideas: list[Row], score: Row | None) -> Row:
        first, settings = ideas[0], self._norms.card.scoring
        rule, key = settings.rule(first["item"]), self._norms.catalogue.find(first)
        normed = self._norms.items[key] if key else None
        form = stated_or_only(first["form"] or "", normed.forms) if normed else None
        scales = normed.forms[form].scales if normed and form is not None else {}
        if score:
            score = score | {"weight": rule.weight, "composite": composite(score), "codebook": key}
        return {
            "item": first["item"],
            "language": first["language"],
            "form": first["form"],
            "prompt": self._prompt(first, normed.prompt if normed else None),
            "given": was_given(ideas),
            "ideas": ideas,
            "score": score,
            "rule": rule.model_dump(exclude={"phrases"}),
            "students": normed.students if normed else None,
            "min_students": settings.min_students,
            "scales": {name: scale.model_dump() for name, scale in scales.items()},
        }

    def _prompt(self, idea: Row, of_norms: str | None) -> str | None:
        """Return the wording that the student had, else the study's in their language, else the norms'."""
        manifest, item = self.run.manifest, idea["item"]
        wordings = manifest.prompts.get(item, [])
        return (
            self._own_prompts.get(item)
            or study_prompt(manifest.settings.items.get(item), idea["language"])
            or of_norms
            or (wordings[0] if len(wordings) == 1 else None)
        )

    def _groups(self, scored: list[Row], in_total: list[Row]) -> dict[str, Row]:
        """Return the size and language of the group behind each percentile, and the scale of the total."""
        behind = {"total": in_total}
        for names in map(rated_columns, (ORIGINALITY, *self.run.manifest.dimensions)):
            behind[names.scale] = [
                score for score in scored if score[names.z] is not None and score["weight"]
            ]
        ranks, groups = self._norms.totals.to_pylist(), {}
        for name, scores in behind.items():
            language = most_common([score["codebook"][1] for score in scores if score["codebook"]])
            own = [row for row in ranks if (row.get("score", "total"), row["language"]) == (name, language)]
            if own:
                groups[name] = {"size": sum(row["students"] for row in own), "language": language or None}
            if own and name == "total":
                groups[name] |= self._norms.card.totals[language].scale.model_dump(include={"mean", "sd"})
        return groups

    @cached_property
    def _person(self) -> tuple[int, list[Row]]:
        """Return the student's shard, and their scores in all waves that the run links."""
        school, wave, student_id = self.key
        asked = {"school": school, "wave": wave, "student_id": student_id}
        linked, readers = self.run.manifest.linked_waves, self.run.shard_readers("student_scores")
        person = person_key(asked, linked)
        likely = student_hash(person) * len(readers) >> 64
        # Earlier releases may have dealt the students out in another way.
        for shard in sorted(range(len(readers)), key=lambda shard: shard != likely):
            if student_id not in readers[shard](["student_id"])["student_id"].to_pylist():
                continue
            rows = [row for row in self._read("student_scores", shard) if person_key(row, linked) == person]
            if self.key in map(student_key, rows):
                return shard, rows
        raise InputError(f"This run has no {student_name(asked)}. Choose one from the list of students.")

    def _rows(self, output: Output) -> list[Row]:
        return [row for row in self._read(output, self._person[0]) if student_key(row) == self.key]

    def _read(self, output: Output, shard: int) -> list[Row]:
        rows = self.run.shard_readers(output)[shard]()
        rows = rows.filter(pc.equal(rows["student_id"], self.key[2]))
        found: list[Row] = with_columns(rows, self.run.schema(output)).to_pylist()
        return found

    @cached_property
    def _own_prompts(self) -> dict[str, str]:
        """Return each item's wording in the student's own input. Only the encoded ideas keep it."""
        file = self.run.stored(f"stages/encode/{part_name(self._person[0])}")
        try:
            rows = file.read_table([*schemas.STUDENT_KEY, "item", "prompt"])
        except (OSError, pa.ArrowInvalid):
            return {}
        own = rows.filter(pc.field("student_id") == self.key[2]).to_pylist()
        return {row["item"]: row["prompt"] for row in own if student_key(row) == self.key and row["prompt"]}

    @cached_property
    def _norms(self) -> Norms:
        """Return the norms' scales and ranks. `Norms.load` would also read every codebook, to check it."""
        folder = self.run.stored("norms")
        return Norms(NormsCard.load(folder), schemas.CONCEPTS.empty_table(), (folder / TOTALS).read_table())


class _Decided:
    """Knows which ideas and concepts some decisions speak of."""

    def __init__(self, decisions: list[Decision]) -> None:
        self._ideas = {decision.idea_id for decision in decisions}
        self._wordings = {
            (own.codebook[0], own.wording) for own in decisions if own.codebook and own.kind == "regroup"
        }
        self._concepts = {
            (decision.codebook[0], concept)
            for decision in decisions
            if decision.codebook and decision.kind in ("merge", "rename", "undo")
            for concept in (decision.concept_id, decision.into)
            if concept
        }

    def concerns(self, idea: Row) -> bool:
        """Tell whether an idea, its wording or its concept is among them."""
        return (
            idea["idea_id"] in self._ideas
            or (idea["item"], normalise(idea["text"])) in self._wordings
            or (idea["item"], idea["concept_id"]) in self._concepts
        )
