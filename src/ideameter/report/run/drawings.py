"""What the report shows of drawings: how they got their concepts, and the bare ones by concept, with pictures."""

import base64
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow.compute as pc

from ideameter.core.drawings import BARE, DRAWING_GROUP, ConceptSource
from ideameter.core.errors import InputError
from ideameter.core.students import Row
from ideameter.io.files import ink_of
from ideameter.pipeline.run import Run
from ideameter.report.common.ordering import natural_labels
from ideameter.report.run.reading import Table
from ideameter.scoring.codebook.drawings import UNLIKE_ANY
from ideameter.sheets.extra import require_extra

#: The most concepts shown of each kind, the most pictures of one, and a picture's longer side in pixels.
_CONCEPTS, _PICTURES, _SIDE = 20, 8, 128
_SOURCES = {
    ConceptSource.CAPTION: "Its caption",
    ConceptSource.LABEL: "Its label, from a drawing model or typed in",
    ConceptSource.CAPTIONED_DRAWINGS: "Captioned drawings that look like it",
    ConceptSource.IMAGE_MODEL: "The image model's choice among the item's concepts",
    ConceptSource.RESEMBLANCE: "No name: it resembles a concept, and counts as no rarer",
    ConceptSource.LOOK: "No name: grouped by look",
    ConceptSource.REVIEW: "A reviewer",
    ConceptSource.NONE: "Not compared: it counts for fluency alone",
}


@dataclass
class _Concept:
    """Holds one concept's number of bare drawings, and those with the lowest ids, which are a fair sample."""

    drawings: int = 0
    sample: list[Row] = field(default_factory=list)


def drawing_sources(run: Run) -> Table:
    """Return how many of the drawings that count got their concept in each way."""
    counts = Counter(idea["concept_source"] for idea in _drawings(run, pc.field("drawing_box").is_valid()))
    return [
        {"concept_source": source.value, "from": meaning, "drawings": counts[source]}
        for source, meaning in _SOURCES.items()
        if counts[source]
    ]


def drawing_galleries(run: Run) -> dict[str, Table]:
    """Return the concepts with the most bare drawings: those that are `named`, and the `groups` by look."""
    concepts: dict[tuple[str, str, str], _Concept] = defaultdict(_Concept)
    is_pooled = run.manifest.settings.scoring.pool_languages
    for idea in _drawings(run, BARE & pc.field("novel").is_valid()):
        language = "" if is_pooled else idea["language"] or ""
        concept = concepts[idea["item"], language, "" if idea["novel"] else idea["concept_id"]]
        concept.drawings += 1
        concept.sample = sorted([*concept.sample, idea], key=lambda idea: idea["idea_id"])[:_PICTURES]
    galleries: dict[str, Table] = {"named": [], "groups": []}
    for key in sorted(concepts, key=lambda key: (-concepts[key].drawings, key)):
        (item, language, concept_id), concept = key, concepts[key]
        rows = galleries["named" if concept_id and not concept_id.startswith(DRAWING_GROUP) else "groups"]
        if len(rows) < _CONCEPTS:
            first = concept.sample[0]
            rows.append(
                {
                    "item": item,
                    "language": language,
                    "concept": first["concept"] if concept_id else UNLIKE_ANY,
                }
                | {"drawings": concept.drawings, "rarity": first["rarity"]}
                | {"pictures": list(_thumbnails(run, concept.sample))}
            )
    for rows in galleries.values():
        rows.sort(key=lambda row: natural_labels((row["item"], row["language"])))
    return galleries


def _drawings(run: Run, chosen: pc.Expression) -> Iterator[Row]:
    for shard in run.shards("ideas"):
        if "concept_source" not in shard.column_names:
            return
        yield from shard.filter((pc.field("status") == "ok") & chosen).to_pylist()


def _thumbnails(run: Run, ideas: list[Row]) -> Iterator[str]:
    """Yield each drawing whose page is there, as the address of a small picture."""
    try:
        require_extra()
    except InputError:
        return
    import cv2

    from ideameter.sheets.drawings.stored import cut_drawings, to_png

    for idea in ideas:
        page = idea["image"] and (run.picture(ink_of(idea["image"])) or run.picture(idea["image"]))
        if (crop := cut_drawings(page or b"", [idea["drawing_box"]])[0]) is not None:
            size = [max(1, round(side * _SIDE / max(crop.shape))) for side in crop.shape[::-1]]
            small = cv2.normalize(
                cv2.resize(crop, size, interpolation=cv2.INTER_AREA), None, 0, 255, cv2.NORM_MINMAX
            )
            yield f"data:image/png;base64,{base64.b64encode(to_png(small)).decode()}"
