"""The README's example runs as it is written, the manual's links lead somewhere, and its settings are the code's."""

import json
import os
import re
import subprocess
from pathlib import Path

from trodden.settings import Settings

REPOSITORY = Path(__file__).parents[2]


def test_the_five_verbs_example(person):
    blocks = re.findall(r"```sh\n(.*?)```", (REPOSITORY / "README.md").read_text("utf-8"), re.DOTALL)
    script = next(block for block in blocks if "call remember" in block).replace("http://127.0.0.1:8000", person.url)
    done = subprocess.run(["sh", "-ec", script], env=os.environ | {"KEY": person.key}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    _, _, answer, correction, revocation, receipt = map(json.loads, done.stdout.splitlines())
    assert "Leeds" in answer["results"][0]["text"]
    assert all(result["outdated"] for result in answer["results"] if "York" in result["text"])
    assert revocation["revoked"] == [correction["memory"]["id"]]
    assert correction["replaced"] in receipt["ids"] and person.memories(status="all") == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_in_the_manual_leads_to_a_file_and_its_heading():
    links = [
        ((page.parent / path) if path else page, anchor)
        for page in [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")]
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8"))
    ]
    broken = [(page, anchor) for page, anchor in links if not page.exists() or (anchor and anchor not in anchors(page))]
    assert len(links) > 10 and broken == []


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)\)", (REPOSITORY / "README.md").read_text("utf-8")))
    assert linked == {page.name for page in REPOSITORY.glob("docs/*.md")}


def test_the_table_of_settings_has_each_one_with_its_default():
    table = (REPOSITORY / "docs/settings.md").read_text("utf-8").partition("## Clients")[0]
    listed = dict(re.findall(r"^\| `TRODDEN_(\w+)` \| (.*?) \|", table, re.MULTILINE))
    defaults = {name.upper(): not one.default_factory and one.default for name, one in Settings.model_fields.items()}
    assert listed.keys() == defaults.keys()
    assert {name: listed[name] for name, value in defaults.items() if value} == {
        name: f"`{value}`" for name, value in defaults.items() if value
    }
