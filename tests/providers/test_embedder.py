import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support.memories import embedder
from trodden.domain.errors import StartupError
from trodden.embedded.folders import cache_dir
from trodden.providers.embedder import load_embedder
from trodden.providers.reranker import load_reranker


def test_vectors_agree_with_those_published_for_the_float_model():
    vectors = embedder().embed_texts(
        ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    )
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[1:] @ vectors[0] == pytest.approx([0.666, 0.105], abs=0.03)


def test_a_vector_depends_on_neither_its_batch_nor_its_thread():
    texts = ["a short one", "a much longer one " * 200, "", "half an emoji \ud83d"]
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(lambda text: embedder().embed_texts([text])[0], texts))
    assert np.array_equal(embedder().embed_texts(texts), alone)


def test_a_special_token_in_text_is_ordinary_text():
    assert np.array_equal(embedder().embed_query("a [SEP] b"), embedder().embed_query("a [ sep ] b"))


def test_a_cached_model_loads_without_the_hub_or_onnx():
    code = (
        "import sys; from pathlib import Path; from trodden.providers.embedder import load_embedder;"
        f"load_embedder({embedder().name!r}, Path({str(cache_dir())!r}), sys.exit);"
        "assert not {'onnx', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"HF_HUB_OFFLINE": "1"}, check=True)


def test_a_failed_download_is_one_line_and_leaves_no_model(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(StartupError, match=r"^Cannot fetch the model nobody/nothing: [^\n]+can be reached\.$"):
        load_embedder("nobody/nothing", tmp_path, print)
    assert not [path for path in (tmp_path / "models").iterdir() if path.is_dir()]


def test_a_model_of_another_architecture_is_refused_by_name(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "mpnet"}')
    with pytest.raises(StartupError, match="mpnet model, and only BERT"):
        load_embedder(str(tmp_path), tmp_path, print)


def test_the_reranker_tells_an_answer_from_a_passage_on_the_same_topic():
    score = load_reranker(cache_dir(), print).score
    asked = "How many people live in Berlin?"
    assert score(asked, "Berlin has 3.5 million inhabitants.") > 0 > score(asked, "Berlin is known for its museums.")


def test_a_model_that_pools_another_way_is_refused_and_not_run_wrongly(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert", "hidden_act": "gelu"}')
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling/config.json").write_text('{"pooling_mode_max_tokens": true}')
    with pytest.raises(StartupError, match="serve it from an endpoint"):
        load_embedder(str(tmp_path), tmp_path, print)
