"""Finding a questionnaire's students in a run."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ideameter.predictor.questionnaire import Questionnaire, key_name
from ideameter.predictor.variables import Variable
from ideameter.records.errors import InputError
from ideameter.records.schemas import STUDENT_KEY
from ideameter.records.students import StudentKey
from ideameter.records.text import normalise

#: What `with_idea_labels` reads of a run's ideas.
IDEA_COLUMNS = [*STUDENT_KEY, "item", "status", "modality", "category"]
_MOST_LABELS, _RAREST_LABEL = 50, 0.05


def table_keys(table: pa.Table) -> list[StudentKey]:
    return list(zip(*(pc.fill_null(table[name], "").to_pylist() for name in STUDENT_KEY), strict=True))


def match(answers: Questionnaire, scored: list[StudentKey]) -> np.ndarray:
    """Each student's position in `scored`, or -1. A school or wave that one side lacks must not be needed."""
    if "student_id" not in answers.roles:
        raise InputError(
            f"{answers.source}: no column names the student, so it cannot be joined to the run. Rename the id "
            "column student_id, or name it in a study file (predict.student_id)."
        )
    shared = [any(key[i] for key in answers.keys) and any(key[i] for key in scored) for i in (0, 1)]

    def shortened(keys: list[StudentKey]) -> list[StudentKey]:
        return [(key[0] * shared[0], key[1] * shared[1], key[2]) for key in keys]

    own, theirs = shortened(answers.keys), shortened(scored)
    for whole, short, other, holder, remedy in (
        (scored, theirs, set(own), "the run", "Add that column to the questionnaire"),
        (answers.keys, own, set(theirs), "this file", "Score the answers again with that column"),
    ):
        first: dict[StudentKey, StudentKey] = {}
        for key, part in zip(whole, short, strict=True):
            if part in other and first.setdefault(part, key) != key:
                role = "school" if first[part][0] != key[0] else "wave"
                raise InputError(
                    f"{answers.source}: {holder} has both {key_name(first[part])} and {key_name(key)}, and "
                    f"without a {role} on both sides they cannot be told apart. {remedy}, or set "
                    f"defaults.{role} in the study."
                )
    positions = {key: position for position, key in enumerate(theirs)}
    found = np.array([positions.get(key, -1) for key in own], np.int64)

    alone = {_loose(key): key for key in positions.keys() - set(own)}
    for position in np.flatnonzero(found < 0) if alone else ():
        if own[position][2] and (similar := alone.get(_loose(own[position]))):
            raise InputError(
                f"{answers.source}, row {answers.rows[position]}: {key_name(own[position])} is not in the run, but "
                f"{key_name(similar)} is. Ids are text, and spreadsheets drop leading zeros: spell them alike."
            )
    if (found < 0).all():
        raise InputError(
            f"{answers.source}: none of its students is in the run. It has {key_name(own[0])}, from the column "
            f"{answers.roles['student_id']}; the run has {key_name(theirs[0]) if theirs else 'nobody'}. Check "
            "the run, or name the right column in a study file (predict.student_id)."
        )
    return found


def with_idea_labels(
    answers: Questionnaire,
    ideas: Iterable[pa.Table],
    run_keys: list[StudentKey | None],
    names: list[str] | None,
) -> tuple[Questionnaire, list[Variable]]:
    """Add a column for each of `names`, or else for each common category: did the student give such an idea?

    `run_keys` has each student's key in the run. The cells of a student without one are empty.
    """
    positions = {key: position for position, key in enumerate(run_keys) if key}
    givers: dict[str, set[int]] = defaultdict(set)
    for key, label in _labels(ideas):
        if key in positions:
            givers[label].add(positions[key])
    if names is None:
        counts = Counter({label: len(givers[label]) for label in sorted(givers)})
        fewest = _RAREST_LABEL * len(positions)
        usable = [
            label for label, count in counts.most_common() if fewest <= count <= len(positions) - fewest
        ]
        names = usable[:_MOST_LABELS]
    cells = dict(answers.cells)
    for name in names:
        texts = [("yes" if i in givers[name] else "no") if key else "" for i, key in enumerate(run_keys)]
        cells[name] = pa.array(texts, pa.large_string())
    variables = [
        Variable(name=name, kind="category", columns=[name], categories=["no", "yes"], from_ideas=True)
        for name in names
    ]
    return replace(answers, cells=cells), variables


def _labels(ideas: Iterable[pa.Table]) -> Iterator[tuple[StudentKey, str]]:
    for shard in ideas:
        counted = shard.filter((pc.field("status") == "ok") & pc.field("category").is_valid())
        columns = (counted[name].to_pylist() for name in ("item", "modality", "category"))
        for key, item, modality, category in zip(table_keys(counted), *columns, strict=True):
            yield key, f"{item}, {'drawing' if modality == 'drawn' else 'text'}: {category}"


def _loose(key: StudentKey) -> tuple[str, ...]:
    return tuple(normalise(part).removesuffix(".0").lstrip("0") for part in key)
