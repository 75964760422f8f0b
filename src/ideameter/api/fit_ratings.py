"""`ratings fit`. It needs no Ray."""

import logging
from collections.abc import Sequence
from typing import Literal

import pyarrow as pa

from ideameter.core.dimensions import dimension_names
from ideameter.core.errors import InputError
from ideameter.core.storage import PathLike, Places, StoragePath, as_list
from ideameter.core.study import Study, StudySource
from ideameter.io.cells import listed
from ideameter.io.csv_writer import write_csv
from ideameter.jobs.outputs import drafting_folder
from ideameter.ratings.irt.curves import CURVES, Kind
from ideameter.ratings.pictures import for_folder
from ideameter.ratings.reading.cleaning import OffScale
from ideameter.ratings.reading.files import about, read_dimensions
from ideameter.ratings.reading.tables import FIT_FILE, SCORES_FILE
from ideameter.ratings.result import RatingFit, fit_dimensions, nothing_to_fit
from ideameter.ratings.scale import RatingScale
from ideameter.report.ratings.pages import fit_page

log = logging.getLogger(__name__)


def fit_ratings(
    files: Places,
    output: PathLike,
    *,
    study: StudySource = None,
    irt: Kind | Literal["best"] = "best",
    scale: str | None = None,
    off_scale: OffScale = "auto",
    raters: Sequence[str] = (),
    plans: Places = (),
    dimensions: str | Sequence[str] = (),
    dealt_at_random: bool = False,
) -> RatingFit:
    """Turn ratings into scores with an item response model, and judge the raters.

    Args:
        files: Tables of ratings, returned sheets, or folders of them.
        output: The folder for the scores and the report.
        study: A YAML study file with the columns, items and thresholds. In Python, also a mapping or a `Study`.
        irt: The model. `best` takes the one with the lower AIC.
        scale: The lowest and highest rating, such as `1-5`. By default it is the sheets' scale, or inferred.
        off_scale: Whether cells off the scale are skipped or stop the fit. `auto` skips them if they are rare
            typos.
        raters: The columns of ratings, if they are not named `rater1`, `rater2` or the like.
        plans: The plans whose keys name the students, for sheets that lie outside their folders.
        dimensions: Fit only this dimension. By default each one that the files have is fitted.
        dealt_at_random: Teams of raters that share no idea got the ideas of the same items at random.

    Returns:
        The fitted models, the scores and the raters' figures. `dimensions` holds the fit of each dimension.

    Files:
        scores.csv: A row for each rated idea, with `score`, `se` and `n_ratings`. A further dimension adds
            `NAME`, `NAME_se` and `NAME_n_ratings`.
        raters.csv: Each rater's `severity`, `discrimination` (the slope), `infit`, `outfit` and
            `r_with_others`, which is the correlation with scores from the other raters alone.
        report.html: For each dimension, the verdict, the raters, the items and a methods paragraph.
        fit.json: The `chosen` model, and each model's fit, reliability and raters' `parameters`.
        off_scale.csv: The cells that were treated as missing, if any.

    Example:
        >>> fit = ideameter.fit_ratings("plan", "ratings")
        >>> print(fit.verdict)
    """
    if irt not in (*CURVES, "best") or off_scale not in ("auto", "skip", "stop"):
        raise InputError("irt must be grm, gpcm or best, and off_scale must be auto, skip or stop.")
    settings, places, wanted = Study.load(study), as_list(files), dimension_names(dimensions)
    read = read_dimensions(
        places,
        settings,
        wanted,
        scale=RatingScale.parse(scale) if scale else None,
        off_scale=off_scale,
        rater_columns=raters,
        plans=as_list(plans),
        file_a_rater=True,
    )
    names = listed([StoragePath.of(place).name for place in places], 5)
    if not any(rated.ratings for rated in read.values()):
        raise nothing_to_fit(names, read)
    try:
        fit = fit_dimensions(read, irt, wanted or list(settings.dimensions), dealt_at_random=dealt_at_random)
    except InputError as error:
        raise InputError(f"{names}: {str(error)[0].lower()}{str(error)[1:]}") from error
    fits = fit.dimensions
    for name, part in fits.items():
        for note in part.notes:
            log.warning("%s", note if note in fit.left_out else about(name, note, fits))
    with drafting_folder(output, "ratings fit", FIT_FILE) as draft:
        write_csv(draft / SCORES_FILE, for_folder(fit.scores, StoragePath.of(output)))
        write_csv(draft / "raters.csv", pa.concat_tables(part.raters for part in fits.values()))
        cells = [
            {"source": c.source, "cell": c.name, "rater": c.rater, "content": c.content, "dimension": name}
            for name, part in fits.items()
            for c in part.rated.off_scale
        ]
        if cells:
            write_csv(draft / "off_scale.csv", pa.Table.from_pylist(cells))
        (draft / "report.html").write_bytes(fit_page(fit, settings).encode())
        (draft / FIT_FILE).write_json(fit.summary())
    return fit
