"""The validity gate: which texts are noise and not ideas."""

from dataclasses import dataclass

from ideameter.records.text import normalise


@dataclass(frozen=True)
class Verdict:
    """Why a text is set aside, or why it counts but deserves a look. Both are None for a plain idea."""

    invalid: str | None = None
    doubt: str | None = None


def judge(text: str, prompt: str | None) -> Verdict:
    """Whether a text is an idea, from the text and its prompt alone."""
    plain = normalise(text)
    if not any(map(str.isalpha, plain)):
        return Verdict(invalid="no words")
    if plain in ("idk", "i don't know", "keine ahnung", "不知道"):
        return Verdict(invalid="says that there is no answer")
    if prompt and plain == normalise(prompt):
        return Verdict(invalid="copy of the prompt")
    return Verdict()
