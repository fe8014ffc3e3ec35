import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from opinionmill import make_report
from opinionmill.report.page import quotes

HOSTILE = "</script><script>document.title='run'</script><img src=x onerror=\"document.title='run'\"><!--"


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report offline, and fails the test on any error, breach of policy or request."""
    problems, contexts = [], []

    def open_report(records, **options):
        file = tmp_path / "report.html"
        make_report(records).save(file)
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url == file.as_uri() or problems.append(request.url))
        page.goto(file.as_uri())
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert problems == []


def complaints(page):
    return page.get_by_role("list", name="Complained about").get_by_role("listitem")


def test_choosing_a_product_narrows_the_figures_and_the_quotes(visit, shop):
    page = visit(shop)
    expect(complaints(page).first).to_contain_text("216 30%")
    page.select_option("#product", label="Beta (360)")
    expect(complaints(page).first).to_contain_text("180 50%")
    complaints(page).first.get_by_role("button").click()
    expect(page.locator("#showing")).to_have_text("180 reviews, clearest first.")
    expect(page.locator("#quotes")).not_to_contain_text("Alpha")
    page.keyboard.press("Escape")
    page.select_option("#product", index=0)
    expect(complaints(page).first).to_contain_text("216 30%")


def test_a_topic_can_be_found_by_any_of_its_terms_even_far_down_the_list(visit, record):
    parts = [
        "lens",
        "strap",
        "grip",
        "flash",
        "menu",
        "dial",
        "hood",
        "port",
        "cable",
        "photo",
        "photo",
        "image",
    ]
    page = visit([record(f"[{part}] {{-bad}}") for part in parts + parts[:9] * 4])
    expect(complaints(page)).to_have_count(8)
    page.fill("#find", "IMAGE")
    expect(complaints(page).get_by_role("button")).to_have_text(["photo"])
    page.fill("#find", "zebra")
    expect(page.get_by_text("No such topic among the complaints")).to_be_visible()
    page.fill("#find", "")
    page.locator("#topics").get_by_role("button", name="Show 2 more").click()
    expect(complaints(page)).to_have_count(10)


def test_a_count_leads_by_keyboard_to_a_phrase_a_quote_and_its_row(visit, shop):
    page = visit(shop)
    opener = page.locator("#short").get_by_role("button", name="battery").first
    opener.press("Enter")
    page.get_by_role("button", name="awful 72").press("Enter")
    expect(page.get_by_role("button", name="awful 72")).to_be_focused()
    expect(page.locator("#showing")).to_contain_text("72 reviews")
    quote = page.locator("#quotes li").first
    expect(quote.locator("blockquote b")).to_have_text("battery")
    expect(quote.locator("blockquote mark")).to_have_text("awful")
    quote.locator("summary").press("Enter")
    row = int(quote.locator("summary").inner_text().split()[1])
    expect(quote.locator("details p")).to_have_text(shop[row - 1]["text"])
    page.get_by_role("button", name="More quotes").click()
    expect(page.locator("#quotes li")).to_have_count(40)
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()


def test_cells_changes_and_happy_customers_lead_to_just_their_reviews(visit, shop):
    page = visit(shop)
    for opener, count in (
        (page.locator(".matrix.negative").get_by_role("button", name="10%"), 36),
        (page.locator("#time").get_by_role("button", name="Complaints about strap rose"), 108),
        (page.get_by_role("list", name="What happy customers dislike").get_by_role("button"), 108),
    ):
        opener.click()
        expect(page.locator("#showing")).to_have_text(f"{count} reviews, clearest first.")
        page.get_by_role("button", name="Close").click()


def test_a_large_file_carries_a_sample_says_so_and_quotes_every_listed_phrase(
    visit, shop, record, monkeypatch
):
    monkeypatch.setattr(quotes, "MOST_QUOTES", 30)
    page = visit([*shop, record("[battery] {-meh}", product="Beta", rating=1)])
    complaints(page).first.get_by_role("button").click()
    expect(page.locator("#showing")).to_contain_text("of the 217 reviews")
    assert page.locator("#quotes li").count() < 20
    page.get_by_role("button", name="meh 1").click()
    expect(page.locator("#quotes blockquote")).to_have_text("battery meh")


def test_markup_in_any_cell_stays_text(visit, record):
    name = f'\'" onfocus="{HOSTILE}'
    marked = f"😀 {HOSTILE} [<b>'lens\"</b>] {{-<i>bad</i>}}"
    page = visit([record(marked, product=name), record("[__proto__] {+good}", product="constructor")])
    page.select_option("#product", index=1)
    complaints(page).first.get_by_role("button").click()
    expect(page.locator("#quotes mark").first).to_have_text("<i>bad</i>")
    assert HOSTILE in page.locator("#quotes").text_content()
    expect(page.locator("#evidence-title")).to_contain_text(name)
    assert page.locator("img, [onfocus]").count() == 0
    assert page.locator("script:not([type])").count() == 1
    assert page.title() != "run"


def test_the_policy_stops_a_script_that_is_not_the_pages_own(browser, record):
    page = browser.new_page()
    page.set_content(
        make_report([record("{+good}")]).html().replace("<h1>", "<script>document.title='run'</script><h1>")
    )
    expect(page.locator("html")).to_have_class("live")
    assert page.title() != "run"
    page.close()


def test_nothing_spills_over_a_narrow_screen(visit, shop, record):
    long = [record(f"[{'x' * 200}] {{-{'y' * 200}}}", product="z" * 200, rating=1)]
    page = visit(shop + long, viewport={"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.select_option("#product", index=3)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    complaints(page).first.get_by_role("button").click()
    assert page.locator("dialog").evaluate("dialog => [dialog.clientWidth, dialog.scrollWidth]") == [320, 320]


def test_a_section_without_its_column_says_why(visit, record):
    page = visit([record("It came on Monday.", product="only")])
    expect(page.locator("#products")).to_contain_text("names only one product")
    expect(page.locator("#time")).to_contain_text("No date column was found")
    expect(page.locator("#stars")).to_contain_text("--rating-column")
    expect(page.locator("#short")).to_contain_text("With only 1 review")


def test_the_figures_need_no_javascript(visit, shop):
    expect(complaints(visit(shop, java_script_enabled=False)).first).to_contain_text("216 30%")


def test_the_downloaded_sheet_regroups_the_next_report(visit, shop, tmp_path):
    page = visit(shop)
    with page.expect_download() as download:
        page.get_by_role("link", name="download the sheet").click()
    sheet = tmp_path / download.value.suggested_filename
    sheet.write_bytes(Path(download.value.path()).read_bytes().replace(b"strap,strap", b"strap,battery"))
    assert "324 of 720" in make_report(shop, topics=sheet).findings[0].detail
