"""What a column holds: ratings, other numbers or categories."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ideameter.predictor.questionnaire import BACKGROUND, Questionnaire
from ideameter.predictor.variables import NO_ANSWER, Kind, Variable, category_key, find_missing_codes, parse
from ideameter.records.predicting import Scale
from ideameter.records.study import Study
from ideameter.tables.exports import name_key

#: More distinct answers than this are free text, unless the study says otherwise.
MOST_CATEGORIES = 30

_NEITHER = "neutral,neither agree nor disagree,neither,undecided,not sure"
_TEILS = "teils/teils,teils teils,teils-teils,weder noch,neutral,unentschieden"
#: Worded answers from lowest to highest, with commas between a step's wordings.
_LADDERS = (
    f"strongly disagree|disagree,somewhat disagree|{_NEITHER}|agree,somewhat agree|strongly agree",
    f"strongly disagree|disagree|somewhat disagree,slightly disagree|{_NEITHER}"
    "|somewhat agree,slightly agree|agree|strongly agree",
    "never|rarely,seldom|sometimes|often|always,very often",
    "never|rarely,seldom|sometimes|often|very often|always",
    "nie|selten|manchmal,gelegentlich|oft,häufig|immer,sehr oft",
    *(
        f"{v} gar nicht zu,{v} überhaupt nicht zu|{v} nicht zu|{v} eher nicht zu|{_TEILS}|{v} eher zu|{v} zu"
        f"|{v} voll zu,{v} völlig zu,{v} voll und ganz zu"
        if long
        else f"{v} gar nicht zu,{v} überhaupt nicht zu|{v} nicht zu,{v} eher nicht zu|{_TEILS}"
        f"|{v} zu,{v} eher zu|{v} voll zu,{v} völlig zu,{v} voll und ganz zu"
        for v in ("stimme", "trifft")
        for long in (False, True)
    ),
    *(
        f"非常不{v},完全不{v},很不{v}|不{v},比较不{v},不太{v}|一般,不确定,中立|{v},比较{v}|非常{v},完全{v},很{v}"
        for v in ("同意", "符合")
    ),
    "从不|很少,偶尔|有时|经常|总是",
)
#: Numbers with a currency or several separators, which are refused and not taken for categories.
_AMOUNT = r"^([$€¥£] ?[\d.,]+|[\d.,]+ ?[$€¥£元]|\d{1,3}([.,]\d{3})+([.,]\d+)?)$"
#: Columns whose numbers are codes without an order.
_NOMINAL = re.compile(r"ethnicity|race|religion|region|country|nationality|condition|bundesland|民族")


def describe(answers: Questionnaire, column: str, study: Study, kind: Kind | None = None) -> Variable:
    """A column's variable. Where most cells are numbers it is numeric, and reading it refuses the rest."""
    draft = _draft(answers, column, [column], study)
    values, is_text, texts, index = parse(answers.cells[column], draft.labels, draft.missing)
    is_words = is_text & ~pc.match_substring_regex(texts, _AMOUNT).to_numpy(zero_copy_only=False)
    levels = np.unique(values[np.isfinite(values)])
    if kind is None and (
        is_words[index].sum() > np.isfinite(values)[index].sum()
        or _holds_codes(answers, draft, levels, study, has_text=bool(is_text.any()))
    ):
        kind = "category"
    if kind == "category":
        return _categorical(answers, draft)
    span = (float(levels[0]), float(levels[-1])) if len(levels) else (0.0, 0.0)
    is_rating = span[0] >= 0 and span[1] <= 10 and span[1] - span[0] >= 2
    return draft.model_copy(update={"kind": kind or ("rating" if is_rating else "number"), "span": span})


def describe_scale(answers: Questionnaire, name: str, scale: Scale, study: Study) -> Variable:
    columns = {item: answers.require(item, f"the study (predict.scales.{name})") for item in scale.items}
    draft = _draft(answers, name, list(columns.values()), study, scale.range)
    span = scale.range
    if span is None:
        items = draft.read_items(answers)
        span = (np.nanmin(items), np.nanmax(items)) if np.isfinite(items).any() else (0, 0)
    turned = [columns[item] for item in scale.reversed]
    return draft.model_copy(update={"span": (float(span[0]), float(span[1])), "reversed": turned})


def cronbach_alpha(items: np.ndarray) -> float | None:
    """From (students, items), over the students who answered every item."""
    whole = items[np.isfinite(items).all(1)]
    count = items.shape[1]
    if count < 2 or len(whole) < 3 or not whole.sum(1).var():
        return None
    return float(count / (count - 1) * (1 - whole.var(0).sum() / whole.sum(1).var()))


