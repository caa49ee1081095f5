"""The pages in headless Chromium."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.render.test_markup import HOSTILE

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--host-resolver-rules=MAP * ~NOTFOUND"])


@pytest.fixture
def show(browser):
    """Opens a page, which must ask for nothing else and raise no error or dialog."""
    page, events = browser.new_page(), []
    for kind in ("pageerror", "console", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: request.is_navigation_request() or events.append(request))

    def open_page(path):
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert not events


def record(path, sentences, clusters, name="note"):
    path.write_text(json.dumps({"doc_key": name, "sentences": sentences, "clusters": clusters}))
    return path


def test_a_click_follows_an_entity_through_a_long_text(cli, show, tmp_path):
    sentences = [["Ann", "saw", "her", "son", "."]] * 4000
    sons = [[at + 2, at + 3] for at in (0, 10_000, 19_995)]
    ann = [[at + word, at + word] for at in range(0, 20_000, 5) for word in (0, 2)]
    cli("convert", record(tmp_path / "long.jsonl", sentences, [sons, ann, [[1, 1]]]), tmp_path / "long.html")
    page = show(tmp_path / "long.html")
    assert page.locator("li").all_text_contents() == ["Ann8,000", "her son3"]
    outer, inner = page.locator("mark:has(mark)").first, page.locator("mark mark").first
    colour = "element => getComputedStyle(element).backgroundColor"
    assert outer.evaluate(colour) != inner.evaluate(colour)
    assert not page.locator("mark").last.evaluate("element => element.checkVisibility({contentVisibilityAuto: true})")

    page.locator("li button").last.click()
    expect(page.locator("mark.followed")).to_have_text(["her son"] * 3)
    page.keyboard.press("p")
    expect(page.locator("#place")).to_have_text("3 of 3")
    expect(page.locator("mark.current")).to_be_in_viewport()
    page.locator("mark.current mark").click()
    expect(page.locator("#name")).to_have_text("Ann")
    page.locator("#next").click()
    expect(page.locator("#place")).to_have_text("1 of 8000")
    page.keyboard.press("Escape")
    expect(page.locator(".followed, nav:visible")).to_have_count(0)


def test_text_stays_text(cli, show, tmp_path):
    source = record(tmp_path / "in.jsonl", [[HOSTILE, HOSTILE]], [[[0, 0], [1, 1]]], HOSTILE)
    cli("convert", source, tmp_path / "page.html")
    page = show(tmp_path / "page.html")
    page.locator("mark").first.click()
    assert page.title() == HOSTILE
    expect(page.locator("#name, h1, mark, li bdi")).to_have_text([HOSTILE] * 5)
    cli(
        "score",
        source,
        record(tmp_path / "empty.jsonl", [[HOSTILE, HOSTILE]], [], HOSTILE),
        "--html",
        tmp_path / "s.html",
    )
    expect(show(tmp_path / "s.html").locator("h1, mark, li bdi")).to_contain_text([HOSTILE] * 4)


def test_the_score_page_sorts_mistakes_into_their_kinds(cli, show, tmp_path):
    words = ["Ann", "she", "her", "Bob", "Cy", "Di", "rain"]
    key = record(
        tmp_path / "key.jsonl", [words[:3], words[3:]], [[[0, 0], [1, 1], [2, 2]], [[3, 3]], [[4, 4]], [[5, 5]]]
    )
    response = record(tmp_path / "response.jsonl", [words], [[[0, 0], [1, 1]], [[2, 2]], [[3, 3], [4, 4]], [[6, 6]]])
    assert cli("score", key, response, "--html", tmp_path / "page.html").out == cli("score", key, response).out
    page = show(tmp_path / "page.html")
    assert page.locator("summary").all_text_contents() == ["Split (1)", "Merged (1)", "Missed (1)", "Spurious (1)"]
    assert page.locator("li").all_text_contents() == ["Ann3 in 2", "Bob2 in 2", "Di1", "rain1"]
    assert page.locator(".wrong").all_text_contents() == ["Di", "rain"]
    assert page.locator("article p > span").all_text_contents() == ["Ann she her"] * 2 + ["Bob Cy Di rain"] * 2
    page.locator("li button").first.click()
    expect(page.locator("mark.followed")).to_have_text(words[:3] * 2)
