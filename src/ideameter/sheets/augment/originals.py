"""What `sheets augment` starts from: pages with their boxes and texts, and texts alone."""

import logging
import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ideameter.core.errors import InputError
from ideameter.core.settings.sheets import PAGE_SUFFIXES
from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.students import Row
from ideameter.core.study import Study
from ideameter.io.cells import shown
from ideameter.io.files import HELD_PICTURE, READ_IDEAS, READING_CARD, list_inputs
from ideameter.io.folders import data_files, unread_notes
from ideameter.io.formats.registry import SUFFIXES, has_suffix
from ideameter.models.categories.reading import ORIGIN, is_copy, read_ideas
from ideameter.models.categories.text_augmentation import languages_for
from ideameter.ratings.ideas import LABELS
from ideameter.sheets.boxes import Box
from ideameter.sheets.labels.boxes import LabelledPage
from ideameter.sheets.labels.reading import has_labels, read_labels
from ideameter.sheets.scans import count_pages

log = logging.getLogger(__name__)

CARD_FILE = "augmented.json"
_COLUMNS = {
    "image": ("image", "image_path", "bild", "图片"),
    "box": ("box",),
    "scan": ("source",),
    "page": ("page",),
}
_NOTHING = (
    "There is nothing to augment. Give pages as PNG, JPEG, TIFF or PDF, their YOLO or Label Studio labels, or a "
    "table with a column response."
)
#: An original's id must not look like a copy's.
_COPY_ID = re.compile(
    r"_(?=(rotate|scale|translate|brightness|noise|synonym|rephrase|ocrerror)_)", re.IGNORECASE
)


@dataclass
class Original:
    """A page with its boxes and texts, or a text alone. Boxes are in shares of the page's width and height."""

    id: str
    file: StoragePath | None = None
    page: int = 1
    #: None where nobody labelled the page.
    labels: list[tuple[str, Box]] | None = None
    #: With the columns of `LABELS`, `category`, `box` and `written_in`.
    ideas: list[Row] = field(default_factory=list)


def find_originals(places: Sequence[PathLike], study: Study, output: StoragePath) -> list[Original]:
    """Return all that is to be augmented in these places, but for what lies in the output folder."""
    locations = [_checked(StoragePath.of(place)) for place in places]
    with_labels = [place for place in locations if has_labels(place)]
    labelled = read_labels(locations) if with_labels else []
    pages, tables = [_from_labels(page, study) for page in labelled], []
    known = {page.image for page in labelled}
    for place in locations:
        files = [place]
        if place.is_folder():
            files = [
                file
                for file in data_files(place)
                if not file.path.startswith(f"{output.path}/") and file.path not in study.files()
            ]
        scans = [file for file in files if has_suffix(file, PAGE_SUFFIXES)]
        if place.is_folder():
            # Among pages, text files are labels or notes.
            tables += [f for f in files if has_suffix(f, SUFFIXES) and not has_suffix(f, (".txt",))]
            if place not in with_labels:
                for note in unread_notes(place, {file.path for file in set(files) - {*scans, *tables}}):
                    log.warning("%s", note)
        elif not scans and place not in with_labels:
            tables.append(place)
        for file in (file for file in scans if file not in known and place not in with_labels):
            known.add(file)
            pages += _pages_of(file)

    originals = _with_texts(pages, tables, study) if tables else pages
    held_out = {
        page.image for page in labelled if page.split not in (None, "train") or page.origin != page.name
    }
    if held_out:
        log.warning("Pages for validation or test, and copies, are left out: %s.", f"{len(held_out):,}")
    originals = [original for original in originals if original.file not in held_out]
    if not originals:
        raise InputError(_NOTHING)
    _name(originals)
    ideas = [idea for original in originals for idea in original.ideas]
    for idea, language in zip(ideas, languages_for(ideas), strict=True):
        idea["written_in"] = language
    return originals


def _checked(place: StoragePath) -> StoragePath:
    """A folder from `sheets read` stands for its ideas, which name their pages."""
    if not place.exists():
        raise InputError(f"{place}: there is no such file or folder. Check the path.")
    if place.is_folder() and (place / CARD_FILE).exists():
        raise InputError(f"{place}: this folder holds augmented copies already. Give the originals.")
    return place / READ_IDEAS if place.is_folder() and (place / READING_CARD).exists() else place


