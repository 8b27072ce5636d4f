import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import PATIENCE_MS, Tab, launch


@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, launch(playwright) as chromium:
        yield chromium


@pytest.fixture
def tab(browser, replica):
    """Every test that uses it also fails on a console error, or a request that leaves the server."""
    opened = Tab(browser, replica.url)
    yield opened
    opened.context.close()
    assert opened.complaints == []
