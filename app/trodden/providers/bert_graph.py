"""Turns a BERT model on the hub into an int8 ONNX graph. Runs as its own process, so a server never imports `onnx`."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from trodden.embedded.children import end_with_parent

_FUSED = "com.microsoft"
# Seven bits: without VNNI, x86 sums pairs of byte products in 16 bits, and full-range weights overflow them.
_LARGEST_WEIGHT = 63
# The E5 models were trained with these prefixes and do not say so in any file.
_E5_PROMPTS = {"query": "query: ", "document": "passage: "}
_POOLINGS = {"mean", "mean_tokens", "mean_sqrt_len_tokens", "cls", "cls_token"}


class _Graph:
    """One text at a time, so there is no padding and no mask."""

    def __init__(self, weights: dict[str, NDArray[Any]], config: dict[str, Any]) -> None:
        self.weights = weights
        self.config = config
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name].astype(np.float32))

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def dense(self, x: str, name: str) -> str:
        matrix = self.weights[f"{name}.weight"].astype(np.float32).T
        scale = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / np.float32(_LARGEST_WEIGHT)
        quantised = self.constant(np.rint(matrix / scale).astype(np.int8))
        bias = self.weight(f"{name}.bias")
        return self.node("DynamicQuantizeMatMul", x, quantised, self.constant(scale), "", bias, domain=_FUSED)

    def add_and_normalise(self, x: str, skip: str, name: str) -> str:
        gain, bias = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return self.node("LayerNormalization", self.node("Add", x, skip), gain, bias, epsilon=epsilon)

    def look_up(self, table: str, ids: str) -> str:
        halves = self.constant(self.weights[f"embeddings.{table}_embeddings.weight"].astype(np.float16))
        return self.node("Cast", self.node("Gather", halves, ids), to=TensorProto.FLOAT)

    def layer(self, x: str, name: str) -> str:
        heads = [self.dense(x, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        mixed = self.node("MultiHeadAttention", *heads, num_heads=self.config["num_attention_heads"], domain=_FUSED)
        x = self.add_and_normalise(self.dense(mixed, f"{name}.attention.output.dense"), x, f"{name}.attention.output")
        inner = self.node("Gelu", self.dense(x, f"{name}.intermediate.dense"), domain=_FUSED)
        return self.add_and_normalise(self.dense(inner, f"{name}.output.dense"), x, f"{name}.output")

    def classify(self, x: str) -> str:
        first = self.node("Gather", x, self.constant(np.zeros(1, np.int64)), axis=1)
        return self.dense(self.node("Tanh", self.dense(first, "pooler.dense")), "classifier")

    def build(self) -> onnx.ModelProto:
        places = self.node("Add", self.look_up("position", "positions"), self.look_up("token_type", "types"))
        x = self.add_and_normalise(self.look_up("word", "ids"), places, "embeddings")
        for number in range(self.config["num_hidden_layers"]):
            x = self.layer(x, f"encoder.layer.{number}")
        if "classifier.weight" in self.weights:
            x = self.classify(x)
        names = ("ids", "types", "positions")
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"]) for name in names]
        output = helper.make_tensor_value_info(x, TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "bert", inputs, [output], self.constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)


def _fetch(name: str, file: str, downloads: Path) -> Path:
    return Path(name, file) if Path(name).is_dir() else Path(hf_hub_download(name, file, cache_dir=downloads))


def _optional_settings(name: str, file: str, downloads: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(_fetch(name, file, downloads).read_bytes()))
    except (EntryNotFoundError, FileNotFoundError) as error:
        # A failed connection is reported as a missing file too, and must not pass for one.
        cause = error.__cause__
        absent = isinstance(cause, HfHubHTTPError) and cause.response.status_code == 404
        if absent or isinstance(error, HfHubHTTPError) or Path(name).is_dir():
            return {}
        raise


def _usual_name(key: str) -> str:
    """Older checkpoints keep TensorFlow's names."""
    return key.removeprefix("bert.").replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


def convert(name: str, folder: Path) -> None:
    downloads = folder / "downloads"
    config = json.loads(_fetch(name, "config.json", downloads).read_bytes())
    if config.get("model_type") != "bert" or config.get("hidden_act") != "gelu":
        raise ValueError(f"it is a {config.get('model_type')} model, and only BERT models are supported")
    pooling = _optional_settings(name, "1_Pooling/config.json", downloads)
    modes = {mode.removeprefix("pooling_mode_") for mode, on in pooling.items() if on is True and "_mode_" in mode}
    modes |= {pooling["pooling_mode"]} if isinstance(pooling.get("pooling_mode"), str) else set()
    if _optional_settings(name, "2_Dense/config.json", downloads) or len(modes) > 1 or modes - _POOLINGS:
        raise ValueError("its vector is neither the mean of its tokens nor the first; serve it from an endpoint")
    stored = load_file(_fetch(name, "model.safetensors", downloads))
    weights = {_usual_name(key): value for key, value in stored.items()}
    onnx.save(_Graph(weights, config).build(), folder / "model.onnx")
    shutil.copyfile(_fetch(name, "tokenizer.json", downloads), folder / "tokenizer.json")
    prompts = _optional_settings(name, "config_sentence_transformers.json", downloads).get("prompts")
    prompts = prompts or (_E5_PROMPTS if "e5-" in name.lower() else {})
    card = {
        "dimension": config["hidden_size"],
        "max_tokens": config["max_position_embeddings"],
        "pools_first_token": bool(modes & {"cls", "cls_token"}),
        "query_prompt": prompts.get("query", ""),
        "text_prompt": prompts.get("document", prompts.get("passage", "")),
    }
    (folder / "card.json").write_text(json.dumps(card))
    shutil.rmtree(downloads, ignore_errors=True)


if __name__ == "__main__":
    end_with_parent()
    convert(sys.argv[1], Path(sys.argv[2]))
