"""Names and crossed-out lines are no ideas. All names here are model-written."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.local import read_csv
from ideameter import Study
from ideameter.core.storage import StoragePath
from ideameter.io.files import held_of
from ideameter.sheets.augment.originals import find_originals
from ideameter.sheets.boxes import Box
from ideameter.sheets.ideas.extraction import IdeaFinder
from ideameter.sheets.ocr.names import Likeness, Names, name_fingerprint
from ideameter.sheets.ocr.personal_details import Writing, find_details
from ideameter.sheets.printing.roster import roster_names
from tests.sheets.reading.paper import plain, write
from tests.sheets.reading.test_accounting import outcome, page, settle

IDEAS = [Writing(text, Box(100, top, 400, top + 40)) for text, top in (("a bell", 500), ("wings", 700))]
TOP, MIDDLE, FOOT = 80, 600, 1600


def likeness(text, top, roster=()):
    details = find_details([Writing(text, Box(100, top, 400, top + 40)), *IDEAS], [], 1754, Names(roster))
    return details[0].likeness if details else Likeness.NONE


@pytest.mark.parametrize(
    "text",
    [
        *("Full name: Bo Li", "Schüler: Hans Imhof", "My name is ida", "Teacher: Mrs Kowal", "Grade: 5b"),
        *("Nane: Tom", "Ich heiße Ben", "姓名：王伟", "我叫小明", "Date: 3.4. Name: Tom"),
    ],
)
def test_a_label_settles_it_anywhere(text):
    assert likeness(text, MIDDLE) == Likeness.CERTAIN


@pytest.mark.parametrize(
    ("text", "top", "expected"),
    [
        ("Anna Miller", TOP, Likeness.LIKELY),
        ("by Anna Miller, 5b", FOOT, Likeness.LIKELY),
        ("Inventor: Anna Miller", TOP, Likeness.LIKELY),
        ("Name Anna Miller", 200, Likeness.LIKELY),
        ("王子涵 五年级2班", TOP, Likeness.LIKELY),
        ("Anna Miller", MIDDLE, Likeness.POSSIBLE),
        ("Rose", TOP, Likeness.POSSIBLE),
        ("Tjorven", TOP, Likeness.POSSIBLE),
        ("Rose", MIDDLE, Likeness.NONE),
    ],
)
def test_a_bare_name_goes_by_its_words_and_its_place(text, top, expected):
    assert likeness(text, top) == expected


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Solar Panel",
            "name tag",
            "Alter Reifen",
            "Klingel",
            "Regendach",
            "Frame: made of wood",
            "LED lights",
        ),
        *("Teacher: let her open a window", "方向灯", "安全带", "名字牌"),
    ],
)
def test_an_idea_on_the_top_line_stays(text):
    assert likeness(text, TOP) == Likeness.NONE


@pytest.mark.parametrize(
    ("text", "top", "right"),
    [
        ("Name:", 900, 600),
        ("Name: Anna", 900, 201),
        ("Name Anna", 50, 201),
        ("姓名", 50, 600),
        ("Klasse 7b", 50, 201),
    ],
)
def test_a_label_takes_the_entry_beside_it(text, top, right):
    ink = [Box(450, top, 600, top + 40), Box(1000, top, 1100, top + 40), Box(250, top + 60, 700, top + 100)]
    (field,) = find_details([Writing(text, Box(100, top, 201, top + 40))], ink, 1754, Names())
    assert field.box.right == right


def test_the_roster_tells_a_name_that_is_made_of_words(tmp_path):
    (tmp_path / "roster.csv").write_text("student_id,First name,Last name,school name\n1,River,Stone,North\n")
    roster = roster_names(Study.load({"sheets": {"roster": str(tmp_path / "roster.csv")}}))
    assert roster == ["River Stone"]
    assert likeness("stone river", MIDDLE) == Likeness.NONE
    assert likeness("stone river", MIDDLE, roster) == Likeness.CERTAIN
    assert likeness("river stome", MIDDLE, roster) == Likeness.POSSIBLE


@given(st.text(max_size=30), st.sampled_from([TOP, MIDDLE]))
def test_any_text_is_judged_without_its_neighbours_being_lost(text, top):
    details = find_details([Writing(text, Box(100, top, 400, top + 40)), *IDEAS], [], 1754, Names(["Bo Li"]))
    assert [detail.box.top for detail in details] in ([], [top])


def test_pages_with_other_names_are_not_one_students():
    def named(*names):
        return [page(place=place, names=[name_fingerprint(name)]) for place, name in enumerate(names)]

    assert outcome(settle({"5b.pdf": named("Anna Adler", "Ben Bauer")})) == 2 * [("unknown", None, False)]
    own = settle({"17.pdf": named("Anna Adler", "Anna", "Anna Adier")})
    assert [(entry.status, entry.doubt) for entry in own] == 3 * [("read", None)]
    split = dict(zip(("5b_page1.png", "5b_page2.png"), named("Anna Adler", "Ben Bauer"), strict=True))
    assert settle(split)[0].doubt


def test_a_held_name_is_only_in_its_own_picture(read, tmp_path):
    scan = plain()
    name = write(scan, "Anna", 150, 100)
    write(scan, "loud horn", 150, 500)
    cv2.imwrite(str(tmp_path / "17.png"), scan)
    assert read(tmp_path / "17.png", tmp_path / "read").ideas == {"unreadable": 1, "ok": 1}
    assert "anna" not in (tmp_path / "read" / "ideas.csv").read_text(encoding="utf-8").lower()
    image = min((tmp_path / "read" / "pages").iterdir(), key=lambda file: len(file.name))
    shown, held = (
        cv2.resize(cv2.imread(file, 0), (1240, 1754)) for file in (str(image), held_of(str(image)))
    )
    assert name.crop(shown).min() > 230 > 150 > name.crop(held).min()
    assert held[300:].min() > 230


def test_what_is_crossed_out_does_not_count_but_what_is_underlined_does(ocr):
    ink = plain(900)
    texts = "rocket motor", "loud horn", "balloons  basket", "wooden seat"
    struck, underlined, mended, ruled = (
        write(ink, text, 300, 100 + 200 * row) for row, text in enumerate(texts)
    )
    first_word = write(plain(900), "balloons", 300, 500)
    for box, start, end, level in (
        (struck, -10, struck.width + 10, 0.55),
        (underlined, 0, underlined.width, 1.1),
        (mended, -4, first_word.width + 4, 0.55),
        (ruled, -250, 800, 0.55),
    ):
        ends = np.add([[start, level * box.height], [end, level * box.height - 2]], box[:2]).astype(np.int32)
        cv2.polylines(ink, [ends], False, 40, 2)
    ideas = IdeaFinder(ocr).find(ink, "bike", "en")
    assert [idea.box.top // 200 for idea in ideas if idea.reason == "crossed out"] == [0, 2]
    assert [idea.text.lower() for idea in ideas if idea.status == "ok"][:2] == ["loud horn", "basket"]


@pytest.mark.parametrize("top", [TOP, MIDDLE])
@pytest.mark.parametrize(
    "text",
    [
        *(
            "My name is Tom, I would add a lamp",
            "Hi, my name is tom and I want wings",
            "a lamp. My name is Bo",
        ),
        *("I am Tom and I would add a lamp", "a big lamp, by Anna Miller", "Name: Tom, with a big lamp"),
        *(
            "Ich heiße Ben und will eine Lampe",
            "Hallo ich bin Lena und will Flügel",
            "River Stone wants a lamp",
        ),
        *("我叫小明，我想加一个灯", "大家好我叫小明", "我是小明我想加一个灯", "加一个灯，王子涵"),
    ],
)
def test_a_name_in_a_sentence_waits_for_a_person_with_its_idea(text, top):
    assert likeness(text, top, ["River Stone"]) == Likeness.POSSIBLE


@pytest.mark.parametrize(
    "text",
    [
        "a sign with my name on it",
        "I am adding a lamp",
        "powered by wind",
        "Ich bin für Licht",
        "sich heisse Luft holen",
        "我叫它飞行车",
    ],
)
def test_a_sentence_without_a_name_stays(text):
    assert likeness(text, MIDDLE) == Likeness.NONE


def test_a_name_on_the_next_line_is_held_with_its_sentence():
    texts = "Hello, my name", "is Tom and I want wings", "A bell"
    lines = [Writing(text, Box(100, 600 + 50 * row, 400, 640 + 50 * row)) for row, text in enumerate(texts)]
    assert [detail.box for detail in find_details(lines, [], 1754, Names())] == [Box(100, 600, 400, 690)]


def test_a_failed_pages_picture_is_held_and_never_copied_for_training(read, tmp_path):
    scan = plain(600, 800)
    write(scan, "Name: Anna Miller", 100, 100)
    cv2.imwrite(str(tmp_path / "17.png"), scan // 15)
    out = tmp_path / "read"
    assert read(tmp_path / "17.png", out).pages == {"failed": 1}
    (picture,) = (out / "pages").iterdir()
    rows = read_csv(out / "ideas.csv")
    assert picture.name.endswith("-held.jpg") and rows.image.tolist() == [f"pages/{picture.name}"]
    rows.assign(text="a bell").to_csv(out / "ideas.csv", index=False)
    (original,) = find_originals([out], Study(), StoragePath.of("none"))
    assert original.file is None and original.ideas[0]["text"] == "a bell"
