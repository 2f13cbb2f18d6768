"""Turn a SmolLM2 checkpoint into a GGUF file with 8-bit weights."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  Importing it lets NumPy read the checkpoint's bfloat16.
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from orchestrator.embedded.checkpoints import CONFIG, Files, chat_template

_KEYS = gguf.Keys
_INTEGERS = {
    _KEYS.LLM.CONTEXT_LENGTH: "max_position_embeddings",
    _KEYS.LLM.EMBEDDING_LENGTH: "hidden_size",
    _KEYS.LLM.FEED_FORWARD_LENGTH: "intermediate_size",
    _KEYS.LLM.BLOCK_COUNT: "num_hidden_layers",
    _KEYS.Attention.HEAD_COUNT: "num_attention_heads",
    _KEYS.Attention.HEAD_COUNT_KV: "num_key_value_heads",
}
_FLOATS = {_KEYS.Rope.FREQ_BASE: "rope_theta", _KEYS.Attention.LAYERNORM_RMS_EPS: "rms_norm_eps"}


def convert(name: str, files: Files, target: Path) -> None:
    config = json.loads(files[CONFIG].read_bytes())
    tokenizer = json.loads(files["tokenizer.json"].read_bytes())
    config |= config.get("rope_parameters") or {}  # where Transformers 5 puts rope_theta
    head_size = config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(target, arch="llama")
    writer.add_name(name)
    for key, source in _INTEGERS.items():
        writer.add_uint32(key.format(arch="llama"), config[source])
    for key, source in _FLOATS.items():
        writer.add_float32(key.format(arch="llama"), config[source])
    writer.add_rope_dimension_count(head_size)
    _describe_tokenizer(writer, tokenizer, config, chat_template(files))

    gguf_names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for checkpoint_name, values in _tensors(files["model.safetensors"]):
        layer, _, role = checkpoint_name.rpartition(".")
        if layer.endswith(("q_proj", "k_proj")):
            values = values[rotary_row_order(len(values), head_size)]
        # Norms are tiny and sensitive, so they keep full precision.
        encoding = gguf.GGMLQuantizationType.Q8_0 if values.ndim > 1 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(f"{gguf_names[layer]}.{role}", gguf.quantize(values, encoding), raw_dtype=encoding)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def rotary_row_order(rows: int, head_size: int) -> list[int]:
    """The checkpoint rotates a head's row i with row i + head_size / 2; llama.cpp rotates neighbours."""
    half = head_size // 2
    order = []
    for head in range(0, rows, head_size):
        for row in range(head, head + half):
            order += [row, row + half]
    return order


def _tensors(weights: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    with safe_open(weights, framework="numpy") as checkpoint:
        for name in sorted(checkpoint.keys()):
            yield name, checkpoint.get_tensor(name).astype(np.float32)


def _describe_tokenizer(
    writer: gguf.GGUFWriter, tokenizer: dict[str, Any], config: dict[str, Any], template: str | None
) -> None:
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    tokens |= {added["id"]: (added["content"], gguf.TokenType.CONTROL) for added in tokenizer["added_tokens"]}
    texts, types = zip(*(tokens[number] for number in range(len(tokens))), strict=True)
    # Older files write a merge as "a b", newer ones as a pair.
    merges = [" ".join(merge) if isinstance(merge, list) else merge for merge in tokenizer["model"]["merges"]]

    if template:
        writer.add_chat_template(template)
    writer.add_add_bos_token(False)  # the template writes it
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_tokenizer_pre("smollm")
    writer.add_tokenizer_model("gpt2")
    writer.add_token_merges(merges)
    writer.add_token_types(types)
    writer.add_token_list(texts)
