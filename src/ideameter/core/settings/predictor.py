"""The study file's settings for `predict`."""

from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, PositiveInt, model_validator

from ideameter.core.settings.section import Section

Share = Annotated[float, Field(gt=0, le=1)]
Sizes = Annotated[list[Annotated[int, Field(ge=1, le=10_000)]], Field(min_length=1)]
Depths = Annotated[list[Annotated[int, Field(ge=1, le=64)]], Field(min_length=1)]
Shares = Annotated[list[Share], Field(min_length=1)]


class Scale(Section):
    """Names the Likert items whose mean is one variable."""

    items: list[str] = Field(min_length=1)
    """Its columns."""
    reversed: list[str] = []
    """Those of its columns that are worded the other way round."""
    range: tuple[FiniteFloat, FiniteFloat] | None = None
    """The lowest and highest rating. By default, the lowest and highest that anyone gave."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if strangers := [name for name in self.reversed if name not in self.items]:
            raise ValueError(f"{strangers[0]} is reversed, but is not among the items")
        if len(set(self.items)) < len(self.items):
            raise ValueError("an item is listed twice")
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("the range must give the lowest rating first")
        return self


class ForestGrid(Section):
    """Lists the settings to try for the random forest."""

    n_estimators: Sizes = [50, 100, 200]
    """The numbers of trees. Further values cost almost nothing in a grid search."""
    max_depth: Depths = [3, 6, 12]
    """The greatest depths of a tree."""
    min_samples_leaf: Sizes = [3]
    """The fewest students in a leaf."""


class NetworkGrid(Section):
    """Lists the settings to try for the multilayer perceptron."""

    hidden_units: Sizes = [16, 48]
    """The sizes of the hidden layer."""
    learning_rate: Shares = [0.001, 0.01]
    """The learning rates."""
    alpha: list[Annotated[float, Field(gt=0, le=1000)]] = Field([1.0], min_length=1)
    """The L2 penalty."""


class BoosterGrid(Section):
    """Lists the settings to try for XGBoost or LightGBM."""

    n_estimators: Sizes = [50, 100, 200]
    """The numbers of trees. Further values cost almost nothing in a grid search."""
    learning_rate: Shares = [0.03, 0.1]
    """The learning rates."""
    max_depth: Depths = [3, 5]
    """The greatest depths of a tree."""
    subsample: Shares = [0.7, 1.0]
    """The shares of the rows that each tree learns from."""


class Grids(Section):
    """A grid search tries every combination. Optuna draws between each setting's lowest and highest value."""

    random_forest: ForestGrid = ForestGrid()
    mlp: NetworkGrid = NetworkGrid()
    xgboost: BoosterGrid = BoosterGrid()
    lightgbm: BoosterGrid = BoosterGrid()


class Predicting(Section):
    """Describes the questionnaire, and how models of it are compared."""

    student_id: str | None = None
    """The questionnaire's id column, where it differs from that of the answers."""
    sheet: str | None = None
    """The Excel sheet that holds the questionnaire."""
    scales: dict[str, Scale] = {}
    """Scale means, by name. They take the place of their items."""
    features: list[str] = []
    """The only columns to use beside the scales. By default, every column that is fit to be one."""
    exclude: list[str] = []
    """Columns to leave out."""
    ratings: list[str] = []
    """Columns to read as ratings: numbers to which augmentation adds noise."""
    numbers: list[str] = []
    """Columns to read as other numbers."""
    categories: list[str] = []
    """Columns to read as unordered categories."""
    labels: dict[str, dict[str, FiniteFloat] | list[str]] = {}
    """By column or scale: the number that each answer stands for, or the answers from lowest to highest."""
    missing: list[str] | dict[str, list[str]] = []
    """Codes that mean no answer: in all columns, or by column or scale."""
    idea_labels: bool = False
    """Add the categories of each student's ideas. They share their source with the target."""
    subgroups: list[str] = []
    """Columns by which to report error rates, beside gender, grade, language and school."""

    target: str | None = None
    """The column with each student's group or score, where no run is given."""
    high: list[str] = []
    """The values of the target column that mean high."""
    quantile: float = Field(0.5, gt=0, lt=1)
    """Students whose score lies above this quantile are high."""

    split_by: Literal["student", "school"] = "student"
    """With school, the test set and each fold hold whole schools."""
    test_share: float = Field(0.2, ge=0.05, le=0.5)
    """The share of students with a target who are kept for the test."""
    folds: int = Field(5, ge=2, le=20)
    """The folds of cross-validation."""
    seed: int = Field(42, ge=0, lt=2**31)
    """Decides the split, the folds, the synthetic rows and the models."""
    augment_to: int = Field(2000, ge=0, le=20_000)
    """The size to which SMOTE brings the training set."""
    noise: float = Field(0.1, ge=0, le=1)
    """The most that noise moves a synthetic rating."""
    thresholds: list[Annotated[float, Field(ge=0, lt=1)]] = Field([0.6, 0.8], min_length=1)
    """The confidences above which a pseudo-label is taken. Each is tried."""

    search: Literal["grid", "optuna"] = "grid"
    """How settings are searched."""
    trials: PositiveInt = 12
    """Optuna's trials for each model."""
    search_students: int = Field(20_000, ge=100)
    """The most students that the search uses. The final models train on all."""
    grids: Grids = Grids()
    distribute_from: PositiveInt = 500_000
    """From this many training rows, the boosters train on Ray Train if there are GPUs or several nodes."""
