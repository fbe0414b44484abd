"""One Chromium for all tests. Each fails on a console error, a dialog or a network request."""

from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from support import tools

PATIENCE = 30_000  # In milliseconds, for a busy machine.


@pytest.fixture(scope="package")
def browser():
    chromium = tools.find("chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    page, complaints = browser.new_page(offline=True), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: is_the_page(request) or complaints.append(request.url))
    yield page
    page.close()
    assert complaints == []


def is_the_page(request):
    return request.is_navigation_request() and request.url.startswith("file:")


@pytest.fixture
def show(page, tmp_path):
    def show(explanation, link=""):
        """Open an explanation, or the path of its page."""
        path = explanation if isinstance(explanation, Path) else tmp_path / "run.html"
        if path is not explanation:
            explanation.save(path)
        page.goto(path.as_uri() + link)
        page.wait_for_selector("body[aria-busy=false]")

    return show
