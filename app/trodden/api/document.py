"""Writes the OpenAPI document to a file: `python -m trodden.api.document openapi/openapi.json`."""

import json
import sys
from pathlib import Path

from trodden.api.app import create_app

if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(create_app(None).openapi(), indent=1, ensure_ascii=False) + "\n", "utf-8")
