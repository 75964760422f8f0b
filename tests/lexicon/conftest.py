import pytest

from ideameter.lexicon.lexicon import Lexicon

IDEAS = {
    "en": "led lights|a basket|a softer seat|an electric motor|a rain roof|a towel|a hat|they are happy",
    "de": "ein korb|ein weicher sattel|ein elektrischer motor|ein regendach|bessere bremsen|ein schloss",
    "zh": "装车灯|加防盗锁|装一个雨棚",
}


@pytest.fixture(scope="session")
def lexicons():
    """Ten students of each language give every idea."""
    learned = {}
    for language, ideas in IDEAS.items():
        rows = [(idea, student) for student in range(10) for idea in ideas.split("|")]
        learned[language] = Lexicon.learn(*zip(*rows, strict=True), "bicycle", language)
    return learned
