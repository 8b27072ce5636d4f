"""The README's example runs as it is written, and its links lead somewhere."""

import json
import os
import re
import subprocess
from pathlib import Path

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


def test_every_link_in_the_manual_leads_to_a_file():
    pages = [REPOSITORY / "README.md", *(REPOSITORY / "docs").glob("*.md")]
    targets = [
        page.parent / target
        for page in pages
        for target in re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text("utf-8"))
    ]
    assert len(targets) > 10 and [target for target in targets if not target.exists()] == []
