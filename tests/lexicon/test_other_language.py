import pytest

from ideameter.lexicon.languages import other_language
from ideameter.lexicon.lexicon import Lexicon


@pytest.mark.parametrize(
    ("language", "ideas", "expected"),
    [
        ("en", "ein korb|bunt anmalen", "de"),
        ("en", "una cesta|luces", "es"),
        ("en", "装led车灯|加防盗锁", "zh"),
        ("en", "かごをつける", "ja"),
        ("en", "корзина для покупок", "ru"),
        ("en", "ตะกร้าหน้ารถ", "th"),
        ("de", "make it fly|a basket for the shopping", "en"),
        ("zh", "add a basket|make it fly", "en"),
        ("en", "wun laik gets mor sunlite", None),
        ("en", "thay ar hapy", None),
        ("en", "blorp|flimzo wanket|grubnik", None),
        ("en", "sombrero", None),
        ("en", "π|42||", None),
        ("en", "", None),
        ("de", "touch screen|power bank", None),
        ("de", "do it yourself", None),
        ("zh", "gps|led|usb", None),
        ("zh", "装车灯", None),
    ],
)
def test_other_language(lexicons, language, ideas, expected):
    assert other_language(ideas.split("|"), lexicons[language]) == expected


def test_no_language_is_other_than_an_unknown_one():
    assert other_language(["装车灯"], Lexicon("", None, 0, {}, {})) is None


def test_a_language_without_a_word_list():
    swahili = Lexicon("", "sw", 0, {}, {})
    assert other_language(["kikapu kikubwa", "taa za usiku"], swahili) is None
    assert other_language(["a basket for the shopping", "lights so you can see in the dark"], swahili) == "en"
