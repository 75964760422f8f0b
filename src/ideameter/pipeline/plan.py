"""Everything that decides a run's scores, settled and checked before ideas are ingested."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from ideameter.core.errors import InputError
from ideameter.core.notes import Note
from ideameter.core.settings.rules import for_item
from ideameter.core.settings.scoring import Scoring
from ideameter.core.storage import StoragePath
from ideameter.core.study import Study
from ideameter.core.text import normalise
from ideameter.io.cells import listed
from ideameter.models.categories.card import CategoryCard
from ideameter.pipeline.input_scan import InputScan, survey
from ideameter.pipeline.models import Model
from ideameter.pipeline.request import Request
from ideameter.scoring.catalogue import Catalogue, CodebookKey, own_key
from ideameter.scoring.codebook.checklist import study_entries
from ideameter.scoring.codebook.edited import Entry
from ideameter.scoring.norms.norms import Norms

# Small shards keep all workers of a laptop busy; large cohorts get larger ones, and so fewer files.
_SMALL_SHARD, _LARGE_SHARD, _ENOUGH_SHARDS = 1200, 20_000, 128
# A language model takes minutes for this many responses, which is what an interruption then costs.
_SLOW_SHARD = 200


@dataclass(frozen=True)
class RunPlan(Request):
    """Holds a request, and all that was settled about it before its stages run."""

    survey: InputScan
    #: Each codebook's usual prompt, where one is known.
    prompts: dict[CodebookKey, str | None]
    authored: dict[CodebookKey, list[Entry]]
    #: The items whose categories come from the category model, and its own name for each.
    classified: dict[str, str]
    #: Seconds spent before the plan could be made, by stage.
    timings: dict[str, float] = field(default_factory=dict)

    @property
    def shards(self) -> int:
        """Return their number. It depends on the input alone, so the cluster's size cannot change a score."""
        responses = self.survey.responses
        return min(
            math.ceil(responses / (_SLOW_SHARD if self.language_model else _SMALL_SHARD)),
            max(_ENOUGH_SHARDS, responses // _LARGE_SHARD),
        )


def make_plan(request: Request) -> RunPlan:
    """Plan a request whose scans, if it had any, are read."""
    found, notes = survey(request.files, request.hashes), list[Note]()
    prompts: dict[CodebookKey, str | None]
    authored: dict[CodebookKey, list[Entry]] = {}
    classified: dict[str, str] = {}
    if request.given_norms:
        given = Norms.load(request.given_norms)
        notes += _check_against(given, request.given_norms, found)
        prompts = {key: item.prompt for key, item in given.items.items()}
        classified = given.card.classified
    else:
        prompts = _usual_prompts(found, request.study)
        notes += [Note(stage="input", text=text) for text in _check_rules(request.study, found)]
        authored = _checklists(request.study, list(prompts))
        if request.codebook:
            from_file, texts = _authored(*request.codebook, list(prompts), authored)
            notes += [Note(stage="fit", text=text) for text in texts]
            authored |= from_file
            _require_checklists(request.codebook[0], request.study.scoring, prompts.keys() - authored.keys())
        if request.models.categories:
            classified = _classified(request.models.categories, prompts)
            notes += [Note(stage="fit", text=text) for text in _category_notes(classified, prompts, authored)]
    notes += [*request.notes, *found.notes]
    for file in request.files:
        notes += [Note(stage="input", text=text, sources=(file.source,)) for text in file.layout.notes]
    files = [file.keeping(found.kept) for file in request.files]
    return RunPlan(
        **vars(replace(request, files=files, notes=notes)),
        survey=found,
        prompts=prompts,
        authored=authored,
        classified=classified,
    )


def _classified(model: Model, prompts: dict[CodebookKey, str | None]) -> dict[str, str]:
    card = CategoryCard.load(model.folder)
    known = {
        key[0]: trained_item
        for key in sorted(prompts)
        if (trained_item := card.item_of(key[0], prompts[key]))
    }
    if not known:
        raise InputError(
            f"{model.folder}: this category model knows the items {listed(list(card.items))}, but the input has "
            f"{listed(sorted({item for item, _ in prompts}))}. Make the items' names match, or leave the model out."
        )
    return known


def _category_notes(
    classified: dict[str, str],
    prompts: dict[CodebookKey, str | None],
    authored: dict[CodebookKey, list[Entry]],
) -> list[str]:
    notes = []
    if unknown := sorted({item for item, _ in prompts} - classified.keys()):
        notes.append(
            f"The category model never saw {listed(unknown)}, so the codebook gives their categories."
        )
    if both := sorted({item for item, _ in authored} & classified.keys()):
        notes.append(
            f"The category model gives the categories of {listed(both)}, and the codebook its concepts."
        )
    return notes


def _usual_prompts(found: InputScan, study: Study) -> dict[CodebookKey, str | None]:
    wordings: dict[CodebookKey, Counter[str]] = defaultdict(Counter)
    for sighting in found.sightings:
        wordings[own_key(vars(sighting), study.scoring)].update(sighting.prompts)
    return {
        key: max(sorted(counts), key=counts.__getitem__, default=None) for key, counts in wordings.items()
    }


def _check_against(norms: Norms, folder: StoragePath, found: InputScan) -> list[Note]:
    """Refuse norms that fit nothing in the input, and note where they differ from it."""
    keys = [norms.catalogue.find(vars(sighting)) for sighting in found.sightings]
    if not any(keys):
        first = found.sightings[0]
        raise InputError(
            f"{first.place}: the norms in {folder} lack the item {_label((first.item, first.language or ''))}, "
            f"and every other item of the input. They have {listed([_label(key) for key in norms.items])}. "
            "Make the items' names and languages match, or score without --norms. Norms that state no language "
            "fit only input that states none; make them again with defaults.language in the study."
        )
    return [
        Note(
            stage="input",
            text=f"{sighting.place}: item {sighting.item} is worded differently in the norms ('{wording}'). "
            "Its scores are comparable only if it is the same question.",
            sources=(sighting.source,),
        )
        for sighting, key in zip(found.sightings, keys, strict=True)
        if key
        and (wording := norms.items[key].prompt)
        and sighting.prompts
        and normalise(wording) not in map(normalise, sighting.prompts)
    ]


def _check_rules(study: Study, found: InputScan) -> list[str]:
    """Note the rules for items that the input lacks, and refuse them where the input may name those otherwise."""
    answered = {normalise(sighting.item): sighting.item for sighting in found.sightings}
    lacking = [
        name
        for name, item in study.items.items()
        if item.rule_keys and not item.given and normalise(name) not in answered
    ]
    if not lacking:
        return []
    cause = f"The study has rules for {listed(lacking)}, which the input lacks"
    if unlisted := sorted(name for name in answered.values() if not for_item(study.items.items(), name)):
        raise InputError(
            f"{cause}, and does not list the input's {listed(unlisted)}, which would be scored by the usual "
            "rules. Make the names match or, if these are other items, list them under items in the study."
        )
    return [f"{cause}. total and raw_sum are of the other items alone."]


def _checklists(study: Study, keys: list[CodebookKey]) -> dict[CodebookKey, list[Entry]]:
    """Return the entries of the study's checklists. Each stands for all languages."""
    items = {key: for_item(study.items.items(), key[0]) for key in keys}
    return {key: study_entries(item) for key, item in items.items() if item and item.checklist}


def _require_checklists(name: str, settings: Scoring, learned: Iterable[CodebookKey]) -> None:
    """Refuse a checklist that lacks one of the input's languages, whose learned concepts would earn nothing."""
    if lacking := [_label(key) for key in sorted(learned) if settings.rule(key[0]).is_checklist]:
        raise InputError(
            f"{name}: the checklist has no rows for {listed(lacking)}. Add them, or leave language empty, which "
            "stands for all."
        )


def _authored(
    name: str,
    books: dict[CodebookKey, list[Entry]],
    keys: list[CodebookKey],
    in_study: Collection[CodebookKey],
) -> tuple[dict[CodebookKey, list[Entry]], list[str]]:
    """Return the file's entries for each codebook of this cohort, and notes on what does not match.

    `in_study` has the codebooks for which the study has a checklist.
    """
    catalogue = Catalogue(books, Scoring())
    sources = {}
    for item, language in keys:
        # Rows with no language stand for all.
        stated = (
            language if language in catalogue.languages(item) or "" not in catalogue.languages(item) else ""
        )
        sources[item, language] = catalogue.find({"item": item, "language": stated})
    authored = {key: books[source] for key, source in sources.items() if source}
    if not authored:
        raise InputError(
            f"{name}: the codebook has the items {listed([_label(key) for key in books])}, but the input has "
            f"{listed([_label(key) for key in keys])}. Make the items' names and languages match."
        )
    notes = []
    used = {key for source in sources.values() if source for key in (source, (source[0], ""))}
    if unused := [_label(key) for key in books if key not in used]:
        notes.append(f"{name}: the input has no answers to {listed(unused)}, so those rows are not used.")
    if replaced := [_label(key) for key in in_study if key in authored]:
        notes.append(
            f"{name} has rows for {listed(replaced)}, which take the place of the study's checklist."
        )
    if learned := [_label(key) for key in keys if key not in authored and key not in in_study]:
        notes.append(f"{name} lacks {listed(learned)}, so their concepts are learned from the cohort.")
    return authored, notes


def _label(key: CodebookKey) -> str:
    return f"{key[0]} ({key[1]})" if key[1] else key[0]
