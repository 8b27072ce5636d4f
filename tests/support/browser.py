"""Finding or installing Chromium, and driving the inspector as a person would."""

import os
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

DESKTOP = {"width": 1280, "height": 860}
PHONE = {"width": 390, "height": 844}
PATIENCE_MS = 120_000  # only ends a hang

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
# Chromium otherwise calls its maker's servers. Playwright itself turns off the sandbox, which root cannot use.
_QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
)


def _on_path():
    return next(filter(None, map(shutil.which, _NAMES)), None)


def _install(*command):
    done = subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    )
    if done.returncode:
        why = (done.stderr.strip() or "no reason given").splitlines()[-1]
        pytest.fail(f"The browser tests need Chromium on PATH, and could not install it ({why}).", pytrace=False)


def launch(playwright):
    """The Chromium on PATH; else Debian's, for root; else Playwright's own build."""
    if not _on_path():
        if os.geteuid() == 0 and shutil.which("apt-get"):
            _install("apt-get", "update")
            _install("apt-get", "install", "--yes", "--no-install-recommends", "chromium", "fonts-liberation")
        else:
            _install(sys.executable, "-m", "playwright", "install", "--only-shell", "chromium")
    return playwright.chromium.launch(executable_path=_on_path(), args=_QUIET)


class Tab:
    """One tab in a profile of its own. `complaints` gathers console errors and requests to other hosts."""

    def __init__(self, browser, url):
        self.url, self.complaints = url, []
        self.context = browser.new_context(viewport=DESKTOP, reduced_motion="reduce")
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.on("console", lambda line: line.type == "error" and self.complaints.append(line.text))
        self.context.on("weberror", lambda fault: self.complaints.append(str(fault.error)))
        self.context.on("request", self._watch)
        self.page = self.context.new_page()

    def _watch(self, request):
        if urlsplit(request.url).scheme not in ("data", "blob") and not request.url.startswith(f"{self.url}/"):
            self.complaints.append(f"asked for {request.url}")

    def reset(self):
        """Back to an empty page with nothing stored. Gives the complaints so far."""
        if self.page.url.startswith(self.url):
            self.page.evaluate("sessionStorage.clear(), localStorage.clear()")
        complaints = list(self.complaints)
        self.page.goto("about:blank")
        self.complaints.clear()
        self.page.unroute_all()
        self.show(DESKTOP, "light")
        return complaints

    def show(self, size, scheme):
        self.page.set_viewport_size(size)
        self.page.emulate_media(color_scheme=scheme)

    def sign_in(self, key, address=""):
        self.page.goto(f"{self.url}/ui/#/{address}")
        self.page.get_by_label("Key").fill(key)
        self.page.keyboard.press("Enter")
        expect(self.button("Sign out")).to_be_visible()
        return self.settle()

    def open(self, address):
        self.page.evaluate(
            """address => new Promise(moved => {
                addEventListener("hashchange", moved, {once: true});
                if (location.hash === address) dispatchEvent(new Event("hashchange"));
                else location.hash = address;
            }).then(() => null)""",
            f"#/{address}",
        )
        return self.settle()

    def settle(self):
        expect(self.page.locator("[aria-busy], .loading")).to_have_count(0)
        return self

    def unfold(self):
        """Open every disclosure and cover, and those inside them."""
        closed = self.page.locator("details:not([open]) > summary, button.cover")
        while closed.count():
            # A disclosure starts to load one task after its click.
            closed.evaluate_all(
                "all => { all.forEach(one => one.click()); return new Promise(r => setTimeout(r, 30)) }"
            )
            self.settle()
        return self

    @property
    def main(self):
        return self.page.get_by_role("main")

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def refusals(self, status):
        """Take back what Chromium logs for each reply with this status, which the test expects. Gives how many."""
        before = len(self.complaints)
        self.complaints[:] = [line for line in self.complaints if f"status of {status}" not in line]
        return before - len(self.complaints)

    def serious_findings(self, *rules):
        """By axe-core's default rules, or only by those named."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(Axe().axe_script)
        options = {"resultTypes": ["violations"], **({"runOnly": list(rules)} if rules else {})}
        found = self.page.evaluate("options => axe.run(options).then(report => report.violations)", options)
        return [
            (finding["id"], [node["html"] for node in finding["nodes"]])
            for finding in found
            if finding["impact"] in ("serious", "critical")
        ]
