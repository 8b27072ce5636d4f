import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import PATIENCE_MS, Tab, launch


@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, launch(playwright) as chromium:
        yield chromium


@pytest.fixture(scope="package")
def shared_tab(browser, replica):
    # A new window costs more than most tests do.
    return Tab(browser, replica.url)


@pytest.fixture
def tab(shared_tab):
    """Signed out. Every test that uses it also fails on a console error, or a request that leaves the server."""
    yield shared_tab
    assert shared_tab.reset() == []
