import csv
import io
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

from opinionmill import make_report
from opinionmill.report.page import selection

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

    def open_report(records, address="", since=None, **options):
        file = tmp_path / "report.html"
        make_report(records, since=since).save(file)
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on(
            "request",
            lambda request: request.url.startswith((file.as_uri(), "blob:")) or problems.append(request.url),
        )
        page.goto(f"{file.as_uri()}#{address}")
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert problems == []


TOPICS = "view=topic"


def complaints(page):
    return page.get_by_role("list", name="Complained about").get_by_role("listitem")


def problems(page):
    return page.get_by_role("list", name="Problems", exact=True).get_by_role("listitem")


def showing(page):
    return page.locator("dialog .showing")


def quotes(page):
    return page.locator("dialog .quotes li")


def test_the_page_leads_with_problems_and_a_product_narrows_every_part_of_it(visit, shop):
    page = visit(shop)
    expect(page.get_by_role("list", name="What to fix").get_by_role("listitem").first).to_contain_text(
        "Battery"
    )
    expect(problems(page).first).to_contain_text("216 30%")
    page.select_option("#scope", label="Beta (360)")
    expect(problems(page).first).to_contain_text("180 50%")
    expect(page.locator(".lede")).to_contain_text("Beta · 360 reviews")
    expect(page.locator(".lede")).to_contain_text("rated 3.7")
    expect(page.locator("#method tr").first).to_have_text("Counted360")
    page.get_by_role("button", name="Topics").click()
    expect(page.locator("#groups")).to_contain_text("battery 180")
    for heading in page.locator("#figures h2").all_inner_texts():
        assert heading.endswith(": Beta") or heading.startswith("All products")
    complaints(page).first.get_by_role("button").first.click()
    expect(showing(page)).to_have_text("180 reviews, clearest first.")
    expect(page.locator("dialog .quotes")).not_to_contain_text("Alpha")
    page.keyboard.press("Escape")
    page.select_option("#scope", index=0)
    expect(complaints(page).first).to_contain_text("216 30%")


