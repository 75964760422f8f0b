"""`ratings pick`. It needs no Ray."""

import logging
from itertools import compress

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from tqdm import tqdm

from ideameter.core.errors import InputError, require_between
from ideameter.core.integrity import is_run
from ideameter.core.storage import PathLike, Places, StoragePath, as_list
from ideameter.core.students import Row
from ideameter.core.study import Study, StudySource
from ideameter.core.text import normalise
from ideameter.io.csv_writer import write_csv
from ideameter.io.files import list_inputs
from ideameter.jobs.outputs import drafting_files
from ideameter.pipeline.idea_pool import read_pool
from ideameter.pipeline.picture_pool import PicturePool
from ideameter.pipeline.sheet_material import (
    gather_material,
    material_name,
)
from ideameter.ratings.design import planning
from ideameter.ratings.design.key import PICTURES_FOLDER
from ideameter.ratings.earlier_ratings import as_ready_ideas, has_rating, most_uncertain, rated_ideas
from ideameter.ratings.ideas import first_copies
from ideameter.ratings.pictures import FILE, for_folder
from ideameter.ratings.reading.files import RatedIdeas, read_dimensions
from ideameter.ratings.reading.layout import holds_rated_texts
from ideameter.ratings.reading.opening import open_tables

log = logging.getLogger(__name__)

#: Picking encodes a sample of this many unrated ideas, or of four for each pick if that is more.
_PICK_SAMPLE = 20_000
#: Of these, so many may be pictures, which take far longer.
_PICK_PICTURES = 2000
_ENCODING_BATCH = 1024


def pick_ratings(
    ideas: Places,
    output: PathLike,
    count: int = 500,
    *,
    study: StudySource = None,
    rated: Places = (),
    language: str | None = None,
    seed: int = 0,
) -> pa.Table:
    """Choose the unrated ideas that a scorer would learn most from.

    Where `rated` has standard errors or raw ratings, the ideas that most need another rating go into a file
    beside `output`. Another holds the dimensions and examples, which `plan_ratings` puts on the sheets.

    Args:
        ideas: Tables of responses or of pictures, or runs.
        output: A new CSV file, from which ratings can be planned.
        count: How many ideas to choose.
        study: A YAML study file with the columns, items and thresholds. In Python, also a mapping or a `Study`.
        rated: The ratings or scores so far, whose ideas are left out.
        language: Take only the ideas in this language.
        seed: Decides every random choice.

    Returns:
        The chosen ideas, the most useful first.

    Example:
        >>> ideameter.pick_ratings("run", "next.csv", 500, rated="ratings")
    """
    from ideameter.ratings.picking import pick  # scikit-learn is slow to import.

    settings, target = Study.load(study), StoragePath.of(output)
    require_between("--count", count, 1, planning.MAX_IDEAS)
    require_between("--seed", seed, 0, 2**32)
    if not target.name.lower().endswith(".csv"):
        raise InputError(f"{target}: the picks are written as CSV. Name a file that ends in .csv after -o.")
    given = read_pool(as_list(ideas), settings, language)
    earlier = read_dimensions(as_list(rated), settings) if rated else _partly_rated(as_list(ideas), settings)
    pool, known = first_copies(given), next(iter(earlier.values()), None)
    done = rated_ideas(known, pool) if known else {}
    unrated = np.flatnonzero([code not in done for code in pool["idea_code"].to_pylist()])
    uncertain = most_uncertain(known, count) if known else None
    if not len(unrated) and not uncertain:
        raise InputError("Every idea has been rated already. Give a table or run with further ideas.")
    sample = np.random.default_rng(seed).permutation(unrated)[: max(_PICK_SAMPLE, 4 * count)]
    is_picture = pool[FILE].is_valid().to_numpy()[sample]
    sample = sample[~is_picture | (np.cumsum(is_picture) <= max(_PICK_PICTURES, 4 * count))]
    offered, pictures = pool.take(np.sort(sample)), PicturePool(as_list(ideas))
    rows = [*offered.select(["item", "text", FILE]).to_pylist(), *done.values()]
    texts = [FILE if row[FILE] else normalise(row["text"]) or row["text"] for row in rows]
    # An item's pictures and its texts teach different models.
    groups, is_rated = [(row["item"], bool(row[FILE])) for row in rows], np.arange(len(rows)) >= len(offered)
    order = pick(_vectors(rows, texts, pictures, settings), groups, texts, count, is_rated, seed=seed)
    if 0 < len(order) < count:
        log.warning("Only %s distinct ideas are unrated, so all are picked.", f"{len(order):,}")
    # The uncertain ideas may be of other items than the picks, so all items get examples.
    material = gather_material(as_list(ideas), given, settings, earlier)
    with drafting_files(target.parent) as draft:
        picked = pictures.saved(offered.take(order), draft, f"{target.name[:-4]}-{PICTURES_FOLDER}")
        picked = for_folder(as_ready_ideas(picked.drop_columns("idea_code")), target.parent)
        write_csv(draft / target.name, picked)
        if material.examples or material.dimensions != Study().dimensions:
            (draft / material_name(target.name)).write_json(material.model_dump(mode="json"))
        if uncertain:
            name = f"{target.name[:-4]}-uncertain.csv"
            write_csv(draft / name, for_folder(uncertain, target.parent))
            log.info("%s lists the rated ideas with the largest standard errors, for new raters.", name)
    return picked


def _partly_rated(places: list[PathLike], study: Study) -> dict[str, RatedIdeas]:
    """Return the input's own ratings, where some of its rows have them and others wait for theirs."""
    tables = [place for place in places if not is_run(StoragePath.of(place))]
    files = list_inputs(tables) if tables else {}
    rated = []
    for source, file in files.items():
        grids, applied = open_tables(file, study, source)
        if any(holds_rated_texts(grid, applied) for grid in grids):
            rated.append(file)
    if not rated:
        return {}
    known = read_dimensions(rated, study)
    return (
        {}
        if len(rated) == len(files) == len(places) and has_rating(next(iter(known.values()))).all()
        else known
    )


def _vectors(rows: list[Row], texts: list[str], pictures: PicturePool, study: Study) -> NDArray[np.float32]:
    """Return a vector for each row's text or picture, filled up with zeros to one length."""
    from ideameter.encoders.text import unit_length

    is_picture, parts = np.array([bool(row[FILE]) for row in rows]), []
    if not is_picture.all():
        parts.append((~is_picture, _encode(list(compress(texts, ~is_picture)), study)))
    if is_picture.any():
        found = pictures.vectors([row[FILE] for row in compress(rows, is_picture)])
        # To the image model, all line drawings look much alike.
        parts.append((is_picture, unit_length(found - found.mean(axis=0))))
    vectors = np.zeros((len(rows), max(part.shape[1] for _, part in parts)), np.float32)
    for members, part in parts:
        vectors[members, : part.shape[1]] = part
    return vectors


def _encode(texts: list[str], study: Study) -> NDArray[np.float32]:
    from ideameter.encoders.hub import resolve
    from ideameter.encoders.text import TextEncoder  # torch is slow to import.

    encoder = TextEncoder(resolve(study.encoder.model, study.encoder.revision))
    starts = tqdm(range(0, len(texts), _ENCODING_BATCH), "Encoding", unit="batch", disable=None)
    return np.concatenate([encoder.encode(texts[start : start + _ENCODING_BATCH]) for start in starts])
