"""The HTML report in Chromium: on a phone, by keyboard and in print."""

import io

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from browser import LAPTOP, PHONE, chromium, needs_browser, opened
from helpers import TIMED, render_draft, times, write_study

pytestmark = needs_browser

FIRST, SECOND = "Gradient boosting", "Regression <b>&</b>"
IN_FIRST_TAB, IN_SECOND_TAB = "#stbl-measures-1-1", "#stbl-measures-2-1"
MANUSCRIPT = f"""
# Results

See [the second model]({IN_SECOND_TAB}), [the first model]({IN_FIRST_TAB}) and [my note](#注释).
The data are at example.org/{"x" * 90}.

|{"Heading|" * 9}
|{"---|" * 9}
|{"1234.5678|" * 9}

::: {{.panel-tabset}}
## Shown
Nothing of note.

## Closed
[A note in my own tab.]{{#注释}}
:::

::: {{.generated part="performance"}}
:::

::: {{.generated part="classification"}}
:::

::: {{.generated part="supplement"}}
:::
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A comparison of two models for a time to an event, with a table, tabs and links of the author's own."""
    folder = tmp_path_factory.mktemp("html")
    table = times(300).assign(other=lambda rows: rows.risk_5**1.3)
    predictions = [{"name": FIRST, "at": {5: "risk_5"}}, {"name": SECOND, "at": {5: "other"}}]
    keys = {**TIMED, "horizons": [5], "predictions": predictions, "calibrators": []}
    keys["report"] = {"aim": "comparison", "model": FIRST, "reference": SECOND}
    (folder / "report.qmd").write_text(MANUSCRIPT, encoding="utf-8")
    render_draft(write_study(folder, table, threshold=0.3, **keys), "--to", "html")
    return folder / "output" / "report.html"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def phone(browser, report):
    with opened(browser, report, PHONE) as page:
        yield page


@pytest.fixture
def laptop(browser, report):
    with opened(browser, report, LAPTOP) as page:
        yield page


def test_the_contents_lead_to_a_section_on_a_phone(phone):
    contents = phone.locator("details.contents")
    contents.get_by_text("Contents").tap()
    contents.get_by_role("link", name="Clinical utility").tap()
    expect(phone.locator("#sec-classification > h2")).to_be_in_viewport()


def test_a_table_scrolls_on_a_phone_with_its_row_names_in_view(phone):
    assert phone.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    table = phone.locator("#tbl-performance .table-scroll")
    names = table.locator("tbody th > span").all()
    starts = [name.bounding_box()["x"] for name in names]
    last_title = table.locator("thead th").last
    expect(last_title).not_to_be_in_viewport()
    for _ in range(15):
        table.press("ArrowRight")
    expect(last_title).to_be_in_viewport(ratio=0.95)
    assert [name.bounding_box()["x"] for name in names] == pytest.approx(starts, abs=1)


def test_no_table_of_results_is_clipped_on_a_laptop(laptop):
    laptop.get_by_role("tab", name=SECOND).click()
    clipped = "boxes => boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.ariaLabel)"
    for width in (1440, 1366, 1280, 1024):
        laptop.set_viewport_size({"width": width, "height": 720})
        laptop.evaluate("new Promise(requestAnimationFrame)")
        assert laptop.locator(".table-scroll:has(.results)").evaluate_all(clipped) == [], width


def test_links_open_their_tabs_and_so_do_back_and_forward(laptop):
    first, second = laptop.locator(IN_FIRST_TAB), laptop.locator(IN_SECOND_TAB)
    expect(second).to_be_hidden()
    laptop.get_by_role("link", name="the second model").press("Enter")
    expect(second).to_be_in_viewport()
    expect(second).to_be_focused()
    laptop.evaluate("hash => (location.hash = hash)", IN_FIRST_TAB)
    expect(first).to_be_in_viewport()
    laptop.go_back()
    expect(second).to_be_in_viewport()
    laptop.go_forward()
    expect(first).to_be_in_viewport()

    laptop.get_by_role("tab", name=FIRST).press("ArrowRight")
    expect(first).to_be_hidden()
    laptop.get_by_role("link", name="the first model").click()  # The address is already this one.
    expect(first).to_be_in_viewport()


