import httpx
import pytest

import ideameter
from ideameter.review.log import read_log
from tests.review.cohort import MARKUP, idea, score

expect = pytest.importorskip("playwright.sync_api").expect


def test_a_review_by_keyboard_alone(run, browser):
    with ideameter.reviewing(run.folder, reviewer="R 1") as address:
        page, requests, faults = browser.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", faults.append)
        page.goto(address)
        keys, reading = page.keyboard, page.locator(".reading")

        def answer(key, text):
            keys.press(key)
            expect(page.locator("dialog")).to_be_visible()
            keys.insert_text(text)
            keys.press("Enter")
            expect(page.locator("dialog")).to_be_hidden()

        expect(reading).to_have_text("(not read)")
        answer("e", "雨伞\n<b>wings</b>")
        expect(page.locator("#detail canvas")).to_be_visible()
        keys.press("r")
        keys.press("r")
        keys.press("u")
        expect(page.locator("#progress")).to_contain_text("yet: 4")

        keys.press("/")
        keys.type("5\n")
        expect(page.locator("#list li")).to_have_count(2)
        expect(page.locator("#list")).to_contain_text(MARKUP)
        page.locator("#list li", has_text="太阳能板").click()
        expect(reading).to_have_text(MARKUP)
        assert page.locator("img, b").count() == 0
        answer("n", "<i>solar</i>")
        expect(page.locator(".reasons")).to_contain_text("<i>solar</i>")
        answer("g", "rocket")
        expect(page.locator(".reasons")).to_contain_text("rocket engine")

        other = browser.new_page()
        other.goto(address)
        other.fill("#student", "5")
        expect(other.locator("#list li")).to_have_count(2)
        other.locator("#list li", has_text="太阳能板").click()
        expect(other.locator(".reading")).to_have_text(MARKUP)
        answer("m", "basket")
        expect(page.locator("#status")).to_have_text("Stored: move")
        other.keyboard.press("r")
        expect(other.locator("#error")).to_contain_text("another tab")

        page.get_by_role("button", name="Update scores").press("Enter")
        expect(page.locator("#status")).to_contain_text("up to date", timeout=120_000)
        assert faults == []
        assert {url.split("/")[2] for url in requests} == {address.split("/")[2]}
    kinds = ["correct", "reject", "reject", "undo", "rename", "merge", "move"]
    assert [(own.kind, own.who) for own in read_log(run.folder)] == [(kind, "R 1") for kind in kinds]
    assert (score(run, "10").fluency, score(run, "7").provisional, score(run, "8").provisional) == (
        2,
        False,
        True,
    )
    assert idea(run, "5", MARKUP).concept == "a basket"


def test_only_the_page_itself_can_read_or_decide(run):
    with ideameter.reviewing(run.folder) as address:
        base, key = address.split("#")
        own = {"Authorization": f"Bearer {key}"}
        choice = {"kind": "reject", "idea_id": idea(run, "1", "wings").idea_id}
        for headers, status in [({}, 401), (own | {"Origin": "http://localhost:1"}, 403), (own, 200)]:
            assert httpx.get(f"{base}api/ideas", headers=headers).status_code == status
            assert httpx.post(f"{base}api/decisions", json=choice, headers=headers).status_code == status
        assert "frame-ancestors 'none'" in httpx.get(base).headers["Content-Security-Policy"]
        assert httpx.post(f"{base}api/decisions", json={"kind": "merge"}, headers=own).status_code == 422
    assert len(read_log(run.folder)) == 1
