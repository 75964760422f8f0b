"""What a kind of model must offer, so that the commands can train it, apply it and evaluate it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

import pyarrow as pa

from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.study import Study
from ideameter.jobs.executor import Job
from ideameter.jobs.folder import JobFolder
from ideameter.jobs.stats import StageStats
from ideameter.training.card import TrainedCard

if TYPE_CHECKING:
    from ideameter.training.context import DistributedContext

T = TypeVar("T")


class TrainingFiles(NamedTuple):
    """The tables that `train` was given."""

    train: PathLike
    validation: PathLike | None = None
    test: PathLike | None = None
    #: Further answers that nobody rated, with the columns item, prompt, text and language.
    unrated: pa.Table | None = None


@dataclass(frozen=True)
class TrainingJob:
    """One request to train. A kind's subclass adds the examples and the settings."""

    #: A hash of the data and the settings. Repeating a command finds its model by this.
    id: str
    #: Jobs that share this continue one another's unfinished work. By default only the same job does.
    work_id: str | None = field(default=None, kw_only=True)


class Workers(Protocol):
    """The machines on which a model is fitted. Functions and their arguments must be picklable."""

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Call a function that computes a lot: on a node of the cluster if one is named, and otherwise here."""

    def map(self, job: Job, numbers: Sequence[int]) -> Iterator[StageStats]:
        """Run a job on Ray Data, once for each number."""

    def train(
        self, loop: Callable[[T, "DistributedContext"], None], given: T, work: StoragePath, steps: int = 0
    ) -> StoragePath | None:
        """Run a loop of about so many steps on each worker of Ray Train, and return its last checkpoint, if any."""


Inputs = TypeVar("Inputs")
KindJob = TypeVar("KindJob", bound=TrainingJob)
Card = TypeVar("Card", bound=TrainedCard)


class ModelKind(ABC, Generic[Inputs, KindJob, Card]):
    """A kind of model. Its module is imported on every driver, so it imports torch only within its methods."""

    card_type: type[Card]

    @abstractmethod
    def outputs(self) -> Sequence[str]:
        """Return the names of the files and folders that `fit` may write."""

    @abstractmethod
    def prepare(self, inputs: Inputs, study: Study) -> KindJob:
        """Read and check the data, and settle the settings. It writes nothing."""

    @abstractmethod
    def fit(self, job: KindJob, folder: JobFolder[Card], workers: Workers) -> tuple[Card, str]:
        """Write the model's files, and return its card and the card's page.

        An interrupted fit is called again, and finds what it left in `folder.work`.
        """

    @abstractmethod
    def load(self, folder: StoragePath) -> object:
        """Return the model, ready to use. Raises `InputError`, with the file's name, if a file is damaged."""


#: Takes a batch of valid ideas, and returns the columns that a model adds to them, with a row for each.
#: The batch has the columns item, prompt, language, text, normalised and `CLASSIFIED_ITEM`.
Predict = Callable[[pa.Table], pa.Table]
#: The name under which the norms' category model knows an idea's item, if it does.
CLASSIFIED_ITEM = "classified_item"


class EvaluationReport(NamedTuple):
    """How well a model agrees with people, as `evaluate` stores it."""

    #: The content of `metrics.json`. Its `left_out` counts the rows that play no part, by reason.
    figures: dict[str, Any]
    #: `predictions.csv`, and any files in `tables/`, by their paths.
    tables: dict[str, pa.Table]
    page: str


class IdeaModelKind(ModelKind[TrainingFiles, KindJob, Card]):
    """A kind that learns from a table of ideas, and adds columns to the ideas of a run."""

    #: The value of `training.target` that asks for this kind, if there is one.
    target: ClassVar[str | None] = None
    #: Whether its `Predict` takes drawings, as columns item, prompt and `DRAWING_FEATURES`, in place of texts.
    reads_drawings: ClassVar[bool] = False

    def recognises(self, file: PathLike, study: Study) -> bool:
        """Tell whether a file is meant for this kind, where no target is given."""
        return False

    @abstractmethod
    def load(self, folder: StoragePath) -> Predict:
        """Return the model as a function of a batch. An idea's result must not depend on the other ideas."""

    @abstractmethod
    def evaluate(self, folder: StoragePath, file: StoragePath, study: Study) -> EvaluationReport:
        """Compare the model in the folder with people's judgements in the file."""

    @abstractmethod
    def summarise(self, figures: dict[str, Any]) -> list[str]:
        """Return the lines that the command prints of an evaluation's figures."""
