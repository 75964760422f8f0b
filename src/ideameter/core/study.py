"""A study holds optional settings for reading, scoring and reporting. Its sections are in `settings/`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from ideameter.core.dimensions import ORIGINALITY, dimension_name
from ideameter.core.errors import InputError
from ideameter.core.settings.items import Item
from ideameter.core.settings.predictor import Predicting
from ideameter.core.settings.reading import Columns, Defaults, Reading
from ideameter.core.settings.reports import Reporting
from ideameter.core.settings.rules import Phrases, StatedRule, for_item
from ideameter.core.settings.scoring import Encoder, Scoring, Split
from ideameter.core.settings.section import Section, is_unused
from ideameter.core.settings.sheets import BICYCLE, Sheets
from ideameter.core.settings.training import Training
from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.study_file import parse_study, study_error


class Study(Section):
    """Holds everything about a study that its files do not say."""

    name: str | None = None
    """The title of reports."""
    data_note: str | None = None
    """A remark shown on every report and workbook, such as that the data is simulated."""
    columns: Columns = Columns()
    keep: list[str] = Field([], exclude_if=is_unused)
    """Further columns to keep beside each student's scores. Condition, group, class and age are kept anyway."""
    defaults: Defaults = Defaults()
    items: dict[str, Item] = {}
    """The questions, by name."""
    dimensions: dict[str, str | dict[str, str] | None] = Field(
        {ORIGINALITY: None}, exclude_if=lambda named: named == {ORIGINALITY: None}
    )
    """What raters judge, by name, each with a description or one for each language. Originality is always first."""
    reading: Reading = Reading()
    scoring: Scoring = Scoring()
    encoder: Encoder = Encoder()
    report: Reporting = Reporting()
    training: Training = Training()
    sheets: Sheets = Sheets()
    predict: Predicting = Predicting()

    @field_validator("items", mode="before")
    @classmethod
    def _bare_names(cls, items: Any) -> Any:
        return {name: item or {} for name, item in items.items()} if isinstance(items, Mapping) else items

    @model_validator(mode="after")
    def _items_edges_in_order(self) -> Self:
        for name, item in self.items.items():
            rare = item.rare_below or self.scoring.rare_below
            if rare > (uncommon := item.uncommon_below or self.scoring.uncommon_below):
                raise ValueError(
                    f"item {name} has rare_below {rare:g}, which must not be above its uncommon_below, {uncommon:g}"
                )
        return self

    @field_validator("dimensions", mode="before")
    @classmethod
    def _dimension_names(cls, given: Any) -> Any:
        """A list or a single name has no descriptions, but where an entry is a mapping."""
        pairs: list[tuple[Any, Any]] = []
        for entry in given if isinstance(given, list | tuple) else [given]:
            names = str(entry).split(",")
            pairs += entry.items() if isinstance(entry, Mapping) else [(name, None) for name in names]
        try:
            named = {dimension_name(str(name)): description or None for name, description in pairs}
        except InputError as error:
            raise ValueError(str(error).removesuffix(".")) from error
        if len(named) < len(pairs):
            raise ValueError("a dimension is named twice")
        return {ORIGINALITY: None} | named

    @classmethod
    def load(cls, source: "StudySource") -> "Study":
        """Read a study from a YAML file or a mapping. None gives the defaults."""
        if source is None or isinstance(source, Study):
            return source._with_files_in(".") if source else cls()
        if isinstance(source, Mapping):
            return cls._validated(source, "The study")._with_files_in(".")
        file = StoragePath.of(source)
        if not file.exists() or file.is_folder():
            raise InputError(f"{file}: there is no such study file. Check the path after --study.")
        study = cls._validated(parse_study(file.read_bytes(), str(file)), str(file))
        for key in ("model", "language_model"):
            if folder := _folder_beside(file, getattr(study.encoder, key)):
                study = study.model_copy(update={"encoder": study.encoder.model_copy(update={key: folder})})
        for key in ("encoder", "language_model"):
            if folder := _folder_beside(file, getattr(study.training, key)):
                training = study.training.model_copy(update={key: folder})
                study = study.model_copy(update={"training": training})
        is_address = isinstance(source, str) and "://" in source
        return study._with_files_in(str(source).rpartition("/")[0] if is_address else file.parent.path)

    def keeping(self, columns: str | Sequence[str]) -> "Study":
        """Return the study with these further columns among those to keep."""
        given = [columns] if isinstance(columns, str) else list(columns)
        return self.model_copy(update={"keep": list(dict.fromkeys([*self.keep, *given]))}) if given else self

    def split_of(self, item: str) -> Split:
        """Return how an item's cells are split into ideas."""
        stated = self.own_split(item)
        return self.scoring.split if stated is None else stated

    def own_split(self, item: str) -> Split | None:
        """Return the splitting that the study or the norms state for this very item, if they do."""
        return for_item(self._item_splits().items(), item)

    def clause_phrases(self, item: str) -> Phrases | None:
        """Return the phrases by which a checklist's ideas are cut further, or None where ideas stay whole."""
        rule, stated = self.scoring.rule(item), self.items.get(item)
        if not (rule.is_checklist or (stated and stated.checklist)) or self.own_split(item) is not None:
            return None
        return stated.phrases if stated and not rule.is_checklist else rule.phrases

    def with_rules(self, checklists: Mapping[str, Phrases] | None = None) -> "Study":
        """Return the study with its items' rules in `scoring`, where all that scores looks for them.

        `checklists` has the phrases of each item whose concepts have points in a codebook file.
        """
        rules, priced = dict(self.scoring.item_rules), checklists or {}
        unnamed = {name: Item() for name in priced if not for_item(self.items.items(), name)}
        for name, item in (self.items | unnamed).items():
            from_file = for_item(priced.items(), name)
            is_checklist = bool(item.checklist) or from_file is not None
            if cause := item.contradiction(is_checklist=is_checklist):
                raise InputError(
                    f"The codebook gives the concepts of {name} points, and the study contradicts it: {cause}. "
                    f"Change items.{name} in the study, or clear those points."
                )
            if item.rule_keys or is_checklist:
                rules[name] = item.as_rule(self.scoring.rule(name), from_file)
        scoring = self.scoring.model_copy(update={"item_rules": tuple(sorted(rules.items()))})
        return self.model_copy(update={"scoring": scoring}) if rules else self

    def under_norms(self, scoring: Scoring) -> "Study":
        """Return the study with the settings and the rules of given norms in place of its own."""
        unset = {key: field.default for key, field in StatedRule.model_fields.items()}
        items = {name: item.model_copy(update=unset) for name, item in self.items.items()}
        return self.model_copy(update={"scoring": scoring, "items": items})

    def scoring_for_norms(self) -> Scoring:
        """Return the scoring settings with each item's own splitting, so that norms need no study beside them."""
        return self.scoring.model_copy(update={"item_splits": tuple(sorted(self._item_splits().items()))})

    def _item_splits(self) -> dict[str, Split]:
        """Return the items' own splitting, where the study's overrules that of the norms."""
        stated = {name: item.split for name, item in self.items.items() if item.split is not None}
        return dict(self.scoring.item_splits) | stated

    def _with_true_as_auto(self) -> "Study":
        """Whoever writes `split: true` asks for the usual splitting."""

        def usual(section: Item | Scoring) -> Item | Scoring:
            return section.model_copy(update={"split": "auto"}) if section.split is True else section

        if self.scoring.split is not True and all(item.split is not True for item in self.items.values()):
            return self
        items = {name: usual(item) for name, item in self.items.items()}
        return self.model_copy(update={"scoring": usual(self.scoring), "items": items})

    def files(self) -> list[str]:
        """Return the figures, templates, roster and font that the study names."""
        named = [path for item in self.items.values() for path in (item.figure, *item.templates.values())]
        return [
            p for p in dict.fromkeys([*named, self.sheets.roster, self.sheets.font]) if p and p != BICYCLE
        ]

    def _with_files_in(self, folder: str) -> "Study":
        """Return the study with whole paths, since workers do not share the working folder."""

        def whole(path: Any) -> Any:
            if isinstance(path, dict):
                return {language: whole(file) for language, file in path.items()}
            if not path or path == BICYCLE or "://" in path:
                return path
            joined = os.path.join(folder, os.path.expanduser(path))  # noqa: PTH111, PTH118
            return joined if "://" in joined else StoragePath.of(joined).path

        def placed(section: Section, *keys: str) -> Section:
            paths = {key: whole(path) for key in keys if (path := getattr(section, key))}
            return section.model_copy(update=paths)

        if not self.files() and not self.sheets.ocr_models:
            return self
        items = {name: placed(item, "figure", "template") for name, item in self.items.items()}
        sheets = placed(self.sheets, "font", "roster", "ocr_models")
        return self.model_copy(update={"items": items, "sheets": sheets})

    @classmethod
    def _validated(cls, content: Any, name: str) -> "Study":
        try:
            return cls.model_validate(content)._with_true_as_auto()
        except ValidationError as error:
            raise study_error(error, cls, name) from error


StudySource = Study | Mapping[str, Any] | PathLike | None


def _folder_beside(file: StoragePath, model: str | None) -> str | None:
    """Return the local model that a relative name in a study file means, if there is one."""
    if not model or os.path.isabs(model) or not (file.parent / model).is_folder():  # noqa: PTH117
        return None
    return (file.parent / model).path
