"""Study files to start from."""

from typing import Any

import yaml

from ideameter.records.errors import InputError
from ideameter.records.study import Study
from ideameter.tables.cells import listed
from ideameter.tables.grid import Grid
from ideameter.tables.questions import Question

_INTRODUCTION = """\
# A study file to start from. Delete any item that is not part of the test, and check each prompt.
# Add `given: true` to an item that every student saw, so that no answer scores 0.
"""


class StudyNeeded(InputError):
    """The file does not say which of its columns are items. `draft` is a study file that proposes some."""

    def __init__(self, message: str, draft: str = "") -> None:
        super().__init__(message)
        self.draft = draft


def study_needed(grid: Grid, study: Study, id_column: int, questions: list[Question]) -> InputError:
    """The error for a file whose items are unknown, with a draft where it has open questions."""
    kind = f"this {grid.export.name} export" if grid.export else "the file"
    cause = f"{grid.source}: {kind} does not say which of its columns are items"
    proposed = [q for q in questions if not q.objection and not q.repetitive]
    if not proposed:
        return InputError(
            f"{cause}, and none looks like an open question ({listed(grid.header)}). List each item's "
            "columns in a study file (items.NAME.columns), or give the columns item and response."
        )
    items = {q.name: (q.prompt, [grid.header[column] for column in q.columns]) for q in proposed}
    columns = study.columns.model_copy(update={"student_id": grid.header[id_column]})
    draft = draft_study(study.model_copy(update={"columns": columns}), items)
    if others := [q for q in questions if q not in proposed]:
        draft += "# Not proposed:\n" + "".join(
            f"#   {listed([grid.header[i] for i in q.columns], 3)}: {q.objection or 'varies too little'}\n"
            for q in others
        )
    return StudyNeeded(
        f"{cause}, so a study file is needed. Add --write-study study.yaml to `ideameter check` for one to "
        "start from, look it over, and give it with --study study.yaml.",
        draft,
    )


def draft_study(study: Study, items: dict[str, tuple[str | None, list[str]]]) -> str:
    """The study as YAML, with these items' prompts and columns added."""
    content: dict[str, Any] = study.model_dump(mode="json", exclude_defaults=True)
    for name, (prompt, columns) in items.items():
        proposal = {"prompt": prompt} | ({"columns": columns} if columns else {})
        content.setdefault("items", {})[name] = proposal | content.get("items", {}).get(name, {})
    return _INTRODUCTION + yaml.safe_dump(content, allow_unicode=True, sort_keys=False, width=1000)
