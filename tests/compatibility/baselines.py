"""What each release promised, as it lies in `baselines/<version>/`."""

import json
import lzma
from pathlib import Path

FOLDER = Path(__file__).with_name("baselines")
VERSIONS = sorted(folder.name for folder in FOLDER.glob("*"))
SECRET_KEY = "the secret key of the stored baseline"


def read(version, name):
    return json.loads(lzma.decompress((FOLDER / version / f"{name}.json.xz").read_bytes()))


def write(version, name, value):
    (FOLDER / version).mkdir(parents=True, exist_ok=True)
    (FOLDER / version / f"{name}.json.xz").write_bytes(lzma.compress(json.dumps(value, indent=1).encode()))