def test_an_address_opens_its_tab(phone, report):
    phone.get_by_role("link", name="my note").tap()
    expect(phone.get_by_text("A note in my own tab.")).to_be_in_viewport()
    phone.goto("about:blank")
    phone.goto(report.as_uri() + IN_SECOND_TAB)
    expect(phone.locator(f"{IN_SECOND_TAB} figcaption")).to_be_in_viewport()
    phone.goto(f"{report.as_uri()}#100%")
    expect(phone.locator(IN_SECOND_TAB)).to_be_visible()


def test_the_slider_names_its_horizon_and_agrees_with_its_list_after_back(laptop):
    explorer = laptop.locator(".explorer")
    choice, title = explorer.get_by_label("Predictions"), explorer.locator(".title")
    expect(title).to_have_text(f"{FIRST}, at a threshold of 30% for the risk within 5 years")
    cells = {FIRST: explorer.locator("td").all_text_contents()}
    choice.press("ArrowDown")
    expect(title).to_contain_text(SECOND)
    cells[SECOND] = explorer.locator("td").all_text_contents()
    assert cells[FIRST] != cells[SECOND]
    laptop.goto("about:blank")
    laptop.go_back()
    expect(title).to_contain_text(choice.input_value())
    assert explorer.locator("td").all_text_contents() == cells[choice.input_value()]


def test_a_figure_is_enlarged_and_closed_by_keyboard(laptop):
    figure, close = laptop.locator("#fig-calibration button"), laptop.get_by_role("button", name="Close")
    for opens, closes in (("Enter", "Space"), ("Space", "Escape")):
        figure.press(opens)
        expect(close).to_be_focused()
        expect(close).to_have_css("outline-style", "solid")
        laptop.keyboard.press(closes)
        expect(close).to_be_hidden()
        expect(figure).to_be_focused()
    expect(figure.locator("img")).to_have_css("outline-style", "solid")


def test_a_reference_is_previewed_by_the_mouse_and_not_by_passing_focus(laptop):
    links = laptop.locator("main p a.quarto-xref:visible")
    links.first.press("Tab")
    links.last.hover()
    expect(laptop.get_by_role("tooltip").filter(has_text=links.last.text_content())).to_be_visible()
    expect(laptop.get_by_role("tooltip")).to_have_count(1)


def test_the_close_button_stays_in_reach_on_a_phone(phone):
    figure, close = phone.locator("#fig-calibration button"), phone.get_by_role("button", name="Close")
    figure.tap()
    assert phone.locator("dialog .picture").evaluate("box => (box.scrollBy(999, 999), box.scrollLeft)") > 0
    expect(close).to_be_in_viewport(ratio=1)
    assert close.bounding_box()["height"] >= 44
    close.tap()
    expect(close).to_be_hidden()
    expect(figure).to_be_focused()


def test_print_holds_every_tab_and_column_and_no_controls(phone):
    last_cell = phone.locator("#tbl-performance tbody tr").first.locator("td").last.text_content()
    pages = [
        page.extract_text(extraction_mode="layout") for page in PdfReader(io.BytesIO(phone.pdf(format="A4"))).pages
    ]
    printed = "".join("".join(pages).split())
    wanted = [f"{FIRST} Table S", f"{SECOND} Table S", "Closed A note in my own tab.", last_cell, "1234.5678" * 9]
    assert [words for words in wanted if "".join(words.split()) not in printed] == []
    controls = ["Contents", "Table of contents", "Threshold for the risk", "Shown Closed"]
    assert [words for words in controls if "".join(words.split()) in printed] == []
    assert any(page.lstrip().startswith("Supplement") for page in pages)
