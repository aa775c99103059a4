import os
import shutil
import threading

import pytest
from playwright.sync_api import sync_playwright

from fadewell_dashboard.server import Dashboard

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture
def url(bank, ana):
    dashboard = Dashboard(bank, ana, port=0)
    thread = threading.Thread(target=dashboard.run)
    thread.start()
    yield dashboard.url
    dashboard.stop()
    thread.join()


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright runs, no other event loop can."""
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser, url):
    """A blank page. The test fails on a script error, a policy violation or a foreign request."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
    yield page
    page.close()
    assert faults == []
