"""The app's command, its guards, its frame and its home page."""

import re
from importlib.resources import files
from pathlib import Path

import httpx
import pytest

import ideameter
from benchmarks.browser import PHONE, settled
from ideameter.app.server import make_app
from ideameter.web import site, tickets

expect = pytest.importorskip("playwright.sync_api").expect

MARKUP = "runs/5b & 'ü' #1"
STATIC = [Path(str(files(f"ideameter.{package}")), "static") for package in ("app", "web", "service")]


@pytest.fixture(scope="module")
def run(app, cohort_run):
    return app.add_run(cohort_run, MARKUP)


def test_the_command_prints_its_address_and_leaves_nothing_behind(tmp_path, monkeypatch, capsys):
    def use(_):
        base, key = re.search(r"http\S+", capsys.readouterr().out)[0].split("#")
        with httpx.Client(base_url=base, headers={"Authorization": f"Bearer {key}"}, timeout=60) as client:
            assert client.get("api/app").json()["folder"] == str(tmp_path / "new")
            assert client.get("api/answers").json()["sets"] == []
        raise KeyboardInterrupt

    monkeypatch.setattr(site, "time", type("Clock", (), {"sleep": use}))
    assert ideameter.main(["app", str(tmp_path / "new"), "--no-browser", "--study", "study.yaml"]) == 0
    assert list(tmp_path.iterdir()) == []


def test_every_route_needs_the_key_and_refuses_other_pages(app):
    routes = make_app(app.workspace, "key").openapi()["paths"]
    assert len(routes) > 30
    with httpx.Client(base_url=app.client.base_url) as keyless:
        for path, methods in routes.items():
            for method in methods:
                assert keyless.request(method, path).status_code == 401, path
                assert (
                    app.client.request(method, path, headers={"Sec-Fetch-Site": "same-site"}).status_code
                    == 403
                )
        assert "frame-ancestors 'none'" in keyless.get("/").headers["Content-Security-Policy"]


def test_a_ticket_opens_one_address_for_reading_and_for_a_while(app, monkeypatch):
    def issued():
        return app.client.post("api/tickets", json={"address": "/api/runs?a=%C3%BC"}).json()["address"]

    with httpx.Client(base_url=app.client.base_url) as keyless:
        ticket = issued()
        assert keyless.get(ticket).status_code == 200
        assert keyless.get(ticket, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
        for other in (
            ticket.replace("runs", "app"),
            f"{ticket}&run=b",
            ticket.replace("ticket=", "ticket=9"),
        ):
            assert keyless.get(other).status_code == 401
        assert keyless.post(ticket).status_code == 401
        monkeypatch.setattr(tickets, "_SECONDS", -1)
        assert keyless.get(issued()).status_code == 401


def test_review_reaches_its_own_run_alone(app, run, cohort_run):
    other = app.add_run(cohort_run)
    with ideameter.reviewing(app.folder / other) as address:
        base, key = address.split("#")
        with httpx.Client(base_url=base, headers={"Authorization": f"Bearer {key}"}) as client:
            assert client.get("api/runs").json() == {"runs": []}
            assert client.get("api/review/ideas").status_code == 200
            for name in (run, f"../{Path(run).name}", str(app.folder / run)):
                assert client.get("api/review/ideas", params={"run": name}).status_code == 404


def test_the_home_page_lists_runs_and_a_reload_keeps_the_place(app, run, new_page, axe):
    page = new_page(locale="de-AT", color_scheme="dark", **PHONE)
    page.goto(app.address)
    expect(page.locator("h1")).to_have_text("Einen Kreativitätstest auswerten")
    assert page.url.endswith("/#/")
    axe(page)
    page.get_by_role("link", name=Path(run).name).click()
    page.locator(".run-bar").get_by_role("link", name="Codebuch").click()
    page.get_by_label("Sprache der Seite").select_option("zh")
    page.reload()
    expect(settled(page).locator(".run-bar [aria-current]")).to_have_text("编码表")
    expect(page.locator(".run-bar strong")).to_have_text(Path(run).name)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_an_open_tab_says_how_to_go_on_and_carries_on_after_a_restart(tmp_path, page):
    with ideameter.serving_app(tmp_path) as first:
        page.goto(first)
        page.get_by_role("link", name="Print sheets").first.click()
        settled(page)
    page.get_by_role("link", name="Home").first.click()
    expect(page.locator(".banner")).to_contain_text(f"ideameter app {tmp_path} --port")
    with ideameter.serving_app(tmp_path) as second:
        assert first != second
        expect(page.locator(".banner")).to_contain_text("lacks the key")
        page.context.new_page().goto(second)
        expect(page.locator("h1")).to_have_text("Score a creativity test")
        expect(page.locator(".banner")).to_be_empty()


def test_every_message_has_all_three_languages_with_the_same_values(app, page):
    catalogues = [
        file.relative_to(folder).as_posix()
        for folder in STATIC[:2]
        for file in folder.rglob("*.js")
        if re.search(r"^export const \w+ = messages\(", file.read_text(encoding="utf-8"), re.MULTILINE)
    ]
    assert len(catalogues) > 7
    gaps = app.visit(page).evaluate(
        """async (names) => {
          const values = (text) => [...new Set(JSON.stringify(text).match(/{\\w+}/g))].sort().join();
          const modules = await Promise.all(names.map((name) => import(`./static/${name}`)));
          return modules.flatMap(Object.values).filter((t) => t.texts).flatMap(({ texts }) =>
            Object.keys(texts.en).flatMap((key) => ["de", "zh"]
              .filter((code) => texts[code][key] == null || values(texts[code][key]) !== values(texts.en[key]))
              .map((code) => `${code}: ${key}`)));
        }""",
        catalogues,
    )
    assert gaps == []


def test_a_message_that_names_a_flag_gets_the_apps_own_control(app, page):
    lines = app.visit(page).evaluate(
        "async (text) => (await import('./static/hints.js')).hints(text).map((line) => line.textContent)",
        "Score with --norms, and not --by-school. Settle them with `ideameter review`.",
    )
    assert lines == [
        "In the app, --norms is “Compare students with” on the page “Score answers”.",
        "In the app, ideameter review is the page “Review”.",
    ]


def test_no_page_parses_text_as_html_or_names_another_machine():
    for file in (file for folder in STATIC for file in folder.rglob("*.*")):
        text = file.read_text(encoding="utf-8").replace("http://www.w3.org/2000/svg", "")
        assert not re.search(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|https?://", text), file
