"""One Chromium tab, and one server for each database. Each test has a user of its own."""

import os
import shutil
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from fadewell import MemoryBank, SimulatedClock
from tests.conftest import START
from tests.contract.conftest import running
from tests.dashboard.serving import serving
from tests.servers import Postgres

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]

expect.set_options(timeout=30_000)
_user_numbers = count()


class Site(NamedTuple):
    bank: MemoryBank
    clock: SimulatedClock
    url: str


@contextmanager
def site_on(location):
    clock = SimulatedClock(START)
    with MemoryBank(location, clock) as bank, serving(bank.user("nobody")) as dashboard:
        yield Site(bank, clock, dashboard.url)


@pytest.fixture(scope="package")
def sqlite_site(tmp_path_factory):
    with site_on(tmp_path_factory.mktemp("dashboard") / "memory") as site:
        yield site


@pytest.fixture(scope="session")
def postgres():
    with running(Postgres) as server:
        yield server


@pytest.fixture(scope="package")
def postgres_site(postgres):
    with site_on(postgres.new_database()) as site:
        yield site


@pytest.fixture
def site(request):
    site = request.getfixturevalue(f"{getattr(request, 'param', 'sqlite')}_site")
    site.clock.set(START)
    return site


@pytest.fixture
def bank(site):
    return site.bank


@pytest.fixture
def clock(site):
    return site.clock


@pytest.fixture
def ana(bank):
    return bank.user(f"ana{next(_user_numbers)}")


@pytest.fixture(scope="package")
def tab():
    """A new tab costs more than most tests. While Playwright runs, no other event loop can."""
    if not (chromium := shutil.which("chromium-headless-shell") or shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser.new_page(reduced_motion="reduce")


@pytest.fixture
def page(tab):
    """A blank page. The test fails on a script error, a policy violation or a foreign request."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda line: "Content Security" in line.text and faults.append(line.text),
        "request": lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1280, "height": 720})
    yield tab
    tab.unroute_all()
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


@pytest.fixture
def visit(page, site, ana):
    """Opens the dashboard for the test's user: `visit("memories", memory=saved.id)`."""

    def visit(view="holds", **place):
        page.goto(f"{site.url}#{urlencode({'user': ana.user_id, 'view': view} | place)}")
        page.locator("#tabs [aria-current=true]").wait_for(state="attached")

    return visit
