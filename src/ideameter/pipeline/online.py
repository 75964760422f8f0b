"""Scoring a few students at once, with a run's own stages and no files."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa

from ideameter.core import schemas
from ideameter.core.storage import StoragePath
from ideameter.core.students import Row
from ideameter.core.study import Study
from ideameter.core.vectors import Vectors, vectors_of
from ideameter.core.version import __version__
from ideameter.encoders import hub, images
from ideameter.io.records import read_given
from ideameter.pipeline.drawings import ImageModel, with_crops
from ideameter.pipeline.encoding import IdeaEncoder
from ideameter.pipeline.models import Models, under_norms
from ideameter.pipeline.stages import with_known_prompts
from ideameter.scoring.assignment import Assigner
from ideameter.scoring.builtin.model import BuiltIn
from ideameter.scoring.codebook.codebook import Codebook, stored_lexicons
from ideameter.scoring.ideas.preparation import prepare_ideas
from ideameter.scoring.norms.norms import CODEBOOKS, Norms, NormsCard
from ideameter.scoring.norms.public import PublicNorms
from ideameter.scoring.rated import further_dimensions, raters_of
from ideameter.scoring.scores import score_students

NEAREST_EXAMPLES = 3
#: On a row from paper: the picture that its drawing is cut from.
PICTURE = "picture"
#: Misspellings load what corrects them, and rare words the word lists of other languages.
_WARMING_UP = ("a first warm idea\nanuther one for wurming up", "walrus pelican flamingo")


class OnlineScorer:
    """Scores requests under fixed norms. Without norms it gives fluency and rated originality alone.

    Its outputs hold no text that fewer than three of the norms' students gave, unless `quote_rare_answers` is set.
    """

    def __init__(
        self, study: Study, norms: StoragePath | None, models: Models, *, quote_rare_answers: bool = False
    ) -> None:
        self.norms = Norms.load(norms) if norms else _no_norms(study)
        card = self.norms.card
        self.study = study.under_norms(card.scoring)
        self.models = under_norms(models, self.norms, norms) if norms else models.without(models.categories)
        self._folder, self._quote_rare_answers = norms, quote_rare_answers
        builtin = (
            BuiltIn.of_norms(norms)
            if norms
            else BuiltIn.packaged(default_encoder=hub.is_default(card.encoder))
        )
        self.encoder = IdeaEncoder(
            card.encoder, self.models, card.classified, card.scoring, builtin, {}, card.language_model
        )
        self.versions: Row = {
            "ideameter": __version__,
            "norms": self.norms.id if norms else None,
            "models": [record.model_dump() for record in self.models.records],
        }
        self._prompts = {key: item.prompt for key, item in self.norms.items.items()}
        self.rated_by = raters_of(self.models.records)
        self._columns = reply_columns(further_dimensions(self.rated_by))

    @property
    def unrated(self) -> list[str]:
        """Return the dimensions that the study or the norms name, and that no model rates."""
        return further_dimensions(
            {*self.study.dimensions, *self.norms.card.further_raters} - {*self.rated_by}
        )

    def load(self) -> None:
        """Read everything and use it once, so that no student waits for that and the folders may change."""
        codebooks = {
            key: Codebook.load(self._folder / CODEBOOKS, key) for key in self.norms.items if self._folder
        }
        self._assigner = Assigner(codebooks, self.norms.card.scoring, self.encoder.builtin)
        self._public = PublicNorms(
            self.norms, codebooks.values(), quote_rare_answers=self._quote_rare_answers
        )
        self.encoder.lexicons.update(stored_lexicons(codebooks.values()))
        rows = [
            {"student_id": language or "-", "item": item, "language": language, "response": response}
            for item, language in self.norms.items or [("item", "")]
            for response in _WARMING_UP
        ]
        self.score([self.prepare([row]) for row in rows])

    def load_image_model(self) -> str | None:
        """Get ready for drawings, if the norms or a model need that. Returns why that failed, if it did."""
        found = ImageModel.under(self.norms.card, self.models)
        self.encoder.image_model = found.spec
        if found.spec:
            images.image_encoder(found.spec).pictures([np.full((1, 1), 255, np.uint8)])
        return found.fault

    def prepare(self, rows: Sequence[Row], *, from_paper: bool = False) -> pa.Table:
        """Return one request's ideas. Raises `InputError` where the rows are at fault."""
        responses = read_given(rows, self.study, from_paper=from_paper)
        responses = with_known_prompts(responses, self._prompts, self.study.scoring)
        ideas = prepare_ideas(responses, self.study, {row["item"] for row in rows} if from_paper else ())
        if not (from_paper and self.encoder.image_model):
            return ideas
        pictures = {row["page"]: row[PICTURE] for row in rows if row.get(PICTURE)}
        return with_crops(ideas, "page", lambda page: pictures.get(page, b""))

    def score(self, requests: Sequence[pa.Table]) -> list[Row]:
        """Return the three outputs for each request. They share the models' work, and nothing else."""
        ideas = self.encoder.encode(*requests)
        rows, vectors = self._assigner.match(ideas), vectors_of(ideas)
        ends = pairwise(accumulate(map(len, requests), initial=0))
        return [self._outputs(rows[start:end], vectors[start:end]) for start, end in ends]

    def _outputs(self, ideas: list[Row], vectors: Vectors) -> Row:
        self._assigner.settle(ideas, vectors)
        for idea, vector in zip(ideas, vectors, strict=True):
            idea["nearest_examples"] = self._public.nearest_examples(idea, vector, NEAREST_EXAMPLES)
        scores = score_students(ideas, self.norms, self.rated_by)
        self._public.rename(scores.ideas)
        outputs = {"ideas": scores.ideas, "item_scores": scores.items, "student_scores": scores.students}
        return {
            output: [{name: row.get(name) for name in self._columns[output]} for row in rows]
            for output, rows in outputs.items()
        } | {"versions": self.versions}


def reply_columns(dimensions: Sequence[str] = ()) -> dict[str, list[str]]:
    """Return each output's columns. Only further rated dimensions change them, and no other model or modality."""
    columns = {
        output: schemas.output_schema(output, reviewed=False, dimensions=dimensions).names
        for output in ("ideas", "item_scores", "student_scores")
    }
    return columns | {"ideas": [*(name for name in columns["ideas"] if name != "image"), "nearest_examples"]}


def _no_norms(study: Study) -> Norms:
    card = NormsCard(
        encoder=hub.for_new_norms(study.encoder),
        scoring=study.with_rules().scoring,
        edited_codebook=False,
        students=0,
        rank_decimals=0,
        items=[],
    )
    return Norms(card, schemas.CONCEPTS.empty_table())
