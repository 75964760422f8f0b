import pytest

from ideameter.scoring.provisional import JUNK, hold_back_further


def ideas_with(chances, **more):
    shared = {
        "school": "",
        "wave": "",
        "student_id": "1",
        "status": "ok",
        "held_for": None,
        "review_reason": None,
    }
    return [shared | {"item": place % 2, "junk": chance} | more for place, chance in enumerate(chances)]


@pytest.mark.parametrize(
    ("chances", "held_for"),
    [
        ([0.4, 0.6, 0.3, 0.5, 0.7, 0.4], JUNK),
        ([0.4, 0.6, 0.3, 0.5, 0.7, 0.4, 0.01, 0.02], JUNK),
        ([0.4, 0.6, 0.3, 0.5, 0.7, 0.4, 0.01, 0.02, 0.05, 0.05], None),
        ([0.7, 0.7], None),
    ],
    ids=["only odd ideas", "a few plain ones", "many plain ones", "too few to tell"],
)
def test_a_student_with_mostly_odd_ideas_is_held_back(chances, held_for):
    ideas = ideas_with(chances)
    hold_back_further(ideas)
    assert {idea["held_for"] for idea in ideas} == {held_for}


def test_odd_ideas_that_a_reviewer_accepted_are_above_doubt():
    ideas = ideas_with([0.6] * 8, review="accept")
    hold_back_further(ideas)
    assert not any(idea["held_for"] for idea in ideas)
