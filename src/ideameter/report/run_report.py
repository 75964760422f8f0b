"""`report.html`, and each of its tables as a CSV file."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

import pyarrow as pa

from ideameter.records import schemas
from ideameter.records.manifest import Manifest
from ideameter.records.students import Row
from ideameter.report.histograms import histograms
from ideameter.report.idea_tables import EXAMPLES, Ideas
from ideameter.report.item_tables import Items, tally_items
from ideameter.report.marked_pages import marked_pages, page_faults
from ideameter.report.ordering import natural, natural_labels
from ideameter.report.pages import render
from ideameter.report.reading import Table
from ideameter.report.student_tables import GROUPINGS, Students, tally_students
from ideameter.runs.run import Run
from ideameter.tables.columns import study_prompt
from ideameter.tables.csv_output import write_csv

_LABELS = {
    "total": "Total",
    "fluency": "Fluency",
    "flexibility": "Flexibility",
    "originality": "Originality",
    "originality_mean": "Mean originality",
    "rated_mean": "Predicted rating",
    "rated_top2": "Predicted rating, best two",
}
_LABELS |= {f"{score}_z": f"{label} z" for score, label in _LABELS.items()}


def write_report(run: Run, school: str | None = None) -> None:
    """With `school`, the run holds only that school's students. The page is written last."""
    ideas, items, students = Ideas(run), tally_items(run), tally_students(run)
    tables = _tables(run.manifest, ideas, items, students, school)
    tables["pages"] = page_faults(run)
    for name, rows in tables.items():
        if rows:
            write_csv(run.folder / "tables" / f"{name}.csv", pa.Table.from_pylist(rows))

    languages = sorted({*items, *students}, key=natural)
    settings = run.manifest.settings
    encoder = PurePosixPath(run.manifest.encoder.model)
    page = render(
        "run.html",
        manifest=run.manifest,
        data_note=settings.data_note,
        minimum=settings.report.min_group,
        school=school,
        # A local folder's path would say nothing to the reader of a paper.
        encoder=encoder.name if encoder.is_absolute() else str(encoder),
        counts={row["what"]: row["count"] for row in tables["counts"]},
        tables=tables,
        sections=[_section(language, tables, students.get(language), run.manifest) for language in languages],
        marked_pages=marked_pages(run),
        labels=_LABELS,
        example_columns=EXAMPLES,
    )
    (run.folder / "report.html").write_bytes(page.encode())


def _tables(
    manifest: Manifest,
    ideas: Ideas,
    items: dict[str | None, Items],
    students: dict[str | None, Students],
    school: str | None,
) -> dict[str, Table]:
    tables: dict[str, Table] = defaultdict(list)

    def extend(name: str, rows: Iterable[Row], **labels: str | None) -> None:
        tables[name] += [labels | row for row in rows]

    for language, tally in students.items():
        extend("distributions", tally.distributions(), language=language)
        extend("alpha", tally.alphas(), language=language)
        extend("correlations", tally.correlations(), language=language)
        for grouping, rows in tally.groups(items[language].forms).items():
            extend(f"by_{grouping}", rows, language=language)
    for row in tables["by_school"]:
        forms = items[row["language"]].forms[row["wave"], row["school"]]
        row["forms"] = (
            ", ".join(form or "not stated" for form in sorted(forms, key=natural)) if any(forms) else None
        )
    for language, item_scores in items.items():
        extend(
            "items",
            item_scores.means(with_provisional=any(tally.provisional for tally in items.values())),
            language=language,
        )
        extend("reliability", item_scores.reliabilities(), language=language)
    for language, item in sorted(ideas.items, key=natural_labels):
        if (found := ideas.items[language, item]).students >= manifest.settings.report.min_group:
            extend("concepts", found.concepts(), language=language, item=item)
            extend("categories", found.categories(), language=language, item=item)

    notes = sum((tally.notes for tally in students.values()), Counter[tuple[str, str]]())
    tables["notes"] = [
        {"column": column, "note": note, "students": notes[column, note]} for column, note in sorted(notes)
    ]
    tables["set_aside"], tables["flagged"] = ideas.set_aside(), ideas.flagged()
    counts = {
        **({} if school else _input_counts(manifest)),
        "ideas": ideas.by_status.total(),
        **{f"ideas: {status}": ideas.by_status[status] for status in schemas.STATUSES},
        "flagged for review": sum(row["ideas"] for row in tables["flagged"]),
        "novel": sum(found.novel.ideas for found in ideas.items.values()),
        "students": sum(tally.count for tally in students.values()),
        "items": len({row["item"] for row in tables["items"]}),
    }
    if provisional := sum(tally.provisional.total() for tally in items.values()):
        counts["provisional item scores"] = provisional
    tables["counts"] = [{"what": what, "count": count} for what, count in counts.items()]
    return tables


def _input_counts(manifest: Manifest) -> dict[str, int]:
    counts = manifest.counts
    return {
        "input rows": counts.rows,
        "input rows: used": counts.rows_used,
        **{f"input rows: left out, {why}": rows for why, rows in sorted(counts.rows_left_out.items())},
        "responses": counts.responses + counts.responses_added,
        "responses: read": counts.responses,
        "responses: blank, for given items with no row": counts.responses_added,
    }


def _section(
    language: str | None, tables: dict[str, Table], students: Students | None, manifest: Manifest
) -> Row:
    """One language's part of each table, arranged as the page shows it."""
    own: dict[str, Table] = defaultdict(list)
    for name, rows in tables.items():
        own[name] = [row for row in rows if "language" in row and row["language"] == language]
    questions: dict[str, Row] = {
        row["item"]: {"prompts": _prompts(manifest, row["item"], language), "concepts": [], "categories": []}
        for row in own["items"]
    }
    for name in ("concepts", "categories"):
        for row in own[name]:
            questions[row["item"]][name].append(row)
    drawn = {
        _LABELS[row["score"]]: students.hundredths[row["score"]]
        for row in own["distributions"]
        if students and row["mean"] is not None and row["score"] != "rated_top2"
    }
    return {
        "language": language,
        "tables": own,
        "figure": histograms(drawn) if drawn else None,
        "comparisons": {
            name: _comparison(own[f"by_{name}"], name) for name in GROUPINGS if own[f"by_{name}"]
        },
        "questions": questions,
    }


def _prompts(manifest: Manifest, item: str, language: str | None) -> list[str]:
    settings = manifest.settings.items.get(item)
    wordings = manifest.prompts.get(item, [])
    prompt = study_prompt(settings, language)
    return [prompt] if prompt in wordings else [wording for wording in wordings if wording != item]


def _comparison(rows: Table, grouping: str) -> Row:
    """A row a group, with an interval for the leading score: total, or fluency where nobody has a total."""
    scored = {row["score"] for row in rows if row["students"] != 0}
    lead, *others = [
        score for score in ("total", *(f"{name}_z" for name in schemas.SCORES)) if score in scored
    ] or ["fluency"]
    groups: dict[tuple[str | None, str | None], Row] = defaultdict(dict)
    for row in rows:
        groups[row["wave"], row[grouping]][row["score"]] = row
    ends = [abs(row[end]) for row in rows if row["score"] == lead for end in ("low", "high") if row[end]]
    return {
        "lead": lead,
        "others": others + [score for score in ("originality_mean_z", "rated_mean") if score in scored],
        "groups": list(groups.values()),
        "reach": math.ceil(2 * max(ends, default=1)) / 2,
    }