def test_a_link_a_reload_and_back_restore_the_view(visit, shop):
    page = visit(shop)
    page.select_option("#scope", label="Beta (360)")
    page.get_by_role("button", name="Topics").click()
    page.get_by_role("link", name="Stars").click()
    page.get_by_role("list", name="Stars lost").get_by_role("button", name="battery").click()
    page.locator("dialog").get_by_role("button", name="awful 72").click()
    linked = page.context.new_page()
    linked.goto(page.url)
    page.reload()
    for one in (linked, page):
        expect(showing(one)).to_have_text("72 reviews, clearest first.")
        expect(one.locator("#stars h2")).to_have_text("What costs stars: Beta")
    expect(linked.locator("#stars h2")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    page.go_back()
    page.go_back()
    expect(problems(page).first).to_contain_text("180 50%")
    page.go_back()
    expect(problems(page).first).to_contain_text("216 30%")
    page.go_forward()
    expect(page.locator("#scope option:checked")).to_have_text("Beta (360)")


def test_searching_and_filtering_recount_the_problems_and_are_in_the_address(visit, shop):
    page = visit(shop)
    heading = page.locator("#matches h2")
    page.fill("#search", 'STRAP "is sharp"')
    expect(heading).to_contain_text("108 reviews")
    expect(page.locator("#figures")).to_be_hidden()
    expect(page.locator("#matches .quotes mark.found").first).to_have_text("is sharp")
    page.fill("#search", "battery")
    page.select_option("#rating", label="Rated 2")
    page.fill("#from", "2024-03-01")
    page.fill("#to", "2024-04-15")
    fields = [one["fields"] for one in shop if "battery" in one["text"]]
    count = sum(one["rating"] == 2 and "2024-03" < one["date"] < "2024-05" for one in fields)
    page.reload()
    expect(heading).to_have_text(f"{count} reviews: with “battery” · rated 2 · 2024-03-01 to 2024-04-15")
    expect(page.locator("#search")).to_have_value("battery")
    page.get_by_role("list", name="Their problems").get_by_role("button", name=f"{count} 100%").click()
    expect(showing(page)).to_have_text(f"{count} reviews, clearest first.")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Clear").click()
    expect(problems(page).first).to_contain_text("216 30%")
    page.fill("#search", "(zebra[")
    expect(heading).to_contain_text("0 reviews")


def test_a_survey_narrows_to_one_question(visit, record):
    liked, disliked = record("The [staff] were {+kind}."), record("The [room] was {-dirty}.")
    both = record("The [staff] were {+kind}.\n\nThe [room] was {-dirty}.")
    cut = len(liked["text"])
    both["parts"] = [
        {"column": "Liked", "start": 0, "end": cut},
        {"column": "Q2", "question": "Disliked", "start": cut + 2, "end": cut + 2 + len(disliked["text"])},
    ]
    liked["parts"] = both["parts"][:1]
    page = visit([both] * 4 + [liked] * 2)
    page.locator("#questions").get_by_role("button", name="4 answers").click()
    expect(quotes(page).locator("blockquote")).to_have_text([disliked["text"]] * 4)
    page.keyboard.press("Escape")
    page.select_option("#scope", label="Liked (6)")
    expect(problems(page)).to_have_count(0)
    page.select_option("#scope", label="Disliked (4)")
    expect(problems(page).first).to_contain_text("4 100%")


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
    page = visit([record(f"[{part}] {{-bad}}") for part in parts + parts[:9] * 4], TOPICS)
    expect(complaints(page)).to_have_count(8)
    page.fill("#find", "IMAGE")
    expect(complaints(page).locator(".name")).to_have_text(["photo"])
    page.fill("#find", "zebra")
    expect(page.get_by_text("No such topic among the complaints")).to_be_visible()
    page.fill("#find", "")
    page.locator("#ranking").get_by_role("button", name="Show 2 more").first.click()
    expect(complaints(page)).to_have_count(10)


def test_a_count_leads_by_keyboard_to_a_phrase_a_quote_and_its_row(visit, shop):
    page = visit(shop, TOPICS)
    opener = page.locator("#short").get_by_role("button", name="battery").first
    opener.press("Enter")
    page.locator("dialog").get_by_role("button", name="awful 72").press("Enter")
    expect(page.locator("dialog").get_by_role("button", name="awful 72")).to_be_focused()
    expect(showing(page)).to_contain_text("72 reviews")
    quote = quotes(page).first
    expect(quote.locator("blockquote b")).to_have_text("battery")
    expect(quote.locator("blockquote mark")).to_have_text("awful")
    quote.locator("summary").press("Enter")
    row = int(quote.locator("summary").inner_text().split()[1])
    expect(quote.locator("details p")).to_have_text(shop[row - 1]["text"])
    more = page.get_by_role("button", name="More quotes")
    for first_new in (20, 40, 60):
        more.press("Enter")
        expect(quotes(page).nth(first_new)).to_be_focused()
    expect(more).to_be_hidden()
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()


# Each control's words, and how many reviews it opens.
OPENED = """() => [...document.querySelectorAll(":is(header, #figures) [data-quotes]")].map((control) => {
    const query = withoutBlanks({ ...parseQuery(byId("scope").value), ...queryOf(control) });
    return [control.getAttribute("class") ?? "", control.textContent.trim(), select(query).length];
})"""


@pytest.mark.parametrize("address", ["", TOPICS, "product=Beta", f"{TOPICS}&product=Alpha"])
def test_every_number_opens_just_the_reviews_that_it_counts(visit, shop, address):
    page = visit(shop, address, since="2024-10-01")
    checked = 0
    for kind, words, opened in page.evaluate(OPENED):
        if kind != "link" and (counts := re.findall(r"(?<![\d.])\d+(?![\d.]*%|\.\d|\d)", words)):
            assert (
                str(opened) in counts or "fell" in words or "on average" in words or "fit no problem" in words
            ), words
            checked += 1
    assert checked > 90


def test_a_chart_point_a_change_and_a_cell_open_their_quotes(visit, shop):
    page = visit(shop, TOPICS, since="2024-07-01")
    for opener, count in (
        (page.locator(".large .negative circle").last, 36),
        (page.locator(".multiples .note", has_text="Highest: Jul 2024").get_by_role("button"), 18),
        (page.locator(".matrix.negative").get_by_role("button", name="10%"), 36),
        (page.locator("#time").get_by_role("button", name="Complaints about strap rose"), 108),
        (
            page.locator("#since tr", has=page.get_by_role("img", name="clearly rose"))
            .locator(".figure")
            .first,
            108,
        ),
    ):
        opener.click()
        expect(showing(page)).to_have_text(f"{count} reviews, clearest first.")
        page.get_by_role("button", name="Close").click()


def test_a_long_review_opens_whole_with_its_quote_marked(visit, record):
    long = record("😀 It came on Monday. " * 200 + "The [lens] is {-soft}. " + "That is all. " * 200)
    page = visit([long], f"{TOPICS}&quotes=open&q.topic=lens")
    expect(quotes(page).locator("blockquote")).to_have_text("The lens is soft.")
    assert quotes(page).locator("details p").text_content() == long["text"]
    expect(quotes(page).locator("details mark")).to_have_text("soft")


def test_all_quotes_are_copied_downloaded_and_printed_once(visit, record):
    records = [record(f"=Day {number}, the [lens] is {{-soft}}.") for number in range(100, 170)]
    page = visit(records, "quotes=open&q.topic=lens", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    expect(showing(page)).to_contain_text("Copied the quotes of 70 reviews")
    assert len(set(page.evaluate("navigator.clipboard.readText()").splitlines())) == 70
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    rows = csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
    assert sorted(row["quote"] for row in rows) == [f"'{one['text']}" for one in records]
    sheets = PdfReader(io.BytesIO(page.pdf())).pages
    printed = " ".join(sheet.extract_text() for sheet in sheets)
    assert len(sheets) > 1
    assert sorted(re.findall(r"Day\s*(\d+)", printed)) == [str(number) for number in range(100, 170)]
    assert "In short" not in printed


def test_a_large_file_counts_every_review_and_carries_a_quote_for_each_phrase(
    visit, shop, record, monkeypatch
):
    monkeypatch.setattr(selection, "MOST_CHARACTERS", 6000)
    page = visit([*shop, record("[battery] {-meh}", product="Beta", rating=1)], TOPICS)
    complaints(page).first.get_by_role("button").first.click()
    expect(showing(page)).to_contain_text("of the 217 reviews")
    page.locator("dialog").get_by_role("button", name="meh 1").click()
    expect(quotes(page).locator("blockquote")).to_have_text("battery meh")
    page.keyboard.press("Escape")
    page.fill("#search", "lens")
    expect(page.locator("#matches")).to_contain_text("only those were searched")


def test_a_report_works_inside_a_notebook_and_cannot_reach_it(browser, shop):
    page = browser.new_page()
    page.set_content(f"<h1>Notebook</h1>{make_report(shop)._repr_html_()}")
    frame = page.frame_locator("iframe")
    frame.get_by_role("link", name="Stars").click()
    problems(frame).first.get_by_role("button").first.click()
    expect(showing(frame)).to_have_text("216 reviews, clearest first.")
    assert (
        page.frames[1].evaluate("() => { try { return parent.document.title } catch { return null } }")
        is None
    )
    page.close()


def test_markup_in_any_cell_stays_text(visit, record):
    name = f'\'" onfocus="{HOSTILE}'
    marked = f"😀 {HOSTILE} [<b>'lens\"</b>] {{-<i>bad</i>}}"
    page = visit(
        [record(f"{marked} {n}", product=name) for n in range(4)]
        + [record("[__proto__] {+good}", product="constructor")]
    )
    page.select_option("#scope", index=1)
    page.fill("#search", "<img")
    page.get_by_role("list", name="Their problems").get_by_role("button").first.click()
    expect(page.locator("dialog mark:not(.found)").first).to_have_text("<i>bad</i>")
    assert HOSTILE in page.locator("dialog .quotes").text_content()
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


# The words of ordinary length that are drawn on two lines.
BROKEN_WORDS = """() => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
    while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\\b[a-z]{4,16}\\b/gi)) {
        const range = new Range();
        range.setStart(walker.currentNode, word.index);
        range.setEnd(walker.currentNode, word.index + word[0].length);
        if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
    }
    return broken;
}"""


@pytest.mark.parametrize("address", ["", TOPICS])
def test_a_narrow_screen_keeps_words_whole_and_nothing_spills_over(visit, shop, record, address):
    long = [record(f"[{'x' * 200}] {{-{'y' * 200}}}", product="z" * 200, rating=1)]
    long += [
        record("The [synchronisation] is {-unresponsive}.", product="Alpha", rating=1, date="2024-12-01")
    ] * 20
    page = visit(shop + long, address, since="2024-11-01", viewport={"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate(BROKEN_WORDS) == []
    page.select_option("#scope", index=3)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.locator("#short").get_by_role("button", name="only complain").click()
    assert page.locator("dialog").evaluate("dialog => [dialog.clientWidth, dialog.scrollWidth]") == [320, 320]


def test_a_section_without_its_column_says_why(visit, record):
    page = visit([record("It came on Monday.", product="only")])
    expect(page.locator("#products")).to_contain_text("names only one product")
    expect(page.locator("#time")).to_contain_text("No date column was found")
    expect(page.locator("#stars")).to_contain_text("--rating-column")
    expect(page.locator("#short")).to_contain_text("With only 1 review")


def test_the_figures_need_no_javascript(visit, shop):
    expect(problems(visit(shop, java_script_enabled=False)).first).to_contain_text("216 30%")


def test_the_downloaded_sheet_regroups_the_next_report(visit, shop, tmp_path):
    page = visit(shop, TOPICS)
    with page.expect_download() as download:
        page.get_by_role("button", name="download the sheet").click()
    sheet = tmp_path / download.value.suggested_filename
    sheet.write_bytes(Path(download.value.path()).read_bytes().replace(b"strap,strap", b"strap,battery"))
    assert "324 of 720" in make_report(shop, topics=sheet).findings[2].detail
