"""Times one other memory service, in its own process and its own environment, where nothing of Trodden is installed.

As a script: peers.py NAME JOB.json prints {"ingest_s": ..., "ms": [...]}.
"""

import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable
from pathlib import Path
from typing import Any

PEERS = {"extremis": "extremis==0.4.0", "mem0ai": "mem0ai==2.2.1"}
_Verbs = tuple[Callable[[dict[str, str]], object], Callable[[str], object]]


def measure(environment: Path, name: str, job: dict[str, Any]) -> dict[str, Any]:
    """`job` holds `model`, `turns` and `questions`."""
    python = environment / "bin" / "python"
    if not python.exists():
        venv.create(environment, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "sentence-transformers", PEERS[name]], check=True)
    with tempfile.TemporaryDirectory(prefix="trodden-peer-") as folder:
        path = Path(folder, "job.json")
        path.write_text(json.dumps(job))
        quiet = {
            "MEM0_TELEMETRY": "False",
            "MEM0_DIR": folder,
            "ANTHROPIC_API_KEY": "",
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }
        done = subprocess.run(
            [python, "-I", __file__, name, path], env=os.environ | quiet, capture_output=True, text=True
        )
    if done.returncode:
        raise SystemExit(f"{name} failed:\n{done.stderr}")
    result: dict[str, Any] = json.loads(done.stdout.splitlines()[-1])
    return result


def _extremis(folder: Path, model: str) -> _Verbs:
    extremis = importlib.import_module("extremis")
    config = extremis.Config(extremis_home=str(folder), embedder=model, observe=False, auto_consolidate=False)
    memory = extremis.Extremis(config)
    return lambda turn: memory.remember(turn["text"], conversation_id=turn["conversation"]), memory.recall


def _mem0(folder: Path, model: str) -> _Verbs:
    memory = importlib.import_module("mem0").Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": model}},
            "vector_store": {"provider": "qdrant", "config": {"path": str(folder / "q"), "embedding_model_dims": 384}},
            # It insists on a language model, which `infer=False` never calls.
            "llm": {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}},
            "history_db_path": str(folder / "history.db"),
        }
    )
    return (
        lambda turn: memory.add(turn["text"], user_id="u", infer=False),
        lambda question: memory.search(question, top_k=10, filters={"user_id": "u"}),
    )


def _run(name: str, path: Path) -> None:
    job = json.loads(path.read_text())
    remember, recall = {"extremis": _extremis, "mem0ai": _mem0}[name](path.parent, job["model"])
    recall("This loads the model before the clock starts.")
    began = time.perf_counter()
    for turn in job["turns"]:
        remember(turn)
    ingest_s, ms = time.perf_counter() - began, []
    for question in job["questions"]:
        began = time.perf_counter()
        recall(question)
        ms.append((time.perf_counter() - began) * 1000)
    print(json.dumps({"ingest_s": ingest_s, "ms": ms}))


if __name__ == "__main__":
    _run(sys.argv[1], Path(sys.argv[2]))