def _pages_of(file: StoragePath) -> list[Original]:
    stem, count = _stem(file.name), 1
    # A file that cannot be read is named when its page is loaded, and its texts go on.
    with suppress(InputError):
        count = count_pages(file)
    return [Original(f"{stem}_p{n}" if count > 1 else stem, file, n) for n in range(1, count + 1)]


def _from_labels(page: LabelledPage, study: Study) -> Original:
    blank = dict.fromkeys([*LABELS, "category"]) | dict(study.defaults)
    return Original(
        page.name,
        page.image,
        labels=[(drawn.label, drawn.box) for drawn in page.boxes],
        ideas=[blank | {"text": drawn.text, "box": drawn.box} for drawn in page.boxes if drawn.text],
    )


def _with_texts(pages: list[Original], tables: list[StoragePath], study: Study) -> list[Original]:
    """A row joins the page that its column image, or else its id, names. Any other row stands alone."""
    files, originals = list_inputs(tables), list(pages)
    by_file = {(page.file, page.page): page for page in pages}
    by_name: dict[tuple[str, int], list[Original]] = {}
    for page in pages:
        assert page.file
        for key in {(page.file.name, page.page), (_stem(page.file.name), page.page), (page.id, 1)}:
            by_name.setdefault(key, []).append(page)
    for row in read_ideas(list(files.values()), study, _COLUMNS):
        if is_copy(row):
            continue
        if (row["image"] or "").endswith(HELD_PICTURE):
            # A failed page's names are not whitened, so only what was typed in for it is copied.
            row["image"] = None
        where = f"{row['source']}, row {row['source_row']}"
        number = int(row["page"]) if (row["page"] or "").isdecimal() else 1
        name = (row["image"] or row["student_id"] or "").replace("\\", "/")
        named = by_name.get((name.rpartition("/")[2], number), [])
        if row["image"] and (file := _beside(files[row["source"]], name)).exists():
            place = (file, number if has_suffix(file, (".pdf", ".tif", ".tiff")) else 1)
            if place not in by_file:
                stem = _stem(row["scan"] or name)
                page_id = f"{stem}_p{number}" if number > 1 else stem
                originals.append(by_file.setdefault(place, Original(page_id, *place)))
            original = by_file[place]
        elif len(named) == 1:
            original = named[0]
        elif row["image"] or named:
            raise InputError(
                f"{where}: {'several pages are' if named else 'no page is'} called {shown(name)}. In "
                "the column image, give the page's path from the table's folder, or leave the cell empty."
            )
        elif row["text"]:
            originals.append(original := Original(f"{_stem(row['source'])}_{row['source_row']}"))
        if row["text"]:
            box = _box(row["box"], where) if original.file else None
            original.ideas.append({key: row[key] for key in (*LABELS, "category", ORIGIN)} | {"box": box})
    return originals


def _beside(table: StoragePath, path: str) -> StoragePath:
    return StoragePath(table.filesystem, posixpath.normpath(posixpath.join(table.parent.path, path)))


def _box(cell: str | None, where: str) -> Box | None:
    if not cell:
        return None
    with suppress(TypeError, ValueError):
        box = Box(*map(float, cell.split()))
        if 0 <= box.left <= box.right <= 1 and 0 <= box.top <= box.bottom <= 1:
            return box
    raise InputError(
        f"{where}: the box {shown(cell)} cannot be read. Give its left, top, right and bottom as shares of the "
        "page from 0 to 1, such as 0.1 0.2 0.4 0.3."
    )


def _stem(name: str) -> str:
    return PurePosixPath(name).stem


def _name(originals: list[Original]) -> None:
    """Ids become file names, so they are made plain, and different in more than case."""
    taken: Counter[str] = Counter()
    for original in originals:
        plain = _COPY_ID.sub("-", re.sub(r"[^\w-]+", "_", original.id)[:60].strip("_-")) or "page"
        taken[plain.casefold()] += 1
        number = taken[plain.casefold()]
        original.id = plain if number == 1 else f"{plain}~{number}"