def contrary_items(items: np.ndarray) -> list[int]:
    """The items that clearly go against the sum of the others, as one does whose reversal was forgotten."""
    whole = items[np.isfinite(items).all(1)]
    if len(whole) < 20:
        return []
    own = whole - whole.mean(0)
    rest = own.sum(1, keepdims=True) - own
    against = (own * rest).mean(0) < -2 / np.sqrt(len(whole)) * own.std(0) * rest.std(0)
    return np.flatnonzero(against).tolist()


def with_stated_codes(variable: Variable, study: Study) -> Variable:
    """With the missing codes and labels that the study gives for it, or for one of its columns."""
    settings, names = study.predict, set(map(name_key, (variable.name, *variable.columns)))
    stated = settings.missing if isinstance(settings.missing, dict) else {variable.name: settings.missing}
    codes = (code for name, own in stated.items() if name_key(name) in names for code in own)
    labels, lowest = (
        dict(variable.labels),
        variable.span[0] if variable.span and variable.span_is_stated else 1.0,
    )
    for name, own in settings.labels.items():
        if name_key(name) in names:
            labels |= own if isinstance(own, dict) else {label: lowest + i for i, label in enumerate(own)}
    missing = list(dict.fromkeys([*variable.missing, *study.reading.missing, *codes]))
    return variable.model_copy(update={"labels": labels, "missing": missing})


def _draft(
    answers: Questionnaire,
    name: str,
    columns: list[str],
    study: Study,
    span: tuple[float, float] | None = None,
) -> Variable:
    """With the labels and missing codes that the file and the study state, or that the cells show."""
    labels = {label: code for column in columns for label, code in answers.labels.get(column, {}).items()}
    missing = [f"{code:.15g}" for label, code in labels.items() if NO_ANSWER.fullmatch(category_key(label))]
    stated = with_stated_codes(
        Variable(
            name=name,
            kind="rating",
            columns=columns,
            span=span,
            span_is_stated=bool(span),
            labels=labels,
            missing=missing,
        ),
        study,
    )
    cells, labels = pa.concat_arrays([answers.cells[column] for column in columns]), stated.labels
    values, is_text, texts, _ = parse(cells, labels, stated.missing)
    if not labels and 0 < is_text.sum() <= MOST_CATEGORIES:
        labels = _ladder(texts.filter(is_text).to_pylist(), span)
        values = parse(cells, labels, stated.missing).values
    guessed = [f"{code:.15g}" for code in find_missing_codes(name, values, span)]
    return stated.model_copy(update={"labels": labels, "missing": [*stated.missing, *guessed]})


def _ladder(answers: list[str], span: tuple[float, float] | None = None) -> dict[str, float]:
    """The numbers of a usual Likert wording that has a step of its own for each of these answers."""
    keys = {key for key in map(category_key, answers) if not NO_ANSWER.fullmatch(key)}
    for ladder in _LADDERS:
        steps = [step.split(",") for step in ladder.split("|")]
        if span and len(steps) == span[1] - span[0] + 2 and len(steps) % 2:
            # The same wording without its neutral step.
            del steps[len(steps) // 2]
        codes = {word: i + (span[0] if span else 1.0) for i, step in enumerate(steps) for word in step}
        if keys and keys <= codes.keys() and len({codes[key] for key in keys}) == len(keys):
            return codes
    return {}


def _holds_codes(
    answers: Questionnaire, draft: Variable, levels: np.ndarray, study: Study, *, has_text: bool
) -> bool:
    """Whether a column of numbers holds unordered categories."""
    column = draft.name
    if len(levels) > MOST_CATEGORIES or (levels % 1).any():
        return False
    if column in map(answers.roles.get, BACKGROUND) or _NOMINAL.fullmatch(name_key(column)):
        return True
    if has_text or name_key(column) in map(name_key, study.predict.labels):
        return False
    if own := answers.labels.get(column):
        all_labelled = set(levels) <= set(own.values())
        if all_labelled and column not in answers.ordered and not _ladder(list(own)):
            return True
    return len(levels) <= 2 and not _ladder(list(draft.labels))


def _categorical(answers: Questionnaire, draft: Variable) -> Variable:
    draft = draft.model_copy(update={"kind": "category"})
    names = [own[0] for own in draft.spellings(answers)[0] if own]
    spellings = {category_key(name): " ".join(name.split()) for name in sorted(names, reverse=True)}
    return draft.model_copy(update={"categories": [spellings[key] for key in sorted(spellings)]})
