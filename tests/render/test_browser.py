"""The pages in headless Chromium."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.cast.support import resolved
from tests.cast.test_speakers import talk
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
    expect(page.locator("mark.current.misplaced")).to_have_text("her")
    expect(page.locator("#place")).to_have_text("1 of 1")
    page.locator("mark").get_by_text("Bob").first.click()
    expect(page.locator("mark.followed")).to_have_text(["Bob", "Bob"])


def test_head_matching_shows_the_heads_and_says_so(cli, show, cuentos, tmp_path):
    cli("score", cuentos, cuentos, "--html", tmp_path / "page.html")
    page = show(tmp_path / "page.html")
    assert page.locator("mark u").count()
    expect(page.locator("aside").first).to_contain_text("same head")


def test_each_paragraph_runs_the_way_of_most_of_its_letters(cli, show, saved, tmp_path):
    text = '"שלום!" said Anna to her son.\n\nשלום לך ולכולם, Anna.\n\n* * *\n\nShe left.'
    cli("convert", saved(text), tmp_path / "page.html")
    blocks = show(tmp_path / "page.html").locator("article > div")
    assert blocks.evaluate_all("all => all.map(each => getComputedStyle(each).direction)") == ["ltr", "rtl", "ltr"]
    assert "".join(blocks.all_text_contents()) == text


@pytest.fixture
def book(cli, tmp_path):
    ending = "\n[Ada|0] and [Cy|2] met [Bram|1].\n\n" + "Then the long day went by.\n\n" * 40
    resolved(tmp_path, "".join(f"Chapter {number}\n\n{talk()}{ending}" for number in range(1, 6)))
    (tmp_path / "out.jsonl").write_text((tmp_path / "out.jsonl").read_text("utf-8") * 3, "utf-8")
    assert cli("convert", tmp_path / "out.jsonl", tmp_path / "book.html").status == 0
    return tmp_path / "book.html"


def test_a_book_is_read_by_keyboard(show, book):
    page = show(book)
    first = page.locator("section").first
    assert first.locator("q").first.get_attribute("data-speaker") == "Ada"
    expect(first.locator(".network g, li svg")).to_have_count(6)
    first.locator("select").select_option(label="Chapter 4")
    expect(first.locator("b").nth(3)).to_be_in_viewport()
    page.keyboard.press("l")
    first.locator("input").fill("bra")
    expect(first.locator("li:visible bdi")).to_have_text(["Bram"])
    for key in ("ArrowDown", "Enter", "n", "n"):
        page.keyboard.press(key)
    expect(page.locator("#place")).to_contain_text("3 of")
    page.wait_for_timeout(200)
    before = page.evaluate("scrollY")
    page.keyboard.press("Space")
    expect(page.locator("mark.current")).not_to_be_in_viewport()
    assert page.evaluate("scrollY") > before
    expect(page.locator("#place")).to_contain_text("3 of")


def test_on_a_phone_the_list_and_each_document_are_within_reach(show, book):
    page = show(book)
    page.set_viewport_size({"width": 360, "height": 640})
    page.locator("#documents").select_option(index=2)
    expect(page.locator("h1").last).to_be_in_viewport()
    page.locator("#list").click()
    page.locator("aside.open li button").first.click()
    expect(page.locator("section").last.locator("mark.current")).to_be_in_viewport()
    assert min(button.bounding_box()["height"] for button in page.locator("button:visible").all()) >= 44
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.fixture
def novel(cli, tmp_path):
    """Ann is in the first chapter and the third. Lines are wrapped, as in a Gutenberg book."""
    walk = "It was a long way to the ferry, and the road was wet, and the wind\nwas cold all day.\n\n" * 60
    speech = '"Go," said [Mr. Darcy|1].\n\n"Now," said [Mr. Darcy|1].\n\n'
    parts = ["[Ann|0] met [Emerson|2].\n\n", speech, "[Ann|0] saw [her|0] boat.\n\n"]
    resolved(tmp_path, "".join(f"CHAPTER {n}\n\n{walk}{own}{walk}" for n, own in enumerate(parts, 1)))
    cli("convert", tmp_path / "out.jsonl", tmp_path / "novel.html")
    return tmp_path / "novel.html"


def test_following_a_character_through_the_chapters(show, novel):
    page = show(novel)
    page.locator("li button", has_text="Ann").locator("bdi").click()
    expect(page.locator("aside option")).to_have_text(
        ["Chapters (3)", "CHAPTER 1 (1)", "CHAPTER 2 (0)", "CHAPTER 3 (2)"]
    )
    page.locator("aside select").select_option(index=3)
    expect(page.locator("#place")).to_have_text("2 of 3")
    expect(page.locator("mark.current")).to_be_in_viewport()
    page.keyboard.press("n")
    page.locator("aside select").select_option(index=2)
    expect(page.locator("article b").nth(1)).to_be_in_viewport()
    page.keyboard.press("n")
    expect(page.locator("#place")).to_have_text("2 of 3")
    expect(page.locator("aside select")).to_have_value("c2")
    page.go_back()
    expect(page.locator("article b").nth(1)).to_be_in_viewport()
    chart = page.locator("li button", has_text="Ann").locator("svg")
    for share, place in ((0.05, "1 of 3"), (0.7, "2 of 3")):
        chart.click(position={"x": share * chart.bounding_box()["width"], "y": 5})
        expect(page.locator("#place")).to_have_text(place)


def test_each_paragraph_of_speech_has_a_label_that_lights_its_speaker_up_in_place(show, novel):
    page = show(novel)
    expect(page.locator("q")).to_have_count(2)
    page.locator("q").last.click()
    expect(page.locator("#place")).to_have_text("2 of 2")
    expect(page.locator("q").last).to_be_in_viewport()


def test_the_keyboard_and_the_search(show, novel):
    page = show(novel)
    page.keyboard.press("l")
    for typed, names in {"zed": [], "person": [], "son": ["Emerson"], "mr darcy": ["Mr. Darcy"]}.items():
        page.locator("input:focus").fill(typed)
        expect(page.locator("li:not([hidden]) button > bdi")).to_have_text(names)
        expect(page.locator("output")).to_have_text("" if names else "No name matches.")
    page.keyboard.press("Enter")
    expect(page.locator("#name")).to_have_text("Mr. Darcy")
    for key in ("Escape", "l", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("li button:focus")).to_have_count(1)
    page.locator("aside select").select_option(index=1)
    page.locator("aside select").focus()
    for _ in range(2):
        page.keyboard.press("ArrowDown")
    expect(page.locator("article b").last).to_be_in_viewport()
    expect(page.locator("aside select")).to_be_focused()


def test_a_book_on_a_phone(show, novel):
    page = show(novel)
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.locator("h1").evaluate("e => parseFloat(getComputedStyle(e).paddingTop)") >= 48
    expect(page.locator("article i").first).to_have_css("white-space", "normal")
    page.locator("q").first.click()
    assert page.locator("#name").evaluate("element => element.scrollWidth <= element.clientWidth")


def test_the_menu_of_documents_follows_the_scroll_and_narration_sets_the_direction(cli, show, saved, tmp_path):
    texts = ["He said “السلام عليكم ورحمة الله” to her.\n\n" * 100, "Ann left.\n\n" * 100]
    cli("convert", saved("\n".join(json.dumps({"text": each}) for each in texts)), tmp_path / "a.html")
    page = show(tmp_path / "a.html")
    expect(page.locator("[dir=rtl]")).to_have_count(0)
    page.keyboard.press("End")
    expect(page.locator("#documents")).to_have_js_property("selectedIndex", 1)


def test_the_network_of_a_file_with_no_types_has_no_places(cli, show, tmp_path):
    names = ["Ann", "she", "Bo", "he", "Cy", "him", "London"]
    clusters = [[[0, 0], [1, 1]], [[2, 2], [3, 3]], [[4, 4], [5, 5]], [[6, 6]]]
    cli("convert", record(tmp_path / "a.jsonl", [names], clusters), tmp_path / "a.html")
    expect(show(tmp_path / "a.html").locator(".network text")).to_have_text(["Ann", "Bo", "Cy"])
