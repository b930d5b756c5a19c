"""The site in Chromium, under a sub-path. Any console error or outside request fails a test."""

import io
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

PAGES = [
    "index.html",
    "lines.html",
    "deep/pictures.html",
    "blocks.html",
    "bibliography.html",
    "search.html",
]
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True}


@pytest.fixture(scope="module")
def site(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    shutil.copytree(built.html, folder / "course/book")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/course/book/"
        server.shutdown()


@pytest.fixture
def visit(browser, site):
    problems, contexts = [], []

    def open_page(path, base=site, **options):
        def only_the_site(route):
            if route.request.url.startswith(base):
                return route.continue_()
            problems.append(route.request.url)
            return route.abort()

        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.route("**", only_the_site)
        page.on("console", lambda message: message.type == "error" and problems.append(message))
        page.on("pageerror", lambda error: problems.append(error))
        page.goto(base + path, wait_until="networkidle")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


def brightness(locator):
    return np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("L"))


def test_every_link_and_image_loads_under_a_sub_path(built, visit):
    assert (built.html / ".nojekyll").exists()
    for path in PAGES:
        page = visit(path)
        addresses = page.eval_on_selector_all("a, img", "tags => tags.map(t => t.href ?? t.src)")
        assert any(address.endswith("/course/book/book.pdf") for address in addresses)
        for address in set(addresses):
            assert "/course/book/" in address
            assert page.request.get(address).ok, address


@pytest.mark.parametrize(("theme", "device"), [("light", {}), ("dark", PHONE)])
def test_axe_finds_nothing_serious(visit, theme, device):
    for path in PAGES:
        page = visit(path, color_scheme=theme, **device)
        page.eval_on_selector_all("details", "boxes => boxes.forEach(box => box.open = true)")
        found = Axe().run(page).response["violations"]
        assert [fault for fault in found if fault["impact"] in ("serious", "critical")] == []


def test_maths_and_explorers_work_from_the_file_system(built, visit):
    page = visit("lines.html", base=built.html.as_uri() + "/")
    assert page.evaluate("[...document.fonts].find(f => f.family == 'Maths').status") == "loaded"
    top, bottom = (part.bounding_box() for part in page.locator("mfrac > *").all())
    assert top["y"] + top["height"] <= bottom["y"]
    page.get_by_role("slider").press("Home")
    expect(page.locator(".tick")).to_have_text("1")
    page.get_by_role("searchbox").fill("variance")
    page.keyboard.press("Enter")
    expect(page.locator("ul.search li")).to_have_count(2)


def test_an_explorer_follows_keys_and_touch_and_offers_its_frame(visit):
    page = visit("lines.html", **PHONE)
    slider, image = (
        page.get_by_role("slider", name="Power"),
        page.locator("#fig-powers .on-light img"),
    )
    before = brightness(image)
    slider.press("ArrowRight")
    expect(slider).to_have_attribute("aria-valuetext", "3")
    image.evaluate("image => image.decode()")
    assert (brightness(image) != before).any()
    slider.tap(position={"x": 3, "y": 20})
    expect(page.locator(".tick")).to_have_text("1")
    with page.expect_download() as download:
        page.locator("#fig-powers .save").click()
    assert download.value.suggested_filename == "powers.0.svg"


def test_without_javascript_an_explorer_is_still_and_folds_still_open(visit):
    page = visit("lines.html", java_script_enabled=False)
    expect(page.locator("#fig-powers .on-light img")).to_be_visible()
    expect(page.locator("input[type=range]")).to_be_hidden()
    for summary, words in [("Solution", "Multiply it by two"), ("Code", "def folded_drawing")]:
        expect(page.get_by_text(words)).to_be_hidden()
        page.locator("summary", has_text=summary).click()
        expect(page.get_by_text(words)).to_be_visible()


def test_the_dark_theme_is_readable_and_remembered(visit):
    page = visit("lines.html", color_scheme="light")
    assert np.median(brightness(page.locator("#fig-line img:visible"))) == 255
    page.get_by_role("button", name="Dark theme").click()
    page.reload(wait_until="networkidle")
    expect(page.locator("#fig-line figcaption")).to_be_visible()
    for part in ("#fig-line img:visible", ".cell_output .scrolls"):
        pixels = brightness(page.locator(part).first)
        assert np.median(pixels) < 40
        assert pixels[:, :60].max() > 140, "the labels on the left are too dim"


def test_on_a_phone_only_wide_blocks_scroll_and_the_menu_opens(visit):
    page = visit("lines.html", **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    for block in ("pre:has-text('end_of_line')", ".scrolls:has-text('column_11')"):
        assert page.locator(block).evaluate("b => (b.scrollLeft = 99, b.scrollLeft)") > 0
        expect(page.locator(block)).to_have_attribute("tabindex", "0")
    expect(page.get_by_role("link", name="PDF")).to_be_in_viewport()
    page.get_by_role("button", name="Contents").tap()
    page.locator("#contents").get_by_text("Pictures").tap()
    expect(page.locator("h1")).to_contain_text("Pictures")


def test_on_a_phone_panels_stack_and_labels_are_legible(built, visit):
    image = visit("lines.html", **PHONE).locator("#fig-line img:visible")
    assert image.evaluate("image => image.currentSrc").endswith("line.narrow.svg")
    svg = (built.html / "files/lines/line.narrow.svg").read_text()
    points = float(re.search(r'width="([\d.]+)pt"', svg)[1])
    smallest = 100 * min(map(float, re.findall(r"scale\(([\d.]+) -", svg)))
    assert smallest * image.bounding_box()["width"] / points >= 10
    stacked = (built.html / "files/blocks/half.narrow.svg").read_text()
    assert stacked.count("<!-- up -->") == 3
    width, height = map(float, re.findall(r'="([\d.]+)pt"', stacked)[:2])
    assert height > 1.5 * width


def test_tabs_switch_and_terms_and_names_lead_to_their_entries(visit):
    page = visit("blocks.html")
    expect(page.get_by_text("Second tab’s text")).to_be_hidden()
    page.get_by_text("Second tab", exact=True).click()
    expect(page.get_by_text("Second tab’s text")).to_be_visible()
    widths = [
        page.locator(part).bounding_box()["width"]
        for part in ("#fig-half", "#fig-half img:visible")
    ]
    assert widths[1] == pytest.approx(widths[0] / 2, abs=1)
    for words, entry in [("slope", "Slope"), ("bv.decompose", "decompose")]:
        page = visit("blocks.html")
        page.get_by_role("link", name=words, exact=True).click()
        expect(page.locator(":target")).to_contain_text(entry)


def test_search_lists_chapters_with_clean_snippets_or_says_there_are_none(visit):
    page = visit("search.html?q=variance")
    expect(page.locator("ul.search .context")).to_have_count(2)
    results = page.locator("ul.search").inner_text()
    assert "Bagging lowers variance (Breiman, 1996)" in results
    assert not set(results) & set("{}`\\$")
    page = visit("search.html?q=zxqvjk")
    expect(page.locator(".search-summary")).to_contain_text("did not match")
    expect(page.locator("ul.search li")).to_have_count(0)
