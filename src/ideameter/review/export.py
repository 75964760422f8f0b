"""What people decided, as data for `train` and `sheets train`."""

from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc
import yaml

from ideameter.core import schemas
from ideameter.core.drawings import is_bare
from ideameter.core.errors import InputError
from ideameter.core.storage import StoragePath
from ideameter.core.students import Row, student_key
from ideameter.core.text import digest
from ideameter.io.csv_writer import write_csv
from ideameter.io.files import ink_of
from ideameter.io.surveys.columns import study_prompt
from ideameter.jobs.outputs import drafting_folder
from ideameter.pipeline.idea_pool import shows_picture
from ideameter.pipeline.picture_pool import PicturePool
from ideameter.pipeline.run import Run
from ideameter.ratings.pictures import FILE, drawing_file
from ideameter.scoring.codebook.codebook import Codebook
from ideameter.scoring.codebook.naming import OTHER, folded
from ideameter.scoring.norms.norms import CODEBOOKS, Norms
from ideameter.scoring.norms.public import PublicNorms

_ABOUT = (*schemas.STUDENT_KEY, "item", "prompt", "language")


def export(run: Run, output: StoragePath) -> dict[str, int]:
    """Write a run's decided ideas and settled pages into `output`, and return the examples in each part."""
    if f"{output}/".startswith(f"{run.folder}/"):
        raise InputError(
            f"{output}: this lies in the run, where `forget` would not look. Choose another place."
        )
    decided, pages = [], []
    for shard in run.shards("ideas"):
        if "review" in shard.column_names:
            decided += shard.filter(pc.field("review").is_valid() & (pc.field("status") == "ok")).to_pylist()
            pages += _settled_pages(run, shard)
    # A model keeps its categories' names, and shows them to other cohorts.
    public = _public_norms(run.folder / "norms")
    ideas = [
        row
        | {"response": row["text"], "prompt": _prompt(run, row), "score": row.get("rated_originality")}
        | {"category": row["text"] and public.category(row), FILE: _rated_picture(run, row)}
        for row in decided
    ]
    rated = [row for row in ideas if "rated" in row["review"]]
    tables = {
        # A corrected text's category came from the machine, and nobody has seen it yet.
        "categories.csv": (
            ["response", "category"],
            [row for row in ideas if row["category"] and row["review"] != "corrected"],
        ),
        "ratings.csv": (["response", "score"], [row for row in rated if row["text"] and not row[FILE]]),
        "drawing_ratings.csv": ([FILE, "score"], [row for row in rated if row[FILE]]),
    }
    counts = {name: len(rows) for name, (_, rows) in tables.items() if rows} | (
        {"sheets": len(pages)} if pages else {}
    )
    if not counts:
        raise InputError(
            f"{run.folder}: there is nothing to train on yet. Accept, move or rate ideas, or settle pages."
        )
    with drafting_folder(output, "review") as draft:
        for name, (columns, rows) in tables.items():
            if rows:
                table = pa.Table.from_pylist(rows).select([*_ABOUT, *columns])
                if FILE in columns:
                    table = PicturePool([run.folder]).saved(table, draft, "pictures")
                write_csv(draft / name, table)
        if pages:
            _write_pages(run, pages, draft / "sheets")
    return counts


def _rated_picture(run: Run, idea: Row) -> str | None:
    """Return the name of an idea's drawing where its rating is of that picture, and not of a text or a label."""
    is_of_picture = shows_picture(idea) and (is_bare(idea) or run.manifest.drawing_scale)
    return drawing_file(idea["idea_id"]) if is_of_picture else None


def _public_norms(folder: StoragePath) -> PublicNorms:
    norms = Norms.load(folder)
    return PublicNorms(norms, [Codebook.load(folder / CODEBOOKS, key) for key in norms.items])


def _prompt(run: Run, idea: Row) -> str | None:
    wordings = run.manifest.prompts.get(idea["item"], [])
    stated = study_prompt(run.manifest.settings.items.get(idea["item"]), idea["language"])
    return stated or (wordings[0] if len(wordings) == 1 else None)


def _settled_pages(run: Run, shard: pa.Table) -> list[list[Row]]:
    """Return the pages that a person left no doubt on, and whose bare drawings all have a typed name.

    A drawing without a box would be learned as none, and one without a name as `other`.
    """
    pages = defaultdict(list)
    for idea in (
        shard.filter(pc.field("image").is_valid()).to_pylist() if "image" in shard.column_names else ()
    ):
        pages[idea["image"]].append(idea)
    return [
        ideas
        for image, ideas in sorted(pages.items())
        if any(idea["review"] for idea in ideas)
        and all(idea["box"] and not idea["review_reason"] for idea in ideas)
        and not any(is_bare(idea) and idea["status"] == "ok" for idea in ideas)
        and any(idea["drawing_box"] for idea in ideas)
        and run.picture(image)
    ]


def _write_pages(run: Run, pages: list[list[Row]], folder: StoragePath) -> None:
    """Write pages in YOLO format. A student's share the start of their names, which keeps them in one split."""
    names: dict[str, int] = {}
    for number, ideas in enumerate(pages):
        stem, lines = f"{digest(student_key(ideas[0]))[:12]}_p{number}", []
        for idea in ideas:
            if idea["drawing_box"] and idea["status"] != "invalid":
                left, top, right, bottom = map(float, idea["drawing_box"].split())
                label = names.setdefault(folded(idea["label"] or OTHER), len(names))
                edges = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
                lines.append(f"{label} {' '.join(f'{edge:.4f}' for edge in edges)}\n")
        picture = run.picture(ink_of(ideas[0]["image"])) or run.image(ideas[0]["image"]).read_bytes()
        (folder / "images" / f"{stem}.jpg").write_bytes(picture)
        (folder / "labels" / f"{stem}.txt").write_bytes("".join(lines).encode())
    (folder / "data.yaml").write_bytes(yaml.safe_dump({"names": list(names)}, allow_unicode=True).encode())
