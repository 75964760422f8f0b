"""Whose each page is, and that none counts twice or goes missing in silence."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideameter import Study
from ideameter.core.storage import StoragePath
from ideameter.sheets.batch.accounting import account
from ideameter.sheets.batch.folder import ScanPage
from ideameter.sheets.batch.repeated_print import MAY_BE_PRINT, RepeatedPrint
from ideameter.sheets.duplicates import page_fingerprint
from ideameter.sheets.layout.codes import SheetId
from ideameter.sheets.reader import PageReading

ITEMS = {"items": {"bike": {}, "lake": {}}}


def sheet(student, page=1, pages=1, school=""):
    return SheetId(school, "", student, "bike", page, pages)


def page(owner=None, *, place=0, confidence=0.9, **more):
    """Pages with their ink in the same place are the same paper."""
    ink = np.full((480, 480), 255, np.uint8)
    ink[100 * place : 100 * place + 40, :200] = 0
    ideas = [{"text": "a bell", "status": "ok", "confidence": confidence}]
    return PageReading(
        owner, **{"is_sheet": bool(owner), "ideas": ideas, "ink_print": page_fingerprint(ink)} | more
    )


def settle(files, study=None, roster=()):
    readings = {
        ScanPage(name, StoragePath.of(f"/scans/{name}"), number): reading
        for name, pages in files.items()
        for number, reading in enumerate(pages if isinstance(pages, list) else [pages], 1)
    }
    settings = Study.load((study or {}) | ({"sheets": {"roster": "roster.csv"}} if roster else {}))
    return account(list(readings), readings.__getitem__, roster, settings)


def outcome(entries):
    return [(entry.status, entry.sheet and entry.sheet.student_id, bool(entry.lost)) for entry in entries]


@pytest.mark.parametrize(
    ("name", "study", "expected"),
    [
        ("007.png", None, ("007", "sheet", 1)),
        ("7b_12.png", {"items": {"bike": {}}}, ("7b_12", "bike", 1)),
        ("7b_12_Lake.jpg", ITEMS, ("7b_12", "lake", 1)),
        ("12-lake-2.jpg", ITEMS, ("12", "lake", 2)),
        ("12_page2.jpg", None, ("12", "sheet", 2)),
        ("12 - Kopie (2).jpg", None, ("12", "sheet", 1)),
        ("lake/李明.png", ITEMS, ("李明", "lake", 1)),
        ("12.png", ITEMS, None),
    ],
)
def test_a_plain_page_goes_by_its_file_name(name, study, expected):
    (entry,) = settle({name: page()}, study)
    assert (entry.sheet and entry.sheet[2:5]) == expected
    assert entry.status == ("read" if expected else "unknown")


def test_the_clearest_scan_of_a_page_counts_and_a_failed_one_is_made_good():
    scans = [page(sheet("1"), problem="cut off"), page(sheet("1"), confidence=0.7), page(sheet("1"))]
    assert outcome(settle({"a.pdf": scans})) == [*2 * [("doubled", "1", False)], ("read", "1", False)]


def test_other_answers_under_the_same_code_hold_the_score_back_but_a_spare_blank_does_not():
    scans = [page(sheet("1")), page(sheet("1"), place=3), page(sheet("1"), ideas=[])]
    assert outcome(settle({"a.pdf": scans})) == [
        ("read", "1", False),
        ("doubled", "1", True),
        ("doubled", "1", False),
    ]


def test_a_copied_file_counts_once_and_namesakes_in_two_folders_are_not_merged():
    files = {"1.png": page(), "1 (1).png": page(), "1 (2).png": page(place=2)}
    assert [entry.status for entry in settle(files)] == ["read", "doubled", "read"]
    files = {"north/1.png": page(), "south/1.png": page(place=2)}
    assert outcome(settle(files)) == [("read", "1", False), ("doubled", "1", True)]
    roster = [sheet("1", school="north"), sheet("1", school="south")]
    assert [entry.sheet.school for entry in settle(files, roster=roster)] == ["north", "south"]
    assert settle({"1.png": page()}, roster=roster)[0].status == "unknown"


def test_stray_pages_among_coded_ones_go_to_nobody():
    files = {
        "1.pdf": [page(sheet("1")), page(ideas=[]), page()],
        "IMG_0042.jpg": page(),
        "torn.png": page(is_sheet=True, lost_code=True),
        "2_bike.png": page(is_sheet=True, lost_code=True),
    }
    assert [(status, student) for status, student, _ in outcome(settle(files))] == [
        ("read", "1"),
        ("blank", None),
        *3 * [("unknown", None)],
        ("read", "2"),
    ]


def test_a_class_that_was_renamed_at_once_is_not_one_student():
    files = {"7b.jpg": page(), "7b (1).jpg": page(place=1), "7b (2).jpg": page(place=2)}
    assert [entry.sheet.student_id for entry in settle(files)] == ["7b", "7b (1)", "7b (2)"]
    assert [entry.sheet.student_id for entry in settle(files, roster=[sheet("7b")])] == 3 * ["7b"]


def test_a_scanners_count_is_no_student_id():
    files = {"1.jpg": page(sheet("2")), "2.jpg": page(place=1), "3_bike.jpg": page()}
    assert outcome(settle(files)) == [("read", "2", False), ("unknown", None, False), ("read", "3", False)]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("anna_bike anna_Lake ben_bike", [("anna", "bike"), ("anna", "lake"), ("ben", "bike")]),
        ("wei_li hua_li ming_wang", None),
        ("class_anna class_ben", None),
        ("IMG_0041 IMG_0042", None),
    ],
)
def test_without_a_study_names_give_the_item_only_where_they_form_a_grid(names, expected):
    entries = settle({f"{name}.JPG": page() for name in names.split()})
    assert [entry.sheet[2:4] for entry in entries] == (
        expected or [(name, "sheet") for name in names.split()]
    )


def test_a_pile_of_plain_pages_holds_its_score_back():
    split = {f"7b_Page_{number}.png": page() for number in range(1, 6)}
    for files in (split, {"7b.pdf": 5 * [page()]}):
        assert [bool(entry.doubt) for entry in settle(files)] == [True, *4 * [False]]
        assert not any(entry.doubt for entry in settle(files, {"items": {"bike": {"pages": 5}}}))


def test_an_empty_back_is_not_the_missing_second_page():
    files = {"1.pdf": [page(is_sheet=True, item="bike"), page(ideas=[])]}
    entries = settle(files, roster=[sheet("1", 1, 2), sheet("1", 2, 2)])
    assert [entry.status for entry in entries] == ["read", "blank", "missing"]


def test_other_words_in_the_same_place_are_another_page():
    other = page(sheet("1"), ideas=[{"text": "wings", "status": "ok", "confidence": 0.8}])
    assert outcome(settle({"a.pdf": [page(sheet("1")), other]}))[1] == ("doubled", "1", True)


@pytest.mark.parametrize(
    ("text", "regularity", "step", "outcome"),
    [
        ("Improve the bicycle.", 0.9, 0.002, ("invalid", None)),
        ("怎样改进这辆自行车", 0.3, 0.002, ("invalid", None)),
        ("Improve the bicycle.", 0.9, 0.1, ("ok", MAY_BE_PRINT)),
        ("a basket for the dog", 0.4, 0.002, ("ok", MAY_BE_PRINT)),
        ("a basket", 0.4, 0.002, ("ok", None)),
    ],
)
def test_a_text_on_most_plain_pages_is_print_if_it_is_type_in_one_place(text, regularity, step, outcome):
    def reading(student):
        top = student * step
        boxes = {text: f"0.1 {top} 0.5 {top + 0.02}", str(student): "0.1 0.8 0.5 0.9"}
        row = {"status": "ok", "modality": "written", "review_reason": None}
        ideas = [row | {"text": own, "box": box} for own, box in boxes.items()]
        return page(ideas=ideas, regularity={boxes[text]: regularity})

    files = {f"{student}.png": reading(student) for student in range(4)}
    entries, first = settle(files), files["0.png"].ideas[0]

    def judged(pages):
        piles = RepeatedPrint(entries[:pages], lambda scan: files[scan.source], lambda scan: b"")
        return piles.judged(entries[0], first)

    assert (judged(4)["status"], judged(4)["review_reason"]) == outcome
    assert judged(2) == first


def test_print_that_was_taken_for_a_caption_leaves_its_drawing():
    line = {"status": "ok", "modality": "written", "review_reason": None, "text": "Our Green Town Project"}
    line |= {"box": "0.1 0.1 0.5 0.12"}
    files = {
        f"{student}.png": page(
            ideas=[line, line | {"text": str(student), "box": "0.1 0.8 0.5 0.9"}],
            regularity={line["box"]: 1.0},
        )
        for student in range(4)
    }
    entries = settle(files)
    piles = RepeatedPrint(entries, lambda scan: files[scan.source], lambda scan: b"")
    assert piles.judged(entries[0], line)["status"] == "invalid"
    drawing = piles.judged(entries[0], line | {"drawing_box": "0.1 0.13 0.4 0.4"})
    assert (drawing["status"], drawing["modality"], drawing["text"]) == ("ok", "drawn", "")


def test_a_class_in_one_file_is_not_one_student():
    own = [page(is_sheet=True, item="bike", place=place) for place in range(3)]
    assert outcome(settle({"7b.pdf": own})) == 3 * [("unknown", None, False)]


def test_missing_pages_come_from_the_roster_and_from_the_codes():
    entries = settle({"a.png": page(sheet("1", 2, 2))}, roster=[sheet("2")])
    assert [(entry.sheet, bool(entry.lost)) for entry in entries[1:]] == [
        (sheet("2"), True),
        (sheet("1", 1, 2), True),
    ]


@given(st.lists(st.tuples(st.sampled_from("123"), st.integers(1, 2), st.integers(0, 2)), max_size=10))
def test_each_expected_page_stands_exactly_once(scans):
    roster = [sheet(student, number, 2) for student in "123" for number in (1, 2)]
    entries = settle(
        {"a.pdf": [page(sheet(who, number, 2), place=at) for who, number, at in scans]}, roster=roster
    )
    assert Counter(entry.sheet for entry in entries if entry.status != "doubled") == Counter(roster)
    assert sum(entry.status != "missing" for entry in entries) == len(scans)


def test_a_page_with_a_bare_drawing_may_be_scanned_twice():
    drawn = page(sheet("1"), ideas=[{"text": "", "status": "ok", "confidence": None}])
    assert [entry.status for entry in settle({"a.pdf": [drawn, drawn]})] == ["read", "doubled"]
