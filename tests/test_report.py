"""The report in a real browser: offline, searchable, and with users' text shown as typed."""

import csv
import shutil
from unittest import mock

import pytest
from playwright.sync_api import expect, sync_playwright

from textclust.cli import main

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(BROWSER is None, reason="needs Chromium on the PATH")

MARKUP = "</script><img src=x.png><b>$x$</b> &amp; {{ 7 * 7 }} %{x}"
LABEL = "<i>billing</i>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The open page, and every request and error that it has caused."""
    folder = tmp_path_factory.mktemp("report")
    topics = {LABEL: f"invoice refund {MARKUP}", "post": "parcel courier late", "": "密码 忘记 登录"}
    rows = [
        [f"{text} case{n}", label * (n < 9 + 2 * (label == LABEL))]
        for label, text in topics.items()
        for n in range(20)
    ]
    with (folder / "in.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["text", "label"], ["", ""], *rows])
    paths = [str(folder / "in.csv"), "-o", str(folder / "out.csv"), "--report", str(folder / "page.html")]
    with mock.patch("textclust.model.selection.keep_rates", lambda _: 1):  # map these near-copies too
        assert main(["cluster", *paths, "--encoder", "tfidf", "-k", "3"]) == 0
    with sync_playwright() as playwright:
        page, events = playwright.chromium.launch(executable_path=BROWSER).new_page(offline=True), []
        page.on("request", lambda request: events.append(request.url.rsplit("/", 1)[-1]))
        page.on("pageerror", events.append)
        page.on("console", lambda message: message.type == "error" and events.append(message.text))
        page.goto((folder / "page.html").as_uri())
        expect(page.locator("#count")).to_have_text("60 of 60 texts", timeout=60_000)
        yield page, events


def test_markup_is_shown_as_typed(report):
    page, _ = report
    expect(page.locator("#clusters")).to_contain_text(MARKUP)
    expect(page.locator("#chart .annotation", has_text=LABEL)).to_have_count(1)
    expect(page.locator("img, i")).to_have_count(0)
    page.evaluate("Plotly.Fx.hover('chart', [{curveNumber: 0, pointNumber: 0}])")
    expect(page.locator(".hovertext")).to_contain_text("</script><img src=x.png><b>$x$</b> &amp;")


def test_search_and_choosing_a_cluster_select_points(report):
    page, _ = report
    page.fill("#search", "COURIER case1")
    expect(page.locator("#matches li")).to_have_count(11)
    selected = page.evaluate("chart.data[0].selectedpoints.map(i => chart.data[0].hovertext[i])")
    assert len(selected) == 11 and all("courier late case1" in text for text in selected)
    page.click("#clusters tr:has(.new) a")
    expect(page.locator("#count")).to_have_text("20 of 60 texts")
    expect(page.locator("#matches li").first).to_contain_text("密码")


def test_the_estimate_and_the_rows_to_review_are_there(report):
    page, _ = report
    expect(page.locator("#quality")).to_contain_text("from 20 labels")
    number, text = page.locator("#review tr").nth(1).locator("td").all_inner_texts()[1:3]
    assert text.endswith(f"case{(int(number) - 3) % 20}")


def test_nothing_is_fetched_and_nothing_fails(report):
    assert report[1] == ["page.html"]
